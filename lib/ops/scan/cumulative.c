/* The scans that combine elements by one builtin. */
#include "ops/scan/scan.h"

#include "ir/promote.h"
#include "ops/indexing/operands.h"
#include "ops/operation.h"

static evi_constant neutral_of(evi_op op)
{
    return op == EVI_OP_ADD        ? EVI_ZERO
           : op == EVI_OP_MULTIPLY ? EVI_ONE
           : op == EVI_OP_MINIMUM  ? EVI_HIGHEST
                                   : EVI_LOWEST;
}

bool evi_accumulate(evi_call *call, const evi_operand *out, const evi_operand *x, const evi_scan *scan)
{
    evi_task task;
    const evcl_shape shape = evi_array_shape(&out->view);
    evi_body *body = evi_task_begin_scan(&task, call, &shape, scan->axes);
    evi_ref element =
        evi_body_cast(body, evi_task_read(&task, x, scan->dtype), evi_dtype_widened(scan->dtype));
    const evi_fold fold = evi_task_add_fold(&task, scan->op, element, neutral_of(scan->op));
    evi_ref neutral = evi_body_constant(body, evi_body_dtype(body, element), neutral_of(scan->op));
    /* Only -0.0 leaves every float as it is, but an exclusive sum starts from 0.0. */
    if (scan->op == EVI_OP_ADD && evi_dtype_is_inexact(scan->dtype) && !scan->exclusive)
        task.kernel.fields[0].neutral = evi_body_unary(body, EVI_OP_NEGATIVE, neutral);
    evi_ref result = scan->exclusive ? fold.left : fold.right;
    if (scan->segments) {
        evi_ref starts = evi_task_read(&task, scan->segments, EVCL_BOOL);
        evi_task_segment(&task, starts);
        if (scan->exclusive)
            result = evi_body_where(body, starts, neutral, result);
    }
    evi_task_write_each(&task, out, evi_body_cast(body, result, scan->dtype));
    return evi_task_launch(&task);
}

static bool accumulate_after_initial(evi_call *call, const evi_operand *out, const evi_operand *x,
                                     const evi_scan *scan, int axis)
{
    const evi_operand first = evi_part_of(out, axis, 0, 1),
                      rest = evi_part_of(out, axis, 1, out->view.shape[axis] - 1);
    if (!evi_accumulate(call, &rest, x, scan))
        return false;
    evi_task task;
    const evcl_shape shape = evi_array_shape(&first.view);
    evi_body *body = evi_task_begin(&task, call, &shape, 0);
    evi_task_write(&task, &first, evi_body_constant(body, scan->dtype, neutral_of(scan->op)));
    return evi_task_launch(&task);
}

static bool check_params(evi_call *call, const evcl_cumulative_params *params)
{
    if (params->include_initial && (params->exclusive || !evi_array_is_zeroed(&params->segments)))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "params.include_initial does not go with params.%s",
                        params->exclusive ? "exclusive" : "segments");
    return !params->dtype || evi_call_check_dtype(call, params->dtype);
}

static bool take_segments(evi_call *call, const evcl_array *given, const evcl_shape *shape,
                          evi_operand *segments)
{
    if (!evi_call_input(call, "params.segments", given, segments))
        return false;
    if (given->dtype != EVCL_BOOL)
        return evi_fail(&call->error, EVCL_ERROR_DTYPE, "params.segments is %s, but must be bool",
                        evcl_dtype_name(given->dtype));
    return evi_broadcasts_to(given, shape) ||
           evi_fail(&call->error, EVCL_ERROR_SHAPE,
                    "params.segments, of shape %s, does not broadcast to shape %s",
                    EVI_ARRAY_SHAPE_TEXT(given), EVI_SHAPE_TEXT(shape));
}

static evcl_dtype default_dtype(const evi_call *call, evi_op op, const evcl_array *x)
{
    evcl_dtype dtype = evi_own_dtype(call, x);
    return op == EVI_OP_MINIMUM || op == EVI_OP_MAXIMUM ? dtype : evi_dtype_of_sums(dtype);
}

static bool plan_cumulative(evi_call *call, const evi_request *request)
{
    const evi_op op = (evi_op)request->operation->variant;
    const evcl_array *x = request->in[0];
    const evcl_cumulative_params *params = request->params;
    evi_operand input, segments, output;
    int axis;
    if (!check_params(call, params) || !evi_call_input(call, "x", x, &input))
        return false;
    if (request->flattens && x->ndim > 1 && !evi_flatten(call, &input))
        return false;
    evcl_shape shape = x->ndim ? evi_array_shape(&input.view) : EVCL_SHAPE(1);
    bool segmented = !evi_array_is_zeroed(&params->segments);
    if (!params->axes.count && shape.ndim > 1)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "x has %d axes, and params.axes must name one of them", shape.ndim);
    if (!evi_choose_axis(call, &params->axes, 0, shape.ndim, &axis) ||
        (segmented && !take_segments(call, &params->segments, &shape, &segments)))
        return false;
    const evi_scan scan = {op, params->dtype ? params->dtype : default_dtype(call, op, x), 1U << axis,
                           params->exclusive, segmented ? &segments : NULL};
    if (__builtin_add_overflow(shape.dims[axis], (int)params->include_initial, &shape.dims[axis]))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "the result's length overflows");
    if (!evi_check_scalar_fits(x, scan.dtype, &call->error) ||
        !evi_call_output(call, scan.dtype, &shape, &output))
        return false;
    return params->include_initial ? accumulate_after_initial(call, &output, &input, &scan, axis)
                                   : evi_accumulate(call, &output, &input, &scan);
}

#define PARAMS evcl_cumulative_params
static const evi_parameter standard[] = {ARGUMENT(ARRAY, "x"),
                                         FIELD(AXIS, "*axis", axes),
                                         FIELD(DTYPE, "dtype", dtype),
                                         FIELD(FLAG, "include_initial", include_initial),
                                         FIELD(FLAG, "exclusive", exclusive),
                                         FIELD(ARRAY, "segments", segments),
                                         {0}};
static const evi_parameter older[] = {
    ARGUMENT(ARRAY, "x|a"), FIELD(AXIS_OR_NONE, "?axis=None", axes), FIELD(DTYPE, "dtype", dtype), {0}};

EVI_OPERATION(cumulative_sum, "cumulative_sum|evcl.cumulative_sum", plan_cumulative, EVI_OP_ADD, standard,
              .example = "cumulative_sum(x)");
EVI_OPERATION(cumulative_prod, "cumulative_prod|evcl.cumulative_prod", plan_cumulative, EVI_OP_MULTIPLY,
              standard, .example = "cumulative_prod(v)");
EVI_OPERATION(cumulative_min, "evcl.cumulative_min", plan_cumulative, EVI_OP_MINIMUM, standard,
              .example = "evcl.cumulative_min(v)");
EVI_OPERATION(cumulative_max, "evcl.cumulative_max", plan_cumulative, EVI_OP_MAXIMUM, standard,
              .example = "evcl.cumulative_max(v)");
EVI_OPERATION(cumsum, "cumsum|.cumsum", plan_cumulative, EVI_OP_ADD, older, .example = "cumsum(m)");
EVI_OPERATION(cumprod, "cumprod|.cumprod", plan_cumulative, EVI_OP_MULTIPLY, older, .example = "cumprod(m)");
