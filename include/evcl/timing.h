/* Device times and traces. On a failure, evcl_message(NULL) has the cause.
 *
 * Timing is off unless a queue's params ask for it or a trace is running. A context keeps the times of the
 * last 16384 timed operations. */
#ifndef EVCL_TIMING_H
#define EVCL_TIMING_H

#include <evcl/event.h>

/* An event that follows the wait list and all the work that the queue has so far, to measure from or to.
 * Later work only follows it if it lists it. */
EVCL_API evcl_event evcl_mark(evcl_queue *q, const evcl_wait_list *wait_for);

/* Waits for both events, which are of one context, and gives the seconds from the end of the first to the end
 * of the second. */
EVCL_API evcl_status evcl_elapsed(evcl_event from, evcl_event to, double *seconds);

/* Waits for the event, and gives the seconds that its operation took on the device, summed over all its
 * kernels and transfers. To time a replay or foreign work, put it between two marks. */
EVCL_API evcl_status evcl_device_time(evcl_event event, double *seconds);

/* Starts a trace of the context's operations, as EVCL_TRACE=path does from its creation. A path that ends in
 * ".dot" gets a Graphviz graph, with listed edges solid and inferred ones dashed. Any other gets a timeline
 * in JSON for ui.perfetto.dev. A path that cannot be written is refused here. A trace holds up to a million
 * operations. */
EVCL_API evcl_status evcl_trace_begin(evcl_context *ctx, const char *path);

/* Waits for the work that is not behind a gate, writes the file and stops tracing. Destroying the context, or
 * exiting, does the same. */
EVCL_API evcl_status evcl_trace_end(evcl_context *ctx);

#endif
