/* The runs of equal neighbours in a vector of keys, and outputs that have an element for each. */
#ifndef EVI_RUNS_H
#define EVI_RUNS_H

#include "ops/selection/pack.h"
#include "ops/sorting/rows.h"

enum {
    EVI_MOST_RUN_OUTPUTS = 5
};

typedef struct evi_runs {
    evi_call *call;
    bool bounded;
    int64_t length;            /* of the outputs */
    evi_operand firsts, lasts; /* bool: whether each key begins a run, and whether it ends one */
    evi_operand gaps;          /* which both are parts of */
    evi_census census;         /* of the gaps */

    /* Set this before they are found, if only evi_runs_pack() follows and the keys will not change. The gaps
     * may then stay unwritten, and `unmarked` has the keys. */
    bool only_packs;
    evi_operand unmarked;

    int output_count;
    const char *names[EVI_MOST_RUN_OUTPUTS];
    evi_operand outputs[EVI_MOST_RUN_OUTPUTS];
} evi_runs;

/* Checks params.capacity, and that the call may wait if it must. */
bool evi_runs_begin(evi_runs *runs, evi_call *call, bool bounded, int64_t capacity);

/* Marks the runs and settles the outputs' length, for which it waits unless they are bounded. Without a
 * capacity, bounded ones take the length of the first in `sized` that exists. */
bool evi_runs_find(evi_runs *runs, const evi_operand *keys, bool equal_nan, evcl_array *const *sized,
                   size_t count);

/* Takes an output that is apart from the earlier ones; NULL after an error. */
const evi_operand *evi_runs_output(evi_runs *runs, const char *name, evcl_array *out, evcl_dtype dtype,
                                   const evcl_shape *shape);

/* The same for one with a place for each run. If it is bounded and new, it starts as zeros. */
const evi_operand *evi_runs_sized_output(evi_runs *runs, const char *name, evcl_array *out, evcl_dtype dtype,
                                         const evcl_shape *shape);

/* Sets aside an input that any of the outputs overlaps. */
bool evi_runs_protect(const evi_runs *runs, evi_operand *input);

/* Takes the element of the vector `x` at the start of each run, and the runs' lengths unless that is NULL.
 * `count` is as in evi_select(). */
bool evi_runs_pack(evi_runs *runs, const evi_operand *out, const evi_operand *lengths,
                   const evi_operand *count, const evi_operand *x);

/* Reduces each run of `values`, along their first axis, in `dtype`. They must not overlap `out`. */
bool evi_runs_reduce(const evi_runs *runs, const evi_operand *out, const evi_operand *values, evi_op op,
                     evi_constant neutral, evcl_dtype dtype);

#endif
