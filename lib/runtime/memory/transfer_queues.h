/* The queues that a context runs of its own accord, to exchange arrays with other contexts. Everything here
 * needs the context's lock. */
#ifndef EVI_TRANSFER_QUEUES_H
#define EVI_TRANSFER_QUEUES_H

#include "base/os_thread.h"
#include "runtime/buffers/pool.h"

enum {
    EVI_TRANSFER_QUEUE_LANES = 4
};

/* In-order lanes and host memory, for one exchange at a time. */
typedef struct evi_transfer_queue {
    evi_link link;
    evi_queue *queue;
    evi_block *host_memory; /* pinned where the device has a use for that */
    evi_ticket last;        /* follows all that it was given */
    bool taken;
    bool held; /* its last exchange may be waiting for a root, of any context */
} evi_transfer_queue;

typedef struct evi_transfer_queues {
    evi_list all;     /* the last taken comes last */
    evi_queue *proxy; /* stands in where the application names an array of the context, but no queue */
    size_t exchanges; /* that are being enqueued */
    bool dismissed;
    evi_condition no_exchanges;
} evi_transfer_queues;

void evi_transfer_queues_init(evi_transfer_queues *transfer_queues);

/* Between these two, destroying the context waits: an exchange that stopped halfway could not keep the
 * context's memory alive for the work that others have been given. */
bool evi_transfer_queues_admit(evi_context *context, evi_error *error);
void evi_transfer_queues_see_off(evi_context *context);

/* Admits no more, and waits for those that are inside. It may drop the lock. */
void evi_transfer_queues_dismiss(evi_context *context);

/* The proxy queue, entered by one more user. NULL after an error. */
evi_queue *evi_transfer_queues_proxy(evi_context *context, evi_error *error);

/* A transfer queue with that many lanes and bytes, for an exchange that follows `edges`. It is never put
 * behind another's gate. Clear `taken` to return it. It may drop the lock; NULL after an error. */
evi_transfer_queue *evi_transfer_queue_take(evi_context *context, const evi_tickets *edges, bool held,
                                            int lanes, size_t host_bytes, evi_error *error);

/* Gives up the host memory of those that are not taken. Work in flight keeps its own until it ends. */
void evi_transfer_queues_trim(evi_context *context);

/* The context releases their queues and blocks with all others. */
void evi_transfer_queues_release(evi_transfer_queues *transfer_queues);

#endif
