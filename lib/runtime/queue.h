/* A queue and its lanes, the OpenCL queues behind it. Everything here needs the context's lock. */
#ifndef EVI_QUEUE_H
#define EVI_QUEUE_H

#include "runtime/context.h"

typedef struct evi_lane {
    cl_command_queue cl;
    evi_ticket tail; /* the last node sent to it */

    /* While a wait list is built: whether the lane has an entry in it, where, and of which node. */
    uint64_t stamp, entry_serial;
    size_t entry;
} evi_lane;

struct evi_queue {
    uint32_t id;
    evi_context *context;
    evi_link in_context;
    atomic_size_t users;
    bool destroyed; /* it stays until its work and its users are gone */

    evcl_dependencies dependencies;
    size_t backlog;
    bool in_order;
    evi_ticket last;
    evi_list nodes; /* by serial */

    bool lanes_in_order;
    int lane_count, lane_limit;
    evi_lane lanes[EVCL_MAX_LANES];

    evi_error error; /* taking it clears the status and leaves the message */
};

/* Creates and registers a queue. `wrapped` is the application's, or NULL. */
evcl_status evi_queue_open(evcl_queue **q, evcl_context *ctx, cl_command_queue wrapped,
                           const evcl_queue_params *params, evi_error *error);

void evi_queue_release(evi_queue *queue);
void evi_queue_release_if_unused(evi_queue *queue);

/* Keeps the error if it is the first. */
void evi_queue_keep_error(evi_queue *queue, const evi_error *error);

/* Makes reading the block an error until the queue's own has been taken. */
void evi_queue_spoil(const evi_queue *queue, evi_block *block);

/* Adds a lane, for which there must be room. */
bool evi_lanes_add(evi_queue *queue, evi_error *error);

/* The lane for work that follows `edges`, none of which is retired; -1 after an error. */
int evi_lanes_choose(evi_queue *queue, const evi_tickets *edges, evi_error *error);

#endif
