/* The context's helper thread. It ends bridges: the roots that stand for an imported event or for one of
 * another context. It also completes stand-ins, and runs callbacks, staged transfers and loops. It polls,
 * because drivers lose callbacks. Everything here needs the context's lock. */
#ifndef EVI_WATCHER_H
#define EVI_WATCHER_H

#include "base/os_thread.h"
#include "runtime/device/objects.h"
#include "runtime/order/dag.h"
#include "runtime/order/flushes.h"

typedef struct evi_callback {
    evi_ticket ticket;
    void (*function)(evcl_status status, void *user);
    void *user;
} evi_callback;

typedef enum evi_source_state {
    EVI_SOURCE_IDLE, /* it need not be polled until evi_watcher_wake() */
    EVI_SOURCE_PENDING,
    EVI_SOURCE_ACTIVE, /* something has just ended, so more may soon */
    EVI_SOURCE_URGENT  /* the device may idle until the next poll, which is worth spinning for */
} evi_source_state;

/* The first member of an object that ties nodes to something outside the process. It is in the watcher's list
 * for as long as it exists. */
typedef struct evi_source {
    evi_object object;
    const struct evi_source_kind *kind;
    evi_link link;
} evi_source;

/* Neither may drop the lock, except for a poll on the helper thread. */
typedef struct evi_source_kind {
    /* Once the context is closing, it must end all its roots without the application's help. */
    evi_source_state (*poll)(evi_context *context, evi_source *source);
    void (*node_retires)(evi_context *context, const evi_node *node);
} evi_source_kind;

typedef struct evi_watcher {
    evi_list sources;
    evi_list stand_ins; /* of work that is no longer gated */
    EVI_VECTOR(evi_callback) callbacks;
    evi_flushes flushes;
    evi_thread thread;
    evi_condition wake;
    bool running, stopping, has_news;
} evi_watcher;

/* Starts the thread if need be, and has it look at the bridges as soon as the lock is free. */
bool evi_watcher_wake(evi_context *context, evi_error *error);

/* The same for a thread that is running already. */
void evi_watcher_notify(evi_watcher *watcher);

/* The busiest of their states. */
evi_source_state evi_watcher_poll_sources(evi_context *context);

/* Drops the lock while the thread runs the callbacks that are due, and ends. */
void evi_watcher_stop(evi_context *context);

/* How the helper thread itself waits for the device. It drops the lock. */
void evi_watcher_stage_or_pause(evi_context *context);

bool evi_watcher_is_this_thread(const evi_watcher *watcher);

/* Of any context. It needs no lock. */
bool evi_on_a_helper_thread(void);

void evi_watcher_release(evi_watcher *watcher);

#endif
