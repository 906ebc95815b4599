/* Random orders. They come from sorting random keys, which gives the same on any schedule. */
#include "base/params.h"
#include "ops/indexing/operands.h"
#include "ops/indexing/picks.h"
#include "ops/random/random.h"
#include "ops/sorting/sorting.h"

static bool draw_order(evi_call *call, const evi_operand *order, const evi_operand *stream, int axis)
{
    const evcl_shape shape = evi_array_shape(&order->view);
    evi_operand keys;
    if (!evi_draw_bits(call, &shape, stream, &keys))
        return false;
    const evi_operand rows = evi_move_axis_last(&keys, axis), ranks = evi_move_axis_last(order, axis);
    bool sorted = evi_argsort(call, &ranks, &rows, false);
    evi_call_discard(call, keys.buffer);
    return sorted;
}

bool evi_plan_random_permutation(evi_call *call, const evcl_array *stream, int64_t count)
{
    evi_operand source, output;
    return evi_take_stream(call, stream, &source) &&
           evi_call_output(call, EVCL_INT64, &EVCL_SHAPE(count), &output) &&
           evi_check_stream_apart(call, &source, &output) && draw_order(call, &output, &source, 0);
}

bool evi_plan_random_shuffle(evi_call *call, const evcl_array *stream, const evcl_array *x,
                             const evcl_random_shuffle_params *params)
{
    evcl_random_shuffle_params ours;
    evi_operand source, input, output, order;
    int axis;
    if (!evi_params_read_padded(&ours, params, &call->error) || !evi_take_stream(call, stream, &source) ||
        !evi_call_input(call, "x", x, &input) || !evi_choose_axis(call, &ours.axes, 0, x->ndim, &axis))
        return false;
    const evcl_shape shape = evi_array_shape(x), length = EVCL_SHAPE(x->shape[axis]);
    evi_picks picks;
    if (!evi_call_output(call, evi_own_dtype(call, x), &shape, &output) ||
        !evi_check_stream_apart(call, &source, &output) || !evi_keep_apart(call, &input, &source) ||
        !evi_call_temporary(call, EVCL_INT64, ours.independent ? &shape : &length, &order) ||
        !draw_order(call, &order, &source, ours.independent ? axis : 0) ||
        !(ours.independent ? evi_picks_along_axis(&picks, call, &input, &order, axis)
                           : evi_picks_on_axes(&picks, call, &input, UINT32_C(1) << axis, &order, axis)))
        return false;
    bool gathered = evi_gather(call, &output, &picks);
    evi_call_discard(call, order.buffer);
    return gathered;
}

evcl_event evcl_random_permutation(evcl_queue *q, evcl_array *out, evcl_array stream, int64_t count,
                                   const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        evi_plan_random_permutation(&call, &stream, count);
    return evi_call_end(&call);
}

evcl_event evcl_random_shuffle(evcl_queue *q, evcl_array *out, evcl_array stream, evcl_array x,
                               const evcl_random_shuffle_params *params, const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        evi_plan_random_shuffle(&call, &stream, &x, params);
    return evi_call_end(&call);
}
