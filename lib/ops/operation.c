#include "ops/operation.h"

bool evi_perform(evi_call *call, const evi_request *request)
{
    call->out = request->out[0];
    return evi_call_ok(call) && request->operation->plan(call, request) && evi_call_ok(call);
}

evcl_event evi_call_end_performing(evi_call *call, const evi_request *request)
{
    evi_ticket ticket = evi_perform(call, request) ? evi_call_send(call) : (evi_ticket){0};
    for (int i = 1; !evi_call_ok(call) && i < EVI_MAX_OUTPUTS; i++)
        evi_call_poison(call, request->out[i]);
    return evi_call_conclude(call, ticket);
}
