/* Spreads work over in-order lanes so that it waits for nothing but its own dependencies, while lanes last.
 */
#include "runtime/order/lanes.h"

#include "runtime/order/runs.h"

#include <stdlib.h>

enum {
    USUAL_FOREIGN_LANES = 8, /* past which a new one is only for when the others are lent or gated */
    MOST_PROBES = 16
};

static bool open_lane(const evi_queue *queue, evi_lane *lane, bool in_order, evi_error *error)
{
    const evi_context *context = queue->context;
    bool timed = queue->timing || context->trace;
    cl_command_queue_properties properties =
        (in_order ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) | (timed ? CL_QUEUE_PROFILING_ENABLE : 0);
    cl_int code;
    cl_command_queue cl = clCreateCommandQueue(context->cl, context->device.id, properties, &code);
    if (!evi_cl_check(error, "clCreateCommandQueue", code))
        return false;
    lane->untimed = lane->cl;
    lane->cl = cl;
    lane->in_order = in_order;
    lane->timed = timed;
    return true;
}

void evi_lane_release(const evi_lane *lane)
{
    if (lane->cl)
        clReleaseCommandQueue(lane->cl);
    if (lane->untimed)
        clReleaseCommandQueue(lane->untimed);
    free(lane->run);
}

bool evi_lanes_add(evi_queue *queue, evi_error *error)
{
    bool added = open_lane(queue, &queue->lanes.items[queue->lane_count], queue->lanes_in_order, error);
    queue->lane_count += added;
    return added;
}

bool evi_lanes_start_timing(evi_queue *queue, int index, evi_error *error)
{
    evi_lane *lane = &queue->lanes.items[index];
    if (lane->timed || lane->lent || (queue->wrapped && index == 0))
        return true;
    if (!evi_cl_check(error, "enqueueing a join", evi_run_close(queue->context, lane)) ||
        !open_lane(queue, lane, lane->in_order, error))
        return false;
    /* An OpenCL queue's properties are fixed, so a new one carries on where the old one ends. */
    const evi_node *tail = lane->in_order ? evi_dag_find(&queue->context->graph, lane->tail) : NULL;
    cl_event last = tail ? evi_node_event(tail) : NULL;
    return !last || evi_cl_event_state(last) <= CL_COMPLETE ||
           evi_cl_check(error, "clEnqueueBarrierWithWaitList",
                        clEnqueueBarrierWithWaitList(lane->cl, 1, &last, NULL));
}

/* A chain stays on its lane: whatever is ahead of a dependency there has to run first anyway. */
int evi_lanes_of_a_dependency(const evi_queue *queue, const evi_ticket *edges, size_t count)
{
    const evi_node *latest = NULL;
    for (size_t i = 0; i < count; i++) {
        const evi_node *node = evi_dag_find(&queue->context->graph, edges[i]);
        if (node && node->queue == queue && evi_node_was_sent(node) && node->lane < EVCL_MAX_LANES &&
            evi_lane_of(node)->tail.serial == node->ticket.serial &&
            (!latest || node->position > latest->position))
            latest = node;
    }
    return latest ? latest->lane : -1;
}

/* When the lane got the last of its pending work, or 0 if it is idle. */
static uint64_t last_busy(const evi_queue *queue, int lane)
{
    const evi_node *tail = evi_dag_find(&queue->context->graph, queue->lanes.items[lane].tail);
    return !tail || evi_node_state(queue->context, tail) == CL_COMPLETE ? 0 : tail->position;
}

int evi_lanes_choose(evi_queue *queue, const evi_ticket *edges, size_t count, evi_error *error)
{
    int best = queue->lane_limit == 1 ? 0 : evi_lanes_of_a_dependency(queue, edges, count);
    if (best >= 0)
        return best;
    uint64_t oldest = UINT64_MAX;
    for (int lane = 0; lane < queue->lane_count && oldest; lane++) {
        uint64_t busy = last_busy(queue, lane);
        if (busy < oldest) {
            oldest = busy;
            best = lane;
        }
    }
    if (oldest && queue->lane_count < queue->lane_limit)
        return evi_lanes_add(queue, error) ? queue->lane_count - 1 : -1;
    return best;
}

static int add_foreign_lane(evi_queue *queue, evi_error *error)
{
    evi_lane lane = {0};
    if (!(evi_vector_reserve(&queue->lanes, 1) || evi_fail_host_memory(error)) ||
        !open_lane(queue, &lane, true, error))
        return -1;
    queue->lanes.items[queue->lanes.count] = lane;
    return (int)queue->lanes.count++;
}

int evi_lanes_choose_foreign(evi_queue *queue, const evi_tickets *edges, evi_error *error)
{
    const evi_dag *graph = &queue->context->graph;
    size_t count = queue->lanes.count - EVCL_MAX_LANES;
    int best = -1;
    uint64_t oldest = UINT64_MAX;
    for (size_t probe = 0; probe < EVI_MIN(count, MOST_PROBES) && oldest; probe++) {
        int index = EVCL_MAX_LANES + (int)((queue->foreign_turn + probe) % count);
        const evi_lane *lane = &queue->lanes.items[index];
        if (lane->lent)
            continue;
        bool gated = evi_dag_is_gated(graph, lane->tail);
        uint64_t busy = !gated                                            ? last_busy(queue, index)
                        : evi_dag_has_all_roots(graph, edges, lane->tail) ? 0
                                                                          : UINT64_MAX;
        if (busy < oldest) {
            oldest = busy;
            best = index;
        }
    }
    if (best < 0 || (oldest && count < USUAL_FOREIGN_LANES))
        best = add_foreign_lane(queue, error);
    queue->foreign_turn = best < 0 ? 0 : (size_t)best - EVCL_MAX_LANES;
    return best;
}
