/* A queue and its lanes, the OpenCL queues behind it. Everything here needs the context's lock. */
#ifndef EVI_QUEUE_H
#define EVI_QUEUE_H

#include "runtime/device/context.h"

typedef struct evi_lane {
    cl_command_queue cl;
    cl_command_queue untimed; /* what `cl` replaced when a trace began */
    bool in_order, timed;
    bool lent;       /* to foreign work, between its begin and its end */
    evi_ticket tail; /* the last node sent to it */

    struct evi_run *run; /* the open one, if it has members; see runs.h */
    size_t streak;       /* brief nodes in a row, each following the last, since a run had to be closed */

    /* While a wait list is built: whether the lane has an entry in it, where, and of which position. */
    uint64_t stamp, entry_position;
    size_t entry;
} evi_lane;

struct evi_queue {
    uint32_t id;
    evi_context *context;
    evi_link in_context;
    atomic_size_t users;
    bool destroyed; /* it stays until its work and its users are gone */

    evcl_dependencies dependencies;
    size_t backlog_limit;
    bool in_order;
    evi_ticket last;
    uint64_t marked_from; /* a mark with this serial or a higher one follows all the nodes below it */
    evi_list nodes;       /* by serial */
    evi_list backlog;     /* those that are not parked, the oldest first */

    bool timing, wrapped;
    struct evi_recording *recording; /* while it records */
    struct evi_array_scope *scope;   /* the innermost, or NULL */

    bool lanes_in_order;
    int lane_count, lane_limit;
    size_t foreign_turn;
    EVI_SMALL_VECTOR(evi_lane, EVCL_MAX_LANES) lanes; /* the foreign ones come after all that it could have */

    EVI_VECTOR(uint64_t) reported_failures; /* sorted; see poison.h */
    evi_error error;                        /* taking it clears the status and leaves the message */
};

/* Creates and registers a queue. `wrapped` is the application's, or NULL. */
evcl_status evi_queue_open(evcl_queue **q, evcl_context *ctx, cl_command_queue wrapped,
                           const evcl_queue_params *params, evi_error *error);

/* The same in a context that the caller has entered. NULL after an error. */
evi_queue *evi_queue_create(evi_context *context, cl_command_queue wrapped, const evcl_queue_params *params,
                            evi_error *error);

evcl_status evi_queue_take_error(evi_queue *queue);

void evi_queue_release(evi_queue *queue);
void evi_queue_release_if_unused(evi_queue *queue);

/* Keeps the error if it is the first. */
void evi_queue_keep_error(evi_queue *queue, const evi_error *error);

/* Makes reading the block an error until the queue's own has been taken. */
void evi_queue_poison(const evi_queue *queue, evi_block *block);

/* Takes a node that is behind a gate out of its queue's backlog, and puts it back. */
void evi_queue_park(evi_node *node, uint64_t era);
void evi_queue_unpark(evi_node *node);

static inline evi_lane *evi_lane_of(const evi_node *node)
{
    return &node->queue->lanes.items[node->lane];
}

void evi_lane_release(const evi_lane *lane);

/* Adds a lane, for which there must be room. */
bool evi_lanes_add(evi_queue *queue, evi_error *error);

/* An in-order lane for foreign work that follows `edges`. It is idle if one is, and never adds a gate to
 * theirs. -1 after an error. */
int evi_lanes_choose_foreign(evi_queue *queue, const evi_tickets *edges, evi_error *error);

/* Makes the lane keep device times from now on, unless it is the application's. */
bool evi_lanes_start_timing(evi_queue *queue, int lane, evi_error *error);

/* The lane for work that follows `edges`, none of which is gated; -1 after an error. */
int evi_lanes_choose(evi_queue *queue, const evi_ticket *edges, size_t count, evi_error *error);

#endif
