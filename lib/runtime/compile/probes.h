/* Small kernels that show whether a device can do something that no standard promises. They run on the
 * compiler's own queue, so gates, recordings and counters know nothing of them. The disk cache keeps each
 * verdict. Call these with the context's lock. */
#ifndef EVI_PROBES_H
#define EVI_PROBES_H

#include "runtime/compile/programs.h"

typedef enum evi_verdict {
    EVI_UNTRIED,
    EVI_PASSED,
    EVI_FAILED
} evi_verdict;

/* `probe` numbers it, below EVI_MOST_PROBES. */
evi_verdict evi_probe_peek(const evi_context *context, int probe);

/* Runs one work-group on a zeroed uint, which must become `expected`. It drops the lock. After a shortage it
 * sets the error, and the probe stays untried. */
evi_verdict evi_probe_run(evi_context *context, int probe, const evi_recipe *recipe, uint32_t expected,
                          evi_error *error);

/* The same without a number, and so without memory. Call this one as those of compiler.h. */
evi_verdict evi_probe_judge(evi_context *context, const evi_recipe *recipe, uint32_t expected,
                            evi_error *error);

#endif
