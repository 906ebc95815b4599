/* A queue takes operations and keeps their first error. Give each thread its own. */
#ifndef EVCL_QUEUE_H
#define EVCL_QUEUE_H

#include <evcl/base.h>

/* Which edges order a queue's operations. Listed edges always hold. */
typedef enum evcl_dependencies {
    /* EVCL_DEPENDENCIES=inferred|explicit|checked from the environment, else inferred. */
    EVCL_DEPENDENCIES_DEFAULT = 0,
    /* Add the read-after-write, write-after-read and write-after-write edges between uses of the same device
     * or host memory, across queues. Readers overlap, and so do writers of disjoint ranges. */
    EVCL_DEPENDENCIES_INFERRED,
    /* Only listed edges. Freeing an array stays safe. */
    EVCL_DEPENDENCIES_EXPLICIT,
    /* Only listed edges, and refuse a call that lacks one. An operation counts as ordered once a wait, a
     * finish or a poll has seen it end, so the verdict only depends on timing where a call itself had to
     * wait, at the backlog limit or for memory. List the events of evcl_empty() too. */
    EVCL_DEPENDENCIES_CHECKED
} evcl_dependencies;

#define EVCL_MAX_LANES 32

typedef struct evcl_queue_params {
    size_t size;

    evcl_dependencies dependencies;

    /* Run each operation after the one before it. By default independent operations overlap. */
    bool in_order;

    /* Keep device times for <evcl/timing.h>. A wrapped queue needs CL_QUEUE_PROFILING_ENABLE. */
    bool timing;

    /* Overlap over at most this many in-order OpenCL queues, up to EVCL_MAX_LANES. By default EVCL_LANES from
     * the environment; else one out-of-order queue where that really overlaps, and 16 lanes elsewhere. */
    int lanes;

    /* With this many operations in flight a call waits for the oldest. Those behind a gate, or behind an
     * imported, shared or deferred event, do not count. By default 16384. */
    size_t backlog;
} evcl_queue_params;

/* On a failure *q is NULL and evcl_message(NULL) has the cause. */
EVCL_API evcl_status evcl_queue_create(evcl_queue **q, evcl_context *ctx, const evcl_queue_params *params);

/* Never blocks: work in flight runs on, and its events stay valid. NULL and a destroyed queue are ignored. */
EVCL_API void evcl_queue_destroy(evcl_queue *q);

/* The queue's context, or NULL for a destroyed queue. */
EVCL_API evcl_context *evcl_queue_context(const evcl_queue *q);

/* Blocks until all the queue's work has ended, then does as evcl_take_error(). */
EVCL_API evcl_status evcl_finish(evcl_queue *q);

/* Returns the queue's first error and clears it, without blocking. Until then the queue refuses operations,
 * and other queues refuse to read what the refused calls should have written. */
EVCL_API evcl_status evcl_take_error(evcl_queue *q);

/* The message of the queue's latest error, also after it was taken, or "" if it has had none. With NULL: that
 * of this thread's latest failure in a call that has no queue. The text stays until this thread's next call
 * of evcl_message(). */
EVCL_API const char *evcl_message(const evcl_queue *q);

#endif
