/* Gathers. */
#include "base/params.h"
#include "ops/indexing/indexing.h"
#include "ops/indexing/operands.h"
#include "ops/indexing/picks.h"

bool evi_gather(evi_call *call, const evi_operand *to, const evi_picks *picks)
{
    static const evi_function load_if = {.name = "load_if", .file = "item/anywhere.cl"};
    bool converts = to->view.dtype != picks->array.view.dtype;
    const evi_operand target = converts ? *to : evi_as_bits(to);
    const evi_operand source = converts ? picks->array : evi_as_bits(&picks->array);
    evi_task task;
    evi_body *body = evi_task_begin(&task, call, &picks->shape, 0);
    const evi_location location = evi_picks_locate(&task, picks);
    const evi_ref arguments[] = {evi_body_constant(body, source.view.dtype, EVI_ZERO),
                                 evi_task_pointer(&task, &source, false), location.offset, location.valid};
    evi_ref load = evi_task_call(&task, &load_if, source.view.dtype, arguments, EVI_COUNT(arguments));
    evi_task_write(&task, &target, evi_task_result(&task, load, 0));
    return evi_task_launch(&task) && evi_picks_check_if_empty(call, picks);
}

static bool plan(evi_call *call, const evcl_array *x, const evcl_array *indices, bool along_axis,
                 const evcl_take_params *given)
{
    evcl_take_params params;
    evi_operand source, output;
    evi_picks picks;
    return evi_params_read(&params, sizeof params, given, &call->error) &&
           evi_call_input(call, "x", x, &source) &&
           evi_picks_of_take(&picks, call, &source, indices, along_axis, &params) &&
           evi_call_output(call, picks.array.view.dtype, &picks.shape, &output) &&
           evi_gather(call, &output, &picks);
}

bool evi_plan_take(evi_call *call, const evcl_array *x, const evcl_array *indices,
                   const evcl_take_params *params)
{
    return plan(call, x, indices, false, params);
}

bool evi_plan_take_along_axis(evi_call *call, const evcl_array *x, const evcl_array *indices,
                              const evcl_take_params *params)
{
    return plan(call, x, indices, true, params);
}

evcl_event evcl_take(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array indices,
                     const evcl_take_params *params, const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        evi_plan_take(&call, &x, &indices, params);
    return evi_call_end(&call);
}

evcl_event evcl_take_along_axis(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array indices,
                                const evcl_take_along_axis_params *params, const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        evi_plan_take_along_axis(&call, &x, &indices, params);
    return evi_call_end(&call);
}
