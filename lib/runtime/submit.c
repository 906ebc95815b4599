#include "runtime/submit.h"

#include "runtime/ancestry.h"
#include "runtime/edges.h"
#include "runtime/enqueue.h"
#include "runtime/lanes.h"

#include <stdlib.h>

static void wait_on_host(evi_context *context, evi_ticket ticket)
{
    context->counters.host_waits += evi_graph_find(&context->graph, ticket) != NULL;
    evi_graph_wait(context, ticket);
}

static void respect_backlog(evi_queue *queue)
{
    while (queue->nodes.count >= queue->backlog) {
        evi_ticket oldest = EVI_OWNER(queue->nodes.first, evi_node, in_owner)->ticket;
        if (evi_graph_poll(queue->context, oldest, EVI_BY_LIBRARY))
            continue;
        evi_graph_refresh_gates(queue->context);
        if (evi_graph_is_gated(&queue->context->graph, oldest) &&
            (evi_on_a_helper_thread() || !evi_waits_only_for_devices(queue->context, oldest)))
            return; /* the caller may be the one who has to open the gate, or the bridge */
        wait_on_host(queue->context, oldest);
    }
}

static evi_hazards *live_hazards(void *owner, int buffer)
{
    evi_call *call = owner;
    return buffer == EVI_HOST_MEMORY ? &call->context->host_hazards
                                     : &call->buffers.items[buffer].block->hazards;
}

static evi_history live_history(evi_call *call)
{
    return (evi_history){&call->context->graph, live_hazards, call, call->queue->last};
}

static void return_new_blocks(evi_call *call)
{
    for (evi_call_buffer *buffer = call->buffers.items; buffer < call->buffers.items + call->buffers.count;
         buffer++)
        if (buffer->new_bytes && buffer->block) {
            evi_pool_disown(&call->context->pool, buffer->block);
            buffer->block = NULL;
        }
}

/* False without an error if it had to wait for memory, which makes the inferred edges stale. */
static bool allocate(evi_call *call)
{
    for (evi_call_buffer *buffer = call->buffers.items; buffer < call->buffers.items + call->buffers.count;
         buffer++) {
        evi_ticket in_the_way;
        if (!buffer->new_bytes || buffer->block ||
            (buffer->block =
                 evi_pool_take(call->context, buffer->new_bytes, &call->edges, &in_the_way, &call->error)))
            continue;
        return_new_blocks(call);
        if (evi_call_ok(call))
            wait_on_host(call->context, in_the_way);
        return false;
    }
    return true;
}

/* The in-order lane that the call is sure to go to, or -1. What is on it never gets into the wait list, so
 * the driver need not be asked about it, which costs NVIDIA's a microsecond. */
static int certain_lane(const evi_call *call)
{
    const evi_queue *queue = call->queue;
    if (!queue->lanes_in_order || call->lane >= 0 || !call->commands.count ||
        call->context->graph.roots.count)
        return -1;
    int lane = evi_lanes_of_a_dependency(queue, &call->edges);
    return lane >= 0 && queue->lanes[lane].in_order ? lane : -1;
}

/* Drops repeated edges and those that have ended. A failed event must never reach a driver's wait list: one
 * hangs on it, another runs the command anyway. */
static bool settle_edges(evi_call *call)
{
    evi_context *context = call->context;
    uint64_t stamp = ++context->graph.last_stamp;
    size_t kept = 0;
    int lane = certain_lane(call);
    for (size_t i = 0; i < call->edges.count; i++) {
        evi_ticket ticket = call->edges.items[i];
        evi_node *node = evi_graph_find(&context->graph, ticket);
        if (node && node->stamp == stamp)
            continue;
        const evi_failure *failure = NULL;
        bool ahead_on_lane = node && node->queue == call->queue && node->lane == lane;
        if (!node || (!ahead_on_lane && evi_graph_poll(context, ticket, EVI_BY_LIBRARY))) {
            failure = evi_graph_failure(&context->graph, ticket.serial);
        } else {
            failure = node->failure.code ? &node->failure : NULL;
            node->stamp = stamp;
            if (!failure)
                call->edges.items[kept++] = ticket;
        }
        if (failure && call->ends_loan) {
            if (!evi_graph_find(&context->graph,
                                ticket)) /* the driver never sees it, and the failure is inherited */
                call->edges.items[kept++] = ticket;
        } else if (failure) {
            evi_failure_explain(failure, "an operation that it follows", &call->error);
            return false;
        }
    }
    call->edges.count = kept;
    return true;
}

/* Everything that can fail for lack of host memory happens here, before anything is enqueued. */
static evi_node *prepare_node(evi_call *call, int lane)
{
    const evi_history history = live_history(call);
    const evi_lane *chosen = &call->queue->lanes[lane];
    evi_node *node = evi_edges_create_node(call, &history, call->commands.count, call->buffers.count);
    if (!node)
        return NULL;
    node->queue = call->queue;
    node->lane = lane;
    node->checked = call->queue->dependencies == EVCL_DEPENDENCIES_CHECKED;
    node->timed = chosen->timed && (call->queue->timing || call->context->trace);
    if (chosen->in_order)
        node->lane_predecessor = chosen->tail;
    for (; node->block_count < call->buffers.count; node->block_count++)
        node->blocks[node->block_count] =
            (evi_block_use){call->buffers.items[node->block_count].block, false};
    for (size_t i = 0; i < call->accesses.count; i++)
        if (call->accesses.items[i].buffer >= 0)
            node->blocks[call->accesses.items[i].buffer].written |= call->accesses.items[i].write;
    return node;
}

static evi_ticket launch(evi_call *call)
{
    evi_context *context = call->context;
    evi_queue *queue = call->queue;
    if (!call->commands.count)
        evi_call_add_command(call, &(evi_command){.kind = EVI_COMMAND_JOIN});
    if (!evi_staging_reroute(call))
        return (evi_ticket){0};
    int lane = call->lane >= 0 ? call->lane : evi_lanes_choose(queue, &call->edges, &call->error);
    evi_node *node = lane >= 0 && (!context->trace || evi_lanes_start_timing(queue, lane, &call->error))
                         ? prepare_node(call, lane)
                         : NULL;
    if (!node)
        return (evi_ticket){0};
    context->counters.operations += evi_enqueue(call, node);
    if (!node->event_count) {
        free(node);
        return (evi_ticket){0};
    }
    /* Also after a failure: the commands before it still use the buffers. */
    const evi_history history = live_history(call);
    evi_edges_add_node(call, &history, node);
    queue->last = queue->lanes[lane].tail = node->ticket;
    if (context->trace)
        evi_trace_add(context->trace, node, &call->summary);
    return node->ticket;
}

/* Every edge, also to work that has ended, so that the picture does not depend on timing. */
static void trace_edges(evi_call *call, size_t listed)
{
    evi_tickets *edges = evi_trace_edges(call->context->trace, &call->edges, listed);
    for (size_t i = 0; i < call->accesses.count && call->dependencies == EVCL_DEPENDENCIES_INFERRED; i++) {
        const evi_call_access *access = &call->accesses.items[i];
        evi_hazards_collect(live_hazards(call, access->buffer), NULL, access->range, access->write, edges);
    }
}

bool evi_submit_check_edges(evi_call *call)
{
    const evi_history history = live_history(call);
    return evi_edges_infer(call, &history) && settle_edges(call);
}

bool evi_submit_allocate(evi_call *call)
{
    while (evi_context_check_open(call->context, &call->error) && !allocate(call) && evi_call_ok(call))
        continue;
    return evi_call_ok(call) &&
           evi_handles_reserve(&call->context->handles, call->new_outputs.count, &call->error);
}

void evi_submit_make_room(evi_queue *queue)
{
    evi_graph_tidy(queue->context);
    respect_backlog(queue);
}

evi_ticket evi_submit_now(evi_call *call)
{
    evi_context *context = call->context;
    size_t listed = call->edges.count;
    evi_history history;
    do
        history = live_history(call);
    while (evi_context_check_open(context, &call->error) && evi_edges_infer(call, &history) &&
           !allocate(call) && evi_call_ok(call));
    if (!evi_call_ok(call) || !evi_handles_reserve(&context->handles, call->new_outputs.count, &call->error))
        return (evi_ticket){0};
    if (context->trace)
        trace_edges(call, listed);
    if (!evi_edges_follow_new_buffers(call, &history) || !settle_edges(call))
        return (evi_ticket){0};
    /* With nothing to do and nothing to wait for, an operation is complete already, unless it is to be timed.
     */
    if (call->commands.count || call->edges.count || call->must_enqueue || call->queue->timing ||
        context->trace)
        return launch(call);
    context->counters.operations++;
    return (evi_ticket){0};
}

evi_ticket evi_submit(evi_call *call)
{
    evi_submit_make_room(call->queue);
    return evi_submit_now(call);
}
