/* The work of one call before it has kernels: statements in order, which assign terms to memory.
 *
 * A term is a formula for one element. It never changes, and its loads read memory as it is just before its
 * statement. A graph can be launched as it was built; the passes only make it cheaper. Functions that return
 * a pointer give NULL after an error, and take NULL for that in turn. */
#ifndef EVI_GRAPH_H
#define EVI_GRAPH_H

#include "base/arena.h"
#include "launch/reducer.h"

typedef enum evi_term_kind {
    EVI_TERM_LOAD,
    EVI_TERM_POSITION, /* a load from EVI_POSITION_BUFFER */
    EVI_TERM_ARRAY,    /* all of an operand, for a gather */
    EVI_TERM_SCALAR,
    EVI_TERM_CAST,
    EVI_TERM_MAP, /* an elementwise builtin, EVI_OP_WHERE or EVI_OP_GATHER */
    /* A reduction within one element, by `op`, along an inner axis that its statement does not have. */
    EVI_TERM_INNER,
    /* For that: the elements of an ARRAY that start at a POSITION, and lie `inner_length` apart. */
    EVI_TERM_LINE,
    EVI_TERM_REDUCE, /* over its statement's axes */
    EVI_TERM_CALL,   /* of a function in OpenCL C, on a list */
    EVI_TERM_LIST, /* an argument and the list of those after it; it has the dtype of the function's instance
                    */
    /* Of two stacks of matrices, with its statement's shape. Each argument has one load, which broadcasts to
     * that factor's shape instead. */
    EVI_TERM_PRODUCT
} evi_term_kind;

/* Plans softmax(query @ key.mT * scale) @ value into the call's output of `dtype`. `arrays` has those three.
 */
typedef bool evi_attender(evi_call *call, const evcl_array *arrays, evcl_dtype dtype, double scale);

typedef struct evi_term {
    evi_term_kind kind;
    evcl_dtype dtype;
    evi_op op;
    int arity;
    const struct evi_term *arguments[3];
    const evi_operand
        *source; /* if it has no arguments; but for an array, it broadcasts to the statement's shape */
    const evi_reducer *reducer;
    const evi_function *function;
    bool calls; /* it has a call in it, whose cost is unknown, so it is never computed twice */
    int64_t inner_length;
    /* Of a product. The passes cannot name the fused attention, since operations come after them. */
    evi_attender *attend;
    bool allows_tf32;
    /* It has in it a reduction, an inner one, a product, or a transcendental function. */
    bool reduces, nests, multiplies, costly;
    size_t origin; /* of the first of the equal terms, for summaries */
    struct evi_notes *notes;
} evi_term;

/* What passes remember about a term. A walk over terms takes a new stamp. */
typedef struct evi_notes {
    uint64_t stamp, hash;
    const evi_term *image, *next_in_bucket;
    evi_ref node;
    int sweeps;           /* of a row kernel, before the term is known */
    bool per_row;         /* there, it is the same for all elements of a row */
    size_t last_computed; /* a statement's index, plus 1 */
} evi_notes;

typedef struct evi_write {
    evi_operand target;   /* of the statement's shape; with length 1 on the reduced axes for a row's result */
    const evi_term *term; /* of the target's dtype; NULL in an opaque statement */
    evcl_array *argument; /* there, the plan's name for the target */
    bool in_place;        /* and whether the plan reads it too, or else takes it as a new output */
} evi_write;

/* An operation that passes cannot look into, such as a sort. Its plan runs again when it is launched. */
typedef struct evi_opaque {
    bool (*plan)(evi_call *call, const struct evi_opaque *self);
    const char *name;    /* for summaries, up to a '|' */
    evcl_array **inputs; /* the plan's name for each of the statement's reads */
    const void *key;     /* all that its results depend on besides those; NULL if it is never shared */
    size_t key_bytes;
    bool can_fail; /* on the device */
    bool picks;    /* as in a descriptor */
} evi_opaque;

/* It reads everything before it writes anything. */
typedef struct evi_statement {
    evcl_shape shape;
    evi_axis_set axes; /* of its reductions */
    bool reduces;
    bool sweeps;     /* for a row kernel: its reductions may be anywhere in its terms, and broadcast back */
    bool multiplies; /* then it has one write with one product, and no reduction */
    /* Its target has these values already. It only offers the formula to those that read them, and never
     * runs. */
    bool is_shortcut;
    const evi_opaque *opaque;
    const struct evi_roll *roll; /* if it was added as one; only for the plans of later rolls */
    int read_count, write_count;
    const evi_operand **reads;
    evi_write *writes;
    size_t origin; /* for messages */
} evi_statement;

typedef struct evi_graph {
    evi_call *call;
    evi_arena memory;
    EVI_SMALL_VECTOR(evi_statement, 2) statements;
    evi_virtual_buffers buffers;
    size_t largest_arguments; /* of a kernel, in bytes */
    size_t origin;            /* of new statements; after a failed launch, of the one that failed */
    uint64_t last_stamp;
    EVI_VECTOR(const evi_term *) buckets; /* once passes run, equal terms are one */
    size_t term_count;
    struct evi_graph_summary *summary; /* or NULL */
    /* For an operation that waits for the device. Without `before_wait` it is only rehearsed. */
    bool may_wait;
    bool lengths_decide_form; /* of an operation's result: its number of axes or of items */
    bool (*before_wait)(struct evi_graph *graph);
} evi_graph;

/* From now until the launch, the call's temporaries are virtual. Release the graph in any case. */
void evi_graph_begin(evi_graph *graph, evi_call *call);
void evi_graph_release(evi_graph *graph);

/* Zeroed memory that lasts as long as the graph. */
void *evi_graph_allocate(evi_graph *graph, size_t bytes);
void *evi_graph_copy(evi_graph *graph, const void *data, size_t bytes);

/* NULL for a buffer of the call's. */
static inline evi_virtual_buffer *evi_graph_buffer(const evi_graph *graph, int buffer)
{
    return buffer >= EVI_FIRST_VIRTUAL_BUFFER ? &graph->buffers.items[buffer - EVI_FIRST_VIRTUAL_BUFFER]
                                              : NULL;
}

/* term.c */
const evi_term *evi_term_load(evi_graph *graph, const evi_operand *source);
const evi_term *evi_term_cast(evi_graph *graph, const evi_term *x, evcl_dtype dtype);
/* The arguments have the dtypes that the builtin computes in. */
const evi_term *evi_term_map(evi_graph *graph, evi_op op, const evi_term *const *arguments);
static inline const evi_term *evi_term_of(evi_graph *graph, evi_op op, const evi_term *x, const evi_term *y)
{
    return evi_term_map(graph, op, (const evi_term *[]){x, y, NULL});
}
const evi_term *evi_term_integer(evi_graph *graph, int64_t value, evcl_dtype dtype);
/* Where the walk is at each element of `shape`, as int32 or int64. */
const evi_term *evi_term_positions(evi_graph *graph, const evcl_shape *shape, const evi_walk *walk,
                                   evcl_dtype dtype);
/* The elements of x at those offsets from its first. They must all be in range. */
const evi_term *evi_term_gather(evi_graph *graph, const evi_operand *x, const evi_term *offsets);
/* A pointer to the first element of x, or to evi_fault_operand's slot, as an argument of a call. */
const evi_term *evi_term_pointer(evi_graph *graph, const evi_operand *x);
/* What the function's instance for `dtype` leaves in its first argument. It must write no memory. */
const evi_term *evi_term_call(evi_graph *graph, const evi_function *function, evcl_dtype dtype,
                              const evi_term *const *arguments, int count);
/* A dtype for offsets, with room for arithmetic on a few times x's extent. */
evcl_dtype evi_dtype_of_offsets(const evcl_array *x);
const evi_term *evi_term_reduce(evi_graph *graph, const evi_reducer *reducer,
                                const evi_term *const *arguments, int count);
/* x and y have shapes (..., m, k) and (..., k, n). */
const evi_term *evi_term_product(evi_graph *graph, const evi_operand *x, const evi_operand *y,
                                 evcl_dtype dtype, bool allows_tf32, evi_attender *attend);

/* graph.c */
/* The elements of an operand, converted to `dtype`. A weak integer must fit that. */
const evi_term *evi_graph_read(evi_graph *graph, const evi_operand *operand, evcl_dtype dtype);
/* Makes the call fail, once it runs, unless the integer part of each number fits `dtype`. */
bool evi_graph_check_fits(evi_graph *graph, const evi_operand *numbers, evcl_dtype dtype);
/* target[...] = term, converted. */
bool evi_graph_store(evi_graph *graph, const evi_operand *target, const evi_term *term);
/* Adds a shortcut for a target that is written already. */
bool evi_graph_offer(evi_graph *graph, const evi_operand *target, const evi_term *term);
/* As evi_graph_store(), for a term that reduces those axes of `shape`. */
bool evi_graph_reduce(evi_graph *graph, const evi_operand *target, const evi_term *term,
                      const evcl_shape *shape, evi_axis_set axes);
bool evi_graph_add(evi_graph *graph, evi_statement statement);

/* lower.c */
/* The operand over a buffer of the call's. */
evi_operand evi_graph_place(evi_graph *graph, const evi_operand *operand);
/* Runs all passes of passes.h. In optimise.c. */
bool evi_graph_optimise(evi_graph *graph);
/* Turns the statements into commands of the call, and leaves the graph without any. */
bool evi_graph_launch(evi_graph *graph);
/* Both, for a plain call. A recording gets the statements too, to fuse them with its others. In recorded.c.
 */
bool evi_graph_finish(evi_graph *graph);
/* Plans a statement at once whose outputs are not known yet, and gives them virtual buffers. */
bool evi_graph_launch_now(evi_graph *graph, const evi_statement *statement);

#endif
