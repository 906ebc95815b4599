/* A queue and its lanes, the OpenCL queues behind it. Everything here needs the context's lock. */
#ifndef EVI_QUEUE_H
#define EVI_QUEUE_H

#include "runtime/context.h"
#include "runtime/faults.h"

enum {
    EVI_FOREIGN_LANES = 8
};

typedef struct evi_lane {
    cl_command_queue cl;
    cl_command_queue untimed; /* what `cl` replaced when a trace began */
    bool in_order, timed;
    bool lent;       /* to foreign work, between its begin and its end */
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

    bool timing, wrapped;
    struct evi_recording *recording; /* while it records */

    bool lanes_in_order;
    int lane_count, lane_limit;
    evi_lane
        lanes[EVCL_MAX_LANES + EVI_FOREIGN_LANES]; /* the foreign ones come after all that it could have */

    evi_faults faults;
    evi_error error; /* taking it clears the status and leaves the message */
};

/* Creates and registers a queue. `wrapped` is the application's, or NULL. */
evcl_status evi_queue_open(evcl_queue **q, evcl_context *ctx, cl_command_queue wrapped,
                           const evcl_queue_params *params, evi_error *error);

/* The same in a context that the caller has entered. NULL after an error. */
evi_queue *evi_queue_create(evi_context *context, cl_command_queue wrapped, const evcl_queue_params *params,
                            evi_error *error);

void evi_queue_release(evi_queue *queue);
void evi_queue_release_if_unused(evi_queue *queue);

/* Keeps the error if it is the first. */
void evi_queue_keep_error(evi_queue *queue, const evi_error *error);

/* Makes reading the block an error until the queue's own has been taken. */
void evi_queue_spoil(const evi_queue *queue, evi_block *block);

/* Adds a lane, for which there must be room. */
bool evi_lanes_add(evi_queue *queue, evi_error *error);

/* An in-order lane for foreign work, idle if there is one; -1 after an error. */
int evi_lanes_choose_foreign(evi_queue *queue, evi_error *error);

/* Makes the lane keep device times from now on, unless it is the application's. */
bool evi_lanes_start_timing(evi_queue *queue, int lane, evi_error *error);

/* The lane for work that follows `edges`, none of which is retired; -1 after an error. */
int evi_lanes_choose(evi_queue *queue, const evi_tickets *edges, evi_error *error);

#endif
