/* Compiled kernels, found by their structure: a hit builds no text. A miss generates the source, and takes
 * its binary from the disk cache or from the compiler. */
#ifndef EVI_PROGRAMS_H
#define EVI_PROGRAMS_H

#include "codegen/kernel.h"
#include "runtime/device.h"
#include "runtime/disk_cache.h"
#include "runtime/registry.h"

#include <pthread.h>

enum {
    EVI_PROGRAM_BUCKETS = 256
};

typedef struct evi_programs {
    struct evi_program *buckets[EVI_PROGRAM_BUCKETS]; /* under the context's lock */

    /* Fixed at creation. */
    const char *options;
    evi_cache_key driver; /* the start of every disk cache key */
    evi_disk_cache disk;

    /* One compilation at a time. It is taken before the context's lock, never under it. */
    pthread_mutex_t compiling;
    cl_command_queue first_launches;
} evi_programs;

void evi_programs_init(evi_programs *programs);
bool evi_programs_configure(evi_programs *programs, const evi_device *device,
                            const evcl_context_params *params, evi_error *error);
void evi_programs_release(evi_programs *programs);

/* Call it with the context's lock, which a miss drops. The kernel lives as long as the context, and its
 * arguments may only be set under the lock. */
cl_kernel evi_programs_get(evi_context *context, const evi_kernel *kernel, evi_error *error);

#endif
