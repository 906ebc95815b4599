#include "runtime/couriers.h"

#include "runtime/queue.h"

#include <stdlib.h>

enum {
    MOST_RUNNING = 2, /* exchanges that can run gain nothing from more, since they share a bus */
    MOST_HELD = 16,
    SEARCH_BUDGET = 256,
    LEAST_HOST_BYTES = 64 << 10
};

void evi_couriers_init(evi_couriers *couriers)
{
    pthread_cond_init(&couriers->no_exchanges, NULL);
}

bool evi_couriers_admit(evi_context *context, evi_error *error)
{
    if (context->couriers.dismissed)
        return evi_fail(error, EVCL_ERROR_HANDLE, "the context was destroyed");
    context->couriers.exchanges++;
    return true;
}

void evi_couriers_see_off(evi_context *context)
{
    if (--context->couriers.exchanges == 0)
        pthread_cond_signal(&context->couriers.no_exchanges);
}

void evi_couriers_dismiss(evi_context *context)
{
    context->couriers.dismissed = true;
    while (context->couriers.exchanges)
        pthread_cond_wait(&context->couriers.no_exchanges, &context->lock);
}

static evi_queue *create_queue(evi_context *context, int lanes, evi_error *error)
{
    return evi_queue_create(
        context, NULL, EVCL_PARAMS(queue, .dependencies = EVCL_DEPENDENCIES_INFERRED, .lanes = lanes), error);
}

evi_queue *evi_couriers_proxy(evi_context *context, evi_error *error)
{
    evi_queue **proxy = &context->couriers.proxy;
    if (*proxy || (*proxy = create_queue(context, 0, error)))
        (*proxy)->users++;
    return *proxy;
}

static bool adds_no_wait(evi_context *context, const evi_courier *courier, const evi_tickets *edges)
{
    if (evi_graph_poll(context, courier->last, EVI_BY_LIBRARY))
        return true;
    /* A checked queue's node outlasts its work. */
    const evi_node *last = evi_graph_find(&context->graph, courier->last);
    return (last->event_count && evi_cl_event_state(evi_node_event(last)) == CL_COMPLETE) ||
           evi_graph_reaches(&context->graph, edges, courier->last, SEARCH_BUDGET);
}

static void drop_host_memory(evi_context *context, evi_courier *courier)
{
    if (courier->host_memory)
        evi_pool_disown(&context->pool, courier->host_memory);
    courier->host_memory = NULL;
}

/* NULL if it takes a new one. */
static evi_courier *choose(evi_context *context, const evi_tickets *edges, bool held)
{
    evi_courier *latest_alike = NULL;
    int alike = 0;
    for (evi_link *link = context->couriers.all.last; link; link = link->previous) {
        evi_courier *courier = EVI_OWNER(link, evi_courier, link);
        if (courier->taken)
            continue;
        if (adds_no_wait(context, courier, edges))
            return courier;
        if (courier->held == held && !alike++)
            latest_alike = courier;
    }
    if (alike < (held ? MOST_HELD : MOST_RUNNING))
        return NULL;
    /* Gated work takes up no lane, so only the host memory could tie this exchange to another's gate. */
    if (held && !evi_graph_has_all_roots(&context->graph, edges, latest_alike->last))
        drop_host_memory(context, latest_alike);
    return latest_alike;
}

static evi_courier *create(evi_context *context, evi_error *error)
{
    evi_courier *courier = calloc(1, sizeof *courier);
    if (!courier)
        evi_error_set_host_memory(error);
    if (!courier || !(courier->queue = create_queue(context, EVI_COURIER_LANES, error))) {
        free(courier);
        return NULL;
    }
    evi_list_append(&context->couriers.all, &courier->link);
    return courier;
}

static bool equip(evi_context *context, evi_courier *courier, int lanes, size_t host_bytes, evi_error *error)
{
    while (courier->queue->lane_count < lanes)
        if (!evi_lanes_add(courier->queue, error))
            return false;
    uint64_t present = courier->host_memory ? courier->host_memory->bytes : 0;
    if (host_bytes <= present)
        return true;
    drop_host_memory(context, courier);
    /* Pinning is slow, so sizes that creep up must not repeat it each time. */
    host_bytes = EVI_MAX(host_bytes, EVI_MAX(present + present / 2, LEAST_HOST_BYTES));
    return (courier->host_memory = evi_host_block_create(context, host_bytes, error)) != NULL;
}

evi_courier *evi_courier_take(evi_context *context, const evi_tickets *edges, bool held, int lanes,
                              size_t host_bytes, evi_error *error)
{
    evi_courier *courier = choose(context, edges, held);
    if (!courier && !(courier = create(context, error)))
        return NULL;
    evi_list_remove(&context->couriers.all, &courier->link);
    evi_list_append(&context->couriers.all, &courier->link);
    courier->taken = true; /* before the lock is dropped */
    courier->taken = equip(context, courier, lanes, host_bytes, error);
    return courier->taken ? courier : NULL;
}

void evi_couriers_trim(evi_context *context)
{
    EVI_LIST_EACH (courier, &context->couriers.all, evi_courier, link)
        if (!courier->taken)
            drop_host_memory(context, courier);
}

void evi_couriers_release(evi_couriers *couriers)
{
    EVI_LIST_EACH (courier, &couriers->all, evi_courier, link)
        free(courier);
    pthread_cond_destroy(&couriers->no_exchanges);
}
