#include "runtime/order/ancestry.h"

#include "runtime/order/event.h"

#include <stdlib.h>

typedef struct search {
    uint64_t stamp;
    bool for_gates; /* it only passes gated nodes, and stops at a root that needs the application's help */
    EVI_VECTOR(evcl_event) open;
} search;

static _Atomic uint64_t gate_era;

uint64_t evi_gate_era(void)
{
    return gate_era;
}

void evi_end_gate_era(void)
{
    gate_era++;
}

/* A stamp that no graph will give out itself, so that it lasts while locks are dropped. */
static uint64_t new_stamp(void)
{
    static _Atomic uint64_t searches;
    return UINT64_C(1) << 63 | ++searches;
}

/* Stamps a node and all that it follows within its graph, and notes the sources of the bridges among them.
 * False if it has found a gate, or memory ran out. */
static bool search_graph(search *s, evi_dag *graph, evi_ticket start)
{
    evi_node *stack = NULL;
    evi_dag_visit(graph, start, s->stamp, &stack);
    while (stack) {
        const evi_node *node = stack;
        stack = node->visitor;
        if (s->for_gates && !node->gated)
            continue;
        const evi_node *root = s->for_gates ? evi_dag_find(graph, node->root) : NULL;
        if (s->for_gates && ((node->parked && node->parked_era == gate_era) ||
                             (root && root->gated && !evi_event_has_node(root->foreign_source))))
            return false;
        if (evi_event_has_node(node->foreign_source) && !evi_vector_push(&s->open, node->foreign_source))
            return false;
        for (size_t i = 0; i < node->dependency_count; i++)
            evi_dag_visit(graph, node->dependencies[i], s->stamp, &stack);
    }
    return true;
}

/* With `at_home`, it stops at the context's own nodes and lists them there. */
static bool search_all(evi_context *home, evcl_event start, bool for_gates, evi_tickets *at_home)
{
    search s = {new_stamp(), for_gates, {0}};
    bool ok = evi_vector_push(&s.open, start);
    evi_context_unlock(home); /* no thread holds the locks of two contexts */
    while (ok && s.open.count) {
        evcl_event event = s.open.items[--s.open.count];
        if (at_home && event.private_.context == home->id) {
            ok = evi_vector_push(at_home, evi_ticket_of(event));
            continue;
        }
        evi_context *context = evi_context_enter(event.private_.context, NULL);
        if (context) {
            ok = search_graph(&s, &context->graph, evi_ticket_of(event));
            evi_context_leave(context);
        }
    }
    evi_context_lock(home);
    evi_vector_free(&s.open);
    return ok;
}

bool evi_waits_only_for_devices(evi_context *context, evi_ticket ticket)
{
    return search_all(context, evi_event_of(context, ticket), true, NULL);
}

static int newest_first(const void *a, const void *b)
{
    uint64_t first = ((const evi_ticket *)a)->serial, second = ((const evi_ticket *)b)->serial;
    return (first < second) - (first > second);
}

bool evi_ancestors_at_home(evi_context *context, evcl_event foreign, evi_tickets *ancestors)
{
    bool ok = search_all(context, foreign, false, ancestors);
    /* Those that others follow are left out, or a long chain would take quadratic memory. */
    qsort(ancestors->items, ancestors->count, sizeof *ancestors->items, newest_first);
    search implied = {.stamp = new_stamp()};
    size_t kept = 0;
    for (size_t i = 0; i < ancestors->count; i++) {
        const evi_node *node = evi_dag_find(&context->graph, ancestors->items[i]);
        if (node && node->stamp != implied.stamp) {
            search_graph(&implied, &context->graph, node->ticket);
            ancestors->items[kept++] = node->ticket;
        }
    }
    ancestors->count = kept;
    evi_vector_free(&implied.open);
    return ok;
}
