#include "lang/value.h"

#include "ir/promote.h"

#include <evcl/eval.h>
#include <evcl/replay.h>

const char *evi_value_kind_name(const evi_value *value)
{
    static const char *const names[] = {[EVI_VALUE_NONE] = "None",
                                        [EVI_VALUE_ELLIPSIS] = "'...'",
                                        [EVI_VALUE_NUMBER] = "a number",
                                        [EVI_VALUE_ARRAY] = "an array",
                                        [EVI_VALUE_DTYPE] = "a dtype",
                                        [EVI_VALUE_STRING] = "a string",
                                        [EVI_VALUE_TUPLE] = "a tuple",
                                        [EVI_VALUE_LIST] = "a list",
                                        [EVI_VALUE_DICT] = "a dict",
                                        [EVI_VALUE_SLICE] = "a slice",
                                        [EVI_VALUE_KEYWORD] = "a keyword",
                                        [EVI_VALUE_FUNCTION] = "a function",
                                        [EVI_VALUE_MODULE] = "a module",
                                        [EVI_VALUE_RANGE] = "a range",
                                        [EVI_VALUE_ZIP] = "a zip",
                                        [EVI_VALUE_SPARSE] = "a sparse matrix",
                                        [EVI_VALUE_OPERATOR] = "a linear operator",
                                        [EVI_VALUE_CONFLICT] = "a conflict"};
    bool inexact = value->kind == EVI_VALUE_NUMBER && evi_kind_is_inexact(value->number.kind);
    return !inexact                               ? names[value->kind]
           : value->number.kind == EVI_KIND_FLOAT ? "a float"
                                                  : "a complex number";
}

bool evi_known_scalar(const evi_value *value, evcl_array *scalar)
{
    *scalar = value->view;
    return evi_is_scalar(scalar) && !evi_is_variable(scalar);
}

evi_value *evi_value_create(evi_graph *graph, evi_value_kind kind)
{
    evi_value *value = evi_graph_allocate(graph, sizeof *value);
    if (value)
        value->kind = kind;
    return value;
}

evi_value *evi_value_number(evi_graph *graph, evi_number number, bool literal)
{
    evi_value *value = evi_value_create(graph, EVI_VALUE_NUMBER);
    if (value) {
        value->number = number;
        value->view = evi_number_to_scalar(&number);
        value->literal = literal;
        value->view.private_.generation = literal ? 0 : (uint32_t)++graph->last_stamp; /* a tag; see term.c */
    }
    return value;
}

evi_value *evi_value_sequence(evi_graph *graph, evi_value_kind kind, evi_value *const *items, int count)
{
    evi_value *value = evi_value_create(graph, kind);
    if (!value || !(value->items = evi_graph_allocate(graph, (size_t)count * sizeof(evi_value *))))
        return NULL;
    for (; value->count < count; value->count++) {
        if (!(value->items[value->count] = items[value->count]))
            return NULL;
        value->depth = EVI_MAX(value->depth, items[value->count]->depth + 1);
    }
    if (value->depth <= EVCL_MAX_PROGRAM_NESTING)
        return value;
    evi_error_set(&graph->call->error, EVCL_ERROR_ARGUMENT,
                  "tuples or lists are nested deeper than the limit of %d", EVCL_MAX_PROGRAM_NESTING);
    return NULL;
}

evi_value *evi_value_over(evi_graph *graph, const evi_operand *memory)
{
    evi_value *value = evi_value_create(graph, EVI_VALUE_ARRAY);
    if (!value || !(value->storage = evi_graph_allocate(graph, sizeof *value->storage)))
        return NULL;
    value->storage->buffer = memory->buffer;
    value->immutable = evi_is_scalar(&memory->view);
    value->view = memory->view;
    return value;
}

evi_operand evi_value_operand(const evi_value *value)
{
    return (evi_operand){value->taped ? evcl_variable(value->taped - 1, value->view) : value->view,
                         value->storage ? value->storage->buffer : EVI_NO_BUFFER};
}

bool evi_value_check_fits(evi_graph *graph, const evi_value *value, evcl_dtype dtype)
{
    evi_error *error = &graph->call->error;
    if (evi_value_is_too_wide(value) && evi_dtype_is_integer(dtype))
        return evi_fail(error, EVCL_ERROR_DTYPE, "an integer of more than 64 bits does not fit in %s",
                        evcl_dtype_name(dtype));
    return evi_check_scalar_fits(&value->view, dtype, error) && evi_call_check_dtype(graph->call, dtype);
}

bool evi_value_check_storable(evi_graph *graph, const evi_value *value, evcl_dtype dtype)
{
    if (value->kind == EVI_VALUE_NUMBER && value->number.kind == EVI_KIND_COMPLEX &&
        !evi_dtype_is_complex(dtype) && dtype != EVCL_BOOL)
        return evi_fail(&graph->call->error, EVCL_ERROR_DTYPE,
                        "a complex number cannot go into an array of %s", evcl_dtype_name(dtype));
    return evi_value_check_fits(graph, value, dtype);
}

const evi_term *evi_value_read(evi_graph *graph, const evi_value *value, evcl_dtype dtype)
{
    if (!value || !evi_value_check_fits(graph, value, dtype))
        return NULL;
    const evi_operand operand = evi_value_operand(value);
    return evi_graph_read(graph, &operand, dtype);
}
