#include "ops/indexing/picks.h"

#include "ir/promote.h"
#include "ops/operation.h"

#include <evcl/view.h>

bool evi_picks_of_subscript(evi_picks *picks, evi_call *call, const evi_request *request, const evcl_array *x)
{
    evi_operand array = evi_nested_operand(x), indices[EVCL_MAX_DIMS];
    for (size_t i = 0; i < request->list->count; i++)
        indices[i] = evi_nested_operand(&request->list->values[i]);
    return evi_picks_on_axes(picks, call, &array, (evi_axis_set)request->integers[0], indices,
                             (int)request->integers[1]);
}

static bool plan_store(evi_call *call, const evi_request *request)
{
    evi_operand values = evi_nested_operand(request->in[0]);
    evi_picks picks;
    if (!evi_picks_of_subscript(&picks, call, request, request->out[0]) ||
        !evi_check_scalar_fits(&values.view, picks.array.view.dtype, &call->error))
        return false;
    while (values.view.ndim > picks.shape.ndim && values.view.shape[0] == 1)
        values.view = evcl_index(values.view, 0, 0);
    if (!evi_broadcasts_to(&values.view, &picks.shape))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "a value of shape %s does not broadcast to shape %s",
                        EVI_ARRAY_SHAPE_TEXT(&values.view), EVI_SHAPE_TEXT(&picks.shape));
    return request->operation->variant ? evi_scatter_add(call, &picks, &values)
                                       : evi_scatter(call, &picks, &values, false);
}

const evi_operation evi_indexed_store = {
    .plan = plan_store, .parameters = TAKES(ARGUMENT(TARGET, "x")), .picks = true};
const evi_operation evi_indexed_add = {
    .plan = plan_store, .variant = true, .parameters = TAKES(ARGUMENT(TARGET, "x")), .picks = true};
