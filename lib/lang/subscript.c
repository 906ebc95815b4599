/* x[index], to read and to assign to. */
#include "lang/objects.h"
#include "lang/windows.h"

#include "operations.h"
#include "ops/indexing/picks.h"

#include <evcl/view.h>

static bool as_bound(evi_machine *m, const evi_value *value, int64_t *bound)
{
    *bound = EVCL_NONE;
    if (value->kind == EVI_VALUE_NONE)
        return true;
    /* A bound may be of any size, and only one value of it means None. */
    bool is_integer = value->kind == EVI_VALUE_NUMBER && !evi_kind_is_inexact(value->number.kind);
    if (is_integer)
        *bound = (int64_t)EVI_MAX(EVI_MIN(value->number.integer, INT64_MAX), -INT64_MAX);
    return is_integer || evi_as_integer(m, value, "a slice's bound", bound);
}

static bool apply_slice(evi_machine *m, const evi_value *slice, int axis, evcl_array *view)
{
    int64_t bounds[3];
    for (int i = 0; i < 3; i++)
        if (!as_bound(m, slice->items[i], &bounds[i]))
            return false;
    *view = evcl_slice(*view, axis, bounds[0], bounds[1], bounds[2]);
    return true;
}

static bool apply_integer(evi_machine *m, const evi_value *index, int axis, evcl_array *view)
{
    int64_t position = 0;
    if (index->kind == EVI_VALUE_NUMBER && index->number.kind == EVI_KIND_BOOL)
        return evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT, "True and False are not indices");
    if (!evi_as_integer(m, index, "an index", &position))
        return false;
    *view = evcl_index(*view, axis, position);
    return true;
}

evi_value *evi_basic_view(evi_machine *m, const evi_value *x, evi_value *const *indices, int count)
{
    int named = 0, ellipses = 0;
    for (int i = 0; i < count; i++) {
        ellipses += indices[i]->kind == EVI_VALUE_ELLIPSIS;
        named += indices[i]->kind != EVI_VALUE_ELLIPSIS && indices[i]->kind != EVI_VALUE_NONE;
    }
    if (ellipses > 1)
        return evi_refuse(m, EVCL_ERROR_ARGUMENT, "an index can have only one '...'");
    if (named > x->view.ndim && x->certainty == EVI_GUESSED)
        return evi_refuse_for_any_lengths(m, EVCL_ERROR_SHAPE, "%d indices are too many for %d axes", named,
                                          x->view.ndim);
    if (named > x->view.ndim)
        return evi_refuse(m, EVCL_ERROR_SHAPE, "%d indices are too many for shape %s", named,
                          EVI_ARRAY_SHAPE_TEXT(&x->view));
    evcl_array view = x->view;
    for (int i = 0, axis = 0; i < count; i++) {
        evi_value_kind kind = indices[i]->kind;
        if (kind == EVI_VALUE_ELLIPSIS)
            axis += x->view.ndim - named;
        else if (kind == EVI_VALUE_NONE)
            view = evcl_expand_dims(view, axis++);
        else if (!(kind == EVI_VALUE_SLICE ? apply_slice(m, indices[i], axis++, &view)
                                           : apply_integer(m, indices[i], axis, &view)))
            return NULL;
    }
    return evi_view(m, x, view);
}

typedef enum index_style {
    BASIC,
    ELEMENT, /* an integer for each axis */
    MASK,
    ARRAYS
} index_style;

/* int32(1) indexes as 1 does, and so gives a view. */
static evi_value *plain_integer(evi_machine *m, evi_value *index)
{
    evcl_array scalar;
    return index->kind == EVI_VALUE_ARRAY && evi_dtype_is_integer(index->view.dtype) &&
                   evi_known_scalar(index, &scalar)
               ? evi_value_number(&m->graph, evi_number_from_scalar(&scalar), false)
               : index;
}

/* The index as a tuple, in which lists have become arrays. *array may become a view of its windows. */
static evi_value *read_index(evi_machine *m, evi_value **array, evi_value *index, index_style *style)
{
    const evi_value *x = *array;
    if (x->kind != EVI_VALUE_ARRAY)
        return evi_refuse(m, EVCL_ERROR_ARGUMENT, "%s cannot be indexed so", evi_value_kind_name(x));
    bool several = index->kind == EVI_VALUE_TUPLE;
    evi_value *tuple = evi_value_sequence(&m->graph, EVI_VALUE_TUPLE, several ? index->items : &index,
                                          several ? index->count : 1);
    int integers = 0, arrays = 0;
    for (int i = 0; tuple && i < tuple->count; i++) {
        evi_value **item = &tuple->items[i];
        if (!(*item = evi_without_iterators(m, *item)))
            return NULL;
        if (evi_value_is_sequence(*item) &&
            !(*item = evi_array_of_numbers(m, *item, (*item)->count ? 0 : EVCL_INT64)))
            return NULL;
        if (!(*item = plain_integer(m, *item)))
            return NULL;
        integers += (*item)->kind == EVI_VALUE_NUMBER;
        arrays += (*item)->kind == EVI_VALUE_ARRAY;
    }
    if (!tuple || !evi_pick_windows(m, array, &tuple))
        return NULL;
    *style = *array != x ? ARRAYS
             : !arrays   ? (integers == tuple->count && integers == x->view.ndim ? ELEMENT : BASIC)
             : tuple->count == 1 && tuple->items[0]->view.dtype == EVCL_BOOL ? MASK
                                                                             : ARRAYS;
    return tuple;
}

/* An item or a slice of a tuple, such as a shape. */
static evi_value *get_from_sequence(evi_machine *m, const evi_value *sequence, const evi_value *index)
{
    evcl_array positions = evi_dense_layout(EVCL_INT8, &EVCL_SHAPE(sequence->count));
    if (!(index->kind == EVI_VALUE_SLICE ? apply_slice : apply_integer)(m, index, 0, &positions) ||
        !evi_check_view(m, &positions))
        return NULL;
    if (!positions.ndim)
        return sequence->items[positions.offset];
    evi_value *slice =
        evi_value_sequence(&m->graph, sequence->kind, sequence->items, (int)positions.shape[0]);
    for (int i = 0; slice && i < slice->count; i++) {
        slice->items[i] = sequence->items[positions.offset + i * positions.strides[0]];
        slice->depth = sequence->depth;
    }
    return slice;
}

/* Whether it only has arrays that would be Python's integers, but for a loop or a branch on the device. */
static bool stands_for_view(const evi_machine *m, const evi_value *indices)
{
    for (int i = 0; i < indices->count; i++)
        if (indices->items[i]->kind == EVI_VALUE_ARRAY && !evi_is_weak_integer(&indices->items[i]->view))
            return false;
    return m->cuts || m->probes;
}

static evi_value *get_by_arrays(evi_machine *m, evi_value *x, const evi_value *indices)
{
    evi_value *copy = evi_get_by_arrays(m, x, indices->items, indices->count);
    /* `x[i] += y` ends by storing the copy. */
    const evi_instruction *before = m->instruction->code == EVI_CODE_GET_ITEM ? m->instruction - 1 : NULL;
    bool is_stored = before && before->code == EVI_CODE_DUPLICATE && before->operand == 2;
    if (copy && !copy->immutable && !is_stored && stands_for_view(m, indices)) {
        copy->storage->copy_of = x->storage->copy_of ? x->storage->copy_of : x->storage;
        copy->storage->copied_version = copy->storage->copy_of->version;
    }
    return copy;
}

evi_value *evi_get_item(evi_machine *m, evi_value *x, evi_value *index)
{
    index_style style = BASIC;
    if (index && evi_value_is_sequence(x))
        return get_from_sequence(m, x, index);
    if (index && x->kind == EVI_VALUE_DICT)
        return evi_dict_get(m, x, index);
    if (index && evi_takes_subscript(x)) {
        m->subject = x->text;
        return evi_call_placed(m, x, &index);
    }
    if (index && x->kind == EVI_VALUE_RANGE)
        return (x = evi_items_of(m, x, EVI_VALUE_LIST)) ? get_from_sequence(m, x, index) : NULL;
    const evi_value *indices = index ? read_index(m, &x, index, &style) : NULL;
    if (!indices)
        return NULL;
    if (style == MASK)
        return evi_call_operation(m, &evi_operation_select_by_mask,
                                  (evi_value *[EVI_MAX_PARAMETERS]){x, indices->items[0]});
    if (style == ARRAYS)
        return get_by_arrays(m, x, indices);
    evi_value *view = evi_basic_view(m, x, indices->items, indices->count);
    return view && style == ELEMENT ? evi_as_typed_scalar(m, view, view->view.dtype) : view;
}

/* NumPy lets the value have more axes than its target, if their length is 1. */
static evi_value *fit_value(evi_machine *m, evi_value *value, const evi_value *target)
{
    while (value && value->view.ndim > target->view.ndim && value->view.shape[0] == 1)
        value = evi_view(m, value, evcl_index(value->view, 0, 0));
    const evcl_shape shape = evi_array_shape(&target->view);
    if (value && !evi_broadcasts_to(&value->view, &shape))
        return evi_refuse(m, EVCL_ERROR_SHAPE, "a value of shape %s does not broadcast to shape %s",
                          EVI_ARRAY_SHAPE_TEXT(&value->view), EVI_SHAPE_TEXT(&shape));
    return value;
}

static bool set_in_list(evi_machine *m, evi_value *list, const evi_value *index, evi_value *item)
{
    evcl_array position = evi_dense_layout(EVCL_INT8, &EVCL_SHAPE(list->count));
    const bool set = apply_integer(m, index, 0, &position) && evi_check_view(m, &position) &&
                     evi_list_set(m, list, (int)position.offset, item);
    m->stack.count -= 3;
    return set;
}

bool evi_add_at(evi_machine *m, evi_value *x, evi_value *index, evi_value *values)
{
    evi_value *picked = x;
    index_style style = BASIC;
    const evi_value *indices = read_index(m, &picked, index, &style);
    if (!indices || style == MASK || style == ARRAYS)
        return indices &&
               evi_set_by_arrays(m, &evi_indexed_add, x, picked, indices->items, indices->count, values);
    evi_value *target = evi_basic_view(m, x, indices->items, indices->count);
    return (x->immutable ? evi_make_writable(m, x) : target != NULL) &&
           evi_call_by_name(m, "add", target, values, evi_keyword(m, "out", target));
}

bool evi_set_item(evi_machine *m)
{
    evi_value *const *operands = m->stack.items + m->stack.count - 3;
    evi_value *x = operands[1];
    index_style style = BASIC;
    if (x->kind == EVI_VALUE_LIST)
        return set_in_list(m, x, operands[2], operands[0]);
    if (x->kind == EVI_VALUE_DICT) {
        const bool set = evi_dict_set(m, x, operands[2], operands[0]);
        m->stack.count -= 3;
        return set;
    }
    const evi_value *indices = read_index(m, &x, operands[2], &style);
    evi_value *value = !indices ? NULL
                       : evi_value_is_sequence(operands[0])
                           ? evi_array_of_numbers(m, operands[0], x->view.dtype)
                           : evi_as_operand(m, operands[0], "the value");
    if (!value)
        return false;
    if (x->immutable)
        return evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT,
                        "the target is a scalar, and cannot be changed in place");
    if (!evi_value_check_storable(&m->graph, value, x->view.dtype))
        return false;
    if (style == MASK || style == ARRAYS) {
        bool set =
            style == MASK
                ? evi_call_operation(m, &evi_operation_assign_by_mask,
                                     (evi_value *[EVI_MAX_PARAMETERS]){x, indices->items[0], value}) != NULL
                : evi_set_by_arrays(m, &evi_indexed_store, operands[1], x, indices->items, indices->count,
                                    value);
        m->stack.count -= 3;
        return set;
    }
    const evi_value *target = evi_basic_view(m, x, indices->items, indices->count);
    value = target ? fit_value(m, value, target) : NULL;
    m->stack.count -= 3;
    /* This is how `x[index] += y` ends, having changed the view already. */
    if (!value || (value->storage == target->storage && evi_same_elements(&value->view, &target->view)))
        return value;
    return evi_assign(m, target, value);
}
