/* What terms take of a kernel's limits. The figures are upper bounds on what the body's builders add. */
#include "graph/passes.h"

#include "codegen/arguments.h"

enum {
    PLAIN_NODES = 4,
    COMPARISON_NODES = 12,
    LONGEST_CAST_NODES = 32,
    PRODUCT_AXES = 3, /* a batch, and a row and a column even of length 1 */
    MOST_LONG_BUILTINS = 16,
    INNER_BUILTINS = 4 /* that take as long to compile as an inner reduction */
};

static int cast_nodes(evcl_dtype from, evcl_dtype to)
{
    bool saturates = evi_dtype_is_inexact(from) && evi_dtype_is_integer(to);
    return saturates || evi_dtype_is_complex(from) || evi_dtype_is_complex(to) ? LONGEST_CAST_NODES
                                                                               : PLAIN_NODES;
}

static evi_cost add_cost(evi_cost below, const evi_term *term)
{
    switch (term->kind) {
    case EVI_TERM_LOAD:
    case EVI_TERM_POSITION:
    case EVI_TERM_ARRAY:
        below.streams++;
        below.nodes++;
        break;
    case EVI_TERM_SCALAR:
        below.scalar_words += 1 + evi_dtype_is_complex(term->dtype);
        below.nodes += 3;
        break;
    case EVI_TERM_LINE:
    case EVI_TERM_INNER:
        below.scalar_words++;
        below.nodes += PLAIN_NODES;
        below.long_builtins += term->kind == EVI_TERM_INNER ? INNER_BUILTINS : 0;
        below.misplaced |= term->reduces || term->arguments[0]->nests;
        break;
    case EVI_TERM_CAST:
        below.nodes += cast_nodes(term->arguments[0]->dtype, term->dtype);
        break;
    case EVI_TERM_MAP:
        below.long_builtins += evi_op_is_transcendental(term->op) || term->op == EVI_OP_REMAINDER ||
                               term->op == EVI_OP_FLOOR_DIVIDE;
        below.nodes +=
            term->dtype == EVCL_BOOL || term->op == EVI_OP_RECIPROCAL ? COMPARISON_NODES : PLAIN_NODES;
        break;
    case EVI_TERM_CALL:
        below.callees++;
        below.nodes += PLAIN_NODES;
        break;
    case EVI_TERM_LIST:
        below.nodes++;
        break;
    case EVI_TERM_PRODUCT: /* whose factors may be loaded again by the map around it */
        below.streams += 2;
        below.nodes += 3 * LONGEST_CAST_NODES;
        break;
    case EVI_TERM_REDUCE: {
        const evi_reducer *reducer = term->reducer;
        const evi_reducer_cost own = evi_reducer_cost_of(reducer);
        bool has_positions = reducer->kind == EVI_REDUCE_ARGMIN || reducer->kind == EVI_REDUCE_ARGMAX;
        below.fields += own.fields;
        below.streams += own.fields + has_positions; /* each field has its partial results */
        below.scalar_words += own.scalar_words;
        below.nodes += own.nodes;
        below.callees += own.callees;
    }
    }
    return below;
}

/* NOLINTNEXTLINE(misc-no-recursion): its arguments fit a kernel, which bounds a term's depth */
static evi_cost measure(const evi_graph *graph, const evi_term *term, evi_cost cost)
{
    if (!evi_term_visit(graph, term))
        return cost;
    for (int i = 0; i < term->arity; i++)
        cost = measure(graph, term->arguments[i], cost);
    return add_cost(cost, term);
}

evi_cost evi_term_cost(evi_graph *graph, const evi_term *term)
{
    graph->last_stamp++;
    return measure(graph, term, (evi_cost){0});
}

bool evi_statement_fits(evi_graph *graph, const evi_statement *statement)
{
    const evcl_shape *shape = &statement->shape;
    int stores = statement->write_count;
    evi_cost cost = {0};
    graph->last_stamp++;
    for (int i = 0; i < stores; i++)
        cost = measure(graph, statement->writes[i].term, cost);

    size_t rank = 1;
    for (int axis = 0; axis < shape->ndim; axis++)
        rank += shape->dims[axis] != 1;
    rank += cost.fields && rank == 1;
    rank += statement->writes->term->multiplies ? PRODUCT_AXES : 0;
    int streams = cost.streams + stores;
    size_t words = EVI_GEOMETRY_WORDS + rank + (size_t)streams * (rank + 2) + (size_t)cost.scalar_words + 1;
    return !cost.misplaced && streams <= EVI_MAX_STREAMS && cost.scalar_words <= EVI_MAX_SCALAR_WORDS &&
           cost.fields <= EVI_MAX_FIELDS && cost.callees <= EVI_MAX_CALLEES &&
           cost.long_builtins <= MOST_LONG_BUILTINS &&
           cost.nodes + stores * PLAIN_NODES <= EVI_MAX_EXPRESSIONS &&
           words * sizeof(uint64_t) <= graph->largest_arguments;
}
