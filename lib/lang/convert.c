/* From the values of a program to what functions and plans take. */
#include "lang/objects.h"

#include "ir/promote.h"
#include "lang/names.h"

#include <evcl/view.h>

static bool fail_kind(evi_machine *m, const evi_value *value, const char *name, const char *expected)
{
    return evi_fail_for_any_lengths(&m->call->error, EVCL_ERROR_ARGUMENT, "%s must be %s, not %s", name,
                                    expected, evi_value_kind_name(value));
}

static bool host_scalar(evi_machine *m, const evi_value *value, const char *name, const char *expected,
                        evcl_array *scalar)
{
    if (evi_known_scalar(value, scalar))
        return true;
    if (evi_may_fetch(m, value))
        return evi_fetch(m, value, scalar);
    if (value->kind != EVI_VALUE_ARRAY || value->view.ndim)
        return fail_kind(m, value, name, expected);
    return evi_fail_for_any_lengths(
        &m->call->error, EVCL_ERROR_ARGUMENT,
        "%s must be %s, not an array: reading one from the device takes a wait, which %s", name, expected,
        m->params.allow_wait ? "a branch or a loop there cannot have" : "params.allow_wait must permit");
}

bool evi_as_scalar(evi_machine *m, const evi_value *value, const char *name, evcl_array *result)
{
    return !value || host_scalar(m, value, name, "a number", result);
}

bool evi_as_integer(evi_machine *m, const evi_value *value, const char *name, int64_t *result)
{
    evcl_array scalar;
    if (!value)
        return true;
    bool is_integer = value->kind == EVI_VALUE_NUMBER ? !evi_kind_is_inexact(value->number.kind)
                                                      : !evi_dtype_is_inexact(value->view.dtype);
    if (!is_integer && value->kind == EVI_VALUE_ARRAY)
        return evi_fail_for_any_lengths(&m->call->error, EVCL_ERROR_ARGUMENT,
                                        "%s must be an integer, not an array of %s", name,
                                        evcl_dtype_name(value->view.dtype));
    if (!(is_integer ? host_scalar(m, value, name, "an integer", &scalar)
                     : fail_kind(m, value, name, "an integer")))
        return false;
    if (evi_dtype_is_inexact(scalar.dtype) || evi_scalar_integer(&scalar) > INT64_MAX)
        return evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT, "%s does not fit in 64 bits", name);
    *result = (int64_t)evi_scalar_integer(&scalar);
    return true;
}

bool evi_as_axis(evi_machine *m, const evi_value *value, const char *name, int *result)
{
    int64_t axis = *result;
    if (!evi_as_integer(m, value, name, &axis))
        return false;
    *result = (int)axis;
    return axis == *result || evi_fail(&m->call->error, EVCL_ERROR_SHAPE, "%s is out of range", name);
}

bool evi_as_bool(evi_machine *m, const evi_value *value, const char *name, bool *result)
{
    if (value && (value->kind != EVI_VALUE_NUMBER || evi_kind_is_inexact(value->number.kind)))
        return fail_kind(m, value, name, "True or False");
    if (value)
        *result = value->number.integer != 0;
    return true;
}

bool evi_as_real(evi_machine *m, const evi_value *value, const char *name, double *result)
{
    evcl_array scalar;
    if (!value)
        return true;
    if (evi_dtype_is_complex(value->view.dtype))
        return fail_kind(m, value, name, "a real number");
    if (!host_scalar(m, value, name, "a real number", &scalar))
        return false;
    *result = evi_scalar_real(&scalar);
    return true;
}

bool evi_as_dtype(evi_machine *m, const evi_value *value, const char *name, evcl_dtype *result)
{
    if (!value)
        return true;
    *result = value->kind == EVI_VALUE_DTYPE ? value->view.dtype
              : value->kind == EVI_VALUE_STRING
                  ? evi_dtype_of_string(value->text, m->call->context->default_float)
                  : 0;
    if (!*result && (value->kind == EVI_VALUE_STRING || value->kind == EVI_VALUE_DTYPE))
        return evi_fail(&m->call->error, EVCL_ERROR_DTYPE, "'%.100s' is no dtype", value->text);
    return *result ? evi_call_check_dtype(m->call, *result) : fail_kind(m, value, name, "a dtype");
}

static bool is_vector(const evi_value *value)
{
    return value->kind == EVI_VALUE_ARRAY && value->view.ndim == 1;
}

/* The items of a tuple, a list or a vector, or else the value as the only one. */
static int count_items(evi_machine *m, const evi_value *value, const char *name)
{
    const int64_t count = is_vector(value)               ? value->view.shape[0]
                          : evi_value_is_sequence(value) ? value->count
                                                         : 1;
    m->graph.lengths_decide_form |= is_vector(value);
    if (count <= EVCL_MAX_DIMS)
        return (int)count;
    evi_error_set(&m->call->error, EVCL_ERROR_SHAPE, "%s has %lld items, but an array has at most %d axes",
                  name, (long long)count, EVCL_MAX_DIMS);
    return -1;
}

static const evi_value *item_of(evi_machine *m, const evi_value *value, int i)
{
    return is_vector(value)               ? evi_view(m, value, evcl_index(value->view, 0, i))
           : evi_value_is_sequence(value) ? value->items[i]
                                          : value;
}

bool evi_as_shape(evi_machine *m, const evi_value *value, const char *name, evcl_shape *result)
{
    if (value)
        *result = (evcl_shape){.ndim = count_items(m, value, name)};
    for (int i = 0; value && i < result->ndim; i++)
        evi_as_integer(m, item_of(m, value, i), name, &result->dims[i]);
    return evi_call_ok(m->call);
}

bool evi_as_axes(evi_machine *m, const evi_value *value, const char *name, evcl_axes *result)
{
    if (!value)
        return true;
    int count = count_items(m, value, name);
    *result = count > 0 ? (evcl_axes){.count = count} : EVCL_NO_AXES;
    for (int i = 0; i < count; i++)
        evi_as_axis(m, item_of(m, value, i), name, &result->axis[i]);
    return evi_call_ok(m->call);
}

bool evi_as_choice(evi_machine *m, const evi_value *value, const char *name, const char *choices, int *result)
{
    if (value && value->kind != EVI_VALUE_STRING)
        return fail_kind(m, value, name, "a string");
    *result = value ? evi_find_choice(value->text, choices) : *result;
    return !value || *result >= 0 ||
           evi_fail_for_any_lengths(&m->call->error, EVCL_ERROR_ARGUMENT, "%s is '%.100s', not one of %s",
                                    name, value->text, choices);
}

evi_value *evi_integer_value(evi_machine *m, evi_wide_integer value)
{
    return evi_value_number(&m->graph, evi_number_integer(value), false);
}

evi_value *evi_bool_value(evi_machine *m, bool value)
{
    const evi_number number = {.kind = EVI_KIND_BOOL, .integer = value, .real = value};
    return evi_call_ok(m->call) ? evi_value_number(&m->graph, number, false) : NULL;
}

evi_value *evi_string_value(evi_machine *m, const char *text)
{
    evi_value *value = evi_value_create(&m->graph, EVI_VALUE_STRING);
    return value && (value->text = evi_graph_copy(&m->graph, text, strlen(text) + 1)) ? value : NULL;
}

evi_value *evi_keyword(evi_machine *m, const char *name, evi_value *value)
{
    value = value ? value : evi_value_create(&m->graph, EVI_VALUE_NONE);
    evi_value *keyword = evi_value_sequence(&m->graph, EVI_VALUE_KEYWORD, &value, 1);
    if (keyword)
        keyword->text = name;
    return keyword;
}

evcl_dtype evi_value_dtype(const evi_machine *m, const evi_value *value)
{
    const evcl_array *view = &value->view;
    return evi_promote(EVI_PROMOTE_COMMON, &view, 1, m->call->context->default_float);
}

evi_value *evi_as_operand(evi_machine *m, evi_value *value, const char *name)
{
    value = evi_without_iterators(m, value);
    if (!value || value->kind == EVI_VALUE_NUMBER || value->kind == EVI_VALUE_ARRAY)
        return value;
    if (evi_value_is_sequence(value))
        return evi_array_of_numbers(m, value, 0);
    fail_kind(m, value, name, "an array or a number");
    return NULL;
}

evi_value *evi_converted(evi_machine *m, const evi_value *x, evcl_dtype dtype)
{
    const evi_term *term = evi_value_read(&m->graph, x, dtype);
    const evcl_shape shape = term ? evi_array_shape(&x->view) : EVCL_SHAPE_0D;
    evi_operand copy;
    return term && evi_call_temporary(m->call, dtype, &shape, &copy) &&
                   evi_graph_store(&m->graph, &copy, term)
               ? evi_value_over(&m->graph, &copy)
               : NULL;
}

evi_value *evi_as_typed_scalar(evi_machine *m, const evi_value *x, evcl_dtype dtype)
{
    evi_operand scalar = {.buffer = EVI_NO_BUFFER};
    if (x->taped || !evi_known_scalar(x, &scalar.view)) {
        evi_value *value = evi_converted(m, x, dtype);
        if (value)
            value->immutable = true;
        return value;
    }
    scalar.view = evi_scalar_cast(&scalar.view, dtype);
    scalar.view.private_.generation = x->view.private_.generation;
    return evi_value_check_fits(&m->graph, x, dtype) ? evi_value_over(&m->graph, &scalar) : NULL;
}

evi_value *evi_as_array_value(evi_machine *m, evi_value *value, const char *name, evcl_dtype dtype)
{
    if (value && evi_value_is_sequence(value))
        return evi_array_of_numbers(m, value, dtype);
    if (!(value = evi_as_operand(m, value, name)) || !(value->view.flags & EVCL_ARRAY_WEAK))
        return value;
    const evcl_array *number = &value->view;
    return evi_as_typed_scalar(
        m, value,
        dtype ? dtype : evi_promote(EVI_PROMOTE_COMMON, &number, 1, m->call->context->default_float));
}

bool evi_as_array(evi_machine *m, evi_value *value, const char *name, evcl_array *result)
{
    if (!(value = evi_as_operand(m, value, name)))
        return false;
    const evi_operand operand = evi_value_operand(value);
    *result = evi_nested_array(&operand);
    return true;
}

bool evi_as_writable(evi_machine *m, evi_value *value, const char *name, evcl_array *result)
{
    if (value->kind != EVI_VALUE_ARRAY)
        return fail_kind(m, value, name, "an array");
    return evi_make_writable(m, value) && evi_as_array(m, value, name, result);
}

evi_value *evi_result_value(evi_machine *m, evcl_array out)
{
    const evi_operand memory = evi_nested_operand(&out);
    evi_value *value = evi_call_ok(m->call) ? evi_value_over(&m->graph, &memory) : NULL;
    if (value)
        value->immutable = out.ndim == 0;
    return value;
}
