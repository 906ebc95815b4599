/* Large transfers of pageable memory to and from a discrete device. Its driver copies them through pinned
 * memory on one core, which is several times slower than the bus. Here a few threads share the copying, and
 * each overlaps its own with the device's. Uploads that the driver might read too early come this way too.
 * It needs the context's lock. */
#ifndef EVI_STAGING_H
#define EVI_STAGING_H

#include "runtime/device.h"
#include "runtime/graph.h"

enum {

    EVI_MOST_COPIERS = 8
};

typedef struct evi_staged_job {
    bool upload;
    cl_mem buffer; /* held by the job's node, as `host` is by the application */
    size_t offset, bytes;
    void *host;
    cl_event start, done; /* the job waits for the first, and completes the second */
    uint64_t serial;      /* of its node */
} evi_staged_job;

/* One thread's queue and pinned memory, made on first use. */
typedef struct evi_copier {
    cl_command_queue queue;
    cl_mem pinned;
    void *memory;
} evi_copier;

typedef struct evi_staging {
    int copier_count; /* 0 leaves large transfers to the driver */
    evi_copier copiers[EVI_MOST_COPIERS];
    EVI_VECTOR(evi_staged_job) jobs;
} evi_staging;

bool evi_staging_configure(evi_staging *staging, const evi_device *device, evi_error *error);

/* Turns the transfers of a call that is about to be enqueued into staged ones, where they should be. */
struct evi_call;
bool evi_staging_reroute(struct evi_call *call);

/* Hands a job of the node that is being enqueued to the helper thread. *done is a new user event. */
cl_int evi_staging_add(evi_context *context, const evi_staged_job *job, cl_event *done);

/* For the helper thread: does a job that can start, without the lock. False if there was none. */
bool evi_staging_run_one(evi_context *context);

void evi_staging_release(evi_staging *staging);

#endif
