#include "ops/convolution/convolution.h"

#include "base/params.h"
#include "launch/copy.h"
#include "ops/indexing/operands.h"

#include <evcl/view.h>

#include <inttypes.h>

static bool check_list(evi_call *call, const char *name, const evcl_shape *list, int64_t least)
{
    if (list->ndim < 0 || list->ndim > EVCL_MAX_DIMS)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "%s has %d entries", name, list->ndim);
    for (int i = 0; i < list->ndim; i++)
        if (list->dims[i] < least)
            return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "%s is %s, but none may be below %" PRId64,
                            name, EVI_SHAPE_TEXT(list), least);
    return true;
}

/* Narrows the view to the elements that are kept. */
static bool narrow(evi_call *call, evcl_array *view, const evcl_shape *steps,
                   const evcl_subsample_params *given)
{
    evcl_subsample_params params;
    evcl_axes order;
    if (!evi_params_read(&params, sizeof params, given, &call->error) ||
        !evi_params_check_reserved(&params, &call->error) || !check_list(call, "steps", steps, 1) ||
        !check_list(call, "params.starts", &params.starts, 0) ||
        !evi_order_listed_last(call, &params.axes, steps->ndim, view->ndim, &order))
        return false;
    if (params.starts.ndim && params.starts.ndim != steps->ndim)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "there are %d steps, but %d starts", steps->ndim,
                        params.starts.ndim);
    for (int i = 0; i < steps->ndim; i++)
        *view = evcl_slice(*view, order.axis[order.count - steps->ndim + i],
                           params.starts.ndim ? params.starts.dims[i] : 0, EVCL_NONE, steps->dims[i]);
    return true;
}

bool evi_plan_subsample(evi_call *call, const evcl_array *x, const evcl_shape *steps,
                        const evcl_subsample_params *params)
{
    evi_operand kept;
    if (!evi_call_input(call, "x", x, &kept) || !narrow(call, &kept.view, steps, params))
        return false;
    const evcl_shape shape = evi_array_shape(&kept.view);
    return evi_produce(call, evi_own_dtype(call, x), &shape, "x", &kept);
}

bool evi_plan_subsample_adjoint(evi_call *call, const evcl_array *y, const evcl_shape *shape,
                                const evcl_shape *steps, const evcl_subsample_params *params)
{
    evi_operand source, out;
    if (!evi_call_input(call, "y", y, &source) || !evi_call_output(call, evi_own_dtype(call, y), shape, &out))
        return false;
    evi_operand kept = out;
    if (!narrow(call, &kept.view, steps, params))
        return false;
    const evcl_shape expected = evi_array_shape(&kept.view);
    if (!evi_array_has_shape(y, &expected))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "y has shape %s, but shape %s subsamples to %s",
                        EVI_ARRAY_SHAPE_TEXT(y), EVI_SHAPE_TEXT(shape), EVI_SHAPE_TEXT(&expected));
    return evi_keep_apart(call, &source, &out) &&
           evi_copy(call, &out, &(evi_operand){evcl_int(0), EVI_NO_BUFFER}) && evi_copy(call, &kept, &source);
}

evcl_event evcl_subsample(evcl_queue *q, evcl_array *out, evcl_array x, evcl_shape steps,
                          const evcl_subsample_params *params, const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        evi_plan_subsample(&call, &x, &steps, params);
    return evi_call_end(&call);
}

evcl_event evcl_subsample_adjoint(evcl_queue *q, evcl_array *out, evcl_array y, evcl_shape shape,
                                  evcl_shape steps, const evcl_subsample_adjoint_params *params,
                                  const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        evi_plan_subsample_adjoint(&call, &y, &shape, &steps, params);
    return evi_call_end(&call);
}
