/* The context's helper thread. It completes bridges: user events that stand for an event of another context,
 * or for an application's user event, which drivers cannot be trusted to survive the failure of. It polls,
 * because drivers lose callbacks. Everything here needs the context's lock. */
#ifndef EVI_WATCHER_H
#define EVI_WATCHER_H

#include "runtime/registry.h"

#include <pthread.h>

typedef struct evi_watcher {
    pthread_t thread;
    pthread_cond_t wake;
    bool running, stopping, has_news;
} evi_watcher;

/* Starts the thread if need be, and has it look at the bridges as soon as the lock is free. */
bool evi_watcher_wake(evi_context *context, evi_error *error);

/* Drops the lock while the thread ends. */
void evi_watcher_stop(evi_context *context);

#endif
