/* Between public events and the graph's tickets. A refused call's event has serial 0 and its status for a
 * slot. */
#ifndef EVI_EVENT_H
#define EVI_EVENT_H

#include "runtime/device/context.h"

static inline evcl_event evi_event_of(const evi_context *context, evi_ticket ticket)
{
    return (evcl_event){{context->id, ticket.slot, ticket.serial}};
}

static inline evcl_event evi_failed_event(evcl_status status)
{
    return (evcl_event){{.slot = status}};
}

/* The event of a recorded operation has this bit in its serial, the recording's id below it, and its step for
 * a slot. */
#define EVI_RECORDED_SERIAL (UINT64_C(1) << 63)

static inline bool evi_event_is_recorded(evcl_event event)
{
    return event.private_.serial & EVI_RECORDED_SERIAL;
}

/* Whether it names a node of its context's graph, in flight or retired. */
static inline bool evi_event_has_node(evcl_event event)
{
    return event.private_.serial && !evi_event_is_recorded(event);
}

/* For an event without a node: true only if it is complete. */
bool evi_event_check_nodeless(evcl_event event, const char *subject, evi_error *error);

static inline evi_ticket evi_ticket_of(evcl_event event)
{
    return (evi_ticket){.serial = event.private_.serial, .slot = event.private_.slot};
}

typedef enum evi_event_state {
    EVI_EVENT_PENDING,
    EVI_EVENT_ENDED,
    EVI_EVENT_ORPHANED /* its context is gone */
} evi_event_state;

/* For an event with a serial. It locks the event's context, so the caller must hold none. The failure's
 * reason, if it has one, is copied to `reason` to outlive that context. */
evi_event_state evi_event_poll(evcl_event event, evi_failure *failure, char reason[EVI_MESSAGE_BYTES]);

/* The node in `context` that stands for `event`, which is called `subject` in messages: serial 0 if there is
 * none, and perhaps retired. Refuses a failed event. It may drop the lock. */
bool evi_event_resolve(evi_context *context, evcl_event event, const char *subject, evi_ticket *ticket,
                       evi_error *error);

/* The same for an edge that no checked queue relies on, which spares the search of ancestry.h. */
bool evi_event_resolve_plainly(evi_context *context, evcl_event event, const char *subject,
                               evi_ticket *ticket, evi_error *error);

/* As evcl_wait(). The caller must hold no lock. */
bool evi_event_wait(evcl_event event, const char *subject, evi_error *error);

bool evi_wait_list_check(const evcl_wait_list *list, evi_error *error);

/* Adds a root. A bridge's `source`, if any, is retained. */
evi_node *evi_root_create(evi_context *context, evi_node_kind kind, const char *name, cl_event source,
                          evi_error *error);

#endif
