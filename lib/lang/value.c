#include "lang/value.h"

#include "graph/fusion.h"
#include "ir/promote.h"
#include "launch/device_checks.h"

#include <evcl/eval.h>
#include <evcl/replay.h>

const char *evi_value_kind_name(const evi_value *value)
{
    static const char *const names[] = {
        [EVI_VALUE_NONE] = "None",           [EVI_VALUE_ELLIPSIS] = "'...'",
        [EVI_VALUE_NUMBER] = "a number",     [EVI_VALUE_ARRAY] = "an array",
        [EVI_VALUE_DTYPE] = "a dtype",       [EVI_VALUE_STRING] = "a string",
        [EVI_VALUE_TUPLE] = "a tuple",       [EVI_VALUE_LIST] = "a list",
        [EVI_VALUE_SLICE] = "a slice",       [EVI_VALUE_KEYWORD] = "a keyword",
        [EVI_VALUE_FUNCTION] = "a function", [EVI_VALUE_MODULE] = "a module"};
    bool inexact = value->kind == EVI_VALUE_NUMBER && value->number.kind >= EVI_KIND_FLOAT;
    return !inexact                               ? names[value->kind]
           : value->number.kind == EVI_KIND_FLOAT ? "a float"
                                                  : "a complex number";
}

bool evi_known_scalar(const evi_value *value, evcl_array *scalar)
{
    const evi_term *content =
        value->kind == EVI_VALUE_ARRAY && value->immutable ? value->storage->content : NULL;
    bool typed = content && content->kind == EVI_TERM_SCALAR && !evi_is_variable(&content->source->view);
    if (typed || value->kind == EVI_VALUE_NUMBER)
        *scalar = typed ? evi_scalar_cast(&content->source->view, content->dtype) : value->view;
    return typed || value->kind == EVI_VALUE_NUMBER;
}

evi_value *evi_value_create(evi_terms *terms, evi_value_kind kind)
{
    evi_value *value = evi_terms_allocate(terms, sizeof *value);
    if (value)
        value->kind = kind;
    return value;
}

evi_value *evi_value_number(evi_terms *terms, evi_number number, bool literal)
{
    evi_value *value = evi_value_create(terms, EVI_VALUE_NUMBER);
    if (value) {
        value->number = number;
        value->view = evi_number_to_scalar(&number);
        value->literal = literal;
    }
    return value;
}

evi_value *evi_value_sequence(evi_terms *terms, evi_value_kind kind, evi_value *const *items, int count)
{
    evi_value *value = evi_value_create(terms, kind);
    if (!value || !(value->items = evi_terms_allocate(terms, (size_t)count * sizeof(evi_value *))))
        return NULL;
    for (; value->count < count; value->count++) {
        if (!(value->items[value->count] = items[value->count]))
            return NULL;
        value->depth = EVI_MAX(value->depth, items[value->count]->depth + 1);
    }
    if (value->depth <= EVCL_MAX_PROGRAM_NESTING)
        return value;
    evi_error_set(&terms->call->error, EVCL_ERROR_ARGUMENT,
                  "tuples or lists are nested deeper than the limit of %d", EVCL_MAX_PROGRAM_NESTING);
    return NULL;
}

evi_value *evi_value_over(evi_terms *terms, const evi_operand *memory)
{
    evi_value *value = evi_value_create(terms, EVI_VALUE_ARRAY);
    if (!value || !(value->storage = evi_terms_allocate(terms, sizeof *value->storage)))
        return NULL;
    value->storage->memory = *memory;
    value->view = memory->view;
    return value;
}

evi_value *evi_value_array(evi_terms *terms, evi_term *content)
{
    evi_value *value =
        content ? evi_value_over(
                      terms, &(evi_operand){evi_dense_layout(content->dtype, &content->shape), EVI_NO_BUFFER})
                : NULL;
    if (value)
        value->storage->content = content;
    return value;
}

evi_value *evi_value_result(evi_terms *terms, evi_term *content)
{
    evi_value *value = evi_value_array(terms, content);
    if (value)
        value->immutable = value->view.ndim == 0;
    return value;
}

evi_term *evi_value_term(evi_terms *terms, const evi_value *value)
{
    if (!value)
        return NULL;
    if (value->kind == EVI_VALUE_NUMBER) {
        const evcl_array scalar = value->taped ? evcl_variable(value->taped - 1, value->view) : value->view;
        return evi_term_scalar(terms, &scalar, value->literal ? NULL : value);
    }
    const evi_storage *storage = value->storage;
    evi_operand memory = {value->view, storage->memory.buffer};
    memory.view.flags &= ~(uint32_t)EVCL_ARRAY_WEAK; /* which is the value's, and not that of its copies */
    if (!storage->content)
        return evi_term_load(terms, &memory);
    return storage->name ? storage->content : evi_term_view(terms, storage->content, &value->view);
}

bool evi_value_check_fits_on_device(evi_terms *terms, const evi_value *value, evcl_dtype dtype)
{
    evi_term *term = evi_may_not_fit(value->view.dtype, dtype) ? evi_value_term(terms, value) : NULL;
    if (!term || term->kind == EVI_TERM_SCALAR) /* a variable, which each replay checks */
        return evi_call_ok(terms->call);
    return evi_evaluate(terms, term) && evi_check_fits_on_device(terms->call, term->source, dtype);
}

static bool check_fits(evi_terms *terms, const evi_value *value, evcl_dtype dtype)
{
    evi_error *error = &terms->call->error;
    if (evi_value_is_too_wide(value) && evi_dtype_is_integer(dtype))
        return evi_fail(error, EVCL_ERROR_DTYPE, "an integer of more than 64 bits does not fit in %s",
                        evcl_dtype_name(dtype));
    return evi_check_scalar_fits(&value->view, dtype, error) &&
           (!evi_value_is_unknown_integer(value) || evi_value_check_fits_on_device(terms, value, dtype));
}

bool evi_value_check_storable(evi_terms *terms, const evi_value *value, evcl_dtype dtype)
{
    if (value->kind == EVI_VALUE_NUMBER && value->number.kind == EVI_KIND_COMPLEX &&
        !evi_dtype_is_complex(dtype) && dtype != EVCL_BOOL)
        return evi_fail(&terms->call->error, EVCL_ERROR_DTYPE,
                        "a complex number cannot go into an array of %s", evcl_dtype_name(dtype));
    return check_fits(terms, value, dtype);
}

evi_term *evi_value_term_as(evi_terms *terms, const evi_value *value, evcl_dtype dtype)
{
    return value && evi_call_check_dtype(terms->call, dtype) && check_fits(terms, value, dtype)
               ? evi_term_cast(terms, evi_value_term(terms, value), dtype)
               : NULL;
}
