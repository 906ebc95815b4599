/* To and from OpenCL's own objects. On a failure, evcl_message(NULL) has the cause. */
#ifndef EVCL_INTEROP_H
#define EVCL_INTEROP_H

#include <evcl/array.h>
#include <evcl/context.h>
#include <evcl/event.h>
#include <evcl/queue.h>

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

/* A context over the application's own, which it retains. A NULL device is the context's first.
 * params->device is ignored. */
EVCL_API evcl_status evcl_context_wrap(evcl_context **ctx, cl_context context, cl_device_id device,
                                       const evcl_context_params *params);

/* Borrowed for the life of the context; NULL for a destroyed one. */
EVCL_API cl_context evcl_context_cl(const evcl_context *ctx);
EVCL_API cl_device_id evcl_context_cl_device(const evcl_context *ctx);

/* A queue that sends everything to the application's own, which it retains, and has that queue's order.
 * params->lanes is ignored. */
EVCL_API evcl_status evcl_queue_wrap(evcl_queue **q, evcl_context *ctx, cl_command_queue queue,
                                     const evcl_queue_params *params);

/* A C-order array over the start of the application's buffer, which it retains until evcl_free(). *out must
 * be zeroed. Arrays over one buffer, or over sub-buffers of one, are tracked as views of it. A read-only
 * buffer gives a read-only array; a write-only one is refused. */
EVCL_API evcl_status evcl_array_wrap(evcl_array *out, evcl_context *ctx, cl_mem buffer, evcl_dtype dtype,
                                     evcl_shape shape);

/* The buffer that the array's offset and strides refer to, borrowed until the array is freed. NULL for a
 * scalar, an array that was allocated empty, or one that is gone. */
EVCL_API cl_mem evcl_array_cl(evcl_array array);

/* An event that follows `event`, which is retained and may be of any OpenCL context. If it fails, so does
 * what depends on it. */
EVCL_API evcl_event evcl_event_import(evcl_context *ctx, cl_event event);

/* An OpenCL event of `ctx` that completes when `event` has ended. Release it with clReleaseEvent(). An event
 * that has failed is refused. */
EVCL_API evcl_status evcl_event_export(cl_event *exported, evcl_context *ctx, evcl_event event);

/* The arrays that foreign work reads, and those that it writes. */
typedef struct evcl_foreign_params {
    size_t size;
    size_t read_count;
    const evcl_array *reads;
    size_t write_count;
    const evcl_array *writes;
} evcl_foreign_params;

/* Valid from evcl_foreign_begin() to evcl_foreign_end(). */
typedef struct evcl_foreign {
    /* An in-order queue that nothing else is using, or the wrapped one if that is in order. It already waits
     * for the events below, so a library that takes no wait list can be given just this. */
    cl_command_queue queue;

    /* What work on any other OpenCL queue must wait for. */
    cl_uint wait_count;
    const cl_event *wait_list;

    uint64_t private_[2];
} evcl_foreign;

/* Lends arrays to other OpenCL code, without blocking: enqueue its commands on foreign->queue, with the
 * buffers of evcl_array_cl(), and then end the access. Meanwhile operations may not write any part of those
 * buffers, nor read the ones that it writes. A failure zeroes *foreign, and is kept by the queue like that
 * of any operation. */
EVCL_API evcl_status evcl_foreign_begin(evcl_queue *q, evcl_foreign *foreign,
                                        const evcl_foreign_params *params, const evcl_wait_list *wait_for);

/* Ends the access, on the queue that began it, and zeroes *foreign. The event follows all that was enqueued
 * on foreign->queue; for work on other queues, import its events and list them. The access ends even if the
 * queue has an error or the wait list is refused. Only if memory or the driver fails this very call does it
 * stay open, with *foreign as it was, to be ended again. */
EVCL_API evcl_event evcl_foreign_end(evcl_queue *q, evcl_foreign *foreign, const evcl_wait_list *wait_for);

#endif
