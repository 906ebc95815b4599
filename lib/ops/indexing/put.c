/* The public scatters. */
#include "base/params.h"
#include "ir/promote.h"
#include "ops/indexing/indexing.h"
#include "ops/indexing/picks.h"

static bool take_target(evi_call *call, evi_operand *target)
{
    const evcl_array *out = evi_call_existing_output(call);
    if (!out)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "out is a zeroed array, which has no elements to index; use evcl_zeros first");
    const evcl_shape shape = evi_array_shape(out);
    return evi_call_writable(call, "out", out, target) &&
           evi_call_check_output(call, "out", out, out->dtype, &shape);
}

static bool take_values(evi_call *call, const evi_picks *picks, const evcl_array *values, evi_operand *source)
{
    if (!evi_call_input(call, "values", values, source))
        return false;
    const evcl_array *target = &picks->array.view, *operands[] = {values, target};
    evcl_dtype dtype = values->flags & EVCL_ARRAY_WEAK
                           ? evi_promote(EVI_PROMOTE_COMMON, operands, 2, call->context->default_float)
                           : values->dtype;
    if (!evi_casts_same_kind(dtype, target->dtype))
        return evi_fail(
            &call->error, EVCL_ERROR_DTYPE,
            "values of dtype %s cannot go into out, of dtype %s, under same_kind casting; use evcl_astype",
            evcl_dtype_name(dtype), evcl_dtype_name(target->dtype));
    if (!evi_broadcasts_to(values, &picks->shape))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "values, of shape %s, does not broadcast to shape %s, which the indices pick",
                        EVI_ARRAY_SHAPE_TEXT(values), EVI_SHAPE_TEXT(&picks->shape));
    return evi_check_scalar_fits(values, target->dtype, &call->error);
}

static bool take_operands(evi_call *call, const evcl_array *indices, const evcl_array *values,
                          bool along_axis, const evcl_take_params *params, evi_picks *picks,
                          evi_operand *source)
{
    evi_operand target;
    return take_target(call, &target) &&
           evi_picks_of_take(picks, call, &target, indices, along_axis, params) &&
           take_values(call, picks, values, source);
}

bool evi_plan_put(evi_call *call, const evcl_array *indices, const evcl_array *values, bool along_axis,
                  const evcl_put_params *params)
{
    evcl_put_params ours;
    evi_picks picks;
    evi_operand source;
    return evi_params_read_padded(&ours, params, &call->error) &&
           take_operands(call, indices, values, along_axis,
                         &(evcl_take_params){.axes = ours.axes, .mode = ours.mode}, &picks, &source) &&
           evi_scatter(call, &picks, &source, ours.unique);
}

bool evi_plan_scatter_add(evi_call *call, const evcl_array *indices, const evcl_array *values,
                          bool along_axis, const evcl_take_params *params)
{
    evcl_take_params ours;
    evi_picks picks;
    evi_operand source;
    return evi_params_read(&ours, sizeof ours, params, &call->error) &&
           take_operands(call, indices, values, along_axis, &ours, &picks, &source) &&
           evi_scatter_add(call, &picks, &source);
}

#define DEFINE(name, plan, along_axis)                                                            \
    evcl_event evcl_##name(evcl_queue *q, evcl_array *out, evcl_array indices, evcl_array values, \
                           const evcl_##name##_params *params, const evcl_wait_list *wait_for)    \
    {                                                                                             \
        evi_call call;                                                                            \
        if (evi_call_begin(&call, __func__, q, out, wait_for))                                    \
            plan(&call, &indices, &values, along_axis, params);                                   \
        return evi_call_end(&call);                                                               \
    }

DEFINE(put, evi_plan_put, false)
DEFINE(put_along_axis, evi_plan_put, true)
DEFINE(scatter_add, evi_plan_scatter_add, false)
DEFINE(scatter_add_along_axis, evi_plan_scatter_add, true)
