#include "ops/selection/ranking.h"

#include <stdlib.h>

static const evi_function put_selected = {
    .name = "put_selected", .file = "item/packed.cl", .dtypes = 1 << EVCL_BOOL};
static const evi_function get_selected = {
    .name = "get_selected", .file = "item/packed.cl", .dtypes = 1 << EVCL_BOOL};

evi_operand evi_with_unit_axes(const evi_operand *operand, int axis, int removed, int added)
{
    evi_operand changed = *operand;
    changed.view.ndim += added - removed;
    for (int to = axis; to < changed.view.ndim; to++) {
        bool unit = to < axis + added;
        changed.view.shape[to] = unit ? 1 : operand->view.shape[to - added + removed];
        changed.view.strides[to] = unit ? 0 : operand->view.strides[to - added + removed];
    }
    return changed;
}

static bool needs_wide_ranks(const evcl_array *mask, const evcl_array *selection)
{
    int64_t reach = 0;
    for (int axis = 0; axis < selection->ndim; axis++)
        reach += llabs((selection->shape[axis] - 1) * selection->strides[axis]);
    return EVI_MAX(reach, evi_array_size(mask)) > INT32_MAX;
}

void evi_ranking_begin(evi_ranking *ranking, evi_call *call, const evcl_shape *shape, const evi_operand *mask,
                       int axis, const evi_operand *selection)
{
    evi_task *task = &ranking->task;
    evi_body *body = ranking->body =
        evi_task_begin_scan(task, call, shape, evi_all_axes(mask->view.ndim) << axis);
    ranking->mask = evi_mask_over(mask, shape->ndim, axis);
    ranking->selection = *selection;
    ranking->axis = axis;
    ranking->mask_ndim = mask->view.ndim;
    evi_ref flag = evi_task_read(task, &ranking->mask, EVCL_BOOL);
    evcl_dtype dtype = needs_wide_ranks(&mask->view, &selection->view) ? EVCL_INT64 : EVCL_INT32;
    evi_state count = evi_task_add_field(task, evi_body_cast(body, flag, dtype), EVI_ZERO);
    count.field->follow = count.field->merge = evi_body_binary(body, EVI_OP_ADD, count.left, count.right);
    ranking->rank = count.left;
    ranking->selected = evi_body_binary(body, EVI_OP_NOT_EQUAL, count.left, count.right);
}

static evi_ref number(evi_ranking *ranking, int64_t value)
{
    const evcl_array scalar = evcl_int(value);
    return evi_task_scalar(&ranking->task, &scalar, evi_body_dtype(ranking->body, ranking->rank));
}

static evi_ref follow_walk(evi_ranking *ranking, const evi_walk *walk)
{
    bool wide = evi_body_dtype(ranking->body, ranking->rank) == EVCL_INT64;
    return evi_task_position(&ranking->task, walk, wide ? INT64_MAX : INT32_MAX);
}

evi_ref evi_ranking_position(evi_ranking *ranking)
{
    evi_walk walk = {0};
    int64_t stride = 1;
    for (int axis = ranking->axis + ranking->mask_ndim - 1; axis >= ranking->axis; axis--) {
        walk.strides[axis] = stride;
        stride *= ranking->task.loop.shape[axis];
    }
    return follow_walk(ranking, &walk);
}

evi_ref evi_ranking_fits(evi_ranking *ranking)
{
    int64_t capacity =
        EVI_MIN(ranking->selection.view.shape[ranking->axis], evi_array_size(&ranking->mask.view));
    evi_ref has_room = evi_body_binary(ranking->body, EVI_OP_LESS, ranking->rank, number(ranking, capacity));
    return evi_body_binary(ranking->body, EVI_OP_BITWISE_AND, ranking->selected, has_room);
}

static evi_ref offset_of(evi_ranking *ranking, evi_ref place)
{
    const evcl_array *selection = &ranking->selection.view;
    evi_walk others = {0};
    bool has_others = false;
    for (int axis = 0; axis < selection->ndim; axis++) {
        if (selection->shape[axis] == 1)
            continue;
        if (axis != ranking->axis) {
            others.strides[axis < ranking->axis ? axis : axis + ranking->mask_ndim - 1] =
                selection->strides[axis];
            has_others = true;
        } else if (selection->strides[axis] != 1) {
            place = evi_body_binary(ranking->body, EVI_OP_MULTIPLY, place,
                                    number(ranking, selection->strides[axis]));
        }
    }
    return has_others ? evi_body_binary(ranking->body, EVI_OP_ADD, place, follow_walk(ranking, &others))
                      : place;
}

void evi_ranking_put(evi_ranking *ranking, evi_ref place, evi_ref wanted, evi_ref value)
{
    evcl_dtype dtype = ranking->selection.view.dtype;
    evi_ref arguments[4] = {evi_task_pointer(&ranking->task, &ranking->selection, true)};
    arguments[1] = evi_body_cast(ranking->body, value, dtype);
    arguments[2] = wanted;
    arguments[3] = evi_body_cast(ranking->body, offset_of(ranking, place), EVCL_INT64);
    evi_task_call(&ranking->task, &put_selected, dtype, arguments, EVI_COUNT(arguments));
}

evi_ref evi_ranking_get(evi_ranking *ranking, evi_ref place, evi_ref wanted)
{
    evi_body *body = ranking->body;
    evcl_dtype dtype = ranking->selection.view.dtype;
    evi_ref first = evi_body_constant(body, evi_body_dtype(body, place), EVI_ZERO);
    evi_ref arguments[3] = {evi_task_pointer(&ranking->task, &ranking->selection, false)};
    arguments[1] = evi_body_constant(body, dtype, EVI_ZERO);
    arguments[2] =
        evi_body_cast(body, offset_of(ranking, evi_body_where(body, wanted, place, first)), EVCL_INT64);
    return evi_task_result(
        &ranking->task, evi_task_call(&ranking->task, &get_selected, dtype, arguments, EVI_COUNT(arguments)),
        1);
}
