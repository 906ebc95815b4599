#ifndef EVI_CONTEXT_H
#define EVI_CONTEXT_H

#include "base/os_thread.h"
#include "codegen/tuning.h"
#include "runtime/buffers/handles.h"
#include "runtime/compile/programs.h"
#include "runtime/device/device.h"
#include "runtime/device/launch.h"
#include "runtime/device/objects.h"
#include "runtime/memory/host_memory.h"
#include "runtime/memory/staging.h"
#include "runtime/memory/transfer_queues.h"
#include "runtime/memory/upload_cache.h"
#include "runtime/order/faults.h"
#include "runtime/order/watcher.h"
#include "runtime/submit/kernel_arguments.h"
#include "runtime/trace/timings.h"
#include "runtime/trace/trace.h"

#include <stdatomic.h>

struct evi_batch;

/* What the lower folders of the runtime set in motion, but leave to the higher ones. */
typedef struct evi_context_hooks {
    void (*quiesce)(
        evi_context *context); /* waits for the work that is not behind a gate, and stops the helper */
    void (*release)(evi_context *context); /* once it has no users left */
    void (*drop_attachments)(evi_list *due);
    /* Of commands that were held behind a gate. */
    bool (*enqueue)(evi_context *context, evi_node *node, const struct evi_batch *batch, cl_event latch,
                    evi_error *error);
    bool (*run_staged_transfer)(evi_context *context);
    void (*keep_timing)(evi_context *context, const evi_node *node);
    void (*trace)(evi_trace *trace, const evi_node *node, const evi_summary *summary);
} evi_context_hooks;

struct evi_context {
    /* Fixed at creation. */
    const evi_context_hooks *hooks;
    uint32_t id;
    cl_context cl;
    evi_device device;
    evi_tuning tuning; /* of the device's target */
    evcl_dtype default_float;

    atomic_size_t users; /* threads inside, and one for as long as it is registered */

    /* Guards all below, and the context's queues. It is dropped for every wait and every compilation. */
    evi_mutex lock;
    evi_condition root_ended;
    bool closing;
    bool checks_edges; /* some call in it may be checked */
    evi_list queues;
    evi_dag graph;
    evi_hazards host_hazards; /* over the process's addresses */
    evi_pool pool;
    evi_handles handles;
    evi_programs programs;
    evi_kernel_arguments kernel_arguments;
    struct evi_plan_cache *plans; /* one of the objects, or NULL */
    evi_watcher watcher;
    evi_host_memory host_memory;
    evi_staging staging;
    evi_transfer_queues transfer_queues;
    evi_upload_cache upload_cache;
    evi_objects objects;
    evi_list external_accesses;
    uint32_t last_id; /* of those, and of the objects */
    evi_timings timings;
    evi_trace *trace; /* NULL unless one is running */
    evcl_counters counters;
    evi_faults faults;
    cl_mem join_target; /* a few bytes for joins to fill; made on first use */
    evi_turns turns[EVI_TURN_KEYS];
};

static inline void evi_context_lock(evi_context *context)
{
    evi_mutex_lock(&context->lock);
}

static inline void evi_context_unlock(evi_context *context)
{
    evi_mutex_unlock(&context->lock);
}

/* Refuses new work once another thread has begun to destroy the context. */
static inline bool evi_context_check_open(const evi_context *context, evi_error *error)
{
    return !context->closing || evi_fail(error, EVCL_ERROR_HANDLE, "the context was destroyed");
}

/* Refuses a value that is no dtype, and one that needs doubles on a device without. */
static inline bool evi_context_check_dtype(const evi_context *context, evcl_dtype dtype, evi_error *error)
{
    if (!evi_dtype_is_valid(dtype))
        return evi_fail(error, EVCL_ERROR_DTYPE, "%d is not a dtype", (int)dtype);
    if (evi_dtype_needs_doubles(dtype) && !context->device.target.doubles)
        return evi_fail(error, EVCL_ERROR_UNSUPPORTED, "%s needs doubles, which the device does not have",
                        evcl_dtype_name(dtype));
    return true;
}

/* Creates and registers a context over `cl`, which it retains. NULL makes a new OpenCL context. */
bool evi_context_open(evcl_context **ctx, cl_context cl, const evi_device *device,
                      const evcl_context_params *params, evi_error *error);

#endif
