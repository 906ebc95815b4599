/* On a GPU, a total over all pairs, such as an energy, is far quicker as one for each point, and then one of
 * those. Each work-item then keeps its points in registers, and loads every other point once for all of them.
 */
#include "graph/passes.h"

enum {
    LEAST_PAIRS = 1 << 25, /* which pays for another launch */
    LEAST_POINTS = 1 << 9, /* on each side */
    LEAST_REUSE = 64
};

/* Of the partial results. False if those would not give the same one. */
static bool find_second_stage(const evi_reducer *first, evi_reducer *second)
{
    *second = (evi_reducer){.kind = first->kind, .element = first->result, .result = first->result};
    switch (first->kind) {
    case EVI_REDUCE_COUNT_NONZERO:
    case EVI_REDUCE_DOT:
    case EVI_REDUCE_VECDOT:
        second->kind = EVI_REDUCE_SUM;
        /* fall through */
    case EVI_REDUCE_SUM:
    case EVI_REDUCE_MEAN:
        return evi_dtype_widened(first->result) == first->result;
    case EVI_REDUCE_MIN:
    case EVI_REDUCE_MAX:
    case EVI_REDUCE_ANY:
    case EVI_REDUCE_ALL:
        return true;
    default:
        return false;
    }
}

/* The longest reduced axis, if it and the others are long enough; or -1. */
static int axis_of_points(const evi_statement *statement)
{
    const int64_t *lengths = statement->shape.dims;
    int64_t reduced = 1;
    int longest = -1;
    for (int axis = 0; axis < statement->shape.ndim; axis++)
        if (evi_has_axis(statement->axes, axis)) {
            reduced *= lengths[axis];
            longest = longest < 0 || lengths[axis] > lengths[longest] ? axis : longest;
        }
    return longest >= 0 && lengths[longest] >= LEAST_POINTS && reduced / lengths[longest] >= LEAST_POINTS
               ? longest
               : -1;
}

static bool stage(evi_graph *graph, const evi_statement *whole, void *unused)
{
    (void)unused;
    if (whole->opaque || !whole->reduces || evi_shape_count(&whole->shape) < LEAST_PAIRS ||
        !evi_is_over_pairs(whole, LEAST_REUSE))
        return false;
    const evi_term *term = whole->writes->term, *reduction = evi_stored_reduction(whole);
    const int axis = axis_of_points(whole);
    evi_reducer second;
    if (axis < 0 || !reduction || !find_second_stage(reduction->reducer, &second))
        return false;
    const evi_axis_set kept = UINT32_C(1) << axis;
    evcl_shape shape = whole->shape;
    for (int other = 0; other < shape.ndim; other++)
        shape.dims[other] = evi_has_axis(whole->axes & ~kept, other) ? 1 : shape.dims[other];
    const evi_operand partial = {evi_dense_layout(reduction->dtype, &shape),
                                 evi_call_add_virtual(graph->call, (uint64_t)evi_shape_count(&shape) *
                                                                       evi_dtype_size(reduction->dtype))};
    const evi_reducer *reducer = evi_graph_copy(graph, &second, sizeof second);
    if (partial.buffer < 0 || !reducer ||
        !evi_graph_reduce(graph, &partial, reduction, &whole->shape, whole->axes & ~kept))
        return false;
    const evi_term *parts = evi_term_load(graph, &partial);
    return evi_graph_reduce(graph, &whole->writes->target,
                            evi_term_cast(graph, evi_term_reduce(graph, reducer, &parts, 1), term->dtype),
                            &shape, whole->axes);
}

bool evi_pass_stage(evi_graph *graph)
{
    const evi_context *context = graph->call->context;
    return !context || !context->device.target.gpu_schedule || evi_graph_rewrite(graph, stage, NULL);
}
