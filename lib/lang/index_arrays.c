/* x[index] and x[index] = value, where the index has arrays among its items. */
#include "lang/functions.h"
#include "lang/windows.h"

#include "operations.h"
#include "ops/indexing/picks.h"
#include "ops/selection/selection.h"

#include <evcl/view.h>

enum {
    MOST_ITEMS = 2 * EVCL_MAX_DIMS + 1 /* one for each axis that goes or comes, and '...' */
};

/* An index taken apart: its other items make a view, on some axes of which the arrays then pick. */
typedef struct split_index {
    evi_value *view;
    evi_axis_set axes;
    int place; /* how many of the view's other axes come before those of the arrays */
} split_index;

static bool is_array(const evi_value *item)
{
    return item->kind == EVI_VALUE_ARRAY;
}

static int axes_used_by(const evi_value *item)
{
    if (is_array(item) && item->view.dtype == EVCL_BOOL)
        return item->view.ndim;
    return item->kind != EVI_VALUE_NONE && item->kind != EVI_VALUE_ELLIPSIS;
}

static evi_value *view_without_arrays(evi_machine *m, const evi_value *x, evi_value *const *items, int count)
{
    evi_value *none = evi_value_create(&m->graph, EVI_VALUE_NONE), *basic[MOST_ITEMS];
    evi_value *all =
        evi_value_sequence(&m->graph, EVI_VALUE_SLICE, (evi_value *const[]){none, none, none}, 3);
    int length = 0;
    for (int i = 0; all && i < count; i++) {
        int copies = is_array(items[i]) ? axes_used_by(items[i]) : 1;
        if (copies == 0)
            return evi_refuse(m, EVCL_ERROR_SHAPE, "a mask among other indices needs at least one axis");
        if (length + copies > MOST_ITEMS)
            return evi_refuse(m, EVCL_ERROR_SHAPE, "there are too many indices for shape %s",
                              EVI_ARRAY_SHAPE_TEXT(&x->view));
        while (copies--)
            basic[length++] = is_array(items[i]) ? all : items[i];
    }
    return all ? evi_basic_view(m, x, basic, length) : NULL;
}

/* As in NumPy, the arrays' axes stay where they are if arrays and integers stand together, else go first. */
static bool split(evi_machine *m, const evi_value *x, evi_value *const *items, int count, split_index *index)
{
    *index = (split_index){.view = view_without_arrays(m, x, items, count)};
    if (!index->view)
        return false;
    int elided = x->view.ndim, axis = 0, runs = 0;
    for (int i = 0; i < count; i++)
        elided -= axes_used_by(items[i]);
    bool in_run = false;
    for (int i = 0; i < count; i++) {
        bool picks = is_array(items[i]) || items[i]->kind == EVI_VALUE_NUMBER;
        if (picks && !in_run)
            index->place = runs++ ? 0 : axis;
        in_run = picks;
        for (int k = 0; is_array(items[i]) && k < axes_used_by(items[i]); k++)
            index->axes |= UINT32_C(1) << axis++;
        if (!picks)
            axis += items[i]->kind == EVI_VALUE_ELLIPSIS ? elided : 1;
    }
    return true;
}

/* A mask stands for the coordinates of its true elements. `lengths` are those of the axes that it indexes. */
static bool expand_mask(evi_machine *m, const evcl_array *mask, const int64_t *lengths, evcl_array *indices)
{
    if (!evi_mask_matches(mask, lengths))
        return evi_fail(&m->call->error, EVCL_ERROR_SHAPE,
                        "a mask of shape %s does not match axes of shape %s", EVI_ARRAY_SHAPE_TEXT(mask),
                        evi_dims_text(mask->ndim, lengths).text);
    const evcl_array coordinates = evi_do(m->call, nonzero, .in = {mask});
    for (int axis = 0; axis < mask->ndim; axis++)
        indices[axis] = evcl_index(coordinates, 0, axis);
    return evi_call_ok(m->call);
}

/* Completes the request with the indices, and performs it. */
static bool pick(evi_machine *m, const evi_request *request, const split_index *index,
                 evi_value *const *items, int count)
{
    evcl_array indices[EVCL_MAX_DIMS], *next = indices;
    evi_axis_set left = index->axes;
    for (int i = 0; i < count; i++) {
        evcl_array array;
        if (!is_array(items[i]))
            continue;
        if (!evi_as_array(m, items[i], "an index", &array))
            return false;
        *next = array;
        if (array.dtype == EVCL_BOOL &&
            !expand_mask(m, &array, index->view->view.shape + __builtin_ctz(left), next))
            return false;
        for (int k = 0; k < axes_used_by(items[i]); k++, next++)
            left &= left - 1;
    }
    const evcl_arguments list = {(size_t)(next - indices), indices};
    evi_request whole = *request;
    whole.list = &list;
    whole.integers[0] = index->axes;
    whole.integers[1] = index->place;
    return evi_perform(m->call, &whole);
}

/* Whether each array is a number that a loop counts, and needs no check. */
static bool stay_inside(evi_machine *m, const split_index *index, evi_value *const *items, int count)
{
    evi_axis_set left = index->axes;
    for (int i = 0; i < count; i++)
        if (is_array(items[i])) {
            if (!evi_is_weak_integer(&items[i]->view) ||
                !evi_stays_inside(m, items[i], index->view->view.shape[__builtin_ctz(left)]))
                return false;
            left &= left - 1;
        }
    return true;
}

evi_value *evi_get_by_arrays(evi_machine *m, evi_value *x, evi_value *const *indices, int count)
{
    split_index index;
    evcl_array view, out = {0};
    if (!split(m, x, indices, count, &index) || !evi_as_array(m, index.view, "x", &view))
        return NULL;
    const bool is_safe =
        !evi_is_scalar(&view) && evi_array_size(&view) && stay_inside(m, &index, indices, count);
    const evi_request request = {
        .operation = is_safe ? &evi_unchecked_load : &evi_indexed_load, .out = {&out}, .in = {&view}};
    return pick(m, &request, &index, indices, count) ? evi_result_value(m, out) : NULL;
}

bool evi_set_by_arrays(evi_machine *m, const evi_operation *operation, const evi_value *whole, evi_value *x,
                       evi_value *const *indices, int count, evi_value *value)
{
    split_index index;
    evcl_array view, values;
    evi_request request = {.operation = operation, .out = {&view}, .in = {&values}};
    return split(m, x, indices, count, &index) && evi_make_writable(m, whole == x ? index.view : whole) &&
           evi_as_array(m, index.view, "x", &view) && evi_as_array(m, value, "the value", &values) &&
           pick(m, &request, &index, indices, count);
}
