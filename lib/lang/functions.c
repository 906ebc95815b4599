/* Finding what a name or an attribute means, and matching a call's arguments to parameters. */
#include "lang/functions.h"

#include "ops/elementwise/elementwise.h"

#include <evcl/view.h>

#include <math.h>
#include <stdio.h>

static const evi_builtin *find_builtin(const char *name)
{
    const evi_builtin *const tables[] = {evi_view_builtins, evi_conversion_builtins};
    for (size_t i = 0; i < EVI_COUNT(tables); i++)
        for (const evi_builtin *row = tables[i]; row->names; row++)
            if (evi_find_choice(name, row->names) >= 0)
                return row;
    return NULL;
}

/* A method's `self` is its array. NULL without an error if there is no such function. */
static evi_value *find_function(evi_machine *m, const char *dotted, const char *name, evi_value *self)
{
    const evi_builtin *builtin = find_builtin(dotted);
    const evi_operation *operation = builtin ? NULL : evi_find_operation(dotted);
    evi_value *value =
        builtin || operation ? evi_value_sequence(&m->graph, EVI_VALUE_FUNCTION, &self, self != NULL) : NULL;
    if (value) {
        value->function = builtin;
        value->operation = operation;
        value->text = name;
    }
    return value;
}

static evi_value *dtype_value(evi_machine *m, evcl_dtype dtype, const char *python_name)
{
    evi_value *value = evi_value_create(&m->graph, EVI_VALUE_DTYPE);
    if (value) {
        value->view.dtype = dtype;
        value->text = python_name;
    }
    return value;
}

evi_value *evi_find_builtin(evi_machine *m, const char *name)
{
    evi_value *function = find_function(m, name, name, NULL);
    if (function)
        return function;

    evcl_dtype default_float = m->call->context->default_float;
    const evcl_dtype python_types[] = {EVCL_BOOL, EVCL_INT64, default_float,
                                       default_float == EVCL_FLOAT64 ? EVCL_COMPLEX128 : EVCL_COMPLEX64};
    int which = evi_find_choice(name, "bool_|int|float|complex");
    if (which >= 0 || evcl_dtype_from_name(name))
        return which >= 0 ? dtype_value(m, python_types[which], name)
                          : dtype_value(m, evcl_dtype_from_name(name), NULL);
    const double constants[] = {M_PI, M_E, INFINITY, NAN};
    if ((which = evi_find_choice(name, "pi|e|inf|nan")) >= 0)
        return evi_value_number(&m->graph, (evi_number){.kind = EVI_KIND_FLOAT, .real = constants[which]},
                                true);
    which = evi_find_choice(name, "newaxis|evcl|linalg|fft");
    evi_value *value =
        which < 0 ? NULL : evi_value_create(&m->graph, which ? EVI_VALUE_MODULE : EVI_VALUE_NONE);
    if (value)
        value->text = name;
    return value;
}

static evi_value *integer_value(evi_machine *m, int64_t value)
{
    return evi_value_number(&m->graph, evi_number_integer(value), false);
}

static evi_value *shape_value(evi_machine *m, const evcl_array *x)
{
    evi_value *lengths[EVCL_MAX_DIMS];
    for (int axis = 0; axis < x->ndim; axis++)
        lengths[axis] = integer_value(m, x->shape[axis]);
    return evi_value_sequence(&m->graph, EVI_VALUE_TUPLE, lengths, x->ndim);
}

/* NULL without an error if the array has no such attribute. */
static evi_value *array_attribute(evi_machine *m, evi_value *x, const char *name)
{
    enum {
        TRANSPOSE,
        MATRIX_TRANSPOSE,
        REAL,
        IMAG,
        SHAPE,
        NDIM,
        SIZE,
        DTYPE
    };
    int which = evi_find_choice(name, "T|mT|real|imag|shape|ndim|size|dtype");
    switch (which) {
    case TRANSPOSE:
        return x->immutable ? x : evi_view(m, x, evcl_permute_dims(x->view, EVCL_DEFAULT_AXES));
    case MATRIX_TRANSPOSE:
        return evi_view(m, x, evcl_matrix_transpose(x->view));
    case REAL:
    case IMAG:
        return evi_complex_part(m, x, which == IMAG);
    case SHAPE:
        return shape_value(m, &x->view);
    case NDIM:
    case SIZE:
        return integer_value(m, which == NDIM ? x->view.ndim : evi_array_size(&x->view));
    case DTYPE:
        return dtype_value(m, x->view.dtype, NULL);
    default:
        return NULL;
    }
}

evi_value *evi_get_attribute(evi_machine *m, evi_value *x, const char *name)
{
    int field = x->kind == EVI_VALUE_TUPLE && x->text ? evi_find_choice(name, x->text) : -1;
    if (field >= 0)
        return x->items[field];
    bool array = x->kind == EVI_VALUE_ARRAY, module = x->kind == EVI_VALUE_MODULE;
    if (x->kind == EVI_VALUE_NUMBER && evi_find_choice(name, "real|imag") >= 0)
        return evi_complex_part(m, x, *name == 'i');
    evi_value *value = array ? array_attribute(m, x, name) : NULL;
    if (value || !evi_call_ok(m->call))
        return value;
    char dotted[64];
    snprintf(dotted, sizeof dotted, "%s.%s", module ? x->text : "", name);
    if ((array || module) && (value = find_function(m, dotted, name, array ? x : NULL)))
        return value;
    return module ? evi_refuse_for_any_lengths(m, EVCL_ERROR_ARGUMENT, "unknown name '%s'", dotted)
                  : evi_refuse_for_any_lengths(m, EVCL_ERROR_ARGUMENT, "%s has no attribute '%.100s'",
                                               evi_value_kind_name(x), name);
}

typedef struct signature {
    int count, required, positional;
    bool variadic, keeps_none[EVI_MAX_PARAMETERS];
    const char *keywords[EVI_MAX_PARAMETERS];
} signature;

static signature read_signature(const char *text)
{
    signature found = {.required = -1, .positional = -1, .variadic = strstr(text, "...") != NULL};
    for (; *text; text += strcspn(text, " "), text += *text == ' ') {
        if (*text == '?')
            found.required = found.count;
        else if (*text == '*')
            found.positional = found.count;
        else
            found.keywords[found.count++] = text;
    }
    found.required = found.required < 0 ? found.count : found.required;
    found.positional = found.positional < 0 ? found.count : found.positional;
    return found;
}

static signature signature_of(const evi_parameter *parameters)
{
    signature found = {.required = -1, .positional = -1, .variadic = strstr(parameters->keywords, "...")};
    for (; parameters->keywords; parameters++, found.count++) {
        const char *text = parameters->keywords;
        found.required = found.required < 0 && strchr("?*", *text) ? found.count : found.required;
        found.positional = *text == '*' ? found.count : found.positional;
        found.keywords[found.count] = text + strspn(text, "?*");
        found.keeps_none[found.count] =
            parameters->kind == EVI_TAKES_AXIS_OR_NONE || parameters->kind == EVI_TAKES_AXES_OR_NONE;
    }
    found.required = found.required < 0 ? found.count : found.required;
    found.positional = found.positional < 0 ? found.count : found.positional;
    return found;
}

static bool place_keyword(evi_machine *m, const signature *expected, const evi_value *keyword,
                          evi_value **placed)
{
    int at = 0;
    if (keyword->kind != EVI_VALUE_KEYWORD)
        return evi_fail_for_any_lengths(&m->call->error, EVCL_ERROR_SYNTAX,
                                        "an argument without a keyword follows one with a keyword");
    while (at < expected->count && evi_find_choice(keyword->text, expected->keywords[at]) < 0)
        at++;
    if (at == expected->count || placed[at])
        return evi_fail_for_any_lengths(&m->call->error, EVCL_ERROR_ARGUMENT,
                                        at == expected->count ? "it takes no keyword '%.100s'"
                                                              : "'%.100s' is given twice",
                                        keyword->text);
    placed[at] = keyword->items[0];
    return true;
}

static bool place_arguments(evi_machine *m, const signature *expected, evi_value *const *given, int count,
                            evi_value **placed)
{
    int plain = 0;
    while (plain < count && given[plain]->kind != EVI_VALUE_KEYWORD)
        plain++;
    if (!expected->variadic && plain > expected->positional)
        return evi_fail_for_any_lengths(&m->call->error, EVCL_ERROR_ARGUMENT,
                                        "it takes at most %d without a keyword, not %d arguments",
                                        expected->positional, plain);
    if (expected->variadic && !(placed[0] = evi_value_sequence(&m->graph, EVI_VALUE_TUPLE, given, plain)))
        return false;
    for (int i = 0; i < plain && !expected->variadic; i++)
        placed[i] = given[i];
    for (int i = plain; i < count; i++)
        if (!place_keyword(m, expected, given[i], placed))
            return false;
    for (int i = 0; i < expected->count; i++) {
        if (i < expected->required && !placed[i])
            return evi_fail_for_any_lengths(
                &m->call->error, EVCL_ERROR_ARGUMENT, "it needs the argument '%.*s'",
                (int)strcspn(expected->keywords[i], "|= "), expected->keywords[i]);
        if (i >= expected->required && placed[i] && placed[i]->kind == EVI_VALUE_NONE &&
            !expected->keeps_none[i])
            placed[i] = NULL;
    }
    return true;
}

evi_value *evi_call_function(evi_machine *m, const evi_value *function, evi_value *const *arguments,
                             int count)
{
    if (function->kind == EVI_VALUE_DTYPE)
        return evi_call_type(m, function, arguments, count);
    if (function->kind != EVI_VALUE_FUNCTION)
        return evi_refuse_for_any_lengths(m, EVCL_ERROR_ARGUMENT, "%s cannot be called",
                                          evi_value_kind_name(function));
    m->subject = function->text;
    evi_value **given = evi_graph_allocate(&m->graph, (size_t)(count + 1) * sizeof(evi_value *)),
              *placed[EVI_MAX_PARAMETERS] = {0};
    if (!given)
        return NULL;
    given[0] = function->count ? function->items[0] : NULL;
    memcpy(given + function->count, arguments, (size_t)count * sizeof(evi_value *));
    const evi_operation *operation = function->operation;
    const signature expected =
        operation ? signature_of(operation->parameters) : read_signature(function->function->parameters);
    if (!place_arguments(m, &expected, given, function->count + count, placed))
        return NULL;
    return !operation                      ? function->function->handler(m, function->function, placed)
           : evi_is_elementwise(operation) ? evi_apply(m, (evi_op)operation->variant, placed)
                                           : evi_call_operation(m, operation, placed);
}
