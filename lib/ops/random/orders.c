/* Random orders. They come from sorting random keys, which gives the same on any schedule. */
#include "ops/indexing/operands.h"
#include "ops/indexing/picks.h"
#include "ops/operation.h"
#include "ops/random/draw.h"
#include "ops/sorting/sorting.h"

#include <evcl/random.h>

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
