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

int evi_axis_to_unroll(const evi_statement *statement)
{
    if (statement->opaque || !statement->reduces || statement->writes->term->calls)
        return -1;
    int axis = statement->shape.ndim - 1;
    while (axis >= 0 && (evi_has_axis(statement->axes, axis) || !is_short(statement, axis)))
        axis--;
    return axis;
}

/* One write for each coordinate from `first` to `end`, so that they share what does not depend on it. */
static bool unroll(evi_graph *graph, evi_statement *statement, int axis, int first, int end)
{
    const evi_statement whole = *statement;
    statement->write_count = end - first;
    statement->shape.dims[axis] = 1;
    statement->writes = evi_graph_allocate(graph, (size_t)statement->write_count * sizeof(evi_write));
    for (int k = first; statement->writes && k < end; k++)
        statement->writes[k - first] =
            (evi_write){.target = evi_slice_of(&whole.writes->target, &whole, axis, k),
                        .term = evi_term_slice(graph, whole.writes->term, &whole, axis, k)};
    return evi_call_ok(graph->call) && evi_statement_fits(graph, statement) &&
           evi_statement_find_reads(graph, statement);
}

static bool reads_its_target(const evi_statement *statement)
{
    for (int i = 0; i < statement->read_count; i++)
        if (evi_operands_overlap(statement->reads[i], &statement->writes->target))
            return true;
    return false;
}

/* Into as few statements as fit a kernel. Returns their number, or 0. */
static int unroll_in_parts(evi_graph *graph, const evi_statement *whole, int axis, evi_statement *parts)
{
    const int length = (int)whole->shape.dims[axis];
    for (int count = 1; count <= (reads_its_target(whole) ? 1 : length); count++) {
        bool fits = true;
        for (int k = 0; fits && k < count; k++) {
            parts[k] = *whole;
            fits = unroll(graph, &parts[k], axis, k * length / count, (k + 1) * length / count);
        }
        if (fits)
            return count;
    }
    return 0;
}

static bool unroll_results(evi_graph *graph, const evi_statement *whole, void *unused)
{
    (void)unused;
    const int axis = evi_axis_to_unroll(whole);
    if (axis < 0 || !evi_is_over_pairs(whole, LEAST_REUSE))
        return false;
    evi_statement parts[LONGEST_UNROLLED];
    const int count = unroll_in_parts(graph, whole, axis, parts);
    for (int k = 0; k < count; k++)
        evi_graph_add(graph, parts[k]);
    return count > 0;
}

bool evi_pass_unroll_results(evi_graph *graph)
{
    return evi_graph_rewrite(graph, unroll_results, NULL);
}
