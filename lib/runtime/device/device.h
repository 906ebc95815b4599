/* What is known about a device, and the one place that says which driver needs which workaround. */
#ifndef EVI_DEVICE_H
#define EVI_DEVICE_H

#include "codegen/target.h"
#include "runtime/device/opencl.h"

#define EVI_POCL_NAME "Portable Computing Language"

typedef struct evi_quirks {
    /* PoCL trusts a cache of its own, prints unless it is asked not to, and compiles a kernel again for each
     * size of work-group. Version 7 hides the image functions under OpenCL C 1.2. */
    bool has_fragile_cache, prints_diagnostics, compiles_for_each_group, hides_images;

    /* PoCL keeps the registers of a whole work-group on one thread's stack, which may have only 2 MiB. */
    bool groups_live_on_stack;

    /* NVIDIA accepts an out-of-order queue and runs it in order. Only CPU drivers are known to overlap work
     * in one; everywhere else that takes several in-order queues. So it does on Intel's CPU runtime, whose
     * worker waits for itself for ever if it is the last to hold an out-of-order queue. */
    bool overlaps_out_of_order;

    /* PoCL generates machine code at a kernel's first launch, on a worker thread. A binary fetched before
     * that lacks the code, and a process that exits during it crashes in LLVM's destructors. So each new
     * kernel is run once, on nothing, as part of compiling it. */
    bool compiles_at_launch;

    /* The most work-items in one dimension of a launch; more go into a second. Some drivers count them in 32
     * bits. PoCL compiles a kernel again for a wide launch. */
    size_t widest_launch;

    /* PoCL 3 to 5 load a kernel again for a launch that is wider than those before it, and abort if it is
     * running meanwhile; see launch.h. */
    bool confuses_widths, loads_idle_launches;

    /* NVIDIA blocks the caller of a large non-blocking transfer from pageable memory until the queue has
     * drained, unless a user event makes it hand the transfer to a thread of its own. */
    bool transfers_block;

    /* NVIDIA copies a small upload from pageable memory into its command stream as soon as it can be sent,
     * which is before its wait list has ended. No other driver of a discrete device is trusted not to. */
    bool reads_uploads_early;

    /* Intel's GPU driver aborts on two gated transfers whose host memory overlaps in part. */
    bool gated_transfers_abort;

    /* Intel's GPU driver only goes past 4 GiB for a buffer with a flag, and for kernels with an option. */
    bool large_buffers_on_request;

    /* AMD's queue thread sends nothing after a flush until the GPU has caught up; see order/flushes.h. */
    bool flushes_stall;

    /* A later command's event can answer for a kernel; see order/runs.h. Once one has failed on NVIDIA,
     * nothing runs in its context any more. On PoCL's CPU it takes the process with it. */
    bool failures_stick;

    /* NVIDIA gives 256 as every kernel's largest work-group, and runs larger ones. */
    bool understates_groups;

    /* CPU drivers allocate small pages, lazily, and some abort when that fails. We allocate for them. */
    bool buffers_in_host_pages;

    /* Wine's OpenCL.dll cannot call back when a buffer goes, so none can own memory of ours. */
    bool lacks_destructors;

    /* A driver may work on a copy of such pages. PoCL and Intel's CPU runtime are known not to, so their
     * kernels can read the pages of another context's buffer. */
    bool computes_in_host_pages;

    /* To carry a value past a barrier, PoCL 7 may load it again from local memory that has since been
     * overwritten. We switch that off. */
    bool repeats_local_loads;

    /* PoCL 3.1 mistranslates the barriers behind a guard's early return. So the GPU schedule, whose groups
     * have several work-items, does not run ahead. */
    bool mistranslates_guards;
} evi_quirks;

typedef struct evi_device {
    cl_device_id id;
    cl_platform_id platform;
    evcl_device_info info;
    char platform_version[256];
    uint64_t lanes, megahertz;
    uint64_t largest_plain_buffer; /* which the driver reports */
    bool usable;
    const char *defect; /* why its results cannot be trusted, or NULL */
    bool rounds_division_correctly;
    bool runs_ahead;          /* its kernels take a guard; see runtime/submit/guesses.h */
    size_t largest_arguments; /* bytes for one kernel */
    evi_quirks quirks;
    evi_target target;
} evi_device;

bool evi_device_query(cl_device_id id, evi_device *device, evi_error *error);

bool evi_device_check_trusted(const evi_device *device, evi_error *error);

/* For a buffer of this size that kernels read and write. */
cl_mem_flags evi_device_buffer_flags(const evi_device *device, uint64_t bytes);

/* As evcl_device_choose(). */
bool evi_device_select(const char *selector, evi_device *device, int *index, evi_error *error);

/* The remedy for quirks.repeats_local_loads. False if the environment could not be set. */
bool evi_device_stop_repeating_loads(void);

#endif
