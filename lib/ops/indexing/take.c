/* Gathers. */
#include "ops/indexing/operands.h"
#include "ops/indexing/picks.h"
#include "ops/operation.h"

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

/* The variant is whether it goes along an axis. */
static bool plan_take(evi_call *call, const evi_request *request)
{
    evi_operand source, output;
    evi_picks picks;
    return evi_call_input(call, "x", request->in[0], &source) &&
           evi_picks_of_take(&picks, call, &source, request->in[1],
                             request->operation->variant && !request->flattens, request->params) &&
           evi_call_output(call, picks.array.view.dtype, &picks.shape, &output) &&
           evi_gather(call, &output, &picks);
}

#define PARAMS evcl_take_params
EVI_OPERATION(take, "take|.take", plan_take, false,
              TAKES(ARGUMENT(ARRAY, "x|a"), ARGUMENT(INDICES, "indices"), FIELD(AXIS, "?axis", axes),
                    CHOICE("*mode", mode, EVI_INDEX_MODES)),
              .example = "take(v, n)");
EVI_OPERATION(take_along_axis, "take_along_axis", plan_take, true,
              TAKES(ARGUMENT(ARRAY, "x|arr"), ARGUMENT(INDICES, "indices"),
                    FIELD(AXIS_OR_NONE, "?axis", axes)),
              .example = "take_along_axis(v, n)");
