/* Adding and searching nodes. retire.c ends them. */
#include "runtime/order/dag.h"

#include "runtime/order/queue.h"

#include <stdlib.h>

enum {
    USUAL_EXTRA_BYTES = 176, /* for two events, four dependencies and three blocks */
    MOST_SPARE_NODES = 1024
};

evi_node *evi_node_create(evi_dag *graph, const char *name, size_t events, size_t dependencies, size_t blocks)
{
    if (!graph->first_free) {
        if (!evi_vector_push(&graph->slots, (evi_node_slot){0}))
            return NULL;
        graph->first_free = (uint32_t)graph->slots.count;
    }
    size_t extra =
        dependencies * sizeof(evi_ticket) + blocks * sizeof(evi_block_use) + events * sizeof(cl_event);
    evi_node *node = extra <= USUAL_EXTRA_BYTES ? graph->spare_nodes : NULL;
    if (node) {
        graph->spare_nodes = node->visitor;
        graph->spare_count--;
    } else if (!(node = malloc(sizeof *node + EVI_MAX(extra, USUAL_EXTRA_BYTES)))) {
        return NULL;
    }
    static const evi_node blank;
    *node = blank;
    node->name = name;
    node->ticket = (evi_ticket){.serial = graph->last_serial + 1, .slot = graph->first_free - 1};
    node->dependencies = (evi_ticket *)(node + 1);
    node->usual_size = extra <= USUAL_EXTRA_BYTES;
    node->blocks = (evi_block_use *)(node->dependencies + dependencies);
    node->events = (cl_event *)(node->blocks + blocks);
    return node;
}

void evi_node_recycle(evi_dag *graph, evi_node *node)
{
    if (!node->usual_size || graph->spare_count == MOST_SPARE_NODES) {
        free(node);
        return;
    }
    node->visitor = graph->spare_nodes;
    graph->spare_nodes = node;
    graph->spare_count++;
}

bool evi_node_is_pinned(const evi_node *node)
{
    return node->queue && (node->queue->wrapped || node->lane >= EVCL_MAX_LANES);
}

void evi_dag_add(evi_dag *graph, evi_node *node)
{
    evi_node_slot *slot = &graph->slots.items[node->ticket.slot];
    graph->last_serial = node->ticket.serial;
    graph->first_free = slot->next_free;
    slot->node = node;
    for (size_t i = 0; i < node->block_count; i++)
        node->blocks[i].block->holds++;
    evi_list_append(&graph->nodes, &node->in_graph);
    if (node->kind != EVI_NODE_WORK) {
        node->gated = true;
        node->root = node->ticket;
        evi_list_append(evi_dag_roots_like(graph, node), &node->in_owner);
    } else if (node->queue) {
        evi_list_append(&node->queue->nodes, &node->in_owner);
        evi_list_append(&node->queue->backlog, &node->in_backlog);
    }
    graph->gated_count += node->gated;
    graph->pinned_count += evi_node_is_pinned(node);
}

bool evi_dag_has_all_roots(const evi_dag *graph, const evi_tickets *edges, evi_ticket ticket)
{
    const evi_node *node = evi_dag_find(graph, ticket);
    if (!node || !node->gated)
        return true;
    for (size_t i = 0; i < edges->count; i++) {
        const evi_node *followed = evi_dag_find(graph, edges->items[i]);
        if (followed == node ||
            (followed && !node->has_other_roots && followed->root.serial == node->root.serial))
            return true;
    }
    return false;
}

/* Puts unvisited nodes on the stack, which is linked through `visitor`. */
static bool visit(evi_dag *graph, const evi_ticket *tickets, size_t count, evi_ticket target,
                  evi_node **stack)
{
    for (size_t i = 0; i < count; i++) {
        if (tickets[i].serial == target.serial)
            return true;
        if (tickets[i].serial > target.serial)
            evi_dag_visit(graph, tickets[i], graph->last_stamp, stack);
    }
    return false;
}

bool evi_dag_reaches(evi_dag *graph, const evi_tickets *starts, evi_ticket target, size_t budget)
{
    evi_node *stack = NULL;
    graph->last_stamp++;
    bool found = visit(graph, starts->items, starts->count, target, &stack);
    for (; !found && stack && budget; budget--) {
        evi_node *node = stack;
        stack = node->visitor;
        found = visit(graph, node->dependencies, node->dependency_count, target, &stack);
    }
    return found;
}

const char *evi_dag_keep_name(evi_dag *graph, const char *name)
{
    for (size_t i = 0; i < graph->names.count; i++)
        if (strcmp(graph->names.items[i], name) == 0)
            return graph->names.items[i];
    char *copy = strdup(name);
    if (copy && evi_vector_push(&graph->names, copy))
        return copy;
    free(copy);
    return NULL;
}

void evi_dag_release(evi_dag *graph)
{
    for (evi_node *node = graph->spare_nodes, *next; node; node = next) {
        next = node->visitor;
        free(node);
    }
    evi_vector_free(&graph->slots);
    evi_vector_free(&graph->failures);
    for (size_t i = 0; i < graph->reasons.count; i++)
        free(graph->reasons.items[i]);
    evi_vector_free(&graph->reasons);
    for (size_t i = 0; i < graph->names.count; i++)
        free(graph->names.items[i]);
    evi_vector_free(&graph->names);
}
