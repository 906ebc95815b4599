/* What one replay uses in place of the recorded arrays and variables. */
#ifndef EVI_SWAPS_H
#define EVI_SWAPS_H

#include "runtime/submit/recording.h"

#include <evcl/replay.h>

typedef struct evi_binding {
    evi_block *block; /* owned */
    int64_t shift;    /* in bytes, from the recorded positions */
    bool swapped;
    bool needs_general_kernels;
} evi_binding;

static inline evi_range evi_binding_shift(const evi_binding *binding, evi_range range)
{
    return (evi_range){range.begin + binding->shift, range.end + binding->shift};
}

typedef struct evi_swaps {
    EVI_SMALL_VECTOR(evi_binding, 32) bindings; /* one for each of the recording's buffers */
    evcl_replay_params params;
} evi_swaps;

/* Checks the swaps against the recording, and compiles what they need, which drops the lock. Start with empty
 * bindings, and release them whatever this returns. */
bool evi_swaps_resolve(evi_swaps *swaps, evi_call *call, evi_recording *recording,
                       const evcl_replay_params *params);

/* Fills an empty call with a step, under the swaps. */
bool evi_swaps_load_step(const evi_swaps *swaps, const evi_recording *recording, const evi_step *step,
                         evi_call *call);

/* Just the step's buffers and accesses, added to those that the call has. */
bool evi_swaps_load_accesses(const evi_swaps *swaps, const evi_recording *recording, const evi_step *step,
                             evi_call *call);

/* As after any refused call, other queues must not read what the replay should have written. */
void evi_swaps_poison_outputs(const evi_swaps *swaps, const evi_recording *recording, const evi_queue *queue);

void evi_swaps_release(evi_swaps *swaps, evi_context *context);

#endif
