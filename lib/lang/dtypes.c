/* Questions about dtypes, which the host answers. */
#include "lang/names.h"
#include "lang/objects.h"

#include "ir/promote.h"

#include <math.h>

evi_value *evi_dtype_attribute(evi_machine *m, const evi_value *type, const char *name)
{
    static const char *const kinds[] = {"b", "u", "i", "f", "c"};
    const evcl_dtype dtype = type->view.dtype;
    switch (dtype ? evi_find_choice(name, "itemsize|kind|name|type") : -1) {
    case 0:
        return evi_integer_value(m, (int64_t)evi_dtype_size(dtype));
    case 1:
        return evi_string_value(m, kinds[evi_dtype_kind(dtype)]);
    case 2:
        return evi_string_value(m, evcl_dtype_name(dtype));
    case 3:
        return evi_dtype_value(m, dtype, NULL);
    default:
        return NULL;
    }
}

/* Of an array too. The device need not have it. */
static evcl_dtype dtype_of(evi_machine *m, const evi_value *value)
{
    evcl_dtype dtype =
        value->kind == EVI_VALUE_STRING  ? evi_dtype_of_string(value->text, m->call->context->default_float)
        : value->kind == EVI_VALUE_DTYPE ? value->view.dtype
        : value->kind == EVI_VALUE_ARRAY || value->kind == EVI_VALUE_NUMBER ? evi_value_dtype(m, value)
                                                                            : 0;
    return dtype || evi_as_dtype(m, value, "each argument", &dtype) ? dtype : 0;
}

static evi_value *named_tuple(evi_machine *m, const char *names, evi_value *const *items, int count)
{
    evi_value *tuple = evi_value_sequence(&m->graph, EVI_VALUE_TUPLE, items, count);
    if (tuple)
        tuple->text = names;
    return tuple;
}

static evi_value *typed(evi_machine *m, evcl_dtype dtype, double value)
{
    const evcl_array number = evcl_float(value);
    return evi_value_over(&m->graph, &(evi_operand){evi_scalar_cast(&number, dtype), EVI_NO_BUFFER});
}

static evi_value *finfo(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    const evcl_dtype dtype = evi_dtype_real(dtype_of(m, arguments[0]));
    (void)self;
    if (!evi_call_ok(m->call) || !evi_dtype_is_inexact(dtype))
        return evi_refuse(m, EVCL_ERROR_DTYPE, "it takes a float dtype; use iinfo() for integers");
    const int bits = 8 * (int)evi_dtype_size(dtype), fraction = evi_dtypes[dtype].fraction_bits;
    const int exponent_bits = bits - 1 - fraction, most = 1 << (exponent_bits - 1), least = 2 - most;
    const double eps = ldexp(1, -fraction), largest = ldexp(2 - eps, most - 1);
    const int digits = (int)-log10(eps);
    evi_value *const items[] = {evi_integer_value(m, bits),
                                typed(m, dtype, eps),
                                typed(m, dtype, eps / 2),
                                typed(m, dtype, largest),
                                typed(m, dtype, -largest),
                                typed(m, dtype, ldexp(1, least)),
                                typed(m, dtype, ldexp(1, least)),
                                typed(m, dtype, ldexp(1, least - fraction)),
                                typed(m, dtype, 1 / pow(10, digits)),
                                evi_integer_value(m, digits),
                                evi_integer_value(m, fraction),
                                evi_integer_value(m, exponent_bits),
                                evi_integer_value(m, most),
                                evi_integer_value(m, least),
                                evi_dtype_value(m, dtype, NULL)};
    return named_tuple(
        m,
        "bits|eps|epsneg|max|min|smallest_normal|tiny|smallest_subnormal|resolution|precision|nmant|"
        "nexp|maxexp|minexp|dtype",
        items, EVI_COUNT(items));
}

static evi_value *iinfo(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    const evcl_dtype dtype = dtype_of(m, arguments[0]);
    (void)self;
    if (!dtype || !evi_dtype_is_integer(dtype))
        return evi_refuse(m, EVCL_ERROR_DTYPE, "it takes an integer dtype; use finfo() for floats");
    const int bits = 8 * (int)evi_dtype_size(dtype);
    const bool is_signed = evi_dtype_kind(dtype) == EVI_KIND_SIGNED;
    const evi_wide_integer beyond = (evi_wide_integer)1 << (bits - is_signed);
    evi_value *const items[] = {evi_integer_value(m, bits), evi_integer_value(m, is_signed ? -beyond : 0),
                                evi_integer_value(m, beyond - 1), evi_dtype_value(m, dtype, NULL)};
    return named_tuple(m, "bits|min|max|dtype", items, EVI_COUNT(items));
}

static evi_value *result_type(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    const evi_value *given = arguments[0];
    evcl_array *arrays = evi_graph_allocate(&m->graph, (size_t)given->count * sizeof *arrays);
    const evcl_array **operands = evi_graph_allocate(&m->graph, (size_t)given->count * sizeof(evcl_array *));
    (void)self;
    if (!given->count)
        return evi_refuse(m, EVCL_ERROR_ARGUMENT, "it needs an array or a dtype");
    for (int i = 0; i < given->count && evi_call_ok(m->call); i++) {
        const evi_value *item = given->items[i];
        arrays[i] =
            item->view.flags & EVCL_ARRAY_WEAK ? item->view : (evcl_array){.dtype = dtype_of(m, item)};
        operands[i] = &arrays[i];
    }
    return evi_call_ok(m->call) ? evi_dtype_value(m,
                                                  evi_promote(EVI_PROMOTE_COMMON, operands, given->count,
                                                              m->call->context->default_float),
                                                  NULL)
                                : NULL;
}

bool evi_can_cast(evi_machine *m, evcl_dtype from, evcl_dtype to, const evi_value *casting, evi_casting usual)
{
    int rule = (int)usual;
    if (!evi_as_choice(m, casting, "casting", "no|equiv|safe|same_kind|unsafe", &rule))
        return false;
    return from == to || rule == EVI_CAST_UNSAFE ||
           (rule >= EVI_CAST_SAFE && evi_promote_pair(from, to) == to) ||
           (rule == EVI_CAST_SAME_KIND && evi_casts_same_kind(from, to));
}

static evi_value *can_cast(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    const evcl_dtype from = dtype_of(m, arguments[0]), to = dtype_of(m, arguments[1]);
    (void)self;
    if (arguments[0]->view.flags & EVCL_ARRAY_WEAK)
        return evi_refuse(m, EVCL_ERROR_ARGUMENT,
                          "it takes no Python number, since the answer would depend on its value");
    return evi_bool_value(m, from && to && evi_can_cast(m, from, to, arguments[2], EVI_CAST_SAFE));
}

enum {
    BOOLS = 1 << EVI_KIND_BOOL,
    UNSIGNED = 1 << EVI_KIND_UNSIGNED,
    SIGNED = 1 << EVI_KIND_SIGNED,
    FLOATS = 1 << EVI_KIND_FLOAT,
    COMPLEXES = 1 << EVI_KIND_COMPLEX,
    NUMBERS = UNSIGNED | SIGNED | FLOATS | COMPLEXES
};

/* `kind` is a dtype, one of NumPy's classes of them, or else the standard's name for one if `by_name`. */
static bool is_of_kind(evi_machine *m, evcl_dtype dtype, const evi_value *kind, bool by_name)
{
    static const int classes[] = {BOOLS | NUMBERS,    NUMBERS, SIGNED | UNSIGNED, SIGNED, UNSIGNED,
                                  FLOATS | COMPLEXES, FLOATS,  COMPLEXES};
    static const int named[] = {BOOLS, SIGNED, UNSIGNED, SIGNED | UNSIGNED, FLOATS, COMPLEXES, NUMBERS};
    int which = 0;
    if (kind->kind == EVI_VALUE_DTYPE && !kind->view.dtype)
        return classes[evi_find_choice(kind->text, EVI_DTYPE_CLASSES)] >> evi_dtype_kind(dtype) & 1;
    if (kind->kind != EVI_VALUE_STRING || !by_name)
        return dtype == dtype_of(m, kind);
    return evi_as_choice(
               m, kind, "kind",
               "bool|signed integer|unsigned integer|integral|real floating|complex floating|numeric",
               &which) &&
           named[which] >> evi_dtype_kind(dtype) & 1;
}

static evi_value *isdtype(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    const evcl_dtype dtype = dtype_of(m, arguments[0]);
    const evi_value *kinds = arguments[1];
    const bool several = kinds->kind == EVI_VALUE_TUPLE;
    bool found = false;
    for (int i = 0; dtype && i < (several ? kinds->count : 1); i++)
        found |= is_of_kind(m, dtype, several ? kinds->items[i] : kinds, self->variant);
    return evi_bool_value(m, found);
}

static evi_value *as_dtype(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    const evi_value *x = arguments[0];
    (void)self;
    if (x->kind != EVI_VALUE_DTYPE && x->kind != EVI_VALUE_STRING)
        return evi_refuse(m, EVCL_ERROR_DTYPE, "it takes a dtype or a string, since arrays hold no records");
    return evi_dtype_value(m, dtype_of(m, x), NULL);
}

static evi_value *is_complex(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    const evi_value *x = evi_as_operand(m, arguments[0], "x");
    return x ? evi_bool_value(m, evi_dtype_is_complex(x->view.dtype) == self->variant) : NULL;
}

static const evi_parameter one_type[] = {ARGUMENT(DTYPE, "type|dtype"), {0}};
static const evi_parameter one_array[] = {ARGUMENT(ARRAY, "x"), {0}};

const evi_builtin evi_dtype_builtins[] = {
    {"dtype", one_type, as_dtype, 0},
    {"finfo", one_type, finfo, 0},
    {"iinfo", one_type, iinfo, 0},
    {"result_type|promote_types", TAKES(ARGUMENT(LIST, "arrays_and_dtypes...")), result_type, 0},
    {"can_cast", TAKES(ARGUMENT(DTYPE, "from_"), ARGUMENT(DTYPE, "to"), ARGUMENT(TEXT, "?casting='safe'")),
     can_cast, 0},
    {"isdtype", TAKES(ARGUMENT(DTYPE, "dtype"), ARGUMENT(UNUSED, "kind")), isdtype, true},
    {"issubdtype", TAKES(ARGUMENT(DTYPE, "arg1"), ARGUMENT(DTYPE, "arg2")), isdtype, false},
    {"iscomplexobj", one_array, is_complex, true},
    {"isrealobj", one_array, is_complex, false},
    {0},
};
