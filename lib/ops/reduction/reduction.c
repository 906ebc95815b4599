#include "ops/reduction/reduction.h"

#include "base/params.h"
#include "base/scalar.h"
#include "launch/formula.h"

bool evi_reduce_params_read(evi_call *call, evcl_reduce_params *ours, const evcl_reduce_params *theirs)
{
    if (!evi_params_read(ours, sizeof *ours, theirs, &call->error))
        return false;
    if (!evi_params_check_reserved(ours, &call->error))
        return false;
    return !ours->dtype || evi_call_check_dtype(call, ours->dtype);
}

void evi_reduction_count_terms(evi_reduction *reduction)
{
    reduction->terms = 1;
    for (int axis = 0; axis < reduction->shape.ndim; axis++)
        if (evi_has_axis(reduction->axes, axis))
            reduction->terms *= reduction->shape.dims[axis];
}

bool evi_reduction_plan(evi_reduction *reduction, evi_call *call, const evcl_array *x, const evcl_axes *axes,
                        bool keepdims)
{
    if (!evi_call_input(call, "x", x, &reduction->input) ||
        !evi_axes_check(axes, x->ndim, &reduction->axes, &call->error))
        return false;
    reduction->call = call;
    reduction->shape = evi_array_shape(x);
    reduction->unit_axes = keepdims ? reduction->axes : 0;
    evi_reduction_count_terms(reduction);
    return true;
}

evcl_shape evi_reduction_kept_shape(const evi_reduction *reduction)
{
    evcl_shape kept = reduction->shape;
    for (int axis = 0; axis < kept.ndim; axis++)
        if (evi_has_axis(reduction->axes, axis))
            kept.dims[axis] = 1;
    return kept;
}

bool evi_reduction_output(evi_reduction *reduction, evcl_dtype dtype)
{
    const evcl_shape kept = evi_reduction_kept_shape(reduction);
    evcl_shape result = {.ndim =
                             kept.ndim - (reduction->unit_axes ? 0 : __builtin_popcount(reduction->axes))};
    int source[EVCL_MAX_DIMS]; /* the loop's axis behind each of the result's, or -1 */
    for (int axis = 0, next = 0; axis < result.ndim; axis++) {
        while (evi_has_axis(reduction->axes, next))
            next++;
        source[axis] = evi_has_axis(reduction->unit_axes, axis) ? -1 : next++;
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

void evi_reduction_describe(const evi_reduction *reduction, const evi_reducer *reducer,
                            const evi_operand *inputs, int count)
{
    const evcl_dtype dtypes[] = {reducer->element, reducer->element};
    evi_formula *formula = evi_is_scalar(&inputs->view)
                               ? NULL
                               : evi_formula_begin(reduction->call, &reduction->shape, inputs, dtypes, count,
                                                   &reduction->output);
    if (!formula)
        return;
    formula->reduces = true;
    formula->reducer = *reducer;
    formula->axes = reduction->axes;
    formula->keepdims = reduction->unit_axes == reduction->axes;
    const evcl_array *kept = &reduction->output.view;
    evcl_array *view = &formula->output.view;
    view->ndim = 0;
    for (int axis = 0; axis < kept->ndim; axis++)
        if (formula->keepdims || !evi_has_axis(reduction->axes, axis)) {
            view->shape[view->ndim] = kept->shape[axis];
            view->strides[view->ndim++] = kept->strides[axis];
        }
}

evi_body *evi_reduction_begin_task(evi_reduction *reduction)
{
    return evi_task_begin(&reduction->task, reduction->call, &reduction->shape, reduction->axes);
}

bool evi_reduction_finish(evi_reduction *reduction, evi_ref value, evcl_dtype dtype)
{
    evi_task_write(&reduction->task, &reduction->output,
                   evi_body_cast(&reduction->task.kernel.body, value, dtype));
    return evi_task_launch(&reduction->task);
}
