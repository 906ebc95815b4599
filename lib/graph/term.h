/* Array work that has been asked for but not yet given to a kernel, as a graph of terms.
 *
 * A term never changes its values, though once they are in memory it turns into a load of them. All that is
 * still to be computed under one term fits one kernel, which also bounds every recursion over the graph.
 * Functions that return a pointer give NULL after an error, and take NULL for that in turn. */
#ifndef EVI_TERM_H
#define EVI_TERM_H

#include "base/arena.h"
#include "launch/reducer.h"

typedef struct evi_terms {
    evi_call *call;
    evi_arena memory;
    uint64_t last_stamp;
} evi_terms;

typedef enum evi_term_kind {
    EVI_TERM_LOAD,
    EVI_TERM_SCALAR,
    EVI_TERM_CAST,
    EVI_TERM_MAP, /* an elementwise builtin, or EVI_OP_WHERE */
    EVI_TERM_REDUCE
} evi_term_kind;

/* What a kernel has a limit on. */
typedef struct evi_cost {
    int streams, scalar_words, nodes, fields, callees;
    int long_builtins; /* which compilers inline: their time grows faster than the count */
} evi_cost;

typedef struct evi_term_reduction {
    evi_reducer reducer;
    evcl_shape shape; /* of its elements */
    evi_axis_set axes;
} evi_term_reduction;

typedef struct evi_term {
    evi_term_kind kind;
    evcl_dtype dtype;
    evcl_shape shape; /* which its arguments and its source broadcast to */
    evi_op op;
    int arity;
    struct evi_term *arguments[3];
    const evi_operand *source;           /* of a load or a scalar */
    const void *origin;                  /* scalars share a kernel argument if this and their value agree */
    const evi_term_reduction *reduction; /* of a reduction */

    evi_cost bound; /* on the cost of it and all below */
    bool costly;    /* it has a transcendental function in it */
    bool hoisted;   /* and is repeated so often that it gets a kernel of its own */
    bool unclaimed; /* it loads all of a temporary that is no array's own memory yet */

    /* A walk over the graph takes a new stamp, and keeps what it finds in `notes`. */
    uint64_t stamp;
    union {
        evi_ref node;
        struct evi_term *image;
        struct {
            int depth;
            bool constant;
            const struct evi_term *finishes;
        } level;
    } notes;
    uint64_t requested; /* the stamp of the pass that last asked for it */
} evi_term;

static inline bool evi_op_is_transcendental(evi_op op)
{
    return op == EVI_OP_POW || (evi_op_describe(op)->promotion == EVI_PROMOTE_TO_FLOAT && op != EVI_OP_SQRT);
}

/* Zeroed memory that lasts as long as the terms. */
void *evi_terms_allocate(evi_terms *terms, size_t bytes);

/* True the first time that the current walk comes to the term. */
static inline bool evi_term_visit(const evi_terms *terms, evi_term *term)
{
    bool first = term->stamp != terms->last_stamp;
    term->stamp = terms->last_stamp;
    return first;
}

evi_term *evi_term_load(evi_terms *terms, const evi_operand *source);
evi_term *evi_term_scalar(evi_terms *terms, const evcl_array *scalar, const void *origin);
evi_term *evi_term_cast(evi_terms *terms, evi_term *x, evcl_dtype dtype);

/* The arguments have the dtypes that the builtin computes in. */
evi_term *evi_term_map(evi_terms *terms, evi_op op, evi_term *const *arguments, const evcl_shape *shape);

evi_term *evi_term_reduce(evi_terms *terms, const evi_term_reduction *reduction, evi_term *const *operands,
                          int count, bool keepdims);

/* The same of one array, with the first pass that a variance needs. */
evi_term *evi_term_reduce_one(evi_terms *terms, const evi_term_reduction *reduction, evi_term *x,
                              bool keepdims);

/* A view of the term, given as a layout over its elements in C order. It is computed in place where it can be
 * pushed down to the loads, and else from memory. */
evi_term *evi_term_view(evi_terms *terms, evi_term *x, const evcl_array *layout);

/* Of those that are still to be computed, or NULL. */
evi_term *evi_term_heaviest_argument(const evi_term *term);

/* Turns the term into a load of `memory`, which has its values. */
bool evi_term_settle(evi_terms *terms, evi_term *term, const evi_operand *memory);

/* Whether a load under the term, that the current walk has not come to yet, may read some of `memory`. */
bool evi_term_reads(const evi_terms *terms, evi_term *term, const evi_operand *memory);

/* Sets used[buffer] for each load under the term that the current walk has not come to yet. */
void evi_term_mark_loads(const evi_terms *terms, evi_term *term, bool *used);

/* Whether two loads, or two scalars, need only one of a kernel's arguments. */
bool evi_terms_share_source(const evi_term *a, const evi_term *b);

/* The cost of computing these terms in one kernel, without storing them. Past a limit it may be too low. */
evi_cost evi_terms_measure(evi_terms *terms, evi_term *const *roots, int count);

/* Whether a kernel over `shape` can bear that cost, and store this many results. */
bool evi_cost_fits(const evi_terms *terms, evi_cost cost, int stores, const evcl_shape *shape);

/* The cost of the term alone, plus `below`. */
evi_cost evi_term_add_cost(evi_cost below, const evi_term *term);

#endif
