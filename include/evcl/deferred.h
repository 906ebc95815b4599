/* Operations that the application or another library carries out itself, later and on any thread: a transfer
 * over a network, say. They are checked, ordered and reported as evcl's own are. */
#ifndef EVCL_DEFERRED_H
#define EVCL_DEFERRED_H

#include <evcl/array.h>
#include <evcl/event.h>

/* An output, with the dtype and the shape of its result. *array is allocated if it is zeroed, and otherwise
 * checked under the rules for outputs. */
typedef struct evcl_deferred_output {
    evcl_array *array;
    evcl_dtype dtype;
    evcl_shape shape;
} evcl_deferred_output;

typedef struct evcl_defer_params {
    size_t size;

    /* The operation's name in messages and traces: up to 63 letters, digits and underscores. It is copied. */
    const char *name;

    size_t input_count;
    const evcl_array *inputs;
    size_t output_count;
    const evcl_deferred_output *outputs;
} evcl_defer_params;

typedef struct evcl_deferred {
    /* Ends when the wait list and all earlier work that conflicts have. If it fails, do not start. */
    evcl_event ready;

    /* End it with evcl_gate_open() or evcl_gate_fail(), also if `ready` fails. Destroying the context does
     * not open this gate, but waits for it. */
    evcl_event gate;
} evcl_deferred;

/* Enters an operation whose work lies between work->ready and work->gate. The event follows both. So does
 * later work that conflicts with the arrays, and their buffers stay even if they are freed.
 *
 * That is why the work itself cannot use this context's operations on them. Take the buffers with
 * evcl_array_cl() right after this call, and use OpenCL on them, or wrap them in a second context.
 *
 * A queue that is recording refuses it. A failure zeroes *work, and leaves no gate to end. */
EVCL_API evcl_event evcl_defer(evcl_queue *q, evcl_deferred *work, const evcl_defer_params *params,
                               const evcl_wait_list *wait_for);

/* Refuses a call as evcl's own operations do: the queue keeps the error if it is its first, other queues
 * refuse to read *out meanwhile, and the event has failed. `out` may be NULL. With NULL for `q`, the message
 * goes to evcl_message(NULL). It is copied, and should start with the name of the call. */
EVCL_API evcl_event evcl_refuse(evcl_queue *q, const evcl_array *out, evcl_status status,
                                const char *message);

#endif
