/* Compiled kernels, found by their structure: a hit builds no text. A miss generates the source, and takes
 * its binary from the disk cache or from the compiler. */
#ifndef EVI_PROGRAMS_H
#define EVI_PROGRAMS_H

#include "base/os_thread.h"
#include "base/vector.h"
#include "codegen/recipe.h"
#include "runtime/buffers/images.h"
#include "runtime/compile/disk_cache.h"
#include "runtime/device/device.h"
#include "runtime/device/registry.h"

#define EVI_STANDARD_OPTION "-cl-std=CL1.2"

enum {
    EVI_PROGRAM_BUCKETS = 256,
    EVI_MOST_PROBES = 32,
    EVI_COMPILER_BYTES = 512 << 20 /* to keep free for a compiler, which aborts if it runs out */
};

/* It lives as long as its context. */
typedef struct evi_program {
    struct evi_program *next;
    cl_program program;
    cl_kernel kernel; /* whose arguments may only be set under the context's lock */
    bool from_disk;
    void *notes; /* what its maker knows about it, which the disk cache keeps with the binary */
    size_t note_bytes;
    EVI_VECTOR(uint64_t) primed; /* see user/raw/priming.h */
    uint64_t hash;
    size_t key_length;
    unsigned char key[];
} evi_program;

typedef struct evi_programs {
    evi_program *buckets[EVI_PROGRAM_BUCKETS]; /* under the context's lock */

    evi_images images; /* which raw kernels take; under it too */

    uint8_t verdicts[EVI_MOST_PROBES]; /* see probes.h; they change under both locks */

    /* Fixed at creation. */
    char options[192];    /* which start with EVI_STANDARD_OPTION */
    evi_cache_key driver; /* the start of every disk cache key */
    evi_disk_cache disk;
    int sub_group; /* the width, or 0; see sub_groups.h */
    bool insists_on_sub_groups;

    /* One compilation at a time. It is taken before the context's lock, never under it. */
    evi_mutex compiling;
    cl_command_queue first_launches;
    uint8_t sub_group_verdict;
} evi_programs;

void evi_programs_init(evi_programs *programs);
bool evi_programs_configure(evi_programs *programs, const evi_device *device,
                            const evcl_context_params *params, evi_error *error);
void evi_programs_release(evi_programs *programs);

/* Call it with the context's lock, which a miss drops. NULL after an error. */
const evi_program *evi_programs_get(evi_context *context, const evi_recipe *recipe, evi_error *error);

/* For a kernel that has no recipe. On a miss, `make` fills a zeroed entry with the steps of compiler.h. */
typedef struct evi_program_request {
    const void *key;
    size_t key_length;
    bool (*make)(evi_context *context, evi_program *entry, const void *subject, evi_error *error);
    const void *subject;
} evi_program_request;

evi_program *evi_programs_find(evi_context *context, const evi_program_request *request, evi_error *error);

#endif
