/* Keeps PoCL 3 from aborting under raw kernels.
 *
 * It loads a kernel once for each local size, again for a launch that is wider than all before it, and again
 * for one with a global offset. It then takes those copies for each other, and aborts if two are running. So
 * each local size is first launched as wide as can be, and launches with an offset go to a twin of the
 * program. */
#ifndef EVI_PRIMING_H
#define EVI_PRIMING_H

#include "user/raw/kernel.h"

/* The kernel for a command of these words, or NULL after an error. It may drop the context's lock. */
cl_kernel evi_raw_kernel_prime(evi_context *context, evi_raw_kernel *kernel, const uint64_t *words,
                               size_t count, evi_error *error);

#endif
