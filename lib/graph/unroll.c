/* The results of work over pairs may have a short axis of coordinates, as the forces of N bodies do. */
#include "graph/passes.h"

enum {
    LONGEST_UNROLLED = 8,
    LEAST_ELEMENTS = 1 << 12, /* below which the longer kernel is not worth compiling */
    LEAST_REUSE = 8
};

bool evi_is_over_pairs(const evi_statement *statement, int64_t reuse)
{
    int64_t count = evi_shape_count(&statement->shape);
    for (int i = 0; i < statement->read_count; i++)
        if (evi_array_size(&statement->reads[i]->view) > count / reuse)
            return false;
    return count >= LEAST_ELEMENTS;
}

evi_operand evi_slice_of(const evi_operand *operand, const evi_statement *statement, int axis, int64_t index)
{
    evi_operand part = *operand;
    int own = axis - (statement->shape.ndim - part.view.ndim);
    if (own >= 0 && part.view.shape[own] > 1 && !evi_is_gathered(operand)) {
        part.view.offset += index * part.view.strides[own];
        part.view.shape[own] = 1;
    }
    return part;
}

const evi_term *evi_term_slice(evi_graph *graph, const evi_term *term, const evi_statement *statement,
                               int axis, int64_t index)
{
    const evi_term *images[EVI_MAX_STREAMS];
    for (int i = 0; i < statement->read_count; i++) {
        const evi_operand part = evi_slice_of(statement->reads[i], statement, axis, index);
        images[i] = evi_term_load(graph, &part);
    }
    return evi_term_substitute(graph, term, statement, images);
}

static bool is_short(const evi_statement *statement, int axis)
{
    return statement->shape.dims[axis] > 1 && statement->shape.dims[axis] <= LONGEST_UNROLLED;
}

/* One write for each coordinate, so that they share what does not depend on it. */
static void unroll_results(evi_graph *graph, evi_statement *statement)
{
    int axis = statement->shape.ndim - 1;
    while (axis >= 0 && (evi_has_axis(statement->axes, axis) || !is_short(statement, axis)))
        axis--;
    if (axis < 0)
        return;
    evi_statement unrolled = *statement;
    unrolled.write_count = (int)statement->shape.dims[axis];
    unrolled.shape.dims[axis] = 1;
    unrolled.writes = evi_graph_allocate(graph, (size_t)unrolled.write_count * sizeof(evi_write));
    for (int k = 0; unrolled.writes && k < unrolled.write_count; k++)
        unrolled.writes[k] =
            (evi_write){.target = evi_slice_of(&statement->writes->target, statement, axis, k),
                        .term = evi_term_slice(graph, statement->writes->term, statement, axis, k)};
    if (evi_call_ok(graph->call) && evi_statement_fits(graph, &unrolled) &&
        evi_statement_find_reads(graph, &unrolled))
        *statement = unrolled;
}

bool evi_pass_unroll_results(evi_graph *graph)
{
    for (evi_statement *at = graph->statements.items; at < graph->statements.items + graph->statements.count;
         at++)
        if (!at->opaque && at->reduces && !at->writes->term->calls && evi_is_over_pairs(at, LEAST_REUSE))
            unroll_results(graph, at);
    return evi_call_ok(graph->call);
}
