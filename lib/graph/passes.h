/* The passes over a graph, and what they share. None needs a device, and each keeps the graph's meaning. */
#ifndef EVI_PASSES_H
#define EVI_PASSES_H

#include "graph/graph.h"

/* Reads through copies, and turns a statement that repeats an earlier one into a copy of its result. */
bool evi_pass_share(evi_graph *graph);
/* Drops the writes that nothing can see, and the statements that are left without any and cannot fail. */
bool evi_pass_prune(evi_graph *graph);
/* Replaces loads of temporaries by the terms that were stored there. */
bool evi_pass_inline(evi_graph *graph);
/* Makes maps of the reductions over the coordinates of pairs: a few are written out, and more become inner
 * reductions. Sets `changed` if there were any, which can then be inlined. */
bool evi_pass_nest(evi_graph *graph, bool *changed);
/* Finds attention that is written out, and replaces its last product by the fused kernel. */
bool evi_pass_attention(evi_graph *graph);
/* On a GPU, splits a reduction over both axes of pairs into one over each. */
bool evi_pass_stage(evi_graph *graph);
/* Gives a reduction over pairs a write for each of a few coordinates. No inlining may follow. */
bool evi_pass_unroll_results(evi_graph *graph);
int evi_axis_to_unroll(const evi_statement *statement); /* if it comes to be over pairs; or -1 */
/* Makes the maps before and after a matrix product part of it. */
bool evi_pass_fuse_products(evi_graph *graph);
/* Where a temporary is only filled to be copied, fills the copy's target instead. */
bool evi_pass_retarget(evi_graph *graph);
/* Merges statements that one kernel can do. */
bool evi_pass_merge(evi_graph *graph);
/* Merges chains of reductions over the same rows, and the maps between them. Only pruning may follow. */
bool evi_pass_chain(evi_graph *graph);

/* unroll.c */
/* Whether the loop only exists by broadcasting, and uses each element that it reads at least that often. */
bool evi_is_over_pairs(const evi_statement *statement, int64_t reuse);
/* The operand at one index of a statement's axis, which it keeps with length 1. */
evi_operand evi_slice_of(const evi_operand *operand, const evi_statement *statement, int axis, int64_t index);
const evi_term *evi_term_slice(evi_graph *graph, const evi_term *term, const evi_statement *statement,
                               int axis, int64_t index);

/* split_axes.c */
/* Splits axes of `user` so that `read` can follow those of the map that wrote it. False if none needs that.
 */
bool evi_split_axes(evi_graph *graph, evi_statement *user, const evi_operand *read,
                    const evi_statement *maker);

/* recompute.c */
/* For each statement, from 1: how much is read of what it writes. */
struct evi_demand *evi_find_demands(evi_graph *graph);
/* Whether it is cheaper to compute that map wherever it is used than to store it. */
bool evi_is_worth_recomputing(evi_graph *graph, const struct evi_demand *demands, size_t writer);

/* What a CPU spends on each element to bring a map's inputs into its output's order. */
double evi_transposing_time(const evi_graph *graph, const evi_statement *map);

/* build.c */
/* Adds the commands of a statement that is not opaque. */
bool evi_launch_terms(evi_graph *graph, const evi_statement *statement);

/* merge.c */
/* Gives `joined` the writes of both, if one kernel can do that. The terms of `second` load none of first's.
 */
bool evi_join_writes(evi_graph *graph, const evi_statement *first, const evi_statement *second,
                     evi_statement *joined);

/* chain.c */
/* Whether a row kernel can keep the rows of that reduction, which has elements. */
bool evi_suits_sweeps(const evi_statement *statement);
/* Makes `second` do both, if a row kernel can. */
bool evi_chain(evi_graph *graph, const evi_statement *first, evi_statement *second);

/* term.c */
enum {
    EVI_READ_ANYWHERE = 1 << 16 /* among the flags of the source of an EVI_TERM_ARRAY */
};

static inline bool evi_is_gathered(const evi_operand *read)
{
    return read->view.flags & EVI_READ_ANYWHERE;
}

/* Whether a statement reads it from memory, one element for each step of its loop. */
static inline bool evi_is_plain(const evi_operand *read)
{
    return !evi_is_gathered(read) && read->buffer != EVI_POSITION_BUFFER;
}

/* Whether its source is among its statement's reads. */
static inline bool evi_term_reads(const evi_term *term)
{
    return term->source && term->kind != EVI_TERM_SCALAR;
}

const evi_term *evi_term_line(evi_graph *graph, const evi_operand *array, const evi_term *start,
                              int64_t stride);
const evi_term *evi_term_inner(evi_graph *graph, evi_op combiner, const evi_term *element, int64_t length);

/* True the first time that the current walk comes to the term. */
static inline bool evi_term_visit(const evi_graph *graph, const evi_term *term)
{
    bool first = term->notes->stamp != graph->last_stamp;
    term->notes->stamp = graph->last_stamp;
    return first;
}

/* A term of the statement's, with each of its loads replaced by the entry of `images`, unless that is NULL.
 */
const evi_term *evi_term_substitute(evi_graph *graph, const evi_term *term, const evi_statement *statement,
                                    const evi_term *const *images);

/* graph.c */
static inline bool evi_is_map(const evi_statement *statement)
{
    return !statement->opaque && !statement->reduces && !statement->multiplies;
}

/* Whether the write has one value for each row of a reduction. */
static inline bool evi_is_result(const evi_statement *statement, const evi_write *write)
{
    return statement->sweeps ? evi_array_size(&write->target.view) < evi_shape_count(&statement->shape)
                             : write->term->reduces;
}

/* Whether it is a loop nest that other terms can be part of. */
static inline bool evi_is_loop(const evi_statement *statement)
{
    return !statement->opaque && !statement->multiplies;
}

/* The same for all terms of a statement, in new lists. */
bool evi_statement_substitute(evi_graph *graph, evi_statement *statement, const evi_term *const *images);
/* Sets `reads` and `reduces` from the terms. */
bool evi_statement_find_reads(evi_graph *graph, evi_statement *statement);

/* Goes through the statements in order. `replace` adds what stands for one, or returns false to keep it. */
typedef bool evi_replacer(evi_graph *graph, const evi_statement *statement, void *data);
bool evi_graph_rewrite(evi_graph *graph, evi_replacer *replace, void *data);

/* The reduction whose result a statement stores, before any cast; or NULL. */
static inline const evi_term *evi_stored_reduction(const evi_statement *statement)
{
    const evi_term *term = statement->writes->term;
    term = term->kind == EVI_TERM_CAST ? term->arguments[0] : term;
    return term->kind == EVI_TERM_REDUCE ? term : NULL;
}

/* A zeroed entry for each buffer, real or virtual. */
void *evi_graph_for_each_buffer(evi_graph *graph, size_t entry_bytes);

static inline size_t evi_buffer_index(const evi_graph *graph, int buffer)
{
    return buffer >= EVI_FIRST_VIRTUAL_BUFFER ? 1 + (size_t)(buffer - EVI_FIRST_VIRTUAL_BUFFER)
           : buffer >= 0                      ? 1 + graph->buffers.count + (size_t)buffer
                                              : 0;
}

/* Whether its values matter after the graph. */
static inline bool evi_buffer_outlives(const evi_graph *graph, int buffer)
{
    return !evi_graph_buffer(graph, buffer) || evi_graph_buffer(graph, buffer)->kept;
}

/* views.c */
/* Without its repeats, and without the leading axes that broadcasting adds anyway. */
evi_operand evi_in_normal_form(const evi_operand *operand);
/* Whether both list the same elements in the same order, whatever their axes of length 1. */
bool evi_same_sequence(const evi_operand *a, const evi_operand *b);
/* Whether each step of a loop finds the same element in both. */
bool evi_move_in_step(const evi_operand *a, const evi_operand *b);
/* The same elements, with the axes that the results of a statement have. */
evi_operand evi_as_result(const evi_operand *target, const evi_statement *reduction);
/* `view` lies within the dense `whole`. Gives the same part of `other`, which broadcasts to whole's shape;
 * false if no strides can say that. */
bool evi_same_part_of(const evi_operand *view, const evi_operand *whole, const evi_operand *other,
                      evi_operand *part);
/* What `view` reads after a write of a statement that does not reduce. NULL also if no term can say that. */
const evi_term *evi_term_through(evi_graph *graph, const evi_operand *view, const evi_statement *statement);

/* history.c: the writes of the statements that a pass has gone through, in order. */
typedef struct evi_writes {
    const evi_graph *graph;
    struct evi_past_write **latest; /* for each buffer */
} evi_writes;

bool evi_writes_begin(evi_writes *writes, evi_graph *graph);
bool evi_writes_add(evi_writes *writes, evi_graph *graph, size_t statement);
/* The index plus 1 of the last statement that may have written some of the operand, or 0. */
size_t evi_last_writer(const evi_writes *writes, const evi_operand *operand);
/* Whether that statement, counted so, would still read the same values. */
bool evi_reads_are_unchanged(const evi_writes *writes, size_t writer);

/* cost.c */
typedef struct evi_cost {
    int streams, scalar_words, nodes, fields, callees;
    int long_builtins; /* which compilers inline: their time grows faster than the count */
    bool misplaced;    /* an inner reduction needs the result of another reduction */
} evi_cost;

evi_cost evi_term_cost(evi_graph *graph, const evi_term *term);
/* Whether one kernel can compute and store all of the statement's terms. */
bool evi_statement_fits(evi_graph *graph, const evi_statement *statement);

#endif
