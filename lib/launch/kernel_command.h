/* Adds the launch of one of the library's kernels to a call. */
#ifndef EVI_KERNEL_COMMAND_H
#define EVI_KERNEL_COMMAND_H

#include "runtime/submit/recording.h"

/* Finds or builds the kernel, which may drop the lock. Returns its words for the caller to fill in before it
 * adds anything else, or NULL after an error. `generated` says that the recipe is an evi_kernel's. */
uint64_t *evi_call_add_kernel(evi_call *call, const evi_recipe *recipe, bool generated,
                              const evi_buffer_argument *buffers, size_t groups);

#define evi_fail_too_large(call)                     \
    evi_fail(&(call)->error, EVCL_ERROR_UNSUPPORTED, \
             "the operation has too many operands, axes or steps for one kernel")

#endif
