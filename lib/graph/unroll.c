/* Pairwise work, as in N-body, has a short axis of coordinates. Written out, its sums become maps, which then
 * fuse into the reduction over the pairs. */
#include "graph/passes.h"

#include <evcl/view.h>

enum {
    LONGEST_UNROLLED = 4,
    LEAST_ELEMENTS = 1 << 12, /* below which the longer kernel is not worth compiling */
    LEAST_REUSE = 8           /* of each element that is read */
};

/* Whether the loop only exists by broadcasting, so that its results could be far larger than its inputs. */
static bool is_over_pairs(const evi_statement *statement)
{
    int64_t count = evi_shape_count(&statement->shape);
    for (int i = 0; i < statement->read_count; i++)
        if (!evi_is_plain(statement->reads[i]) ||
            evi_array_size(&statement->reads[i]->view) > count / LEAST_REUSE)
            return false;
    return statement->reduces && count >= LEAST_ELEMENTS;
}

static bool is_short(const evi_statement *statement, int axis)
{
    return statement->shape.dims[axis] > 1 && statement->shape.dims[axis] <= LONGEST_UNROLLED;
}

/* Keeps the axis, with length 1. */
static evi_operand slice(const evi_operand *operand, const evi_statement *statement, int axis, int64_t index)
{
    evi_operand part = *operand;
    int own = axis - (statement->shape.ndim - part.view.ndim);
    if (own >= 0 && part.view.shape[own] > 1) {
        part.view.offset += index * part.view.strides[own];
        part.view.shape[own] = 1;
    }
    return part;
}

static const evi_term *slice_term(evi_graph *graph, const evi_term *term, const evi_statement *statement,
                                  int axis, int64_t index)
{
    const evi_term *images[EVI_MAX_STREAMS];
    for (int i = 0; i < statement->read_count; i++) {
        const evi_operand part = slice(statement->reads[i], statement, axis, index);
        images[i] = evi_term_load(graph, &part);
    }
    return evi_term_substitute(graph, term, statement, images);
}

/* What combines the terms of a reduction, or EVI_OP_LOAD if it cannot be written out. */
static evi_op combiner_of(const evi_reducer *reducer)
{
    if (reducer->element == EVCL_BOOL || evi_dtype_is_complex(reducer->element))
        return EVI_OP_LOAD;
    switch (reducer->kind) {
    case EVI_REDUCE_SUM:
    case EVI_REDUCE_MEAN:
    case EVI_REDUCE_DOT:
    case EVI_REDUCE_VECDOT:
        return EVI_OP_ADD;
    case EVI_REDUCE_MIN:
        return EVI_OP_MINIMUM;
    case EVI_REDUCE_MAX:
        return EVI_OP_MAXIMUM;
    default:
        return reducer->kind == EVI_REDUCE_NORM && reducer->parameter == 2 ? EVI_OP_HYPOT : EVI_OP_LOAD;
    }
}

static const evi_term *written_out(evi_graph *graph, const evi_term *reduction,
                                   const evi_statement *statement, int axis)
{
    const evi_op op = combiner_of(reduction->reducer);
    const evcl_dtype dtype = evi_dtype_widened(reduction->reducer->element);
    const evi_term *element = evi_term_cast(graph, reduction->arguments[0], dtype);
    if (reduction->arity > 1)
        element = evi_term_of(graph, EVI_OP_MULTIPLY, element,
                              evi_term_cast(graph, reduction->arguments[1], dtype));
    const evi_term *total =
        op == EVI_OP_ADD ? evi_term_integer(graph, 0, dtype) : NULL; /* so that -0 sums to 0 */
    for (int64_t k = 0; element && k < statement->shape.dims[axis]; k++) {
        const evi_term *next = slice_term(graph, element, statement, axis, k);
        total = total ? evi_term_of(graph, op, total, next) : next;
    }
    if (reduction->reducer->kind == EVI_REDUCE_MEAN)
        total = evi_term_of(graph, EVI_OP_DIVIDE, total,
                            evi_term_integer(graph, statement->shape.dims[axis], dtype));
    return evi_term_cast(graph, total, reduction->dtype);
}

static void unroll_reduction(evi_graph *graph, evi_statement *statement)
{
    const evi_term *whole = statement->writes->term;
    const evi_term *reduction = whole->kind == EVI_TERM_CAST ? whole->arguments[0] : whole;
    int axis = __builtin_ctz(statement->axes);
    if (statement->axes != UINT32_C(1) << axis || !is_short(statement, axis) ||
        reduction->kind != EVI_TERM_REDUCE || combiner_of(reduction->reducer) == EVI_OP_LOAD)
        return;
    evi_write write = {
        .target = statement->writes->target,
        .term = evi_term_cast(graph, written_out(graph, reduction, statement, axis), whole->dtype)};
    evi_statement map = {.shape = evi_array_shape(&write.target.view),
                         .write_count = 1,
                         .writes = &write,
                         .origin = statement->origin};
    if (write.term && evi_statement_fits(graph, &map) &&
        (map.writes = evi_graph_copy(graph, &write, sizeof write)) && evi_statement_find_reads(graph, &map))
        *statement = map;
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
            (evi_write){.target = slice(&statement->writes->target, statement, axis, k),
                        .term = slice_term(graph, statement->writes->term, statement, axis, k)};
    if (evi_call_ok(graph->call) && evi_statement_fits(graph, &unrolled) &&
        evi_statement_find_reads(graph, &unrolled))
        *statement = unrolled;
}

bool evi_pass_unroll_sums(evi_graph *graph)
{
    bool changed = false;
    for (evi_statement *at = graph->statements.items; at < graph->statements.items + graph->statements.count;
         at++)
        if (!at->opaque && at->axes && is_over_pairs(at) &&
            !evi_buffer_outlives(graph, at->writes->target.buffer)) {
            unroll_reduction(graph, at);
            changed |= !at->reduces;
        }
    return evi_call_ok(graph->call) && (!changed || (evi_pass_inline(graph) && evi_pass_prune(graph)));
}

bool evi_pass_unroll_results(evi_graph *graph)
{
    for (evi_statement *at = graph->statements.items; at < graph->statements.items + graph->statements.count;
         at++)
        if (!at->opaque && is_over_pairs(at))
            unroll_results(graph, at);
    return evi_call_ok(graph->call);
}
