/* What terms take of a kernel's limits. The figures are upper bounds on what the body's builders add. */
#include "graph/term.h"

#include "codegen/arguments.h"

enum {
    PLAIN_NODES = 4,
    COMPARISON_NODES = 12,
    LONGEST_CAST_NODES = 32,
    MOST_LONG_BUILTINS = 16
};

static int cast_nodes(evcl_dtype from, evcl_dtype to)
{
    bool saturates = evi_dtype_is_inexact(from) && evi_dtype_is_integer(to);
    return saturates || evi_dtype_is_complex(from) || evi_dtype_is_complex(to) ? LONGEST_CAST_NODES
                                                                               : PLAIN_NODES;
}

evi_cost evi_term_add_cost(evi_cost below, const evi_term *term)
{
    switch (term->kind) {
    case EVI_TERM_LOAD:
        below.streams++;
        below.nodes++;
        break;
    case EVI_TERM_SCALAR:
        below.scalar_words += 1 + evi_dtype_is_complex(term->dtype);
        below.nodes += 3;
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
    case EVI_TERM_REDUCE: {
        const evi_reducer *reducer = &term->reduction->reducer;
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

bool evi_terms_share_source(const evi_term *a, const evi_term *b)
{
    const evcl_array *x = &a->source->view, *y = &b->source->view;
    if (a->kind != b->kind || a->dtype != b->dtype)
        return false;
    if (a->kind == EVI_TERM_LOAD)
        return a->source->buffer == b->source->buffer && evi_same_elements(x, y);
    return a->origin == b->origin && x->dtype == y->dtype &&
           memcmp(x->private_.payload, y->private_.payload, sizeof x->private_.payload) == 0;
}

typedef struct measurement {
    evi_cost cost;
    int leaf_count;
    const evi_term *leaves[EVI_MAX_STREAMS + EVI_MAX_SCALAR_WORDS];
} measurement;

/* NOLINTNEXTLINE(misc-no-recursion): the depth of a term is bounded */
static void measure(const evi_terms *terms, evi_term *term, measurement *total)
{
    if (!evi_term_visit(terms, term) || total->leaf_count == EVI_COUNT(total->leaves))
        return;
    for (int i = 0; i < total->leaf_count && !term->arity; i++)
        if (evi_terms_share_source(term, total->leaves[i]))
            return;
    if (!term->arity)
        total->leaves[total->leaf_count++] = term;
    total->cost = evi_term_add_cost(total->cost, term);
    for (int i = 0; i < term->arity; i++)
        measure(terms, term->arguments[i], total);
}

evi_cost evi_terms_measure(evi_terms *terms, evi_term *const *roots, int count)
{
    measurement total;
    total.cost = (evi_cost){0};
    total.leaf_count = 0;
    terms->last_stamp++;
    for (int i = 0; i < count; i++)
        measure(terms, roots[i], &total);
    return total.cost;
}

bool evi_cost_fits(const evi_terms *terms, evi_cost cost, int stores, const evcl_shape *shape)
{
    size_t rank = 1;
    for (int axis = 0; axis < shape->ndim; axis++)
        rank += shape->dims[axis] != 1;
    rank += cost.fields && rank == 1;
    int streams = cost.streams + stores;
    size_t words = EVI_GEOMETRY_WORDS + rank + (size_t)streams * (rank + 2) + (size_t)cost.scalar_words + 1;
    return streams <= EVI_MAX_STREAMS && cost.scalar_words <= EVI_MAX_SCALAR_WORDS &&
           cost.fields <= EVI_MAX_FIELDS && cost.callees <= EVI_MAX_CALLEES &&
           cost.long_builtins <= MOST_LONG_BUILTINS &&
           cost.nodes + stores * PLAIN_NODES <= EVI_MAX_EXPRESSIONS &&
           words * sizeof(uint64_t) <= terms->call->context->device.largest_arguments;
}
