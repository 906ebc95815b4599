#include "ops/selection/selection.h"

#include "ops/indexing/operands.h"

evcl_event evcl_nonzero(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_selection_params *params,
                        const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        evi_plan_nonzero(&call, &(evi_selection_request){params, false, NULL}, &x);
    return evi_call_end(&call);
}

evcl_event evcl_nonzero_bounded(evcl_queue *q, evcl_array *out, evcl_array *count, evcl_array x,
                                const evcl_selection_params *params, const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        evi_plan_nonzero(&call, &(evi_selection_request){params, true, count}, &x);
    return evi_call_end_with(&call, &count, 1);
}

evcl_event evcl_flatnonzero(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_selection_params *params,
                            const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        evi_plan_flatnonzero(&call, &(evi_selection_request){params, false, NULL}, &x);
    return evi_call_end(&call);
}

evcl_event evcl_flatnonzero_bounded(evcl_queue *q, evcl_array *out, evcl_array *count, evcl_array x,
                                    const evcl_selection_params *params, const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        evi_plan_flatnonzero(&call, &(evi_selection_request){params, true, count}, &x);
    return evi_call_end_with(&call, &count, 1);
}

evcl_event evcl_select_by_mask(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array mask,
                               const evcl_selection_params *params, const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        evi_plan_select_by_mask(&call, &(evi_selection_request){params, false, NULL}, &x, &mask);
    return evi_call_end(&call);
}

evcl_event evcl_select_by_mask_bounded(evcl_queue *q, evcl_array *out, evcl_array *count, evcl_array x,
                                       evcl_array mask, const evcl_selection_params *params,
                                       const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        evi_plan_select_by_mask(&call, &(evi_selection_request){params, true, count}, &x, &mask);
    return evi_call_end_with(&call, &count, 1);
}

evcl_event evcl_assign_by_mask(evcl_queue *q, evcl_array *x, evcl_array mask, evcl_array values,
                               const evcl_selection_params *params, const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, x, wait_for))
        evi_plan_assign_by_mask(&call, &(evi_selection_request){params, false, NULL}, &mask, &values);
    return evi_call_end(&call);
}

evcl_event evcl_assign_by_mask_bounded(evcl_queue *q, evcl_array *x, evcl_array *count, evcl_array mask,
                                       evcl_array values, const evcl_selection_params *params,
                                       const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, x, wait_for))
        evi_plan_assign_by_mask(&call, &(evi_selection_request){params, true, count}, &mask, &values);
    return evi_call_end_with(&call, &count, 1);
}

evcl_event evcl_partition_by_mask(evcl_queue *q, evcl_array *out, evcl_array *count, evcl_array x,
                                  evcl_array mask, const evcl_selection_params *params,
                                  const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        evi_plan_partition_by_mask(&call, &(evi_selection_request){params, true, count}, &x, &mask);
    return evi_call_end_with(&call, &count, 1);
}
