/* The plans of builtins that were called lately. A loop makes the same few calls again and again, on arrays
 * of the same layouts, and for small arrays planning them is much of their cost.
 *
 * Only a call that succeeded is kept. So one that matches it passes the checks that depend on layouts and on
 * scalars, and kept_plan.h repeats the others. Everything here needs the context's lock. */
#ifndef EVI_RECENT_CALLS_H
#define EVI_RECENT_CALLS_H

#include "runtime/submit/call.h"

enum {
    EVI_MOST_RECENT_INPUTS = 2
};

/* All that a call's plan and its checks depend on, but for its buffers. */
typedef struct evi_call_signature {
    const evcl_array *arrays[EVI_MOST_RECENT_INPUTS + 1]; /* the inputs, then the output */
    int inputs;
    uint64_t hash;
    size_t word_count; /* 0 for a call that cannot be kept */
    uint64_t words[1 + (EVI_MOST_RECENT_INPUTS + 1) * (6 + 2 * EVCL_MAX_DIMS)];
} evi_call_signature;

/* For a call that has just begun, and has one output. True if it needs no planning. Otherwise plan it, and if
 * that succeeds pass the signature to evi_recent_calls_note(). */
bool evi_recent_calls_load(evi_call *call, evi_call_signature *signature, int operation,
                           const evcl_array *const *inputs, int count);

void evi_recent_calls_note(const evi_call *call, const evi_call_signature *signature);

void evi_recent_calls_release(evi_context *context);

#endif
