/* Random orders. They come from sorting random keys, which gives the same on any schedule. */
#include "codegen/sizes.h"
#include "launch/routine.h"
#include "ops/indexing/operands.h"
#include "ops/indexing/picks.h"
#include "ops/operation.h"
#include "ops/random/draw.h"
#include "ops/sorting/radix.h"
#include "ops/sorting/sorting.h"

#include <evcl/random.h>

enum {
    FEWEST_FOR_LEADING_BITS = 1 << 16,
    GPU_TIES_SHARE = 4,
    CPU_TIES_SHARE = 1 << 14
};

static bool break_ties(const evi_radix_sort *sort, const evi_operand *order, const evi_operand *stream,
                       int64_t mask)
{
    const evi_target *target = &sort->call->context->device.target;
    const int group = target->gpu_schedule ? target->gpu_group : 1,
              share = target->gpu_schedule ? GPU_TIES_SHARE : CPU_TIES_SHARE;
    evi_routine routine;
    evi_routine_begin(&routine, sort->call, "group/ties.cl", group);
    evi_routine_constant(&routine, "SHARE", share);
    evi_routine_constant(&routine, "BLOCKS", 1);
    evi_routine_include(&routine, "item/philox.cl");
    evi_routine_input(&routine, "state", stream);
    evi_routine_number(&routine, "state_stride", stream->view.strides[0]);
    evi_routine_input(&routine, "items", &sort->keys.result);
    evi_routine_output(&routine, "order", order);
    evi_routine_number(&routine, "order_stride", order->view.strides[0]);
    evi_routine_number(&routine, "count", sort->length);
    evi_routine_number(&routine, "first_bit", sort->first_bit);
    evi_routine_number(&routine, "position_mask", mask);
    return evi_routine_launch(&routine, evi_divide_up(sort->length, (int64_t)group * share));
}

/* The argsort of a vector of random keys. Their first few bytes nearly tell them apart. */
static bool sort_by_leading_bits(evi_call *call, const evi_operand *order, const evi_operand *stream)
{
    const evcl_shape shape = evi_array_shape(&order->view);
    const int64_t span = evi_power_of_two_below(2 * shape.dims[0] - 1);
    evi_sort_column items = {.spare = evi_as_bits(order)};
    if (!evi_call_temporary(call, EVCL_UINT64, &shape, &items.result) ||
        (!evi_array_is_dense(&order->view) && !evi_call_temporary(call, EVCL_UINT64, &shape, &items.spare)))
        return false;
    evi_radix_sort sort = evi_radix_describe(call, &items.result.view, false);
    const int bytes = (int)evi_divide_up(__builtin_ctzll((uint64_t)span), 8);
    sort.bits = 8 * bytes;
    sort.first_bit = 64 - sort.bits;
    items.source = bytes % 2 ? items.spare : items.result; /* the passes go to and fro */
    sort.keys = items;
    const evi_draw draw = {.distribution = EVI_NUMBERED, .dtype = EVCL_UINT64, .span = (uint64_t)span};
    const bool sorted = evi_draw_into(call, &items.source, stream, &draw) && evi_radix_launch(&sort) &&
                        break_ties(&sort, order, stream, span - 1);
    evi_radix_discard(&sort, &items, order);
    return sorted;
}

static bool draw_order(evi_call *call, const evi_operand *order, const evi_operand *stream, int axis)
{
    const evcl_shape shape = evi_array_shape(&order->view);
    if (shape.ndim == 1 && shape.dims[0] >= FEWEST_FOR_LEADING_BITS && shape.dims[0] <= UINT32_MAX &&
        order->view.dtype == EVCL_INT64)
        return sort_by_leading_bits(call, order, stream);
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
