#include "runtime/order/watcher.h"

#include "runtime/order/event.h"
#include "runtime/order/hold.h"
#include "runtime/order/stand_ins.h"

enum {
    SHORTEST_PAUSE_NS = 20 * 1000,
    LONGEST_PAUSE_NS = 1000 * 1000,
    LONGEST_SPIN_NS = 1000 * 1000,
    OLDEST_BRIDGES = 64,
    PAUSE_NS_FOR_A_POLL = 4000 /* about ten times what one takes */
};

static bool open_if_source_ended(evi_context *context, evi_ticket ticket)
{
    evi_node *bridge = evi_dag_find(&context->graph, ticket);
    if (!bridge || !bridge->gated)
        return false;
    evi_failure failure = {.origin = "an imported event"};
    char reason[EVI_MESSAGE_BYTES];
    bool ended;
    if (bridge->source) {
        failure.code = evi_cl_event_state(bridge->source);
        ended = failure.code <= CL_COMPLETE;
    } else {
        evcl_event source = bridge->foreign_source;
        evi_context_unlock(context); /* no thread holds the locks of two contexts */
        ended = evi_event_poll(source, &failure, reason) != EVI_EVENT_PENDING;
        evi_context_lock(context);
        bridge = evi_dag_find(&context->graph, ticket);
    }
    if (ended && bridge)
        evi_root_conclude(context, bridge, failure);
    return ended;
}

/* Callbacks may add others while the lock is dropped, so this goes by index, and closes the gaps at the end.
 */
static bool run_due_callbacks(evi_context *context)
{
    evi_watcher *watcher = &context->watcher;
    size_t kept = 0, count = watcher->callbacks.count;
    for (size_t i = 0; i < count; i++) {
        evi_callback callback = watcher->callbacks.items[i];
        if (!evi_dag_poll(context, callback.ticket, EVI_BY_APPLICATION)) {
            watcher->callbacks.items[kept++] = callback;
            continue;
        }
        const evi_failure *failure = evi_dag_failure(&context->graph, callback.ticket.serial);
        evcl_status status = failure ? evi_failure_status(failure) : EVCL_OK;
        evi_context_unlock(context);
        callback.function(status, callback.user);
        evi_context_lock(context);
    }
    evi_vector_splice(&watcher->callbacks, kept, count - kept, 0);
    return kept < count;
}

evi_source_state evi_watcher_poll_sources(evi_context *context)
{
    evi_source_state busiest = EVI_SOURCE_IDLE;
    for (evi_link *link = context->watcher.sources.first; link;) {
        evi_source *source = EVI_OWNER(link, evi_source, link);
        source->object.users++; /* polling one can release any other */
        evi_source_state state = source->kind->poll(context, source);
        busiest = EVI_MAX(busiest, state);
        link = link->next;
        evi_object_drop(context, source);
    }
    return busiest;
}

static void pause_for(evi_context *context, long nanoseconds)
{
    evi_condition_wait_for(&context->watcher.wake, &context->lock, nanoseconds);
}

/* A mutex is not fair, so a thread that waits for it may only get it while this one sleeps. */
static void spin(evi_context *context, int64_t *since)
{
    const int64_t now = evi_os_now();
    *since = *since ? *since : now;
    if (now - *since > LONGEST_SPIN_NS) {
        *since = 0;
        pause_for(context, SHORTEST_PAUSE_NS);
        return;
    }
    evi_context_unlock(context);
    evi_thread_yield();
    evi_context_lock(context);
}

void evi_watcher_stage_or_pause(evi_context *context)
{
    evi_watcher_poll_sources(context);
    evi_stand_ins_poll(context);
    if (!context->hooks->run_staged_transfer(context))
        pause_for(context, SHORTEST_PAUSE_NS);
}

/* The oldest bridges are the likeliest to be due. The rest of a long backlog is looked at only as often as
 * passes and pauses have paid for, so that it cannot slow down its own front. */
static void choose_bridges(const evi_dag *graph, long last_pause, size_t *credit, evi_tickets *chosen)
{
    *credit += OLDEST_BRIDGES + (size_t)last_pause / PAUSE_NS_FOR_A_POLL;
    size_t wanted = *credit < graph->bridges.count ? OLDEST_BRIDGES : graph->bridges.count;
    if (wanted == graph->bridges.count)
        *credit = 0;
    chosen->count = 0;
    EVI_LIST_EACH (bridge, &graph->bridges, evi_node, in_owner)
        if (chosen->count == wanted || !evi_vector_push(chosen, bridge->ticket))
            break;
}

/* What is gated needs no polling: the end of a root is news. */
static bool has_work_to_poll(const evi_context *context)
{
    const evi_watcher *watcher = &context->watcher;
    if (context->graph.bridges.count || watcher->stand_ins.count || context->staging.jobs.count)
        return true;
    for (size_t i = 0; i < watcher->callbacks.count; i++)
        if (!evi_dag_is_gated(&context->graph, watcher->callbacks.items[i].ticket))
            return true;
    return false;
}

static _Thread_local bool is_a_helper;

bool evi_on_a_helper_thread(void)
{
    return is_a_helper;
}

static void *watch(void *argument)
{
    evi_context *context = argument;
    evi_watcher *watcher = &context->watcher;
    evi_tickets bridges;
    evi_small_vector_init(&bridges);
    long pause = SHORTEST_PAUSE_NS;
    size_t credit = 0;
    int64_t spinning_since = 0;
    is_a_helper = true;
    evi_context_lock(context);
    while (!watcher->stopping) {
        bool active = watcher->has_news;
        watcher->has_news = false;
        choose_bridges(&context->graph, pause, &credit, &bridges);
        for (size_t i = 0; i < bridges.count; i++)
            active |= open_if_source_ended(context, bridges.items[i]);
        evi_source_state sources = evi_watcher_poll_sources(context);
        active |= sources >= EVI_SOURCE_ACTIVE;
        active |= evi_stand_ins_poll(context);
        active |= run_due_callbacks(context);
        bool staged = context->hooks->run_staged_transfer(context);
        if (staged || watcher->has_news ||
            watcher->stopping) /* the lock was dropped, and a signal may be lost */
            continue;
        pause = active ? SHORTEST_PAUSE_NS : EVI_MIN(pause + pause / 4, LONGEST_PAUSE_NS);
        spinning_since = sources == EVI_SOURCE_URGENT ? spinning_since : 0;
        if (sources == EVI_SOURCE_URGENT) {
            spin(context, &spinning_since);
        } else if (sources != EVI_SOURCE_IDLE || watcher->flushes.in_burst || has_work_to_poll(context)) {
            evi_flushes_defer(&watcher->flushes);
            pause_for(context, pause);
            evi_flushes_catch_up(&watcher->flushes);
        } else {
            evi_condition_wait(&watcher->wake, &context->lock);
        }
    }
    while (run_due_callbacks(context))
        continue;
    evi_context_unlock(context);
    evi_vector_free(&bridges);
    return NULL;
}

static bool start(evi_context *context)
{
    evi_watcher *watcher = &context->watcher;
    evi_condition_init(&watcher->wake);
    watcher->running = evi_thread_start(&watcher->thread, watch, context);
    if (!watcher->running)
        evi_condition_destroy(&watcher->wake);
    return watcher->running;
}

bool evi_watcher_wake(evi_context *context, evi_error *error)
{
    evi_watcher *watcher = &context->watcher;
    if (watcher->stopping || (!watcher->running && !start(context)))
        return evi_fail(error, EVCL_ERROR_OUT_OF_MEMORY, "the context's helper thread cannot be started");
    evi_watcher_notify(watcher);
    return true;
}

void evi_watcher_notify(evi_watcher *watcher)
{
    if (!watcher->running)
        return;
    watcher->has_news = true;
    evi_condition_signal(&watcher->wake);
}

void evi_watcher_stop(evi_context *context)
{
    evi_watcher *watcher = &context->watcher;
    if (!watcher->running || watcher->stopping || evi_watcher_is_this_thread(watcher))
        return;
    watcher->stopping = true;
    evi_condition_signal(&watcher->wake);
    evi_context_unlock(context);
    evi_thread_join(&watcher->thread);
    evi_context_lock(context);
    evi_condition_destroy(&watcher->wake);
    watcher->running = watcher->stopping = false;
}

bool evi_watcher_is_this_thread(const evi_watcher *watcher)
{
    return watcher->running && evi_thread_is_current(&watcher->thread);
}

void evi_watcher_release(evi_watcher *watcher)
{
    evi_vector_free(&watcher->callbacks);
}

evcl_status evcl_on_complete(evcl_event event, void (*callback)(evcl_status status, void *user), void *user)
{
    evi_error error = {.operation = __func__};
    evi_context *context = NULL;
    if (!callback)
        evi_error_set(&error, EVCL_ERROR_ARGUMENT, "callback is NULL");
    else if (evi_event_is_recorded(event))
        evi_event_check_nodeless(event, "the event", &error);
    else if (!evi_event_has_node(event))
        callback(evcl_event_status(event), user);
    else
        context = evi_context_enter(event.private_.context, &error);
    if (context) {
        if (evi_context_check_open(context, &error) && evi_watcher_wake(context, &error) &&
            !evi_vector_push(&context->watcher.callbacks,
                             (evi_callback){evi_ticket_of(event), callback, user}))
            evi_error_set_host_memory(&error);
        evi_context_leave(context);
    }
    return evi_error_report(&error);
}
