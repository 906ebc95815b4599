/* A context: one device with its memory pool and its compiled kernels. Threads may share a context.
 *
 * A context starts one helper thread when it first needs it: to watch an event that it does not own, to run a
 * callback, to drive a loop, or to stage a large transfer. */
#ifndef EVCL_CONTEXT_H
#define EVCL_CONTEXT_H

#include <evcl/device_list.h>

/* The loop shapes that kernels get. Either runs on any device, but only the right one is fast. */
typedef enum evcl_schedule {
    EVCL_SCHEDULE_DEFAULT = 0, /* EVCL_SCHEDULE=cpu|gpu from the environment, else by the device's type */
    EVCL_SCHEDULE_CPU,
    EVCL_SCHEDULE_GPU
} evcl_schedule;

typedef struct evcl_context_params {
    size_t size;

    /* A selector for evcl_device_choose(). */
    const char *device;

    evcl_schedule schedule;

    /* EVCL_FLOAT32 or EVCL_FLOAT64: the dtype of results that NumPy makes 64-bit although no operand is a
     * 64-bit float, such as integer / integer. By default float64, or float32 without doubles. */
    evcl_dtype default_float;

    /* Act as a device without doubles, as EVCL_NO_FP64=1 does. */
    bool no_float64;

    /* Let the driver trade accuracy, NaN and infinity for speed. */
    bool fast_math;

    /* Keep compiled kernels in memory only, as EVCL_CACHE_SIZE=0 does. */
    bool no_disk_cache;

    /* The folder of the kernel cache. By default EVCL_CACHE_DIR, else $XDG_CACHE_HOME/evcl, else
     * ~/.cache/evcl; on Windows %LOCALAPPDATA%\evcl. One that cannot be used only costs compile time. */
    const char *cache_dir;

    /* The bound on that folder. By default EVCL_CACHE_SIZE in bytes, else 256 MiB. */
    uint64_t cache_bytes;

    /* The most device memory that the pool holds, in use and cached together. By default all there is. */
    uint64_t pool_cap_bytes;

    /* The most data that evcl_upload_cached() keeps. By default 64 MiB. */
    uint64_t upload_cache_bytes;

    /* Sets numbers of <evcl/tuning.h>, as in "groups_per_unit=8,sort_groups_per_unit=4". The word "builtin"
     * sets all to the built-in ones. By default EVCL_TUNING. */
    const char *tuning;
} evcl_context_params;

/* On a failure *ctx is NULL and evcl_message(NULL) has the cause. */
EVCL_API evcl_status evcl_context_create(evcl_context **ctx, const evcl_context_params *params);

/* Splits the device into `count` sub-devices of equally many compute units, and creates a context on each. A
 * count of 1 gives the whole device. More than the driver can make is EVCL_ERROR_UNSUPPORTED; most GPUs have
 * no sub-devices. On a failure all `count` contexts are NULL. */
EVCL_API evcl_status evcl_context_create_split(evcl_context **contexts, int count,
                                               const evcl_context_params *params);

/* Opens the context's gates, waits for its work, and releases it with its queues and arrays. Imported events
 * are waited for too, and so are other contexts' gates that hold up this one's work or a copy of its arrays:
 * their owner must complete them. NULL and a destroyed context are ignored. */
EVCL_API void evcl_context_destroy(evcl_context *ctx);

/* Describes the context's device. has_float64 is false if the context acts as if it had none. */
EVCL_API evcl_status evcl_context_device(const evcl_context *ctx, evcl_device_info *info);

/* The schedule and the default float in force, or 0 for a destroyed context. */
EVCL_API evcl_schedule evcl_context_schedule(const evcl_context *ctx);
EVCL_API evcl_dtype evcl_context_default_float(const evcl_context *ctx);

/* What a context has done since it was created. Set `size` before asking. */
typedef struct evcl_counters {
    size_t size;
    uint64_t operations;  /* calls that were enqueued */
    uint64_t in_flight;   /* operations and gates that have not ended yet */
    uint64_t launches;    /* kernels enqueued */
    uint64_t compiles;    /* kernels built from source */
    uint64_t cache_loads; /* kernels read from the disk cache */
    uint64_t uploads, upload_bytes;
    uint64_t downloads, download_bytes;
    uint64_t allocations; /* buffers taken from the driver rather than from the pool */
    uint64_t host_waits;  /* calls that waited for the device, or would have if it had been busy */
} evcl_counters;

EVCL_API evcl_status evcl_context_counters(const evcl_context *ctx, evcl_counters *counters);

#endif
