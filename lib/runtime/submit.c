/* Turns a finished call into a node: gathers its edges, allocates its buffers, enqueues it and records it. */
#include "runtime/enqueue.h"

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
        if (evi_graph_is_gated(&queue->context->graph, oldest))
            return; /* the caller may be the one who has to open the gate */
        wait_on_host(queue->context, oldest);
    }
}

static evi_hazards *hazards_of(evi_call *call, int buffer)
{
    return buffer == EVI_HOST_MEMORY ? &call->context->host_hazards
                                     : &call->buffers.items[buffer].block->hazards;
}

static bool collect(evi_call *call, const evi_call_access *access, evi_tickets *edges)
{
    return evi_hazards_collect(hazards_of(call, access->buffer), &call->context->graph, access->range,
                               access->write, edges) ||
           evi_fail_host_memory(&call->error);
}

static bool check_edges(evi_call *call, const evi_call_access *access)
{
    evi_graph *graph = &call->context->graph;
    evi_tickets needed;
    evi_small_vector_init(&needed);
    collect(call, access, &needed);
    for (size_t i = 0; i < needed.count && evi_call_ok(call); i++)
        if (!evi_graph_reaches(graph, &call->edges, needed.items[i], SIZE_MAX))
            evi_error_set(&call->error, EVCL_ERROR_DEPENDENCY,
                          "it %s %s that an earlier %s %s, but does not wait for that call",
                          access->write ? "writes" : "reads",
                          access->buffer == EVI_HOST_MEMORY ? "host memory" : "an array",
                          evi_graph_find(graph, needed.items[i])->name, access->write ? "uses" : "writes");
    evi_vector_free(&needed);
    return evi_call_ok(call);
}

static bool infer_edges(evi_call *call)
{
    const evi_queue *queue = call->queue;
    if (queue->in_order && evi_graph_find(&call->context->graph, queue->last) &&
        !evi_vector_push(&call->edges, queue->last))
        return evi_fail_host_memory(&call->error);
    for (size_t i = 0; i < call->accesses.count && evi_call_ok(call); i++)
        if (queue->dependencies == EVCL_DEPENDENCIES_INFERRED)
            collect(call, &call->accesses.items[i], &call->edges);
        else if (queue->dependencies == EVCL_DEPENDENCIES_CHECKED)
            check_edges(call, &call->accesses.items[i]);
    return evi_call_ok(call);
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
        if (!buffer->new_bytes || (buffer->block = evi_pool_take(call->context, buffer->new_bytes,
                                                                 &call->edges, &in_the_way, &call->error)))
            continue;
        return_new_blocks(call);
        if (evi_call_ok(call))
            wait_on_host(call->context, in_the_way);
        return false;
    }
    return true;
}

/* A new buffer counts as written whole. It follows its block's earlier life in every mode. */
static bool follow_reused_blocks(evi_call *call)
{
    for (size_t i = 0; i < call->buffers.count; i++) {
        const evi_call_buffer *buffer = &call->buffers.items[i];
        if (!buffer->new_bytes)
            continue;
        const evi_call_access whole = {(int)i, true, {0, (int64_t)buffer->block->bytes}};
        if (!evi_vector_push(&call->accesses, whole))
            return evi_fail_host_memory(&call->error);
        if (!collect(call, &whole, &call->edges))
            return false;
    }
    return true;
}

/* Drops repeated edges and those that have ended. A failed event must never reach a driver's wait list: one
 * hangs on it, another runs the command anyway. */
static bool settle_edges(evi_call *call)
{
    evi_context *context = call->context;
    uint64_t stamp = ++context->graph.last_stamp;
    size_t kept = 0;
    for (size_t i = 0; i < call->edges.count; i++) {
        evi_ticket ticket = call->edges.items[i];
        evi_node *node = evi_graph_find(&context->graph, ticket);
        if (node && node->stamp == stamp)
            continue;
        const evi_failure *failure = NULL;
        if (!node || evi_graph_poll(context, ticket, EVI_BY_LIBRARY)) {
            failure = evi_graph_failure(&context->graph, ticket.serial);
        } else {
            failure = node->failure.code ? &node->failure : NULL;
            node->stamp = stamp;
            call->edges.items[kept++] = ticket;
        }
        if (failure) {
            evi_failure_explain(failure, "an operation that it follows", &call->error);
            return false;
        }
    }
    call->edges.count = kept;
    return true;
}

static bool is_ordered(const evi_call *call, const evi_call_access *access)
{
    return call->queue->dependencies != EVCL_DEPENDENCIES_EXPLICIT ||
           (access->buffer >= 0 && call->buffers.items[access->buffer].new_bytes);
}

/* Everything that can fail for lack of host memory happens here, before anything is enqueued. */
static evi_node *prepare_node(evi_call *call, int lane)
{
    evi_graph *graph = &call->context->graph;
    bool ready = !call->allocates_output || evi_handles_reserve(&call->context->handles, &call->error);
    for (const evi_call_access *access = call->accesses.items;
         ready && access < call->accesses.items + call->accesses.count; access++)
        ready = evi_hazards_reserve(hazards_of(call, access->buffer), graph, call->accesses.count,
                                    is_ordered(call, access));
    evi_node *node = ready ? evi_node_create(graph, call->error.operation, call->commands.count,
                                             call->edges.count, call->buffers.count)
                           : NULL;
    if (!node) {
        evi_error_set(&call->error, EVCL_ERROR_OUT_OF_MEMORY, "out of host memory");
        return NULL;
    }
    node->queue = call->queue;
    node->lane = lane;
    node->checked = call->queue->dependencies == EVCL_DEPENDENCIES_CHECKED;
    if (call->queue->lanes_in_order)
        node->lane_predecessor = call->queue->lanes[lane].tail;
    for (; node->dependency_count < call->edges.count; node->dependency_count++)
        node->dependencies[node->dependency_count] = call->edges.items[node->dependency_count];
    for (; node->block_count < call->buffers.count; node->block_count++)
        node->blocks[node->block_count] =
            (evi_block_use){call->buffers.items[node->block_count].block, false};
    return node;
}

static void record(evi_call *call, evi_node *node)
{
    evi_graph_add(&call->context->graph, node);
    call->queue->last = call->queue->lanes[node->lane].tail = node->ticket;
    node->owned_memory = call->owned_memory;
    call->owned_memory = NULL;
    for (const evi_call_access *access = call->accesses.items;
         access < call->accesses.items + call->accesses.count; access++) {
        evi_hazards_record(hazards_of(call, access->buffer), (evi_use){access->range, node->ticket},
                           access->write, is_ordered(call, access));
        if (access->buffer >= 0)
            node->blocks[access->buffer].written |= access->write;
    }
}

evi_ticket evi_submit(evi_call *call)
{
    evi_context *context = call->context;
    const evi_ticket none = {0};
    evi_graph_tidy(context);
    respect_backlog(call->queue);
    while (evi_context_check_open(context, &call->error) && infer_edges(call) && !allocate(call) &&
           evi_call_ok(call))
        continue;
    if (!evi_call_ok(call) || !follow_reused_blocks(call) || !settle_edges(call))
        return none;

    /* With nothing to do and nothing to wait for, the operation is complete already. */
    if (!call->commands.count && !call->edges.count) {
        context->counters.operations +=
            !call->allocates_output || evi_handles_reserve(&context->handles, &call->error);
        return none;
    }
    if (!call->commands.count)
        evi_call_add_command(call, &(evi_command){.kind = EVI_COMMAND_JOIN});
    int lane = evi_lanes_choose(call->queue, &call->edges, &call->error);
    evi_node *node = lane >= 0 ? prepare_node(call, lane) : NULL;
    if (!node)
        return none;
    context->counters.operations += evi_enqueue(call, node);
    if (!node->event_count) {
        free(node);
        return none;
    }
    record(call, node); /* also after a failure: the commands before it still use the buffers */
    return node->ticket;
}
