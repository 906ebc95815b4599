#include "runtime/order/hold.h"

#include "runtime/order/ancestry.h"
#include "runtime/order/event.h"
#include "runtime/order/stand_ins.h"

#include <stdlib.h>

/* A link in the list of the nodes that one gated node holds up. */
struct evi_waiter {
    evi_node *node;
    struct evi_waiter *next;
};

struct evi_hold {
    size_t gated_dependencies;
    evi_node *next_ready;
    cl_event latch;  /* of a pinned node */
    evi_batch batch; /* of any other; it lies after the waiters */
    bool cleans_up;
    struct evi_waiter waiters[];
};

bool evi_any_gated(const evi_dag *graph, const evi_tickets *edges)
{
    for (size_t i = 0; graph->gated_count && i < edges->count; i++)
        if (evi_dag_is_gated(graph, edges->items[i]))
            return true;
    return false;
}

static struct evi_hold *create_hold(size_t waiters, const evi_batch *batch)
{
    size_t command_bytes = batch->count * sizeof(evi_command),
           word_bytes = batch->word_count * sizeof(uint64_t);
    struct evi_hold *hold =
        malloc(sizeof *hold + waiters * sizeof *hold->waiters + command_bytes + word_bytes);
    if (!hold)
        return NULL;
    evi_command *commands = (evi_command *)(hold->waiters + waiters);
    *hold = (struct evi_hold){
        .batch = {commands, batch->count, (uint64_t *)(commands + batch->count), batch->word_count}};
    if (command_bytes)
        memcpy(commands, batch->commands, command_bytes);
    if (word_bytes)
        memcpy(hold->batch.words, batch->words, word_bytes);
    return hold;
}

static void open_latch(cl_event latch)
{
    evi_cl_complete(latch);
    clReleaseEvent(latch);
}

static cl_event enqueue_pinned(evi_context *context, evi_node *node, const evi_batch *batch, evi_error *error)
{
    /* The latch stands for the roots. It opens when held work is enqueued, which is before that has ended. */
    for (size_t i = 0; i < node->dependency_count; i++) {
        evi_node *dependency = evi_dag_find(&context->graph, node->dependencies[i]);
        if (dependency && dependency->hold && !evi_node_outside_event(context, dependency, error))
            return NULL;
    }
    cl_int code;
    cl_event latch = clCreateUserEvent(context->cl, &code);
    if (!evi_cl_check(error, "clCreateUserEvent", code))
        return NULL;
    context->hooks->enqueue(context, node, batch, latch, error);
    if (node->event_count)
        return latch;
    open_latch(latch);
    return NULL;
}

static void join_waiters(const evi_dag *graph, evi_node *node)
{
    struct evi_hold *hold = node->hold;
    for (size_t i = 0; i < node->dependency_count; i++) {
        evi_node *dependency = evi_dag_find(graph, node->dependencies[i]);
        if (!dependency || !dependency->gated)
            continue;
        struct evi_waiter *waiter = &hold->waiters[hold->gated_dependencies++];
        *waiter = (struct evi_waiter){node, dependency->waiters};
        dependency->waiters = waiter;
        node->has_other_roots |= dependency->has_other_roots ||
                                 (node->root.serial && node->root.serial != dependency->root.serial);
        if (dependency->root.serial > node->root.serial)
            node->root = dependency->root;
    }
}

bool evi_hold(evi_context *context, evi_node *node, const evi_batch *batch, bool cleans_up, evi_error *error)
{
    bool pinned = evi_node_is_pinned(node);
    struct evi_hold *hold = create_hold(node->dependency_count, pinned ? &(evi_batch){0} : batch);
    if (!hold)
        return evi_fail_host_memory(error);
    if (pinned && !(hold->latch = enqueue_pinned(context, node, batch, error))) {
        free(hold);
        return false;
    }
    hold->cleans_up = cleans_up;
    node->hold = hold;
    node->gated = true;
    join_waiters(&context->graph, node);
    return error->status == EVCL_OK;
}

/* Retires the dependencies that have ended, so that no failed event reaches the driver. */
static void inherit_known_failure(evi_context *context, evi_node *node)
{
    for (size_t i = 0; i < node->dependency_count; i++) {
        evi_ticket ticket = node->dependencies[i];
        evi_dag_poll(context, ticket, EVI_IN_PASSING);
        const evi_failure *failure = evi_dag_known_failure(&context->graph, ticket);
        if (failure && !ticket.orders_only)
            node->failure = *failure;
    }
}

/* A join of work that has all ended needs no command, unless it is timed or must follow a given lane. */
static bool has_nothing_to_join(const evi_context *context, const evi_node *node)
{
    const evi_batch *batch = &node->hold->batch;
    bool idle = batch->count == 1 && batch->commands->kind == EVI_COMMAND_JOIN && node->lane < 0 &&
                !node->checked && !node->queue->timing && !context->trace;
    for (size_t i = 0; idle && i < node->dependency_count; i++)
        idle = !evi_dag_find(&context->graph, node->dependencies[i]);
    return idle;
}

static void enqueue_held(evi_context *context, evi_node *node)
{
    /* Behind a failure the work would only make wrong values. A join keeps its place in the order. */
    const evi_batch join = {.commands = &(evi_command){.kind = EVI_COMMAND_JOIN}, .count = 1};
    inherit_known_failure(context, node);
    if (has_nothing_to_join(context, node))
        return;
    evi_error error;
    evi_error_init(&error, NULL);
    if (!context->hooks->enqueue(context, node,
                                 node->failure.code && !node->hold->cleans_up ? &join : &node->hold->batch,
                                 NULL, &error) &&
        !node->failure.code)
        evi_node_fail(&context->graph, node, evi_failure_of(error.status, error.message));
}

typedef struct ready_nodes {
    evi_node *first, **end;
} ready_nodes;

/* Appends the nodes that only this one held up, the oldest first. */
static void ungate(evi_dag *graph, evi_node *node, ready_nodes *ready)
{
    evi_node **start = ready->end;
    for (const struct evi_waiter *waiter = node->waiters; waiter; waiter = waiter->next) {
        struct evi_hold *hold = waiter->node->hold;
        if (--hold->gated_dependencies)
            continue;
        if (!*start) /* NOLINT(clang-analyzer-unix.Malloc): the end is in a hold that is still listed */
            ready->end = &hold->next_ready;
        hold->next_ready = *start;
        *start = waiter->node;
    }
    node->waiters = NULL;
    node->gated = false;
    graph->gated_count--;
}

static void release(evi_context *context, evi_node *node, ready_nodes *ready)
{
    struct evi_hold *hold = node->hold;
    if (hold->latch)
        open_latch(hold->latch);
    else
        enqueue_held(context, node);
    ungate(&context->graph, node, ready);
    ready->first = hold->next_ready;
    if (!ready->first)
        ready->end = &ready->first;
    node->hold = NULL;
    free(hold);
    evi_queue_unpark(node);
    evi_stand_in_watch(context, node);
}

void evi_root_conclude(evi_context *context, evi_node *root, evi_failure outcome)
{
    evi_dag *graph = &context->graph;
    ready_nodes ready = {.end = &ready.first};
    if (outcome.code)
        evi_node_fail(graph, root, outcome);
    if (!evi_event_has_node(root->foreign_source))
        evi_end_gate_era();
    evi_list_remove(evi_dag_roots_like(graph, root), &root->in_owner);
    ungate(graph, root, &ready);
    evi_stand_in_complete(context, root);
    evi_dag_poll(context, root->ticket, EVI_BY_APPLICATION);
    while (ready.first)
        release(context, ready.first, &ready);
    evi_condition_broadcast(&context->root_ended);
    evi_watcher_notify(&context->watcher);
}
