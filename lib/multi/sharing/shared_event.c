/* A count in shared memory. A signal is a join that stores it as its node retires; a wait is a join behind a
 * root, which the helper thread ends. */
#include "multi/sharing/segment.h"
#include "runtime/order/event.h"
#include "runtime/order/hold.h"
#include "runtime/submit/submit.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct pending {
    uint64_t count;
    evi_ticket ticket;
} pending;

typedef struct shared_event {
    evi_source source;
    evi_segment segment;
    bool created_here;

    /* By count. Each is a user of the event. */
    EVI_VECTOR(pending) signals, waits;

    uint64_t promised;              /* the count of the last signal */
    char ending[EVI_MESSAGE_BYTES]; /* why there will be no more signals, or "" */
} shared_event;

static void release(evi_context *context, evi_object *object)
{
    shared_event *event = (shared_event *)object;
    evi_list_remove(&context->watcher.sources, &event->source.link);
    evi_segment_release(&event->segment);
    evi_vector_free(&event->signals);
    evi_vector_free(&event->waits);
    free(event);
}

static const evi_object_kind kind = {"the shared event", release};

static void announce_end(const shared_event *event)
{
    evi_segment_header *header = evi_segment_header_of(&event->segment);
    if (header->ended)
        return;
    snprintf(header->reason, sizeof header->reason, "%s", event->ending);
    header->ended = true;
}

/* The signals in flight still count. */
static void end_after_signals(shared_event *event, const char *reason)
{
    if (!event->created_here)
        return;
    if (!*event->ending)
        snprintf(event->ending, sizeof event->ending, "%s", reason);
    if (!event->signals.count)
        announce_end(event);
}

/* Each signal depends on the one before, so they retire in order, and all after a failed one fail too. */
static void store_signal(evi_context *context, const evi_node *node)
{
    shared_event *event = (shared_event *)node->listener;
    uint64_t count = event->signals.items[0].count;
    evi_vector_splice(&event->signals, 0, 1, 0);
    if (node->failure.code) {
        evi_error error;
        evi_error_init(&error, NULL);
        evi_failure_explain(&node->failure, "its signal", &error);
        snprintf(event->ending, sizeof event->ending, "%s", error.message);
        announce_end(event);
    } else {
        evi_segment_header_of(&event->segment)->count = count;
        if (*event->ending)
            end_after_signals(event, "");
    }
    evi_object_drop(context, event);
}

/* Whether the count has been reached. If it never will be, that is an error. */
static bool has_reached(const shared_event *event, uint64_t count, evi_error *error)
{
    const evi_segment_header *header = evi_segment_header_of(&event->segment);
    if (header->count >= count)
        return true;
    /* In this order, because the creator may signal, end and exit between any two looks. */
    bool alive = evi_os_region_has_creator(&event->segment.region, header->creator);
    bool ended = header->ended;
    uint64_t reached = header->count;
    if (reached < count && (ended || !alive)) {
        char reason[sizeof header->reason] = "the process that created it has ended";
        if (ended)
            memcpy(reason, header->reason, sizeof reason - 1);
        evi_error_set(error, EVCL_ERROR_PEER, "the shared event stopped at count %" PRIu64 ": %s", reached,
                      reason);
    }
    return reached >= count;
}

static bool end_due_waits(evi_context *context, shared_event *event)
{
    evi_error error;
    evi_error_init(&error, NULL);
    size_t due = 0;
    for (; due < event->waits.count; due++) {
        const pending *wait = &event->waits.items[due];
        if (error.status == EVCL_OK && !has_reached(event, wait->count, &error) && error.status == EVCL_OK) {
            if (!context->closing)
                break;
            evi_error_set(&error, EVCL_ERROR_HANDLE,
                          "the context was destroyed while it awaited a shared event");
        }
        evi_root_conclude(context, evi_dag_find(&context->graph, wait->ticket),
                          error.status == EVCL_OK ? (evi_failure){0}
                                                  : evi_failure_of(error.status, error.message));
        evi_object_drop(context, event);
    }
    if (due)
        evi_vector_splice(&event->waits, 0, due, 0);
    return due > 0;
}

static evi_source_state poll(evi_context *context, evi_source *source)
{
    shared_event *event = (shared_event *)source;
    bool active = false;
    while (event->signals.count && evi_dag_poll(context, event->signals.items[0].ticket, EVI_BY_APPLICATION))
        active = true;
    if (context->closing)
        end_after_signals(event, "its context was destroyed");
    active |= end_due_waits(context, event);
    return active                                       ? EVI_SOURCE_ACTIVE
           : event->signals.count || event->waits.count ? EVI_SOURCE_PENDING
                                                        : EVI_SOURCE_IDLE;
}

static const evi_source_kind source_kind = {poll, store_signal};

static evcl_shared_event *add(evi_context *context, const char *handle, bool create, evi_error *error)
{
    shared_event *event = calloc(1, sizeof *event);
    if (!event) {
        evi_error_set_host_memory(error);
        return NULL;
    }
    if (!(create ? evi_segment_create(&event->segment, EVI_SEGMENT_EVENT, 0, error)
                 : evi_segment_open(&event->segment, EVI_SEGMENT_EVENT, handle, error))) {
        free(event);
        return NULL;
    }
    event->created_here = create;
    event->source.kind = &source_kind;
    evi_list_append(&context->watcher.sources, &event->source.link);
    return evi_object_add(context, &event->source.object, &kind, error);
}

static evcl_status obtain(evcl_shared_event **event, evcl_context *ctx, const char *handle, bool create,
                          evi_error *error)
{
    if (!event) {
        evi_error_set(error, EVCL_ERROR_ARGUMENT, "event is NULL");
        return evi_error_report(error);
    }
    evi_context *context = evi_context_enter(evi_id_of(ctx), error);
    *event = context ? add(context, handle, create, error) : NULL;
    if (context)
        evi_context_leave(context);
    return evi_error_report(error);
}

evcl_status evcl_shared_event_create(evcl_shared_event **event, evcl_context *ctx)
{
    return obtain(event, ctx, NULL, true, &(evi_error){.operation = __func__});
}

evcl_status evcl_shared_event_open(evcl_shared_event **event, evcl_context *ctx, const char *handle)
{
    return obtain(event, ctx, handle, false, &(evi_error){.operation = __func__});
}

/* The event with its context entered, for a call without a queue; NULL after an error. */
static shared_event *enter(const evcl_shared_event *token, evi_context **context, evi_error *error)
{
    if (!token)
        evi_error_set(error, EVCL_ERROR_ARGUMENT, "the shared event is NULL");
    *context = evi_context_enter(evi_object_context_id(token), error);
    shared_event *event = *context ? evi_object_use(*context, token, &kind, error) : NULL;
    if (*context && !event)
        evi_context_leave(*context);
    return event;
}

static void leave(evi_context *context, shared_event *event)
{
    evi_object_drop(context, event);
    evi_context_leave(context);
}

evcl_status evcl_shared_event_export(evcl_shared_handle *handle, const evcl_shared_event *event)
{
    evi_error error = {.operation = __func__};
    evi_context *context;
    shared_event *found = evi_shared_handle_clear(handle, &error) ? enter(event, &context, &error) : NULL;
    if (found) {
        *handle = evi_segment_handle(&found->segment);
        leave(context, found);
    }
    return evi_error_report(&error);
}

void evcl_shared_event_destroy(evcl_shared_event *event)
{
    evi_error ignored = {0};
    evi_context *context;
    shared_event *found = enter(event, &context, &ignored);
    if (!found)
        return;
    end_after_signals(found, "it was destroyed");
    leave(context, found);
    evi_object_destroy(event, &kind);
}

/* The event, with one more user, even if the call has failed already. The lock is kept from here on. */
static shared_event *begin(evi_call *call, const char *name, evcl_queue *q, const evcl_shared_event *token,
                           const evcl_wait_list *wait_for)
{
    if (evi_call_begin(call, name, q, NULL, wait_for) && evi_call_check_not_recording(call))
        evi_submit_make_room(call->queue);
    return call->queue ? evi_object_use(call->context, token, &kind, &call->error) : NULL;
}

static bool check_signal(evi_call *call, const shared_event *event, uint64_t count)
{
    if (!event->created_here)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "only its creator can signal a shared event, but this one was opened from a handle");
    if (*event->ending)
        return evi_fail(&call->error, EVCL_ERROR_PEER, "the shared event has ended: %s", event->ending);
    return count > event->promised ||
           evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "count is %" PRIu64 ", but must be more than %" PRIu64,
                    count, event->promised);
}

static evi_ticket send_signal(evi_call *call, shared_event *event, uint64_t count)
{
    size_t earlier = event->signals.count;
    if (!evi_vector_reserve(&event->signals, 1) ||
        (earlier && !evi_vector_push(&call->edges, event->signals.items[earlier - 1].ticket)))
        evi_error_set_host_memory(&call->error);
    if (!evi_call_ok(call) || !evi_watcher_wake(call->context, &call->error))
        return (evi_ticket){0};
    call->must_enqueue = true;
    evi_ticket ticket = evi_submit_now(call);
    if (!evi_call_ok(call))
        return ticket;
    evi_dag_find(&call->context->graph, ticket)->listener = &event->source;
    event->signals.items[event->signals.count++] = (pending){count, ticket};
    event->promised = count;
    event->source.object.users++;
    return ticket;
}

evcl_event evcl_shared_event_signal(evcl_queue *q, evcl_shared_event *event, uint64_t count,
                                    const evcl_wait_list *wait_for)
{
    evi_call call;
    evi_ticket ticket = {0};
    shared_event *found = begin(&call, __func__, q, event, wait_for);
    if (found && check_signal(&call, found, count)) {
        ticket = send_signal(&call, found, count);
        /* Or else its waits would hang, or would take a later signal for this one. */
        if (!evi_call_ok(&call))
            end_after_signals(found,
                              call.queue->error.status ? call.queue->error.message : call.error.message);
    }
    evi_object_drop(call.context, found);
    return evi_call_conclude(&call, ticket);
}

static evi_ticket send_wait(evi_call *call, shared_event *event, uint64_t count)
{
    if (has_reached(event, count, &call->error))
        return evi_submit_now(call);
    if (!evi_vector_reserve(&event->waits, 1) || !evi_vector_reserve(&call->edges, 1))
        evi_error_set_host_memory(&call->error);
    evi_node *root =
        evi_call_ok(call) && evi_watcher_wake(call->context, &call->error)
            ? evi_root_create(call->context, EVI_NODE_POLLED, "a shared event", NULL, &call->error)
            : NULL;
    if (!root)
        return (evi_ticket){0};
    call->edges.items[call->edges.count++] = root->ticket;
    evi_ticket ticket = evi_submit_now(call);
    if (!evi_call_ok(call)) {
        evi_root_open(call->context, root);
        return ticket;
    }
    size_t at = event->waits.count;
    while (at > 0 && event->waits.items[at - 1].count > count)
        at--;
    evi_vector_splice(&event->waits, at, 0, 1);
    event->waits.items[at] = (pending){count, root->ticket};
    event->source.object.users++;
    return ticket;
}

evcl_event evcl_shared_event_await(evcl_queue *q, evcl_shared_event *event, uint64_t count,
                                   const evcl_wait_list *wait_for)
{
    evi_call call;
    shared_event *found = begin(&call, __func__, q, event, wait_for);
    evi_ticket ticket = found && evi_call_ok(&call) ? send_wait(&call, found, count) : (evi_ticket){0};
    evi_object_drop(call.context, found);
    return evi_call_conclude(&call, ticket);
}
