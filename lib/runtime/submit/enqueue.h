/* The one place where commands reach an OpenCL queue. It needs the context's lock. */
#ifndef EVI_ENQUEUE_H
#define EVI_ENQUEUE_H

#include "runtime/submit/call.h"

/* A node's commands, whose buffers are its blocks. */
typedef struct evi_batch {
    evi_command *commands;
    size_t count;
    uint64_t *words;
    size_t word_count;
} evi_batch;

/* Adds its launches and transfers. */
void evi_batch_count(const evi_batch *batch, evcl_counters *counters);

/* The most events that enqueueing gives a node. */
size_t evi_enqueue_events(size_t commands, size_t dependencies);

/* Sends the commands to the node's lane, which it chooses if that is -1, and flushes them. They follow the
 * node's dependencies, and `latch` unless it is NULL. The node gets their events or a run, which after a
 * failure answer for the commands before it. */
bool evi_enqueue(evi_context *context, evi_node *node, const evi_batch *batch, cl_event latch,
                 evi_error *error);

#endif
