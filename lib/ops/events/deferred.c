/* Operations that others carry out. Each is an external access that is ended at once, behind a gate. */
#include "base/params.h"
#include "runtime/order/event.h"
#include "runtime/order/hold.h"
#include "runtime/submit/external_access.h"
#include "runtime/submit/submit.h"

#include <evcl/deferred.h>

static bool take_name(evi_call *call, const char *name)
{
    if (!name || !evi_name_check(name, &call->error))
        return evi_call_ok(call);
    const char *kept = evi_dag_keep_name(&call->context->graph, name);
    if (kept)
        call->error.operation = kept;
    return kept || evi_fail_host_memory(&call->error);
}

static bool take_arrays(evi_call *call, const evcl_defer_params *params)
{
    evi_operand operand;
    if ((params->input_count && !params->inputs) || (params->output_count && !params->outputs))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "a list in params is NULL, but its count is not 0");
    for (size_t i = 0; i < params->input_count && evi_call_ok(call); i++)
        evi_call_lend(call, params->input_count == 1 ? "x" : "an input", &params->inputs[i], false, &operand);
    for (size_t i = 0; i < params->output_count && evi_call_ok(call); i++)
        evi_call_output_to(call, params->output_count == 1 ? "out" : "an output", params->outputs[i].array,
                           params->outputs[i].dtype, &params->outputs[i].shape, &operand);
    return evi_call_ok(call);
}

static evi_ticket defer(evi_call *call, evcl_deferred *work)
{
    evi_context *context = call->context;
    evi_submit_make_room(call->queue);
    call->must_enqueue = call->queue->wrapped; /* which may hold the application's own commands */
    evi_external_access *external_access = evi_external_access_begin(call);
    if (!external_access)
        return (evi_ticket){0};
    const evi_ticket ready = external_access->begun;
    evi_node *gate = evi_root_create(context, EVI_NODE_GATE, "a gate", NULL, &call->error);
    call->edges.count = 0;
    if (gate) {
        gate->awaited = true;
        call->edges.items[call->edges.count++] = gate->ticket; /* a small vector always has room for one */
    }
    evi_ticket ended = evi_external_access_end(call, external_access);
    if (gate && evi_call_ok(call))
        *work = (evcl_deferred){evi_event_of(context, ready), evi_event_of(context, gate->ticket)};
    else if (gate)
        evi_root_open(context, gate);
    return ended;
}

evcl_event evcl_defer(evcl_queue *q, evcl_deferred *work, const evcl_defer_params *params,
                      const evcl_wait_list *wait_for)
{
    evi_call call;
    evcl_defer_params given = {0};
    evi_ticket ended = {0};
    if (work)
        *work = (evcl_deferred){0};
    /* The wait list comes after the name, which its errors should carry. */
    evi_call_begin(&call, __func__, q, NULL, NULL);
    if (evi_params_read(&given, sizeof given, params, &call.error) && evi_call_ok(&call) &&
        take_name(&call, given.name) && evi_call_take_wait_list(&call, wait_for) &&
        (work || evi_fail(&call.error, EVCL_ERROR_ARGUMENT, "work is NULL")) &&
        evi_call_check_not_recording(&call) && take_arrays(&call, &given))
        ended = defer(&call, work);
    for (size_t i = 0; !evi_call_ok(&call) && given.outputs && i < given.output_count; i++)
        evi_call_poison(&call, given.outputs[i].array);
    return evi_call_conclude(&call, ended);
}

evcl_event evcl_refuse(evcl_queue *q, const evcl_array *out, evcl_status status, const char *message)
{
    evi_call call;
    if (q)
        evi_call_begin(&call, NULL, q, NULL, NULL);
    else
        evi_call_init(&call, NULL, NULL);
    if (status == EVCL_OK)
        evi_error_set(&call.error, EVCL_ERROR_ARGUMENT, "%s: status is EVCL_OK, which is no failure",
                      __func__);
    evi_error_set(&call.error, status, "%s", message ? message : evcl_status_string(status));
    evi_call_poison(&call, out);
    return evi_call_end(&call);
}
