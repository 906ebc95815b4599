#include "ops/reduction/reduction.h"

bool evi_reduction_output(evi_reduction *reduction, evcl_dtype dtype, evi_axis_set unit_axes)
{
    evcl_shape kept = reduction->shape;
    for (int axis = 0; axis < kept.ndim; axis++)
        kept.dims[axis] = evi_has_axis(reduction->axes, axis) ? 1 : kept.dims[axis];
    evcl_shape result = {.ndim = kept.ndim - (unit_axes ? 0 : __builtin_popcount(reduction->axes))};
    int source[EVCL_MAX_DIMS]; /* the loop's axis behind each of the result's, or -1 */
    for (int axis = 0, next = 0; axis < result.ndim; axis++) {
        while (evi_has_axis(reduction->axes, next))
            next++;
        source[axis] = evi_has_axis(unit_axes, axis) ? -1 : next++;
        result.dims[axis] = source[axis] < 0 ? 1 : kept.dims[source[axis]];
    }
    evi_operand given;
    if (!evi_call_output(reduction->call, dtype, &result, &given))
        return false;
    reduction->output = given;
    evcl_array *view = &reduction->output.view;
    view->ndim = kept.ndim;
    for (int axis = 0; axis < kept.ndim; axis++) {
        view->shape[axis] = kept.dims[axis];
        view->strides[axis] = 0;
    }
    for (int axis = 0; axis < result.ndim; axis++)
        if (source[axis] >= 0)
            view->strides[source[axis]] = given.view.strides[axis];
    return true;
}
