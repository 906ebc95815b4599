/* Arrays and events that the processes of one user share on one machine. One process creates them and exports
 * a handle, which others open, on any device. It needs Linux; elsewhere it is EVCL_ERROR_UNSUPPORTED.
 *
 * OpenCL has no portable way to share device memory, so a shared array lives in shared host memory. A CPU
 * device works in that very memory. Any other device has a copy of its own, and each hand-over is a transfer.
 * A program is right on both if it treats the two as one:
 *
 *     the writer:  write x;  publish x;  signal, after the publishing
 *     a reader:    await;  acquire x, after the awaiting;  read x
 *
 * and if nobody writes a part of x while another process uses it. No edges are inferred between processes.
 *
 * None of these operations can be recorded. Calls without a queue leave their cause in evcl_message(NULL). */
#ifndef EVCL_SHARING_H
#define EVCL_SHARING_H

#include <evcl/array.h>
#include <evcl/event.h>

/* A string of letters, digits and hyphens, padded with NULs. Send the struct, or the text alone: through a
 * pipe, a file, an argument or the environment. It can be opened any number of times, while the process that
 * exported it has the array or the event.
 *
 * Opening never waits for that process. It fails with EVCL_ERROR_HANDLE if the handle is stale or another
 * user's, and with EVCL_ERROR_FORMAT if it is damaged, of the other kind or of another version. A line end
 * after the text is ignored. */
typedef struct evcl_shared_handle {
    char text[128];
} evcl_shared_handle;

typedef struct evcl_shared_array_params {
    size_t size;

    /* Keep a copy on the device even if that is a CPU, as a non-zero EVCL_STAGING does too. */
    bool always_copy;

    uint8_t reserved[7]; /* zero */
} evcl_shared_array_params;

/* A new C-order array in *out, which must be zeroed. The shared memory starts as zeros, but the array's
 * values are undefined until it is written or acquired. It is an array like any other: evcl_free() gives up
 * this process's use, and the memory goes with the last process, however that ends. */
EVCL_API evcl_event evcl_shared_array_create(evcl_queue *q, evcl_array *out, evcl_dtype dtype,
                                             evcl_shape shape, const evcl_shared_array_params *params,
                                             const evcl_wait_list *wait_for);

/* x is a whole array that was created or opened here, and not another view of it. */
EVCL_API evcl_status evcl_shared_array_export(evcl_shared_handle *handle, evcl_array x);

/* The same array in *out, which must be zeroed, with its dtype and shape. Its values are undefined until it
 * is acquired. It stays valid whatever becomes of the other processes. */
EVCL_API evcl_event evcl_shared_array_open(evcl_queue *q, evcl_array *out, const char *handle,
                                           const evcl_shared_array_params *params,
                                           const evcl_wait_list *wait_for);

/* The hand-overs take a shared array, or a contiguous view of one, and touch no other part of it. Publishing
 * reads x, and has put its values into the shared memory when its event ends. Acquiring writes *out, with the
 * values that are there after its wait list. */
EVCL_API evcl_event evcl_shared_array_publish(evcl_queue *q, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_shared_array_acquire(evcl_queue *q, evcl_array *out, const evcl_wait_list *wait_for);

/* A shared event is a count that starts at 0 and only grows, so that one serves every round of a loop. Its
 * creator alone signals it, and so every wait knows whose death ends it. To answer, create a second one. It
 * belongs to a context, and goes with it. */
typedef struct evcl_shared_event evcl_shared_event;

/* On a failure *event is NULL. */
EVCL_API evcl_status evcl_shared_event_create(evcl_shared_event **event, evcl_context *ctx);
EVCL_API evcl_status evcl_shared_event_export(evcl_shared_handle *handle, const evcl_shared_event *event);
EVCL_API evcl_status evcl_shared_event_open(evcl_shared_event **event, evcl_context *ctx, const char *handle);

/* Never blocks: signals and waits in flight run on. NULL and a destroyed event are ignored. */
EVCL_API void evcl_shared_event_destroy(evcl_shared_event *event);

/* Raises the count to `count`, after the wait list and the earlier signals, whose counts must be lower. Once
 * the returned event has been seen to end, so has the signal, and this process may exit.
 *
 * If what it follows fails, or if the call is refused for its queue's error or its wait list, the shared
 * event fails for good: earlier signals still count, and later ones are refused. */
EVCL_API evcl_event evcl_shared_event_signal(evcl_queue *q, evcl_shared_event *event, uint64_t count,
                                             const evcl_wait_list *wait_for);

/* An event that follows the wait list, and the count's reaching `count`. The call does not block.
 *
 * It fails with EVCL_ERROR_PEER once that count cannot be reached: the shared event has failed, or its
 * creator has destroyed it or its context, has exited or was killed. The helper thread looks every
 * millisecond. A count that was reached stays reached. Destroying the context of `q` fails its waits rather
 * than waiting for them.
 */
EVCL_API evcl_event evcl_shared_event_await(evcl_queue *q, evcl_shared_event *event, uint64_t count,
                                            const evcl_wait_list *wait_for);

#endif
