/* Calling a type: NumPy's dtypes give arrays and typed scalars, and Python's int, float and complex give weak
 * numbers. */
#include "lang/flow.h"
#include "lang/functions.h"

#include <math.h>

static evi_value *call_dtype(evi_machine *m, evcl_dtype dtype, evi_value *x)
{
    if (!evi_value_check_storable(&m->graph, x, dtype))
        return NULL;
    x = evi_as_array_value(m, x, "its argument", dtype);
    return x && !x->view.ndim ? evi_as_typed_scalar(m, x, dtype) : evi_converted(m, x, dtype);
}

static evi_value *convert_number(evi_machine *m, evi_kind kind, evi_number number, bool literal)
{
    bool truncates = kind == EVI_KIND_SIGNED && number.kind == EVI_KIND_FLOAT;
    if (truncates && !(fabs(number.real) < 0x1p127))
        return evi_refuse(m, EVCL_ERROR_ARGUMENT, "%g is no integer of at most 127 bits", number.real);
    if (kind == EVI_KIND_SIGNED)
        number = evi_number_integer(truncates ? (evi_wide_integer)number.real : number.integer);
    else
        number = (evi_number){.kind = kind, .real = number.real, .imag = number.imag};
    return evi_value_number(&m->graph, number, literal);
}

/* A value that only the device knows stays there, and is weak all the same. */
static evi_value *call_python_type(evi_machine *m, evcl_dtype dtype, evi_value *x)
{
    evi_kind kind = evi_dtype_category(dtype);
    evcl_array scalar;
    const int special = x->kind == EVI_VALUE_STRING ? evi_find_choice(x->text, "nan|inf|-inf") : -1;
    if (special >= 0 && kind == EVI_KIND_FLOAT)
        return evi_value_number(
            &m->graph, (evi_number){.kind = kind, .real = (double[]){NAN, INFINITY, -INFINITY}[special]},
            true);
    if (x->kind != EVI_VALUE_NUMBER && (x->kind != EVI_VALUE_ARRAY || x->view.ndim))
        return evi_refuse(m, EVCL_ERROR_ARGUMENT, "it takes a single number; use astype() for an array");
    if (evi_dtype_is_complex(x->view.dtype) && kind != EVI_KIND_COMPLEX)
        return evi_refuse(m, EVCL_ERROR_DTYPE, "it takes no complex number; use real() or abs()");
    if (evi_known_scalar(x, &scalar))
        return convert_number(
            m, kind, x->kind == EVI_VALUE_NUMBER ? x->number : evi_number_from_scalar(&scalar), x->literal);
    const evi_operand number = evi_value_operand(x);
    evi_value *value = evi_graph_check_fits(&m->graph, &number, dtype) ? call_dtype(m, dtype, x) : NULL;
    if (value)
        value->view.flags |= EVCL_ARRAY_WEAK;
    return value;
}

evi_value *evi_python_number(evi_machine *m, evi_value *x)
{
    const evcl_dtype dtype = x->view.dtype;
    if (dtype != EVCL_UINT64 || evi_is_scalar(&x->view))
        return evi_call_by_name(m,
                                evi_dtype_is_complex(dtype)   ? "complex"
                                : evi_dtype_is_inexact(dtype) ? "float"
                                                              : "int",
                                x);
    evi_value *number = evi_as_typed_scalar(m, x, dtype); /* which int() would have to fit into 63 bits */
    if (number)
        number->view.flags |= EVCL_ARRAY_WEAK;
    return number;
}

static evi_value *complex_of_parts(evi_machine *m, evi_value *const *parts)
{
    evi_number number = {.kind = EVI_KIND_COMPLEX};
    return evi_as_real(m, parts[0], "the real part", &number.real) &&
                   evi_as_real(m, parts[1], "the imaginary part", &number.imag)
               ? evi_value_number(&m->graph, number, parts[0]->literal && parts[1]->literal)
               : NULL;
}

evi_value *evi_call_type(evi_machine *m, const evi_value *type, evi_value *const *arguments, int count)
{
    evcl_dtype dtype = type->view.dtype;
    bool is_pythons = type->text && dtype != EVCL_BOOL;
    m->subject = type->text ? type->text : evcl_dtype_name(dtype);
    if (!dtype)
        return evi_refuse(m, EVCL_ERROR_DTYPE, "it is a class of dtypes, and cannot be called");
    if (is_pythons && evi_dtype_is_complex(dtype) && count == 2)
        return complex_of_parts(m, arguments);
    if (count != 1)
        return evi_refuse(m, EVCL_ERROR_ARGUMENT, "it takes one argument, not %d", count);
    if (dtype == EVCL_BOOL && arguments[0]->kind != EVI_VALUE_ARRAY && !arguments[0]->view.dtype &&
        !evi_value_is_sequence(arguments[0]))
        return evi_truth(m, arguments[0], false);
    return (is_pythons ? call_python_type : call_dtype)(m, dtype, arguments[0]);
}
