/* Sets the arguments of the library's own kernels, leaving out those that a kernel has already: drivers
 * allocate or look something up for each. It needs the context's lock. */
#ifndef EVI_KERNEL_ARGUMENTS_H
#define EVI_KERNEL_ARGUMENTS_H

#include "layout/loop.h"
#include "runtime/order/dag.h"

typedef struct evi_command evi_command;

enum {
    EVI_REMEMBERED_KERNELS = 64,
    EVI_REMEMBERED_WORDS = 48
};

/* Blocks go by number, because a driver can give a new buffer the address of a released one. 0 is unknown. */
typedef struct evi_last_arguments {
    cl_kernel kernel; /* which lives as long as the context */
    bool has_words;
    uint64_t blocks[EVI_MAX_STREAMS];
    uint64_t words[EVI_REMEMBERED_WORDS];
} evi_last_arguments;

typedef struct evi_kernel_arguments {
    uint64_t last_block_number;
    evi_last_arguments last[EVI_REMEMBERED_KERNELS]; /* by hash; a kernel takes the place of another */
} evi_kernel_arguments;

cl_int evi_kernel_arguments_set(evi_context *context, const evi_node *node, const evi_command *command,
                                const uint64_t *words);

#endif
