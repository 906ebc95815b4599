/* Sums of products: dot and vecdot. */
#include "ops/reduction/reduction.h"

#include <evcl/view.h>

#include <inttypes.h>

/* Moves the listed axes to the end, in the order of the list. */
static bool move_axes_last(evi_call *call, evcl_array *view, const evcl_axes *axes)
{
    evi_axis_set listed;
    if (!evi_axes_check(axes, view->ndim, &listed, &call->error))
        return false;
    evcl_axes order = {0};
    for (int axis = 0; axis < view->ndim; axis++)
        if (!evi_has_axis(listed, axis))
            order.axis[order.count++] = axis;
    for (int i = 0; i < axes->count; i++)
        order.axis[order.count++] = axes->axis[i];
    *view = evcl_permute_dims(*view, order);
    return true;
}

/* Sets the loop: the operands' other axes, broadcast, and then the summed ones. */
static bool plan_axes(evi_reduction *reduction, evi_operand *x, evi_operand *y, const evcl_axes *axes,
                      bool keepdims)
{
    evi_call *call = reduction->call;
    if (!move_axes_last(call, &x->view, axes) || !move_axes_last(call, &y->view, axes))
        return false;
    int summed = EVI_MAX(axes->count, 0);
    for (int from_end = 1; from_end <= summed; from_end++) {
        int64_t ours = x->view.shape[x->view.ndim - from_end],
                theirs = y->view.shape[y->view.ndim - from_end];
        if (ours != theirs)
            return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                            "x has length %" PRId64 " and y has length %" PRId64 " on axis %d", ours, theirs,
                            axes->axis[summed - from_end]);
    }
    reduction->shape = evi_array_shape(&x->view);
    if (!evi_broadcast_with(&reduction->shape, &y->view, &call->error) ||
        !evi_shape_check(&reduction->shape, x->view.dtype, &call->error))
        return false;
    int ndim = reduction->shape.ndim;
    reduction->axes = evi_all_axes(ndim) & ~evi_all_axes(ndim - summed);
    reduction->unit_axes = 0;
    evi_reduction_count_terms(reduction);

    return !keepdims || evi_axes_check(axes, ndim, &reduction->unit_axes, &call->error);
}

static bool sum_products(evi_call *call, const evcl_array *x, const evcl_array *y,
                         const evcl_reduce_params *given, bool vecdot)
{
    evi_reduction reduction;
    evi_operand other;
    evcl_reduce_params params;
    reduction.call = call;
    if (!evi_reduce_params_read(call, &params, given) || !evi_call_input(call, "x", x, &reduction.input) ||
        !evi_call_input(call, "y", y, &other))
        return false;
    if (!vecdot && (x->ndim != 1 || y->ndim != 1))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "it takes two vectors, not shapes %s and %s",
                        EVI_ARRAY_SHAPE_TEXT(x), EVI_ARRAY_SHAPE_TEXT(y));
    if (!vecdot && params.axes.count < 0)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "it always sums over the one axis of its vectors");
    const evcl_axes axes = params.axes.count ? params.axes : EVCL_AXES(-1);
    evi_reducer reducer = {.kind = vecdot ? EVI_REDUCE_VECDOT : EVI_REDUCE_DOT};
    if (!evi_reducer_resolve(&reducer, call, x, y, params.dtype, 0) ||
        !plan_axes(&reduction, &reduction.input, &other, &axes, params.keepdims) ||
        !evi_reduction_output(&reduction, reducer.result))
        return false;
    if (call->step)
        evi_reduction_describe(&reduction, &reducer, (const evi_operand[]){reduction.input, other}, 2);
    evi_task *task = &reduction.task;
    evi_reduction_begin_task(&reduction);
    evi_ref left = evi_task_read(task, &reduction.input, reducer.element);
    evi_task_write(task, &reduction.output,
                   evi_reducer_build(&reducer, task,
                                     (const evi_ref[]){left, evi_task_read(task, &other, reducer.element)},
                                     2));
    return evi_task_launch(task);
}

evcl_event evcl_dot(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y, const evcl_dot_params *params,
                    const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        sum_products(&call, &x, &y, params, false);
    return evi_call_end(&call);
}

evcl_event evcl_vecdot(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                       const evcl_vecdot_params *params, const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        sum_products(&call, &x, &y, params, true);
    return evi_call_end(&call);
}
