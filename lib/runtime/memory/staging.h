/* Large transfers of pageable memory to and from a discrete device. Its driver copies them through pinned
 * memory on one core, which is several times slower than the bus. Here a few threads share the copying, and
 * each overlaps its own with the device's. Uploads that the driver might read too early come this way too.
 * It needs the context's lock. */
#ifndef EVI_STAGING_H
#define EVI_STAGING_H

#include "runtime/device/device.h"
#include "runtime/order/dag.h"

enum {
    EVI_MOST_COPIERS = 8
};

/* One thread's queue and pinned memory, made on first use. */
typedef struct evi_copier {
    cl_command_queue queue;
    cl_mem pinned;
    void *memory;
} evi_copier;

typedef struct evi_staging {
    int copier_count; /* 0 leaves large transfers to the driver */
    evi_copier copiers[EVI_MOST_COPIERS];
    evi_list jobs;
} evi_staging;

bool evi_staging_configure(evi_staging *staging, const evi_device *device, evi_error *error);

/* Turns the transfers of a call that is about to be enqueued into staged ones, where they should be. */
struct evi_call;
bool evi_staging_reroute(struct evi_call *call, bool gated);

/* Hands a staged transfer to the helper thread. It starts after the node's last event, and puts a user event
 * after that one. */
struct evi_command;
cl_int evi_staging_add(evi_context *context, evi_node *node, const struct evi_command *transfer);

/* For the helper thread: does a job that can start, without the lock. False if there was none. */
bool evi_staging_run_one(evi_context *context);

void evi_staging_release(evi_staging *staging);

#endif
