/* A call's commands, kept so that a later call on arrays of the same layouts need not plan them again.
 *
 * Besides the layouts, a plan may depend on which arrays share a buffer, and on whether a buffer is wrapped.
 * Loading checks those, and all that can have changed about an array since. Everything here needs the
 * context's lock. */
#ifndef EVI_KEPT_PLAN_H
#define EVI_KEPT_PLAN_H

#include "runtime/submit/call.h"

enum {
    EVI_MOST_KEPT_ARRAYS = 64
};

/* Which of the plan's buffers an argument is in. */
typedef struct evi_kept_array {
    int argument, buffer;
    bool read, written, wrapped;
    evi_range extent;
} evi_kept_array;

/* Start it zeroed. */
typedef struct evi_kept_plan {
    EVI_VECTOR(evi_kept_array) arrays;
    EVI_VECTOR(evi_call_buffer) buffers; /* without blocks */
    EVI_VECTOR(evi_call_access) accesses;
    EVI_VECTOR(evi_command) commands;
    EVI_VECTOR(uint64_t) words;
} evi_kept_plan;

/* Replaces the plan by that of a call which has not been submitted. Each of its existing arrays must then be
 * added, and still have its handle. Both are false if memory ran out. */
bool evi_kept_plan_take(evi_kept_plan *plan, const evi_call *planned);
bool evi_kept_plan_add_array(evi_kept_plan *plan, const evi_call *planned, int argument,
                             const evcl_array *array, bool read, bool written);

/* Gives the plan to a call that has no operands yet, unless memory runs out, which fails the call. False,
 * with the call untouched, if an array does not fit; planning afresh then finds the words for any fault. */
bool evi_kept_plan_load(const evi_kept_plan *plan, evi_call *call, const evcl_array *const *arguments);

void evi_kept_plan_release(evi_kept_plan *plan);

#endif
