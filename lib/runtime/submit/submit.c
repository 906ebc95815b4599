#include "runtime/submit/submit.h"

#include "runtime/memory/pool_policy.h"
#include "runtime/order/ancestry.h"
#include "runtime/order/hold.h"
#include "runtime/order/lanes.h"
#include "runtime/order/poison.h"
#include "runtime/submit/control.h"
#include "runtime/submit/edges.h"

#include <stdlib.h>

static void wait_on_host(evi_context *context, evi_ticket ticket)
{
    context->counters.host_waits += evi_dag_find(&context->graph, ticket) != NULL;
    evi_dag_wait(context, ticket);
}

/* The caller may be the one who has to open a gate, so work behind one does not count. */
static void respect_backlog(evi_queue *queue)
{
    evi_context *context = queue->context;
    while (queue->backlog.count >= queue->backlog_limit) {
        evi_ticket oldest = EVI_OWNER(queue->backlog.first, evi_node, in_backlog)->ticket;
        if (evi_dag_poll(context, oldest, EVI_BY_LIBRARY))
            continue;
        uint64_t era = evi_gate_era();
        if (!evi_dag_is_gated(&context->graph, oldest) ||
            (!evi_on_a_helper_thread() && evi_waits_only_for_devices(context, oldest))) {
            wait_on_host(context, oldest);
            continue;
        }
        evi_node *node = evi_dag_find(&context->graph, oldest); /* the lock may have been dropped */
        if (node && node->gated && !node->parked)
            evi_queue_park(node, era);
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
    return queue->lanes_in_order && call->lane < 0
               ? evi_lanes_of_a_dependency(queue, call->edges.items, call->edges.count)
               : -1;
}

/* Drops repeated edges and those that have ended, and meets the failures among them and in the call's data.
 * It does not poll those on `lane`. */
static bool settle_edges(evi_call *call, int lane)
{
    evi_context *context = call->context;
    uint64_t stamp = ++context->graph.last_stamp;
    size_t kept = 0;
    for (size_t i = 0; i < call->edges.count; i++) {
        evi_ticket ticket = call->edges.items[i];
        evi_node *node = evi_dag_find(&context->graph, ticket);
        if (node && node->stamp == stamp) {
            call->edges.items[node->edge].orders_only &= ticket.orders_only;
        } else if (node && ((lane >= 0 && node->queue == call->queue && node->lane == lane) ||
                            !evi_dag_poll(context, ticket, EVI_IN_PASSING))) {
            node->stamp = stamp;
            node->edge = kept;
            call->edges.items[kept++] = ticket;
        }
        const evi_failure *failure =
            ticket.orders_only ? NULL : evi_dag_known_failure(&context->graph, ticket);
        if (failure && !evi_call_meet_failure(call, failure, "an operation that it follows"))
            return false;
    }
    call->edges.count = kept;
    return evi_poison_check(call);
}

/* Everything that can fail for lack of host memory happens here, before anything is enqueued. */
static evi_node *prepare_node(evi_call *call)
{
    const evi_history history = live_history(call);
    evi_node *node = evi_edges_create_node(
        call, &history, evi_enqueue_events(call->commands.count, call->edges.count), call->buffers.count);
    if (!node)
        return NULL;
    node->queue = call->queue;
    node->lane = call->lane;
    node->checked = call->queue->dependencies == EVCL_DEPENDENCIES_CHECKED;
    if (call->inherited.code)
        node->failure = call->inherited;
    for (; node->block_count < call->buffers.count; node->block_count++) {
        evi_block *block = call->buffers.items[node->block_count].block;
        node->blocks[node->block_count] = (evi_block_use){.block = block, .life = block->life};
    }
    for (const evi_call_access *access = call->accesses.items;
         access < call->accesses.items + call->accesses.count; access++)
        if (access->buffer >= 0 && evi_access_writes(access))
            node->blocks[access->buffer].written =
                evi_range_span(node->blocks[access->buffer].written, access->range);
    return node;
}

static evi_ticket launch(evi_call *call)
{
    evi_context *context = call->context;
    bool gated = evi_any_gated(&context->graph, &call->edges);
    if (!call->commands.count)
        evi_call_add_command(call, &(evi_command){.kind = EVI_COMMAND_JOIN});
    evi_node *node = evi_staging_reroute(call, gated) ? prepare_node(call) : NULL;
    if (!node)
        return (evi_ticket){0};
    const evi_batch batch = {call->commands.items, call->commands.count, call->words.items,
                             call->words.count};
    if (gated ? evi_hold(context, node, &batch, call->cleans_up, &call->error)
              : evi_enqueue(context, node, &batch, NULL, &call->error)) {
        context->counters.operations++;
        evi_batch_count(&batch, &context->counters);
    } else if (!evi_node_was_sent(node)) {
        free(node);
        return (evi_ticket){0};
    }
    /* Also after a failure: the commands before it still use the buffers. */
    const evi_history history = live_history(call);
    evi_edges_add_node(call, &history, node);
    call->queue->last = node->ticket;
    if (context->trace)
        evi_trace_add(context->trace, node, &call->summary);
    return node->ticket;
}

/* The three nodes of control.h. */
static evi_ticket launch_with_control(evi_call *call)
{
    evi_call join;
    evi_call_init(&join, call->error.operation, call->queue);
    join.inherited = call->inherited;
    evi_ticket start = {0};
    if (evi_vector_copy(&join.edges, &call->edges) || evi_fail_host_memory(&join.error))
        start = launch(&join);
    call->error = join.error;
    evi_call_release(&join);
    evi_controller *controller = evi_call_ok(call) ? evi_controller_create(call, start) : NULL;
    if (!controller)
        return (evi_ticket){0};
    call->context->counters.operations--; /* the join is a part of this one */
    evi_ticket ticket = launch(call);
    evi_controller_attach(call->context, controller, evi_call_ok(call) ? ticket : (evi_ticket){0});
    return ticket;
}

/* Every edge, also to work that has ended, so that the picture does not depend on timing. */
static void trace_edges(evi_call *call, size_t listed)
{
    evi_tickets *edges = evi_trace_edges(call->context->trace, &call->edges, listed);
    for (size_t i = 0; i < call->accesses.count && call->dependencies == EVCL_DEPENDENCIES_INFERRED; i++) {
        const evi_call_access *access = &call->accesses.items[i];
        evi_hazards_collect(live_hazards(call, access->buffer), NULL, access->range,
                            evi_access_writes(access), edges);
    }
}

bool evi_submit_check_edges(evi_call *call)
{
    const evi_history history = live_history(call);
    return evi_edges_infer(call, &history) && settle_edges(call, -1);
}

bool evi_submit_check_replay(evi_call *whole)
{
    const evi_history history = live_history(whole);
    return evi_edges_infer(whole, &history) && settle_edges(whole, certain_lane(whole));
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
    evi_dag_tidy(queue->context);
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
    if (!evi_edges_follow_new_buffers(call, &history) ||
        !settle_edges(call, call->commands.count ? certain_lane(call) : -1))
        return (evi_ticket){0};
    /* With nothing to do and nothing to wait for, an operation is complete already, unless it is to be timed.
     */
    evi_ticket ticket = {0};
    if (call->commands.count || call->edges.count || call->must_enqueue || call->inherited.code ||
        call->queue->timing || context->trace)
        ticket = evi_call_has_control(call) ? launch_with_control(call) : launch(call);
    else
        context->counters.operations++;
    if (evi_call_ok(call))
        evi_poison_update(call);
    return ticket;
}

evi_ticket evi_submit(evi_call *call)
{
    evi_submit_make_room(call->queue);
    return evi_submit_now(call);
}
