/* Gates the work of a library that takes no wait list.
 *
 * That needs a barrier, which on an out-of-order queue would hold up all later work. So such work goes to an
 * in-order queue on which nothing else is waiting, and there are as many of those as it takes. */
#ifndef EVI_SIDE_QUEUES_H
#define EVI_SIDE_QUEUES_H

#include "runtime/submit/external.h"

typedef struct evi_side_queue {
    cl_command_queue cl;
    cl_event last; /* NULL if it has had no work */
} evi_side_queue;

/* Start zeroed. It needs the context's lock. */
typedef struct evi_side_queues {
    EVI_VECTOR(evi_side_queue) all;
    size_t latest;
} evi_side_queues;

/* Enqueues on `queue`, which is in order, and gives an event for its last command. */
typedef cl_int evi_ungated_work(const void *subject, cl_command_queue queue, cl_event *done);

/* Runs `send` on a queue that waits for the work's wait list, and for nothing that its lane would not. */
cl_int evi_send_gated(evi_side_queues *queues, const evi_external_work *work, evi_ungated_work *send,
                      const void *subject);

void evi_side_queues_release(evi_side_queues *queues);

#endif
