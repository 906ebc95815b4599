#include "runtime/order/event.h"

#include "runtime/order/ancestry.h"
#include "runtime/order/hold.h"

#include <stdio.h>
#include <stdlib.h>

static evi_node *create_root(evi_context *context, evi_node_kind kind, const char *name, cl_event source,
                             const evi_ticket *ancestors, size_t ancestor_count, evi_error *error)
{
    if (!evi_context_check_open(context, error) ||
        (kind == EVI_NODE_BRIDGE && !evi_watcher_wake(context, error)))
        return NULL;
    evi_dag_tidy(context);
    evi_node *root = evi_node_create(&context->graph, name, 0, ancestor_count, 0);
    if (!(root || evi_fail_host_memory(error)) ||
        (source && !evi_cl_check(error, "clRetainEvent", clRetainEvent(source)))) {
        free(root);
        return NULL;
    }
    for (; root->dependency_count < ancestor_count; root->dependency_count++)
        root->dependencies[root->dependency_count] = ancestors[root->dependency_count];
    root->kind = kind;
    root->source = source;
    evi_dag_add(&context->graph, root);
    if (context->trace)
        context->hooks->trace(context->trace, root, NULL);
    return root;
}

evi_node *evi_root_create(evi_context *context, evi_node_kind kind, const char *name, cl_event source,
                          evi_error *error)
{
    return create_root(context, kind, name, source, NULL, 0, error);
}

static evi_event_state poll_locked(evi_context *context, evi_ticket ticket, evi_asker asker,
                                   evi_failure *failure)
{
    if (!evi_dag_poll(context, ticket, asker))
        return EVI_EVENT_PENDING;
    const evi_failure *kept = evi_dag_failure(&context->graph, ticket.serial);
    if (kept)
        *failure = *kept;
    return EVI_EVENT_ENDED;
}

/* Makes a failure's texts safe to use once its context has been left, and perhaps destroyed. */
static void detach(const evi_dag *graph, evi_failure *failure, char reason[EVI_MESSAGE_BYTES])
{
    if (failure->reason) {
        snprintf(reason, EVI_MESSAGE_BYTES, "%s", failure->reason);
        failure->reason = reason;
    } else if (failure->code && strchr(failure->origin, '(')) { /* a user's own name is in the parentheses */
        failure->origin = "a user's kernel";
    }
    for (size_t i = 0; failure->code && i < graph->names.count; i++)
        if (failure->origin == graph->names.items[i])
            failure->origin = "a deferred operation";
}

evi_event_state evi_event_poll(evcl_event event, evi_failure *failure, char reason[EVI_MESSAGE_BYTES])
{
    evi_context *context = evi_context_enter(event.private_.context, NULL);
    if (!context)
        return EVI_EVENT_ORPHANED;
    evi_event_state state = poll_locked(context, evi_ticket_of(event), EVI_BY_APPLICATION, failure);
    detach(&context->graph, failure, reason);
    evi_context_leave(context);
    return state;
}

bool evi_event_check_nodeless(evcl_event event, const char *subject, evi_error *error)
{
    if (evi_event_is_recorded(event))
        return evi_fail(error, EVCL_ERROR_ARGUMENT,
                        "%s is of a recorded operation, and only has a meaning within that recording",
                        subject);
    evcl_status status = event.private_.serial ? EVCL_OK : (evcl_status)event.private_.slot;
    return status == EVCL_OK ||
           evi_fail(error, status,
                    "%s is of a call that was refused: %s; evcl_message() of its queue has the cause",
                    subject, evcl_status_string(status));
}

static bool check_outcome(evi_event_state state, const evi_failure *failure, const char *subject,
                          evi_error *error)
{
    if (state == EVI_EVENT_ORPHANED && evi_registry_before_driver_use(error))
        evi_error_set(error, EVCL_ERROR_HANDLE, "%s belongs to a context that was destroyed", subject);
    if (failure->code)
        evi_failure_explain(failure, subject, error);
    return state != EVI_EVENT_ORPHANED && !failure->code;
}

static evi_node *create_bridge(evi_context *context, evcl_event source, bool with_ancestors, evi_error *error)
{
    evi_tickets ancestors;
    evi_small_vector_init(&ancestors);
    evi_node *bridge = NULL;
    if (!with_ancestors || evi_ancestors_at_home(context, source, &ancestors) || evi_fail_host_memory(error))
        bridge = create_root(context, EVI_NODE_BRIDGE, "an event of another context", NULL, ancestors.items,
                             ancestors.count, error);
    if (bridge)
        bridge->foreign_source = source;
    evi_vector_free(&ancestors);
    return bridge;
}

static bool resolve(evi_context *context, evcl_event event, bool with_ancestors, const char *subject,
                    evi_ticket *ticket, evi_error *error)
{
    *ticket = (evi_ticket){0};
    if (!evi_event_has_node(event))
        return evi_event_check_nodeless(event, subject, error);
    evi_failure failure = {0};
    char reason[EVI_MESSAGE_BYTES];
    evi_event_state state;
    bool own = event.private_.context == context->id;
    if (own) {
        /* One in flight is polled with the other edges, when its call is submitted. */
        bool in_flight = evi_dag_find(&context->graph, evi_ticket_of(event));
        state = in_flight ? EVI_EVENT_PENDING
                          : poll_locked(context, evi_ticket_of(event), EVI_BY_LIBRARY, &failure);
    } else {
        evi_context_unlock(context); /* no thread holds the locks of two contexts */
        state = evi_event_poll(event, &failure, reason);
        evi_context_lock(context);
    }
    if (own) /* even if it has ended, since a trace shows the edge */
        *ticket = evi_ticket_of(event);
    if (state != EVI_EVENT_PENDING)
        return check_outcome(state, &failure, subject, error);
    evi_node *node = own ? evi_dag_find(&context->graph, evi_ticket_of(event))
                         : create_bridge(context, event, with_ancestors, error);
    if (node)
        *ticket = node->ticket;
    return node != NULL;
}

bool evi_event_resolve(evi_context *context, evcl_event event, const char *subject, evi_ticket *ticket,
                       evi_error *error)
{
    return resolve(context, event, context->checks_edges, subject, ticket, error);
}

bool evi_event_resolve_plainly(evi_context *context, evcl_event event, const char *subject,
                               evi_ticket *ticket, evi_error *error)
{
    return resolve(context, event, false, subject, ticket, error);
}

/* True unless it is pending. */
static bool inspect(evcl_event event, bool wait, const char *subject, evi_error *error)
{
    if (!evi_event_has_node(event)) {
        evi_event_check_nodeless(event, subject, error);
        return true;
    }
    evi_failure failure = {0};
    char reason[EVI_MESSAGE_BYTES];
    evi_event_state state = EVI_EVENT_ORPHANED;
    evi_context *context = evi_context_enter(event.private_.context, NULL);
    if (context) {
        if (wait) {
            context->counters.host_waits++;
            evi_dag_wait(context, evi_ticket_of(event));
        }
        state = poll_locked(context, evi_ticket_of(event), EVI_BY_APPLICATION, &failure);
        detach(&context->graph, &failure, reason);
        evi_context_leave(context);
    }
    check_outcome(state, &failure, subject, error);
    return state != EVI_EVENT_PENDING;
}

bool evi_event_wait(evcl_event event, const char *subject, evi_error *error)
{
    inspect(event, true, subject, error);
    return error->status == EVCL_OK;
}

evcl_status evcl_wait(evcl_event event)
{
    evi_error error;
    evi_error_init(&error, __func__);
    inspect(event, true, "the event", &error);
    return evi_error_report(&error);
}

bool evi_wait_list_check(const evcl_wait_list *list, evi_error *error)
{
    return !list || !list->count || list->events ||
           evi_fail(error, EVCL_ERROR_ARGUMENT, "the wait list has a count of %zu, but its events are NULL",
                    list->count);
}

evcl_status evcl_wait_all(const evcl_wait_list *events)
{
    evi_error error;
    evi_error_init(&error, __func__);
    if (events && evi_wait_list_check(events, &error))
        for (size_t i = 0; i < events->count; i++)
            inspect(events->events[i], true, "the event", &error);
    return evi_error_report(&error);
}

bool evcl_done(evcl_event event)
{
    evi_error ignored;
    evi_error_init(&ignored, NULL);
    return inspect(event, false, "the event", &ignored);
}

evcl_status evcl_event_status(evcl_event event)
{
    evi_error error;
    evi_error_init(&error, __func__);
    inspect(event, false, "the event", &error);
    return evi_error_report(&error);
}

evcl_event evcl_gate_create(evcl_context *ctx)
{
    evi_error error = {.operation = __func__};
    evcl_event gate = {0};
    evi_context *context = evi_context_enter(evi_id_of(ctx), &error);
    if (context) {
        const evi_node *root = evi_root_create(context, EVI_NODE_GATE, "a gate", NULL, &error);
        if (root)
            gate = evi_event_of(context, root->ticket);
        evi_context_leave(context);
    }
    return evi_error_report(&error) == EVCL_OK ? gate : evi_failed_event(error.status);
}

static evcl_status end_gate(evcl_event gate, evi_failure outcome, evi_error *error)
{
    evi_context *context = evi_event_has_node(gate) ? evi_context_enter(gate.private_.context, error) : NULL;
    if (context) {
        evi_node *node = evi_dag_find(&context->graph, evi_ticket_of(gate));
        if (node && node->kind == EVI_NODE_GATE)
            evi_root_conclude(context, node, outcome);
        else if (node)
            evi_error_set(error, EVCL_ERROR_ARGUMENT, "the event is that of %s, not a gate", node->name);
        evi_context_leave(context);
    }
    evi_event_check_nodeless(gate, "the gate", error);
    return evi_error_report(error);
}

evcl_status evcl_gate_open(evcl_event gate)
{
    return end_gate(gate, (evi_failure){0}, &(evi_error){.operation = __func__});
}

evcl_status evcl_gate_fail(evcl_event gate, evcl_status status, const char *reason)
{
    evi_error error = {.operation = __func__};
    if (status != EVCL_OK)
        return end_gate(gate, evi_failure_of(status, reason ? reason : evcl_status_string(status)), &error);
    evi_error_set(&error, EVCL_ERROR_ARGUMENT, "status is EVCL_OK, which is no failure");
    return evi_error_report(&error);
}
