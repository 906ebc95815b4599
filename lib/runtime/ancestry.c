#include "runtime/ancestry.h"

#include "runtime/event.h"

#include <stdlib.h>

typedef EVI_VECTOR(evcl_event) events;

/* A stamp that no graph will give out itself, so that it lasts while locks are dropped. */
static uint64_t new_stamp(void)
{
    static _Atomic uint64_t searches;
    return UINT64_C(1) << 63 | ++searches;
}

/* Stamps a node and all that it follows within its graph. `beyond`, unless it is NULL, gets the sources of
 * the bridges among them. */
static bool stamp_ancestors(evi_graph *graph, evi_ticket start, uint64_t stamp, events *beyond)
{
    evi_node *stack = NULL;
    evi_graph_visit(graph, start, stamp, &stack);
    while (stack) {
        const evi_node *node = stack;
        stack = node->visitor;
        if (beyond && evi_event_has_node(node->foreign_source) &&
            !evi_vector_push(beyond, node->foreign_source))
            return false;
        for (size_t i = 0; i < node->dependency_count; i++)
            evi_graph_visit(graph, node->dependencies[i], stamp, &stack);
    }
    return true;
}

static bool search_abroad(uint32_t home, evcl_event foreign, evi_tickets *found)
{
    events open = {0};
    uint64_t stamp = new_stamp();
    bool ok = evi_vector_push(&open, foreign);
    while (ok && open.count) {
        evcl_event event = open.items[--open.count];
        if (event.private_.context == home) {
            ok = evi_vector_push(found, evi_ticket_of(event));
            continue;
        }
        evi_context *context = evi_context_enter(event.private_.context, NULL);
        if (context) {
            ok = stamp_ancestors(&context->graph, evi_ticket_of(event), stamp, &open);
            evi_context_leave(context);
        }
    }
    evi_vector_free(&open);
    return ok;
}

static int newest_first(const void *a, const void *b)
{
    uint64_t first = ((const evi_ticket *)a)->serial, second = ((const evi_ticket *)b)->serial;
    return (first < second) - (first > second);
}

bool evi_ancestors_at_home(evi_context *context, evcl_event foreign, evi_tickets *ancestors)
{
    evi_context_unlock(context); /* no thread holds the locks of two contexts */
    bool ok = search_abroad(context->id, foreign, ancestors);
    evi_context_lock(context);
    /* Those that others follow are left out, or a long chain would take quadratic memory. */
    qsort(ancestors->items, ancestors->count, sizeof *ancestors->items, newest_first);
    uint64_t stamp = new_stamp();
    size_t kept = 0;
    for (size_t i = 0; i < ancestors->count; i++) {
        const evi_node *node = evi_graph_find(&context->graph, ancestors->items[i]);
        if (node && node->stamp != stamp) {
            stamp_ancestors(&context->graph, node->ticket, stamp, NULL);
            ancestors->items[kept++] = node->ticket;
        }
    }
    ancestors->count = kept;
    return ok;
}
