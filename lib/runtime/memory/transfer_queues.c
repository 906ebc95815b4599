#include "runtime/memory/transfer_queues.h"

#include "runtime/order/runs.h"

#include <stdlib.h>

enum {
    MOST_RUNNING = 2, /* exchanges that can run gain nothing from more, since they share a bus */
    MOST_HELD = 16,
    SEARCH_BUDGET = 256,
    LEAST_HOST_BYTES = 64 << 10
};

void evi_transfer_queues_init(evi_transfer_queues *transfer_queues)
{
    evi_condition_init(&transfer_queues->no_exchanges);
}

bool evi_transfer_queues_admit(evi_context *context, evi_error *error)
{
    if (context->transfer_queues.dismissed)
        return evi_fail(error, EVCL_ERROR_HANDLE, "the context was destroyed");
    context->transfer_queues.exchanges++;
    return true;
}

void evi_transfer_queues_see_off(evi_context *context)
{
    if (--context->transfer_queues.exchanges == 0)
        evi_condition_signal(&context->transfer_queues.no_exchanges);
}

void evi_transfer_queues_dismiss(evi_context *context)
{
    context->transfer_queues.dismissed = true;
    while (context->transfer_queues.exchanges)
        evi_condition_wait(&context->transfer_queues.no_exchanges, &context->lock);
}

static evi_queue *create_queue(evi_context *context, int lanes, evi_error *error)
{
    return evi_queue_create(
        context, NULL, EVCL_PARAMS(queue, .dependencies = EVCL_DEPENDENCIES_INFERRED, .lanes = lanes), error);
}

evi_queue *evi_transfer_queues_proxy(evi_context *context, evi_error *error)
{
    evi_queue **proxy = &context->transfer_queues.proxy;
    if (*proxy || (*proxy = create_queue(context, 0, error)))
        (*proxy)->users++;
    return *proxy;
}

static bool adds_no_wait(evi_context *context, const evi_transfer_queue *transfer_queue,
                         const evi_tickets *edges)
{
    if (evi_dag_poll(context, transfer_queue->last, EVI_BY_LIBRARY))
        return true;
    /* A checked queue's node outlasts its work. */
    const evi_node *last = evi_dag_find(&context->graph, transfer_queue->last);
    return (evi_node_was_sent(last) && evi_node_state(context, last) == CL_COMPLETE) ||
           evi_dag_reaches(&context->graph, edges, transfer_queue->last, SEARCH_BUDGET);
}

static void drop_host_memory(evi_context *context, evi_transfer_queue *transfer_queue)
{
    if (transfer_queue->host_memory)
        evi_pool_disown(&context->pool, transfer_queue->host_memory);
    transfer_queue->host_memory = NULL;
}

/* NULL if it takes a new one. */
static evi_transfer_queue *choose(evi_context *context, const evi_tickets *edges, bool held)
{
    evi_transfer_queue *latest_alike = NULL;
    int alike = 0;
    for (evi_link *link = context->transfer_queues.all.last; link; link = link->previous) {
        evi_transfer_queue *transfer_queue = EVI_OWNER(link, evi_transfer_queue, link);
        if (transfer_queue->taken)
            continue;
        if (adds_no_wait(context, transfer_queue, edges))
            return transfer_queue;
        if (transfer_queue->held == held && !alike++)
            latest_alike = transfer_queue;
    }
    if (alike < (held ? MOST_HELD : MOST_RUNNING))
        return NULL;
    /* Gated work takes up no lane, so only the host memory could tie this exchange to another's gate. */
    if (held && !evi_dag_has_all_roots(&context->graph, edges, latest_alike->last))
        drop_host_memory(context, latest_alike);
    return latest_alike;
}

static evi_transfer_queue *create(evi_context *context, evi_error *error)
{
    evi_transfer_queue *transfer_queue = calloc(1, sizeof *transfer_queue);
    if (!transfer_queue)
        evi_error_set_host_memory(error);
    if (!transfer_queue ||
        !(transfer_queue->queue = create_queue(context, EVI_TRANSFER_QUEUE_LANES, error))) {
        free(transfer_queue);
        return NULL;
    }
    evi_list_append(&context->transfer_queues.all, &transfer_queue->link);
    return transfer_queue;
}

static bool equip(evi_context *context, evi_transfer_queue *transfer_queue, int lanes, size_t host_bytes,
                  evi_error *error)
{
    while (transfer_queue->queue->lane_count < lanes)
        if (!evi_lanes_add(transfer_queue->queue, error))
            return false;
    uint64_t present = transfer_queue->host_memory ? transfer_queue->host_memory->bytes : 0;
    if (host_bytes <= present)
        return true;
    drop_host_memory(context, transfer_queue);
    /* Pinning is slow, so sizes that creep up must not repeat it each time. */
    host_bytes = EVI_MAX(host_bytes, EVI_MAX(present + present / 2, LEAST_HOST_BYTES));
    return (transfer_queue->host_memory = evi_host_block_create(context, host_bytes, error)) != NULL;
}

evi_transfer_queue *evi_transfer_queue_take(evi_context *context, const evi_tickets *edges, bool held,
                                            int lanes, size_t host_bytes, evi_error *error)
{
    evi_transfer_queue *transfer_queue = choose(context, edges, held);
    if (!transfer_queue && !(transfer_queue = create(context, error)))
        return NULL;
    evi_list_remove(&context->transfer_queues.all, &transfer_queue->link);
    evi_list_append(&context->transfer_queues.all, &transfer_queue->link);
    transfer_queue->taken = true; /* before the lock is dropped */
    transfer_queue->taken = equip(context, transfer_queue, lanes, host_bytes, error);
    return transfer_queue->taken ? transfer_queue : NULL;
}

void evi_transfer_queues_trim(evi_context *context)
{
    EVI_LIST_EACH (transfer_queue, &context->transfer_queues.all, evi_transfer_queue, link)
        if (!transfer_queue->taken)
            drop_host_memory(context, transfer_queue);
}

void evi_transfer_queues_release(evi_transfer_queues *transfer_queues)
{
    EVI_LIST_EACH (transfer_queue, &transfer_queues->all, evi_transfer_queue, link)
        free(transfer_queue);
    evi_condition_destroy(&transfer_queues->no_exchanges);
}
