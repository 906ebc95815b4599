#include "ops/convolution/convolution.h"

bool evi_check_border(evi_call *call, evcl_border border)
{
    return (unsigned)border <= EVCL_BORDER_REFLECT ||
           evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "params.border is %d, which is no border",
                    (int)border);
}

bool evi_order_listed_last(evi_call *call, const evcl_axes *listed, int count, int ndim, evcl_axes *order)
{
    evi_axis_set set = 0;
    if (count > ndim)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "it runs along %d axes, but the array has %d", count,
                        ndim);
    if (listed->count && !evi_axes_check(listed, ndim, &set, &call->error))
        return false;
    if (listed->count && EVI_MAX(listed->count, 0) != count)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "it runs along %d axes, but params.axes lists %d",
                        count, EVI_MAX(listed->count, 0));
    *order = EVCL_DEFAULT_AXES;
    for (int axis = 0; axis < ndim; axis++)
        if (!evi_has_axis(set, axis))
            order->axis[order->count++] = axis;
    for (int i = 0; i < listed->count; i++)
        order->axis[order->count++] = evi_axis_normalise(listed->axis[i], ndim);
    return true;
}
