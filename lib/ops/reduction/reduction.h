/* What all reductions share: their loop and their output. */
#ifndef EVI_REDUCTION_H
#define EVI_REDUCTION_H

#include "graph/graph.h"

typedef struct evi_reduction {
    evi_call *call;
    evcl_shape shape;
    evi_axis_set axes;
    evi_operand output; /* with length 1 on the reduced axes, whatever keepdims is */
} evi_reduction;

/* Takes the output for a result of `dtype`, which has the reduced axes at `unit_axes`: nowhere without
 * keepdims. */
bool evi_reduction_output(evi_reduction *reduction, evcl_dtype dtype, evi_axis_set unit_axes);

static inline bool evi_reduction_store(const evi_reduction *reduction, const evi_operand *target,
                                       const evi_reducer *reducer, const evi_term *const *terms, int count)
{
    evi_graph *graph = reduction->call->graph;
    return evi_graph_reduce(graph, target, evi_term_reduce(graph, reducer, terms, count), &reduction->shape,
                            reduction->axes);
}

#endif
