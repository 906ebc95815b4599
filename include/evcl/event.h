/* Events and wait lists. Everything here is thread-safe. */
#ifndef EVCL_EVENT_H
#define EVCL_EVENT_H

#include <evcl/base.h>

/* A ticket for one operation. Copy it, keep it or ignore it: there is nothing to release. A zeroed event is
 * complete. An event can be asked about, and remembers a failure on the device, for as long as its context
 * lives; after that it is an error. */
typedef struct evcl_event {
    struct {
        uint32_t context, slot;
        uint64_t serial;
    } private_;
} evcl_event;

/* What an operation starts after: NULL, EVCL_AFTER(e1, e2) or &(evcl_wait_list){count, events}. The call
 * copies it. It may hold events of any live context. A call that lists a failed event is refused. */
typedef struct evcl_wait_list {
    size_t count;
    const evcl_event *events;
} evcl_wait_list;

#ifdef __cplusplus
#include <initializer_list>
namespace evcl_detail
{
inline evcl_wait_list after(std::initializer_list<evcl_event> events)
{
    return evcl_wait_list{events.size(), events.begin()};
}
} // namespace evcl_detail
#define EVCL_AFTER(...) (evcl_detail::address(evcl_detail::after({__VA_ARGS__})))
#else
#define EVCL_AFTER(...) \
    (&(const evcl_wait_list){EVCL_COUNT_OF(evcl_event, __VA_ARGS__), (const evcl_event[]){__VA_ARGS__}})
#endif

/* Blocks until the operation has ended. It fails if the call was refused, or if the operation or anything
 * that it depended on failed on the device; evcl_message(NULL) then says which. */
EVCL_API evcl_status evcl_wait(evcl_event event);

/* Blocks until all have ended, and returns the first failure. */
EVCL_API evcl_status evcl_wait_all(const evcl_wait_list *events);

/* Whether evcl_wait() would return at once, with success or failure. It never blocks. */
EVCL_API bool evcl_done(evcl_event event);

/* The failure known so far, if any. It never blocks: work in flight is EVCL_OK. */
EVCL_API evcl_status evcl_event_status(evcl_event event);

/* Has `callback` called once, with the event's outcome, after it has ended. It runs on the context's helper
 * thread, mostly within a millisecond and at the latest while the context is destroyed; for a zeroed or
 * refused event, it runs at once on this thread. It may enqueue work and open gates, but must not block or
 * destroy the context. */
EVCL_API evcl_status evcl_on_complete(evcl_event event, void (*callback)(evcl_status status, void *user),
                                      void *user);

/* One event that follows all of `wait_for`. */
EVCL_API evcl_event evcl_join(evcl_queue *q, const evcl_wait_list *wait_for);

/* A gate is an event that the application completes, with evcl_gate_open() from any thread. Any number may be
 * closed, and each holds up only the work behind it. Opening it again does nothing, and destroying its
 * context opens it. */
EVCL_API evcl_event evcl_gate_create(evcl_context *ctx);
EVCL_API evcl_status evcl_gate_open(evcl_event gate);

/* Ends a gate with a failure, of any status but EVCL_OK. `reason` is copied, and appears in the messages.
 * What waits for the gate fails as it does after a failure on the device. A gate that has ended stays as it
 * is. */
EVCL_API evcl_status evcl_gate_fail(evcl_event gate, evcl_status status, const char *reason);

#endif
