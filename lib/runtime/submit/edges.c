#include "runtime/submit/edges.h"

static evi_hazards *hazards_of(const evi_history *history, const evi_call_access *access)
{
    return history->hazards_of(history->owner, access->buffer);
}

static bool collect(evi_call *call, const evi_history *history, const evi_call_access *access,
                    evi_tickets *edges)
{
    size_t first = edges->count;
    if (!evi_hazards_collect(hazards_of(history, access), history->graph, access->range,
                             evi_access_writes(access), edges))
        return evi_fail_host_memory(&call->error);
    for (size_t i = first; evi_access_overwrites(access) && i < edges->count; i++)
        edges->items[i].orders_only = true;
    return true;
}

static void check(evi_call *call, const evi_history *history, const evi_call_access *access)
{
    evi_tickets needed;
    evi_small_vector_init(&needed);
    collect(call, history, access, &needed);
    for (size_t i = 0; i < needed.count && evi_call_ok(call); i++)
        if (!evi_dag_reaches(history->graph, &call->edges, needed.items[i], SIZE_MAX))
            evi_error_set(&call->error, EVCL_ERROR_DEPENDENCY,
                          "it %s %s that an earlier %s %s, but does not wait for that call",
                          evi_access_writes(access) ? "writes" : "reads",
                          access->buffer == EVI_HOST_MEMORY ? "host memory" : "an array",
                          evi_dag_find(history->graph, needed.items[i])->name,
                          evi_access_writes(access) ? "uses" : "writes");
    evi_vector_free(&needed);
}

/* The application cannot list the earlier uses of these. */
static bool is_hidden(const evi_call *call, const evi_call_access *access)
{
    return access->buffer >= 0 &&
           (call->buffers.items[access->buffer].new_bytes || call->buffers.items[access->buffer].scratch);
}

bool evi_edges_infer(evi_call *call, const evi_history *history)
{
    /* If the queue's last operation has failed and retired, the queue has reported that. */
    evi_ticket last = history->last;
    last.orders_only = !evi_dag_find(history->graph, last);
    if (call->queue->in_order && last.serial && !evi_vector_push(&call->edges, last))
        return evi_fail_host_memory(&call->error);
    for (size_t i = 0; i < call->accesses.count && evi_call_ok(call); i++) {
        const evi_call_access *access = &call->accesses.items[i];
        if (call->dependencies == EVCL_DEPENDENCIES_INFERRED || is_hidden(call, access))
            collect(call, history, access, &call->edges);
        else if (call->dependencies == EVCL_DEPENDENCIES_CHECKED)
            check(call, history, access);
    }
    return evi_call_ok(call);
}

bool evi_edges_follow_new_buffers(evi_call *call, const evi_history *history)
{
    for (size_t i = 0; i < call->buffers.count; i++) {
        const evi_call_buffer *buffer = &call->buffers.items[i];
        if (buffer->new_bytes &&
            !(evi_call_add_access(call, (int)i, (evi_range){0, (int64_t)buffer->block->bytes}, EVI_CLAIMS) &&
              collect(call, history, &call->accesses.items[call->accesses.count - 1], &call->edges)))
            return false;
    }
    return true;
}

static bool is_ordered(const evi_call *call, const evi_call_access *access)
{
    return call->dependencies != EVCL_DEPENDENCIES_EXPLICIT || is_hidden(call, access);
}

evi_node *evi_edges_create_node(evi_call *call, const evi_history *history, size_t events, size_t blocks)
{
    bool ready = true;
    for (const evi_call_access *access = call->accesses.items;
         ready && access < call->accesses.items + call->accesses.count; access++)
        ready = evi_hazards_reserve(hazards_of(history, access), history->graph, call->accesses.count,
                                    evi_access_writes(access), is_ordered(call, access));
    evi_node *node =
        ready ? evi_node_create(history->graph, call->error.operation, events, call->edges.count, blocks)
              : NULL;
    if (!node) {
        evi_error_set_host_memory(&call->error);
        return NULL;
    }
    for (; node->dependency_count < call->edges.count; node->dependency_count++)
        node->dependencies[node->dependency_count] = call->edges.items[node->dependency_count];
    return node;
}

void evi_edges_add_node(const evi_call *call, const evi_history *history, evi_node *node)
{
    evi_dag_add(history->graph, node);
    for (const evi_call_access *access = call->accesses.items;
         access < call->accesses.items + call->accesses.count; access++)
        evi_hazards_record(hazards_of(history, access), (evi_use){access->range, node->ticket},
                           evi_access_writes(access), is_ordered(call, access));
}
