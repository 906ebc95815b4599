#include "ops/convolution/convolution.h"

#include "launch/copy.h"
#include "ops/indexing/operands.h"
#include "ops/operation.h"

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
                   const evcl_subsample_params *params)
{
    evcl_axes order;
    if (!check_list(call, "steps", steps, 1) || !check_list(call, "params.starts", &params->starts, 0) ||
        !evi_order_listed_last(call, &params->axes, steps->ndim, view->ndim, &order))
        return false;
    if (params->starts.ndim && params->starts.ndim != steps->ndim)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "there are %d steps, but %d starts", steps->ndim,
                        params->starts.ndim);
    for (int i = 0; i < steps->ndim; i++)
        *view = evcl_slice(*view, order.axis[order.count - steps->ndim + i],
                           params->starts.ndim ? params->starts.dims[i] : 0, EVCL_NONE, steps->dims[i]);
    return true;
}

static bool plan_subsample(evi_call *call, const evi_request *request)
{
    const evcl_array *x = request->in[0];
    evi_operand kept;
    if (!evi_call_input(call, "x", x, &kept) ||
        !narrow(call, &kept.view, request->shapes[0], request->params))
        return false;
    const evcl_shape shape = evi_array_shape(&kept.view);
    return evi_produce(call, evi_own_dtype(call, x), &shape, "x", &kept);
}

static bool plan_subsample_adjoint(evi_call *call, const evi_request *request)
{
    const evcl_array *y = request->in[0];
    const evcl_shape *shape = request->shapes[0];
    evi_operand source, out;
    if (!evi_call_input(call, "y", y, &source) || !evi_call_output(call, evi_own_dtype(call, y), shape, &out))
        return false;
    evi_operand kept = out;
    if (!narrow(call, &kept.view, request->shapes[1], request->params))
        return false;
    const evcl_shape expected = evi_array_shape(&kept.view);
    if (!evi_array_has_shape(y, &expected))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "y has shape %s, but shape %s subsamples to %s",
                        EVI_ARRAY_SHAPE_TEXT(y), EVI_SHAPE_TEXT(shape), EVI_SHAPE_TEXT(&expected));
    return evi_keep_apart(call, &source, &out) &&
           evi_copy(call, &out, &(evi_operand){evcl_int(0), EVI_NO_BUFFER}) && evi_copy(call, &kept, &source);
}

#define PARAMS evcl_subsample_params
#define BY_STEPS ARGUMENT(SHAPE, "steps"), FIELD(SHAPE, "?starts", starts), FIELD(AXES, "*axes", axes)
EVI_OPERATION(subsample, "evcl.subsample", plan_subsample, 0, TAKES(ARGUMENT(ARRAY, "x"), BY_STEPS),
              "evcl.subsample(v, 2)", .lowers = true);
EVI_OPERATION(subsample_adjoint, "evcl.subsample_adjoint", plan_subsample_adjoint, 0,
              TAKES(ARGUMENT(ARRAY, "y"), ARGUMENT(SHAPE, "shape"), BY_STEPS),
              .example = "evcl.subsample_adjoint(m, (16, 32), 2)");
