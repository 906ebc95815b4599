#include "runtime/watcher.h"

#include "runtime/event.h"

#include <signal.h>
#include <time.h>

enum {
    SHORTEST_PAUSE_NS = 20 * 1000,
    LONGEST_PAUSE_NS = 1000 * 1000,
    SECOND_NS = 1000 * 1000 * 1000
};

static bool open_if_source_ended(evi_context *context, evi_ticket ticket)
{
    evi_node *bridge = evi_graph_find(&context->graph, ticket);
    if (!bridge)
        return false;
    evi_failure failure = {.origin = "an imported event"};
    bool ended;
    if (bridge->source) {
        failure.code = evi_cl_event_state(bridge->source);
        ended = failure.code <= CL_COMPLETE;
    } else {
        evcl_event source = bridge->foreign_source;
        evi_context_unlock(context); /* no thread holds the locks of two contexts */
        ended = evi_event_poll(source, &failure) != EVI_EVENT_PENDING;
        evi_context_lock(context);
        bridge = evi_graph_find(&context->graph, ticket);
    }
    if (ended && bridge) {
        bridge->failure = failure;
        evi_graph_open(context, bridge);
    }
    return ended;
}

static void pause_for(evi_context *context, long nanoseconds)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_sec += (until.tv_nsec + nanoseconds) / SECOND_NS;
    until.tv_nsec = (until.tv_nsec + nanoseconds) % SECOND_NS;
    pthread_cond_timedwait(&context->watcher.wake, &context->lock, &until);
}

static void *watch(void *argument)
{
    evi_context *context = argument;
    evi_watcher *watcher = &context->watcher;
    evi_tickets bridges;
    evi_small_vector_init(&bridges);
    long pause = SHORTEST_PAUSE_NS;
    evi_context_lock(context);
    while (!watcher->stopping) {
        bool active = watcher->has_news;
        watcher->has_news = false;
        bridges.count = 0;
        EVI_LIST_EACH (root, &context->graph.roots, evi_node, in_owner)
            if (root->kind == EVI_NODE_BRIDGE && !evi_vector_push(&bridges, root->ticket))
                break;
        for (size_t i = 0; i < bridges.count; i++)
            active |= open_if_source_ended(context, bridges.items[i]);
        pause = active ? SHORTEST_PAUSE_NS : EVI_MIN(pause + pause / 4, LONGEST_PAUSE_NS);
        if (bridges.count)
            pause_for(context, pause);
        else
            pthread_cond_wait(&watcher->wake, &context->lock);
    }
    evi_context_unlock(context);
    evi_vector_free(&bridges);
    return NULL;
}

static bool start(evi_context *context)
{
    evi_watcher *watcher = &context->watcher;
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&watcher->wake, &attributes);
    pthread_condattr_destroy(&attributes);

    /* The application's signals are for its own threads. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    watcher->running = pthread_create(&watcher->thread, NULL, watch, context) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!watcher->running)
        pthread_cond_destroy(&watcher->wake);
    return watcher->running;
}

bool evi_watcher_wake(evi_context *context, evi_error *error)
{
    evi_watcher *watcher = &context->watcher;
    if (watcher->stopping || (!watcher->running && !start(context)))
        return evi_fail(error, EVCL_ERROR_OUT_OF_MEMORY, "the context's helper thread cannot be started");
    watcher->has_news = true;
    pthread_cond_signal(&watcher->wake);
    return true;
}

void evi_watcher_stop(evi_context *context)
{
    evi_watcher *watcher = &context->watcher;
    if (!watcher->running || watcher->stopping)
        return;
    watcher->stopping = true;
    pthread_cond_signal(&watcher->wake);
    evi_context_unlock(context);
    pthread_join(watcher->thread, NULL);
    evi_context_lock(context);
    pthread_cond_destroy(&watcher->wake);
    watcher->running = watcher->stopping = false;
}
