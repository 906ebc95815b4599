/* Noticing that nodes have ended, passing failures on, and releasing what the nodes held. Only event status
 * is trusted for this: clFinish() succeeds after a failed kernel, and callbacks are lost or wrong on one. */

#include "runtime/order/poison.h"
#include "runtime/order/runs.h"
#include "runtime/order/stand_ins.h"

#include <stdlib.h>
#include <string.h>

enum {
    FEWEST_NODES_TO_SWEEP = 64
};

static bool is_earlier(const void *failure, const void *serial)
{
    return ((const evi_failure *)failure)->serial < *(const uint64_t *)serial;
}

/* The first failure whose serial is not below `serial`. */
static size_t failure_position(const evi_dag *graph, uint64_t serial)
{
    return evi_vector_bisect(&graph->failures, is_earlier, &serial);
}

const evi_failure *evi_dag_failure(const evi_dag *graph, uint64_t serial)
{
    size_t at = failure_position(graph, serial);
    return at < graph->failures.count && graph->failures.items[at].serial == serial
               ? &graph->failures.items[at]
               : NULL;
}

const evi_failure *evi_dag_known_failure(const evi_dag *graph, evi_ticket ticket)
{
    const evi_node *node = evi_dag_find(graph, ticket);
    return !node ? evi_dag_failure(graph, ticket.serial) : node->failure.code ? &node->failure : NULL;
}

/* A failure mostly ends many roots in a row, which then share one copy. */
static const char *keep_reason(evi_dag *graph, const char *reason)
{
    if (graph->reasons.count && strcmp(graph->reasons.items[graph->reasons.count - 1], reason) == 0)
        return graph->reasons.items[graph->reasons.count - 1];
    const size_t length = strnlen(reason, EVI_MESSAGE_BYTES - 1);
    char *copy = calloc(length + 1, 1);
    if (copy)
        memcpy(copy, reason, length);
    if (copy && evi_vector_push(&graph->reasons, copy))
        return copy;
    free(copy);
    return "the reason was lost for lack of host memory";
}

void evi_node_fail(evi_dag *graph, evi_node *node, evi_failure failure)
{
    if (failure.reason)
        failure.reason = keep_reason(graph, failure.reason);
    failure.first_serial = node->ticket.serial;
    node->failure = failure;
}

void evi_failure_explain(const evi_failure *failure, const char *subject, evi_error *error)
{
    if (failure->reason)
        evi_error_set(error, failure->status, "%s failed: %s", subject, failure->reason);
    else
        evi_error_set(error, evi_cl_status(failure->code),
                      "%s failed on the device, because %s ended with %s (%d)", subject, failure->origin,
                      evi_cl_code_name(failure->code), failure->code);
}

static void keep_failure(evi_dag *graph, evi_node *node)
{
    node->failure.serial = node->ticket.serial;
    if (evi_vector_reserve(&graph->failures, 1)) {
        size_t at = failure_position(graph, node->failure.serial);
        evi_vector_splice(&graph->failures, at, 0, 1);
        graph->failures.items[at] = node->failure;
    }
    if (!node->queue)
        return;
    evi_error error = {0};
    if (node->failure.names_origin && node->failure.first_serial == node->ticket.serial)
        evi_error_set(&error, node->failure.status, "%s", node->failure.reason);
    else
        evi_failure_explain(&node->failure, node->name, &error);
    evi_queue_keep_error(node->queue, &error);
    evi_poison_outputs(node);
}

static void retire(evi_context *context, evi_node *node)
{
    evi_dag *graph = &context->graph;
    if (node->failure.code)
        keep_failure(graph, node);
    if (node->listener)
        node->listener->kind->node_retires(context, node);
    if (node->timed)
        context->hooks->keep_timing(context, node);
    evi_stand_in_complete(context, node);
    for (size_t i = 0; i < node->event_count; i++)
        clReleaseEvent(node->events[i]);
    evi_run_leave(node);
    if (node->source)
        clReleaseEvent(node->source);
    for (size_t i = 0; i < node->block_count; i++) {
        node->blocks[i].block->holds--;
        evi_pool_settle(&context->pool, node->blocks[i].block);
    }
    graph->slots.items[node->ticket.slot] = (evi_node_slot){.next_free = graph->first_free};
    graph->first_free = node->ticket.slot + 1;
    graph->pinned_count -= evi_node_is_pinned(node);
    evi_list_remove(&graph->nodes, &node->in_graph);
    if (node->queue) {
        evi_list_remove(&node->queue->nodes, &node->in_owner);
        evi_list_remove(&node->queue->backlog, &node->in_backlog);
        evi_queue_release_if_unused(node->queue);
    }
    evi_node_recycle(graph, node);
}

static void collect_fault(evi_context *context, evi_node *node)
{
    evi_fault_slot *slot = node->fault;
    node->fault = NULL;
    if (!slot->downloaded.found) {
        evi_fault_slot_return(&context->faults, slot);
    } else if (!node->failure.code) {
        evi_error error;
        evi_error_init(&error, node->name);
        evi_fault_explain(&slot->downloaded, &error);
        evi_node_fail(&context->graph, node, evi_failure_of(error.status, error.message));
        node->failure.names_origin = true;
    }
}

/* Takes in the state of some of the node's commands. False while they are pending. */
static bool accept_state(evi_dag *graph, evi_node *node, cl_int state)
{
    if (state < CL_COMPLETE) {
        node->fault = NULL; /* what the slot holds is unknown */
        if (!node->failure.code)
            evi_node_fail(graph, node, (evi_failure){.code = state, .origin = node->name});
    }
    return state <= CL_COMPLETE;
}

static bool has_ended(evi_context *context, evi_node *node, evi_asker asker)
{
    if (node->gated || (asker == EVI_IN_PASSING && evi_node_is_in_open_run(node)) ||
        (node->run && !accept_state(&context->graph, node, evi_node_state(context, node))))
        return false;
    for (size_t i = node->event_count; i-- > 0;)
        if (!accept_state(&context->graph, node, evi_cl_event_state(node->events[i])))
            return false;
    if (node->fault)
        collect_fault(context, node);
    return asker == EVI_BY_APPLICATION || !node->checked || node->failure.code;
}

/* Retires dependencies first, so that their failures are known. Returns the node that is in the way, or NULL.
 * Chains can be very long, so the path is linked through `visitor` rather than kept on the call stack. */
static evi_node *retire_with_dependencies(evi_context *context, evi_node *node, evi_asker asker)
{
    if (!has_ended(context, node, asker))
        return node;
    node->visitor = NULL;
    while (node) {
        if (node->next_dependency == node->dependency_count) {
            evi_node *dependent = node->visitor;
            retire(context, node);
            node = dependent;
            continue;
        }
        evi_ticket ticket = node->dependencies[node->next_dependency];
        evi_node *dependency = evi_dag_find(&context->graph, ticket);
        if (dependency) {
            if (!has_ended(context, dependency, asker))
                return dependency;
            dependency->visitor = node;
            node = dependency;
            continue;
        }
        const evi_failure *failure = evi_dag_failure(&context->graph, ticket.serial);
        if (failure && !ticket.orders_only)
            node->failure = *failure;
        node->next_dependency++;
    }
    return NULL;
}

bool evi_dag_poll(evi_context *context, evi_ticket ticket, evi_asker asker)
{
    evi_node *node = evi_dag_find(&context->graph, ticket);
    return !node || !retire_with_dependencies(context, node, asker);
}

void evi_dag_sweep(evi_context *context, evi_asker asker)
{
    evi_dag *graph = &context->graph;
    /* Dependencies are earlier in the list. So retiring them does not disturb the walk, and one that is still
     * there saves asking the driver. */
    EVI_LIST_EACH (node, &graph->nodes, evi_node, in_graph)
        if (!node->dependency_count || !evi_dag_find(graph, node->dependencies[0]))
            retire_with_dependencies(context, node, asker);
    graph->sweep_at = 2 * graph->nodes.count;
}

void evi_dag_tidy(evi_context *context)
{
    evi_dag *graph = &context->graph;
    graph->sweep_at = EVI_MIN(graph->sweep_at, 2 * graph->nodes.count);
    if (graph->nodes.count >= graph->sweep_at + FEWEST_NODES_TO_SWEEP)
        evi_dag_sweep(context, EVI_IN_PASSING);
}

static cl_event last_pending_event(const evi_node *node)
{
    size_t last = node->event_count - 1;
    while (last > 0 && evi_cl_event_state(node->events[last]) <= CL_COMPLETE)
        last--;
    return node->events[last];
}

static void block_on(evi_context *context, const evi_node *node)
{
    if (evi_watcher_is_this_thread(
            &context->watcher)) { /* in a callback, and nobody else would do its work */
        evi_watcher_stage_or_pause(context);
        return;
    }
    if (node->gated) {
        evi_condition_wait(&context->root_ended, &context->lock);
        return;
    }
    cl_event event = node->run && node->run->state > CL_COMPLETE
                         ? evi_run_obstacle(&context->graph, node->run)
                         : last_pending_event(node);
    bool held = clRetainEvent(event) == CL_SUCCESS; /* another thread may retire the node meanwhile */
    evi_context_unlock(context);
    if (held) {
        clWaitForEvents(1, &event);
        clReleaseEvent(event);
    }
    evi_context_lock(context);
}

void evi_dag_wait(evi_context *context, evi_ticket ticket)
{
    for (evi_node *node; (node = evi_dag_find(&context->graph, ticket));) {
        const evi_node *in_the_way = retire_with_dependencies(context, node, EVI_BY_APPLICATION);
        if (in_the_way)
            block_on(context, in_the_way);
    }
}

void evi_dag_drain_ungated(evi_context *context)
{
    evi_tickets ungated;
    evi_small_vector_init(&ungated);
    EVI_LIST_EACH (node, &context->graph.nodes, evi_node, in_graph)
        if (!node->gated && !evi_vector_push(&ungated, node->ticket))
            break;
    while (ungated.count)
        evi_dag_wait(context, ungated.items[--ungated.count]);
    evi_vector_free(&ungated);
}
