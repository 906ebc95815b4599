/* Sums of products: dot and vecdot. */
#include "ops/operation.h"
#include "ops/reduction/reduction.h"

#include <evcl/view.h>

#include <evcl/reduction.h>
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
static bool plan_axes(evi_reduction *reduction, evi_operand *x, evi_operand *y, const evcl_axes *axes)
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
    return true;
}

static bool plan_products(evi_call *call, const evi_request *request)
{
    const evcl_array *x = request->in[0], *y = request->in[1];
    const evcl_reduce_params *params = request->params;
    evi_reducer reducer = {.kind = (evi_reducer_kind)request->operation->variant};
    evi_reduction reduction = {.call = call};
    evi_operand left, right;
    if (!evi_call_input(call, "x", x, &left) || !evi_call_input(call, "y", y, &right))
        return false;
    if (reducer.kind == EVI_REDUCE_DOT && (x->ndim != 1 || y->ndim != 1))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "it takes two vectors, not shapes %s and %s",
                        EVI_ARRAY_SHAPE_TEXT(x), EVI_ARRAY_SHAPE_TEXT(y));
    if (reducer.kind == EVI_REDUCE_DOT && params->axes.count < 0)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "it always sums over the one axis of its vectors");

    const evcl_axes axes = params->axes.count ? params->axes : EVCL_AXES(-1);
    evi_axis_set unit_axes = 0;
    if (!evi_reducer_resolve(&reducer, call, x, y, params->dtype, 0) ||
        !plan_axes(&reduction, &left, &right, &axes) ||
        (params->keepdims && !evi_axes_check(&axes, reduction.shape.ndim, &unit_axes, &call->error)) ||
        !evi_reduction_output(&reduction, reducer.result, unit_axes))
        return false;
    const evi_term *factors[2] = {evi_graph_read(call->graph, &left, reducer.element)};
    factors[1] = evi_graph_read(call->graph, &right, reducer.element);
    return evi_reduction_store(&reduction, &reduction.output, &reducer, factors, 2);
}

#define PARAMS evcl_reduce_params
EVI_OPERATION(dot, "evcl.dot", plan_products, EVI_REDUCE_DOT,
              TAKES(ARGUMENT(TYPED, "x1|a"), ARGUMENT(TYPED, "x2|b")), "evcl.dot(x, x)", .lowers = true);
EVI_OPERATION(vecdot, "vecdot|linalg.vecdot", plan_products, EVI_REDUCE_VECDOT,
              TAKES(ARGUMENT(TYPED, "x1"), ARGUMENT(TYPED, "x2"), FIELD(AXIS, "*axis", axes),
                    FIELD(DTYPE, "dtype", dtype)),
              "vecdot(m, m)", .lowers = true);
