#include "ops/indexing/picks.h"

#include "launch/device_checks.h"
#include "ops/indexing/operands.h"

#include <evcl/view.h>

static bool begin(evi_picks *picks, evi_call *call, const evi_operand *array)
{
    *picks = (evi_picks){.array = *array};
    if (!evi_keep_in_memory(call, &picks->array))
        return false;
    if (evi_array_size(&array->view) == 0) /* its strides are unchecked */
        memset(picks->array.view.strides, 0, sizeof array->view.strides);
    return true;
}

static bool add_pick(evi_picks *picks, evi_call *call, const evi_operand *indices, int axis)
{
    const evcl_array *x = &picks->array.view;
    picks->picks[picks->count++] = (evi_pick){*indices, x->shape[axis], x->strides[axis]};
    return evi_dtype_is_integer(indices->view.dtype) ||
           evi_fail(&call->error, EVCL_ERROR_DTYPE, "indices must be integers, but are %s",
                    evcl_dtype_name(indices->view.dtype));
}

static void add_axis(evi_picks *picks, int64_t length, int64_t stride)
{
    picks->walk.strides[picks->shape.ndim] = length > 1 ? stride : 0;
    picks->shape.dims[picks->shape.ndim++] = length;
}

bool evi_picks_on_axes(evi_picks *picks, evi_call *call, const evi_operand *array, evi_axis_set axes,
                       const evi_operand *indices, int place)
{
    if (!begin(picks, call, array))
        return false;
    const evcl_array *x = &picks->array.view;
    evcl_shape block = EVCL_SHAPE_0D;
    int others[EVCL_MAX_DIMS], other_count = 0;
    for (int axis = 0; axis < x->ndim; axis++)
        if (!evi_has_axis(axes, axis))
            others[other_count++] = axis;
        else if (!evi_broadcast_with(&block, &indices[picks->count].view, &call->error) ||
                 !add_pick(picks, call, &indices[picks->count], axis))
            return false;
    if (other_count + block.ndim > EVCL_MAX_DIMS)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "the indices give %d axes, but an array has at most %d", other_count + block.ndim,
                        EVCL_MAX_DIMS);
    for (int i = 0; i <= other_count; i++) {
        for (int axis = 0; i == place && axis < block.ndim; axis++)
            add_axis(picks, block.dims[axis], 0);
        if (i < other_count)
            add_axis(picks, x->shape[others[i]], x->strides[others[i]]);
    }
    for (evi_pick *pick = picks->picks; pick < picks->picks + picks->count; pick++)
        for (int i = place; i < other_count && pick->indices.view.ndim; i++)
            pick->indices.view = evcl_expand_dims(pick->indices.view, -1);
    return evi_shape_check(&picks->shape, x->dtype, &call->error);
}

static bool picks_in_c_order(evi_picks *picks, evi_call *call, const evi_operand *array,
                             const evi_operand *indices)
{
    evi_operand whole = *array;
    if (!evi_keep_in_memory(call, &whole))
        return false;
    const evcl_shape length = EVCL_SHAPE(evi_array_size(&whole.view));
    evi_operand row = {evcl_reshape(whole.view, length), whole.buffer};
    bool unravels = row.view.flags & EVCL_ARRAY_FAILED;
    if (unravels)
        row.view = evi_dense_layout(whole.view.dtype, &length);
    if (!evi_picks_on_axes(picks, call, &row, 1, indices, 0))
        return false;
    picks->array = whole;
    picks->unravels = unravels;
    return true;
}

bool evi_picks_along_axis(evi_picks *picks, evi_call *call, const evi_operand *array,
                          const evi_operand *indices, int along)
{
    if (!begin(picks, call, array))
        return false;
    const evcl_array *x = &picks->array.view, *rows = &indices->view;
    bool fits = rows->ndim == x->ndim;
    for (int axis = 0; fits && axis < x->ndim; axis++) {
        bool follows_indices = axis == along || x->shape[axis] == 1;
        fits = follows_indices || rows->shape[axis] == 1 || rows->shape[axis] == x->shape[axis];
        add_axis(picks, (follows_indices ? rows : x)->shape[axis], follows_indices ? 0 : x->strides[axis]);
    }
    if (!fits)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "indices of shape %s do not match shape %s on the axes other than %d",
                        EVI_ARRAY_SHAPE_TEXT(rows), EVI_ARRAY_SHAPE_TEXT(x), along);
    return add_pick(picks, call, indices, along) && evi_shape_check(&picks->shape, x->dtype, &call->error);
}

bool evi_picks_of_take(evi_picks *picks, evi_call *call, const evi_operand *array, const evcl_array *indices,
                       bool along_axis, const evcl_take_params *params)
{
    evi_operand index;
    int axis = 0;
    bool flat = !along_axis && params->axes.count == 0;
    if ((unsigned)params->mode > EVCL_INDEX_CLIP)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "params.mode is %d, which is no evcl_index_mode",
                        (int)params->mode);
    if (!evi_call_input(call, "indices", indices, &index) ||
        !(flat || evi_choose_axis(call, &params->axes, -1, array->view.ndim, &axis)))
        return false;
    bool made = flat         ? picks_in_c_order(picks, call, array, &index)
                : along_axis ? evi_picks_along_axis(picks, call, array, &index, axis)
                             : evi_picks_on_axes(picks, call, array, UINT32_C(1) << axis, &index, axis);
    picks->mode = params->mode;
    return made;
}

/* An int64 from 0 up to the length, or -1 for an index that is out of range. */
static evi_ref checked_index(evi_task *task, const evi_pick *pick, evcl_index_mode mode, evi_ref reports)
{
    static const evi_function check_index = {"check_index", "item/faults.cl", .takes_vectors = true};
    evi_body *body = &task->kernel.body;
    evcl_dtype dtype = pick->indices.view.dtype == EVCL_UINT64 ? EVCL_UINT64 : EVCL_INT64;
    evi_ref index = evi_task_read(task, &pick->indices, dtype);
    evi_ref length = evi_body_cast(body, evi_task_integer(task, pick->length), dtype);
    if (mode == EVCL_INDEX_WRAP)
        index = evi_body_binary(body, EVI_OP_REMAINDER, index, length);
    if (mode == EVCL_INDEX_CLIP) {
        evi_ref last =
            evi_body_binary(body, EVI_OP_SUBTRACT, length, evi_body_constant(body, dtype, EVI_ONE));
        index = evi_body_binary(body, EVI_OP_MAXIMUM, evi_body_binary(body, EVI_OP_MINIMUM, index, last),
                                evi_body_constant(body, dtype, EVI_ZERO));
    }
    const evi_ref arguments[] = {index, length, evi_task_faults(task), evi_body_cast(body, reports, dtype)};
    evi_ref call = evi_task_call(task, &check_index, dtype, arguments, EVI_COUNT(arguments));
    return evi_body_cast(body, evi_task_result(task, call, 0), EVCL_INT64);
}

static evi_ref step(evi_task *task, evi_ref offset, evi_ref index, int64_t stride)
{
    evi_body *body = &task->kernel.body;
    return evi_body_binary(body, EVI_OP_ADD, offset,
                           evi_body_binary(body, EVI_OP_MULTIPLY, index, evi_task_integer(task, stride)));
}

static evi_ref unravel(evi_task *task, evi_ref offset, evi_ref index, const evcl_array *x)
{
    evi_body *body = &task->kernel.body;
    for (int axis = x->ndim - 1; axis > 0; axis--) {
        evi_ref length = evi_task_integer(task, x->shape[axis]);
        offset = step(task, offset, evi_body_binary(body, EVI_OP_REMAINDER, index, length), x->strides[axis]);
        index = evi_body_binary(body, EVI_OP_FLOOR_DIVIDE, index, length);
    }
    return step(task, offset, index, x->strides[0]);
}

evi_location evi_picks_locate(evi_task *task, const evi_picks *picks)
{
    evi_body *body = &task->kernel.body;
    evi_ref offset = evi_task_position(task, &picks->walk, INT64_MAX),
            reports = evi_task_integer(task, !picks->silent);
    evi_ref zero = evi_body_constant(body, EVCL_INT64, EVI_ZERO), signs = zero;
    for (const evi_pick *pick = picks->picks; pick < picks->picks + picks->count; pick++) {
        evi_ref index = checked_index(task, pick, picks->mode, reports);
        signs = evi_body_binary(body, EVI_OP_BITWISE_OR, signs, index);
        offset = picks->unravels ? unravel(task, offset, index, &picks->array.view)
                                 : step(task, offset, index, pick->stride);
    }
    return (evi_location){offset, evi_body_binary(body, EVI_OP_LESS_EQUAL, zero, signs)};
}

bool evi_picks_check_if_empty(evi_call *call, const evi_picks *picks)
{
    if (picks->silent || evi_shape_count(&picks->shape))
        return true;
    evcl_shape shape = EVCL_SHAPE_0D;
    for (int i = 0; i < picks->count; i++)
        if (!evi_broadcast_with(&shape, &picks->picks[i].indices.view, &call->error))
            return false;
    evi_task task;
    evi_task_begin(&task, call, &shape, 0);
    for (int i = 0; i < picks->count; i++)
        checked_index(&task, &picks->picks[i], picks->mode, evi_task_integer(&task, true));
    return evi_task_launch(&task);
}
