/* Finding what an attribute means, and matching a call's arguments to parameters. */
#include "lang/functions.h"

#include "lang/names.h"
#include "lang/sparse.h"
#include "ops/elementwise/elementwise.h"

#include <evcl/view.h>

#include <stdio.h>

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
        return evi_dtype_value(m, x->view.dtype, NULL);
    default:
        return NULL;
    }
}

evi_value *evi_get_attribute(evi_machine *m, evi_value *x, const char *name)
{
    int field = x->kind == EVI_VALUE_TUPLE && x->text ? evi_find_choice(name, x->text) : -1;
    if (field >= 0)
        return x->items[field];
    if (evi_value_is_linear_map(x))
        return evi_sparse_attribute(m, x, name);
    if (x->kind == EVI_VALUE_MODULE)
        return evi_module_member(m, x, name);
    bool array = x->kind == EVI_VALUE_ARRAY;
    if (x->kind == EVI_VALUE_NUMBER && evi_find_choice(name, "real|imag") >= 0)
        return evi_complex_part(m, x, *name == 'i');
    evi_value *value = array ? array_attribute(m, x, name) : NULL;
    if (value || !evi_call_ok(m->call))
        return value;
    char dotted[EVI_PATH_BYTES];
    snprintf(dotted, sizeof dotted, ".%s", name);
    if (array && (value = evi_find_function(m, dotted, name, x)))
        return value;
    return array ? evi_refuse_unknown(m, "", name)
                 : evi_refuse_for_any_lengths(m, EVCL_ERROR_ARGUMENT, "%s has no attribute '%.100s'",
                                              evi_value_kind_name(x), name);
}

#define refuse(m, ...) evi_fail_for_any_lengths(&(m)->call->error, __VA_ARGS__)

static bool place_keyword(evi_machine *m, const evi_parameter *parameters, const evi_value *keyword,
                          evi_value **placed)
{
    if (keyword->kind != EVI_VALUE_KEYWORD)
        return refuse(m, EVCL_ERROR_SYNTAX, "an argument without a keyword follows one with a keyword");
    for (; parameters->keywords && evi_find_choice(keyword->text, evi_keywords_of(parameters)) < 0;
         parameters++)
        placed++;
    if (!parameters->keywords || *placed)
        return refuse(m, EVCL_ERROR_ARGUMENT,
                      *placed ? "'%.100s' is given twice" : "it takes no keyword '%.100s'", keyword->text);
    return (*placed = keyword->items[0]);
}

/* x.reshape(2, 3) is x.reshape((2, 3)). */
static bool place_plain(evi_machine *m, const evi_parameter *parameters, evi_value *const *given, int count,
                        evi_value **placed)
{
    int at = 0;
    for (; parameters[at].keywords && *parameters[at].keywords != '*'; at++) {
        bool gathers = strstr(parameters[at].keywords, "...");
        if (gathers && count >= (parameters[at].kind == EVI_TAKES_LIST ? at : at + 2))
            return (placed[at] = evi_value_sequence(&m->graph, EVI_VALUE_TUPLE, given + at, count - at));
        placed[at] = at < count ? given[at] : NULL;
    }
    return count <= at || refuse(m, EVCL_ERROR_ARGUMENT,
                                 "it takes at most %d without a keyword, not %d arguments", at, count);
}

static bool place_arguments(evi_machine *m, const evi_parameter *parameters, evi_value *const *given,
                            int count, evi_value **placed)
{
    int plain = 0;
    while (plain < count && given[plain]->kind != EVI_VALUE_KEYWORD)
        plain++;
    if (!place_plain(m, parameters, given, plain, placed))
        return false;
    for (int i = plain; i < count; i++)
        if (!place_keyword(m, parameters, given[i], placed))
            return false;
    for (bool optional = false; parameters->keywords; parameters++, placed++) {
        optional |= evi_keywords_of(parameters) != parameters->keywords;
        if (!optional && !*placed)
            return refuse(m, EVCL_ERROR_ARGUMENT, "it needs the argument '%.*s'",
                          (int)strcspn(parameters->keywords, "|."), parameters->keywords);
        if (optional && *placed && (*placed)->kind == EVI_VALUE_NONE && !evi_takes_none(parameters))
            *placed = NULL;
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
              *placed[EVI_MAX_PARAMETERS + 1] = {0};
    if (!given)
        return NULL;
    given[0] = function->count ? function->items[0] : NULL;
    memcpy(given + function->count, arguments, (size_t)count * sizeof(evi_value *));
    const evi_operation *operation = function->operation;
    if (count == 1 && operation && strcmp(operation->names, "where") == 0)
        operation = evi_find_operation("nonzero");
    if (!place_arguments(m, operation ? operation->parameters : function->function->parameters, given,
                         function->count + count, placed))
        return NULL;
    return !operation                      ? function->function->handler(m, function->function, placed)
           : evi_is_elementwise(operation) ? evi_apply(m, (evi_op)operation->variant, placed)
                                           : evi_call_operation(m, operation, placed);
}
