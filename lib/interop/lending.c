/* Mapping arrays to the host, and lending them to other OpenCL code. */
#include "base/params.h"
#include "ops/transfer/transfer.h"
#include "runtime/order/event.h"
#include "runtime/order/runs.h"
#include "runtime/submit/external_access.h"
#include "runtime/submit/submit.h"

#include <evcl/host_memory.h>

/* Begins the call that ends an external access. It takes every valid event, whatever errors the queue or the
 * others have.
 */
static bool begin_ending(evi_call *call, const char *name, evcl_queue *q, const evcl_wait_list *wait_for)
{
    evi_call_begin(call, name, q, NULL, NULL);
    if (call->queue && !call->queue->recording && evi_wait_list_check(wait_for, &call->error))
        for (size_t i = 0; wait_for && i < wait_for->count; i++)
            evi_call_take_wait_list(call, EVCL_AFTER(wait_for->events[i]));
    evi_call_check_not_recording(call);
    return call->queue != NULL;
}

static evi_ticket map(evi_call *call, void **first, const evcl_array *x, evcl_map_access access)
{
    evi_operand operand;
    evi_range extent;
    if (access != EVCL_MAP_READ && access != EVCL_MAP_READ_WRITE)
        evi_error_set(&call->error, EVCL_ERROR_ARGUMENT,
                      "access is %d, not EVCL_MAP_READ or EVCL_MAP_READ_WRITE", (int)access);
    if (!evi_call_check_not_recording(call) ||
        !evi_call_lend(call, "x", x, access == EVCL_MAP_READ_WRITE, &operand) ||
        !evi_array_extent(x, &extent))
        return (evi_ticket){0};
    if (extent.begin == extent.end)
        return evi_submit(call);
    evi_submit_make_room(call->queue);
    /* The driver gives the address when it gets the command, so that cannot be held on the host. */
    if (call->context->graph.gated_count && !call->queue->wrapped &&
        (call->lane = evi_lanes_choose_foreign(call->queue, &call->edges, &call->error)) < 0)
        return (evi_ticket){0};
    evi_call_add_command(call, &(evi_command){.kind = EVI_COMMAND_MAP,
                                              .buffer_count = 1,
                                              .buffers = {operand.buffer},
                                              .maps_for_writing = access == EVCL_MAP_READ_WRITE,
                                              .offset = (size_t)extent.begin,
                                              .bytes = (size_t)(extent.end - extent.begin)});
    call->must_enqueue = true;
    evi_external_access *external_access = evi_external_access_begin(call);
    if (!external_access)
        return (evi_ticket){0};
    external_access->mapping = call->commands.items[0].host;
    *first = external_access->first =
        (char *)external_access->mapping + (x->offset * (int64_t)evi_dtype_size(x->dtype) - extent.begin);
    return external_access->begun;
}

evcl_status evcl_map(evcl_queue *q, void **first, evcl_array x, evcl_map_access access,
                     const evcl_wait_list *wait_for)
{
    evi_call call;
    void *mapped = NULL;
    bool begun = evi_call_begin(&call, __func__, q, NULL, wait_for) &&
                 (first || evi_fail(&call.error, EVCL_ERROR_ARGUMENT, "first is NULL"));
    evcl_event event = evi_call_conclude(&call, begun ? map(&call, &mapped, &x, access) : (evi_ticket){0});
    if (evi_call_ok(&call) && !evi_event_wait(event, "the mapping", &call.error) && mapped)
        evcl_unmap(q, mapped, NULL);
    if (first)
        *first = evi_call_ok(&call) ? mapped : NULL;
    return evi_report_late(q, &call.error);
}

evcl_event evcl_unmap(evcl_queue *q, void *first, const evcl_wait_list *wait_for)
{
    evi_call call;
    if (!begin_ending(&call, __func__, q, wait_for) || !first)
        return evi_call_end(&call);
    EVI_LIST_EACH (external_access, &call.context->external_accesses, evi_external_access, link)
        if (external_access->first == first)
            return evi_call_conclude(&call, evi_external_access_end(&call, external_access));
    evi_error_set(&call.error, EVCL_ERROR_HANDLE,
                  "the pointer is not from evcl_map for this context, or was unmapped");
    return evi_call_end(&call);
}

static bool lend_all(evi_call *call, const evcl_array *arrays, size_t count, bool write)
{
    evi_operand operand;
    if (count && !arrays)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "params.%s is NULL, but its count is %zu",
                        write ? "writes" : "reads", count);
    for (size_t i = 0; i < count && evi_call_ok(call); i++)
        evi_call_lend(call, write ? "an array in params.writes" : "an array in params.reads", &arrays[i],
                      write, &operand);
    return evi_call_ok(call);
}

static void begin_foreign(evi_call *call, evcl_foreign *foreign, const evcl_foreign_params *given)
{
    evcl_foreign_params params;
    evi_submit_make_room(call->queue);
    if (!evi_call_check_not_recording(call) ||
        !evi_params_read(&params, sizeof params, given, &call->error) ||
        !lend_all(call, params.reads, params.read_count, false) ||
        !lend_all(call, params.writes, params.write_count, true))
        return;
    /* Only the application's own queue keeps the order with its own commands. */
    call->lane = call->queue->wrapped && call->queue->lanes_in_order
                     ? 0
                     : evi_lanes_choose_foreign(call->queue, &call->edges, &call->error);
    call->must_enqueue = true;
    evi_external_access *external_access = call->lane >= 0 ? evi_external_access_begin(call) : NULL;
    if (!external_access)
        return;
    external_access->id = ++call->context->last_id;
    external_access->queue = call->queue;
    external_access->lane = call->lane;
    cl_event ready = evi_node_event(evi_dag_find(&call->context->graph, external_access->begun));
    if (!evi_cl_check(&call->error, "clRetainEvent", clRetainEvent(ready))) {
        evi_external_access_release(call->context, external_access);
        return;
    }
    external_access->ready = ready;
    evi_lane *lane = &call->queue->lanes.items[call->lane];
    lane->lent = true;
    *foreign = (evcl_foreign){.queue = lane->cl,
                              .wait_count = 1,
                              .wait_list = &external_access->ready,
                              .private_ = {call->context->id, external_access->id}};
}

evcl_status evcl_foreign_begin(evcl_queue *q, evcl_foreign *foreign, const evcl_foreign_params *params,
                               const evcl_wait_list *wait_for)
{
    evi_call call;
    if (foreign)
        *foreign = (evcl_foreign){0};
    if (evi_call_begin(&call, __func__, q, NULL, wait_for) &&
        (foreign || evi_fail(&call.error, EVCL_ERROR_ARGUMENT, "foreign is NULL")))
        begin_foreign(&call, foreign, params);
    evi_call_conclude(&call, (evi_ticket){0});
    return evi_error_report(&call.error);
}

evcl_event evcl_foreign_end(evcl_queue *q, evcl_foreign *foreign, const evcl_wait_list *wait_for)
{
    evi_call call;
    if (begin_ending(&call, __func__, q, wait_for) && foreign)
        EVI_LIST_EACH (external_access, &call.context->external_accesses, evi_external_access, link)
            if (external_access->queue == call.queue && foreign->private_[0] == call.context->id &&
                foreign->private_[1] == external_access->id) {
                evi_ticket end = evi_external_access_end(&call, external_access);
                if (end.serial)
                    *foreign = (evcl_foreign){0};
                return evi_call_conclude(&call, end);
            }
    evi_error_set(&call.error, EVCL_ERROR_HANDLE, "foreign is not an access that is open on this queue");
    return evi_call_end(&call);
}
