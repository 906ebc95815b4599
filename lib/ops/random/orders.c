/* Random orders. They come from sorting random keys, which gives the same on any schedule. */
#include "codegen/sizes.h"
#include "launch/routine.h"
#include "ops/indexing/operands.h"
#include "ops/indexing/picks.h"
#include "ops/operation.h"
#include "ops/random/draw.h"
#include "ops/sorting/sorting.h"

#include <evcl/random.h>

enum {
    SHORTEST_HALF_SORT = 1 << 16,
    CPU_TIES_SHARE = 1 << 14
};

/* The argsort of a vector of random keys, in half as many passes. */
static bool sort_by_halves(evi_call *call, const evi_operand *order, const evi_operand *keys)
{
    const evcl_shape shape = evi_array_shape(&keys->view);
    evi_operand uppers, positions;
    if (!evi_call_temporary(call, EVCL_UINT32, &shape, &uppers) ||
        !evi_call_temporary(call, EVCL_UINT32, &shape, &positions))
        return false;
    evi_task task;
    evi_body *body = evi_task_begin(&task, call, &shape, 0);
    const evi_ref key = evi_task_read(&task, keys, EVCL_UINT64);
    evi_task_write(
        &task, &uppers,
        evi_body_binary(body, EVI_OP_BITWISE_RIGHT_SHIFT, key, evi_task_number_like(&task, key, 32)));
    evi_task_write(&task, &positions, evi_task_position(&task, &(evi_walk){.strides = {1}}, shape.dims[0]));
    if (!evi_task_launch(&task) || !evi_sort_by_key(call, &uppers, &positions, &uppers, &positions, false))
        return false;

    const evi_target *target = &call->context->device.target;
    const int group = target->gpu_schedule ? target->gpu_group : 1,
              share = target->gpu_schedule ? 4 : CPU_TIES_SHARE;
    evi_routine routine;
    evi_routine_begin(&routine, call, "item/ties.cl", group);
    evi_routine_constant(&routine, "SHARE", share);
    evi_routine_input(&routine, "keys", keys);
    evi_routine_input(&routine, "uppers", &uppers);
    evi_routine_input(&routine, "positions", &positions);
    evi_routine_output(&routine, "order", order);
    evi_routine_number(&routine, "order_stride", order->view.strides[0]);
    evi_routine_number(&routine, "count", shape.dims[0]);
    const bool launched = evi_routine_launch(&routine, evi_divide_up(shape.dims[0], (int64_t)group * share));
    evi_call_discard(call, uppers.buffer);
    evi_call_discard(call, positions.buffer);
    return launched;
}

static bool draw_order(evi_call *call, const evi_operand *order, const evi_operand *stream, int axis)
{
    const evcl_shape shape = evi_array_shape(&order->view);
    evi_operand keys;
    if (!evi_draw_bits(call, &shape, stream, &keys))
        return false;
    const evi_operand rows = evi_move_axis_last(&keys, axis), ranks = evi_move_axis_last(order, axis);
    const bool by_halves = shape.ndim == 1 && shape.dims[0] >= SHORTEST_HALF_SORT &&
                           shape.dims[0] <= INT32_MAX && order->view.dtype == EVCL_INT64;
    bool sorted = by_halves ? sort_by_halves(call, order, &keys) : evi_argsort(call, &ranks, &rows, false);
    evi_call_discard(call, keys.buffer);
    return sorted;
}

static bool plan_permutation(evi_call *call, const evi_request *request)
{
    evi_operand source, output;
    return evi_take_stream(call, request->in[0], &source) &&
           evi_call_output(call, EVCL_INT64, &EVCL_SHAPE(request->integers[0]), &output) &&
           evi_check_stream_apart(call, &source, &output) && draw_order(call, &output, &source, 0);
}

static bool plan_shuffle(evi_call *call, const evi_request *request)
{
    const evcl_array *x = request->in[1];
    const evcl_random_shuffle_params *params = request->params;
    evi_operand source, input, output, order;
    int axis;
    if (!evi_take_stream(call, request->in[0], &source) || !evi_call_input(call, "x", x, &input) ||
        !evi_choose_axis(call, &params->axes, 0, x->ndim, &axis))
        return false;
    const evcl_shape shape = evi_array_shape(x), length = EVCL_SHAPE(x->shape[axis]);
    evi_picks picks;
    if (!evi_call_output(call, evi_own_dtype(call, x), &shape, &output) ||
        !evi_check_stream_apart(call, &source, &output) || !evi_keep_apart(call, &input, &source) ||
        !evi_call_temporary(call, EVCL_INT64, params->independent ? &shape : &length, &order) ||
        !draw_order(call, &order, &source, params->independent ? axis : 0) ||
        !(params->independent ? evi_picks_along_axis(&picks, call, &input, &order, axis)
                              : evi_picks_on_axes(&picks, call, &input, UINT32_C(1) << axis, &order, axis)))
        return false;
    bool gathered = evi_gather(call, &output, &picks);
    evi_call_discard(call, order.buffer);
    return gathered;
}

#define PARAMS evcl_random_shuffle_params
EVI_OPERATION(random_permutation, "evcl.random_permutation", plan_permutation, 0,
              TAKES(ARGUMENT(STREAM, "stream"), ARGUMENT(INTEGER, "count")),
              .example = "evcl.random_permutation(stream, 16)");
EVI_OPERATION(random_shuffle, "evcl.random_shuffle", plan_shuffle, 0,
              TAKES(ARGUMENT(STREAM, "stream"), ARGUMENT(ARRAY, "x"), FIELD(AXIS, "?axis", axes),
                    FIELD(FLAG, "*independent", independent)),
              .example = "evcl.random_shuffle(stream, m)");
