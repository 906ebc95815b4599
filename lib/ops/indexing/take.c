/* Gathers. */
#include "base/scalar.h"
#include "ops/indexing/operands.h"
#include "ops/indexing/picks.h"
#include "ops/operation.h"

bool evi_gather(evi_call *call, const evi_operand *to, const evi_picks *picks)
{
    static const evi_function load_if = {.name = "load_if", .file = "item/anywhere.cl"};
    bool converts = to->view.dtype != picks->array.view.dtype;
    const evi_operand target = converts ? *to : evi_as_bits(to);
    const evi_operand source = converts ? picks->array : evi_as_bits(&picks->array);
    evi_task task;
    evi_body *body = evi_task_begin(&task, call, &picks->shape, 0);
    const evi_location location = evi_picks_locate(&task, picks);
    const evi_ref arguments[] = {evi_body_constant(body, source.view.dtype, EVI_ZERO),
                                 evi_task_pointer(&task, &source, false), location.offset, location.valid};
    evi_ref load = evi_task_call(&task, &load_if, source.view.dtype, arguments, EVI_COUNT(arguments));
    evi_task_write(&task, &target, evi_task_result(&task, load, 0));
    return evi_task_launch(&task) && evi_picks_check_if_empty(call, picks);
}

/* Programs give x[indices] a list of them. For the others, the variant is whether they go along an axis. */
static bool find_picks(evi_call *call, const evi_request *request, evi_picks *picks)
{
    evi_operand source;
    if (request->list)
        return evi_picks_of_subscript(picks, call, request, request->in[0]);
    return evi_call_input(call, "x", request->in[0], &source) &&
           evi_picks_of_take(picks, call, &source, request->in[1],
                             request->operation->variant && !request->flattens, request->params);
}

static bool plan_take(evi_call *call, const evi_request *request)
{
    evi_operand output;
    evi_picks picks;
    return find_picks(call, request, &picks) &&
           evi_call_output(call, picks.array.view.dtype, &picks.shape, &output) &&
           evi_gather(call, &output, &picks);
}

/* The picks' shape, with length 1 where no index varies. */
static evcl_shape shape_of_indices(const evi_picks *picks)
{
    evcl_shape shape = picks->shape;
    for (int axis = 0; axis < shape.ndim; axis++)
        shape.dims[axis] = 1;
    for (const evi_pick *pick = picks->picks; pick < picks->picks + picks->count; pick++)
        for (int axis = 0; axis < pick->indices.view.ndim; axis++) {
            int64_t *length = &shape.dims[axis + shape.ndim - pick->indices.view.ndim];
            *length = EVI_MAX(*length, pick->indices.view.shape[axis]);
        }
    return shape;
}

/* Checks the indices, and gives the offset of the slice that each names; 0 if it is out of range. */
static bool plan_offsets(evi_call *call, const evi_request *request)
{
    evi_operand output;
    evi_picks picks;
    evi_task task;
    if (!find_picks(call, request, &picks))
        return false;
    picks.shape = shape_of_indices(&picks);
    picks.walk = (evi_walk){0};
    if (!evi_call_output(call, evi_dtype_of_offsets(&picks.array.view), &picks.shape, &output))
        return false;
    evi_body *body = evi_task_begin(&task, call, &picks.shape, 0);
    const evi_location location = evi_picks_locate(&task, &picks);
    evi_task_write(
        &task, &output,
        evi_body_where(body, location.valid, location.offset, evi_body_constant(body, EVCL_INT64, EVI_ZERO)));
    return evi_task_launch(&task);
}

enum {
    SHORTEST_SLICE = 2
};

/* Where each index names a run of elements, a program's kernels load those themselves. */
static bool lower_take(evi_call *call, const evi_request *request)
{
    evi_picks picks;
    if (!call->nested || evi_is_scalar(request->in[0]) || evi_array_size(request->in[0]) == 0)
        return evi_perform_whole(call, request, plan_take);
    if (!find_picks(call, request, &picks))
        return false;
    int last = picks.shape.ndim - 1;
    if (last < 0 || picks.walk.strides[last] != 1 || picks.shape.dims[last] < SHORTEST_SLICE ||
        !evi_shape_count(&picks.shape) || shape_of_indices(&picks).dims[last] > 1)
        return evi_perform_whole(call, request, plan_take);
    evcl_array starts = {0};
    evi_request of_starts = *request;
    evi_operand output;
    of_starts.out[0] = &starts;
    if (!evi_call_output(call, picks.array.view.dtype, &picks.shape, &output) ||
        !evi_perform_whole(call, &of_starts, plan_offsets))
        return false;
    evi_graph *graph = call->graph;
    const evi_operand source = evi_nested_operand(&starts);
    const evi_term *offsets = evi_term_of(graph, EVI_OP_ADD, evi_term_load(graph, &source),
                                          evi_term_positions(graph, &picks.shape, &picks.walk, starts.dtype));
    return evi_graph_store(graph, &output, evi_term_gather(graph, &picks.array, offsets));
}

static bool lower_unchecked(evi_call *call, const evi_request *request)
{
    evi_graph *graph = call->graph;
    evi_picks picks;
    evi_operand output;
    if (!find_picks(call, request, &picks) ||
        !evi_call_output(call, picks.array.view.dtype, &picks.shape, &output))
        return false;
    const evcl_dtype dtype = evi_dtype_of_offsets(&picks.array.view);
    const evi_term *offsets = evi_term_positions(graph, &picks.shape, &picks.walk, dtype);
    for (const evi_pick *pick = picks.picks; pick < picks.picks + picks.count; pick++) {
        const evi_term *index = evi_term_cast(graph, evi_term_load(graph, &pick->indices), dtype);
        const evi_term *from_end =
            evi_term_of(graph, EVI_OP_ADD, index, evi_term_integer(graph, pick->length, dtype));
        const evi_term *is_negative =
            evi_term_of(graph, EVI_OP_LESS, index, evi_term_integer(graph, 0, dtype));
        index = evi_term_map(graph, EVI_OP_WHERE, (const evi_term *[]){is_negative, from_end, index});
        offsets = evi_term_of(
            graph, EVI_OP_ADD, offsets,
            evi_term_of(graph, EVI_OP_MULTIPLY, index, evi_term_integer(graph, pick->stride, dtype)));
    }
    return evi_graph_store(graph, &output, evi_term_gather(graph, &picks.array, offsets));
}

const evi_operation evi_indexed_load = {
    .plan = lower_take, .parameters = TAKES(ARGUMENT(ARRAY, "x")), .lowers = true, .picks = true};
const evi_operation evi_unchecked_load = {
    .plan = lower_unchecked, .parameters = TAKES(ARGUMENT(ARRAY, "x")), .lowers = true};

#define PARAMS evcl_take_params
EVI_OPERATION(take, "take|.take", lower_take, false,
              TAKES(ARGUMENT(ARRAY, "x|a"), ARGUMENT(INDICES, "indices"), FIELD(AXIS, "?axis", axes),
                    CHOICE("*mode", mode, EVI_INDEX_MODES)),
              .example = "take(v, n)", .lowers = true, .picks = true);
EVI_OPERATION(take_along_axis, "take_along_axis", plan_take, true,
              TAKES(ARGUMENT(ARRAY, "x|arr"), ARGUMENT(INDICES, "indices"),
                    FIELD(AXIS_OR_NONE, "?axis", axes)),
              .example = "take_along_axis(v, n)");
