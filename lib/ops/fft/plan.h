/* Plans: the launches that transform the middle axis of a dense array of shape (outer, length, inner). */
#ifndef EVI_FFT_PLAN_H
#define EVI_FFT_PLAN_H

#include "ops/fft/launch.h"

enum {
    EVI_FFT_MOST_LAUNCHES = 6
};

/* No padding: it is the cache's key. */
typedef struct evi_fft_form {
    int64_t outer, length, inner; /* of the signal, not of half a spectrum */
    uint32_t dtype;               /* complex */
    uint16_t inverse;
    bool real;       /* the signal is; then `inner` is 1 */
    bool normalised; /* an inverse divides by the length */
} evi_fft_form;

/* It never changes, and has no memory that launches write: so it can run any number of times at once. */
typedef struct evi_fft_plan {
    evi_fft_form form;
    int launch_count; /* 0 if VkFFT cannot do this on the device */
    evi_fft_launch launches[EVI_FFT_MOST_LAUNCHES];
    int64_t scratch_elements;
    bool real_in_pairs; /* the real side must be aligned as complex data, and the source may be overwritten */
} evi_fft_plan;

/* Fills a plan that has only its form. Call it as those of runtime/compile/compiler.h. After an error the
 * plan is empty. */
bool evi_fft_plan_make(evi_fft_plan *plan, evi_context *context, evi_error *error);

void evi_fft_plan_empty(evi_fft_plan *plan);

/* The cached plan, which lasts as long as the call, its work and a recording of it. A miss drops the lock.
 * NULL after an error. */
const evi_fft_plan *evi_fft_plan_for(evi_call *call, const evi_fft_form *form);

#endif
