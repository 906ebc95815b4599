/* Spreads work over in-order lanes so that it waits for nothing but its own dependencies, while lanes last.
 */
#include "runtime/lanes.h"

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

bool evi_lanes_add(evi_queue *queue, evi_error *error)
{
    bool added = open_lane(queue, &queue->lanes[queue->lane_count], queue->lanes_in_order, error);
    queue->lane_count += added;
    return added;
}

bool evi_lanes_start_timing(evi_queue *queue, int index, evi_error *error)
{
    evi_lane *lane = &queue->lanes[index];
    if (lane->timed || lane->lent || (queue->wrapped && index == 0))
        return true;
    if (!open_lane(queue, lane, lane->in_order, error))
        return false;
    /* An OpenCL queue's properties are fixed, so a new one carries on where the old one ends. */
    const evi_node *tail = lane->in_order ? evi_graph_find(&queue->context->graph, lane->tail) : NULL;
    cl_event last = tail ? evi_node_event(tail) : NULL;
    return !last || evi_cl_event_state(last) <= CL_COMPLETE ||
           evi_cl_check(error, "clEnqueueBarrierWithWaitList",
                        clEnqueueBarrierWithWaitList(lane->cl, 1, &last, NULL));
}

/* A chain stays on its lane: whatever is ahead of a dependency there has to run first anyway. */
int evi_lanes_of_a_dependency(const evi_queue *queue, const evi_tickets *edges)
{
    const evi_node *latest = NULL;
    for (size_t i = 0; i < edges->count; i++) {
        const evi_node *node = evi_graph_find(&queue->context->graph, edges->items[i]);
        if (node && node->queue == queue && node->lane < EVCL_MAX_LANES &&
            queue->lanes[node->lane].tail.serial == node->ticket.serial &&
            (!latest || node->ticket.serial > latest->ticket.serial))
            latest = node;
    }
    return latest ? latest->lane : -1;
}

static bool is_idle(const evi_queue *queue, int lane)
{
    const evi_node *tail = evi_graph_find(&queue->context->graph, queue->lanes[lane].tail);
    return !tail || evi_cl_event_state(evi_node_event(tail)) == CL_COMPLETE;
}

/* Of the lanes that are gated, or of those that are not: how many there are, and the longest unused. */
static int survey(const evi_queue *queue, bool gated, int *oldest)
{
    int count = 0;
    for (int lane = 0; lane < queue->lane_count; lane++) {
        if (evi_graph_is_gated(&queue->context->graph, queue->lanes[lane].tail) != gated)
            continue;
        if (!count++ || queue->lanes[lane].tail.serial < queue->lanes[*oldest].tail.serial)
            *oldest = lane;
    }
    return count;
}

/* Gated work never takes the last lane that is free of gates, so ungated work always gets through. */
static int lane_to_share_with_gated_work(const evi_queue *queue, const evi_tickets *edges)
{
    evi_context *context = queue->context;
    int oldest = -1;
    if (!context->graph.roots.count || survey(queue, true, &oldest) < queue->lane_limit - 1)
        return -1;
    evi_graph_refresh_gates(context);
    bool gated = false;
    for (size_t i = 0; i < edges->count; i++)
        gated |= evi_graph_is_gated(&context->graph, edges->items[i]);
    if (!gated || survey(queue, true, &oldest) < queue->lane_limit - 1)
        return -1;
    int own = evi_lanes_of_a_dependency(queue, edges);
    return own >= 0 && evi_graph_is_gated(&context->graph, queue->lanes[own].tail) ? own : oldest;
}

int evi_lanes_choose(evi_queue *queue, const evi_tickets *edges, evi_error *error)
{
    if (queue->lane_limit == 1)
        return 0;
    int lane = lane_to_share_with_gated_work(queue, edges);
    if (lane >= 0 || (lane = evi_lanes_of_a_dependency(queue, edges)) >= 0)
        return lane;
    for (lane = 0; lane < queue->lane_count; lane++)
        if (is_idle(queue, lane))
            return lane;
    if (queue->lane_count < queue->lane_limit)
        return evi_lanes_add(queue, error) ? queue->lane_count - 1 : -1;
    evi_graph_refresh_gates(queue->context);
    return survey(queue, false, &lane) ? lane : 0;
}

int evi_lanes_choose_foreign(evi_queue *queue, evi_error *error)
{
    int best = -1, best_cost = 0;
    for (int index = EVCL_MAX_LANES; index < EVCL_MAX_LANES + EVI_FOREIGN_LANES; index++) {
        evi_lane *lane = &queue->lanes[index];
        if (!lane->cl)
            return open_lane(queue, lane, true, error) ? index : -1;
        if (lane->lent)
            continue;
        if (is_idle(queue, index))
            return index;
        int cost = 1 + evi_graph_is_gated(&queue->context->graph, lane->tail);
        if (best < 0 || cost < best_cost ||
            (cost == best_cost && lane->tail.serial < queue->lanes[best].tail.serial)) {
            best = index;
            best_cost = cost;
        }
    }
    if (best < 0)
        evi_error_set(error, EVCL_ERROR_UNSUPPORTED, "a queue can have %d foreign accesses open at a time",
                      EVI_FOREIGN_LANES);
    return best;
}
