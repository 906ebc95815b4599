/* Which term of a transform stands for which frequency. */
#include "ops/fft/fft.h"

#include "base/params.h"
#include "launch/copy.h"
#include "launch/task.h"
#include "ops/shaping/shaping.h"

#include <inttypes.h>

bool evi_plan_fftshift(evi_call *call, bool inverse, const evcl_array *x, const evcl_fftshift_params *params)
{
    evcl_fftshift_params own;
    evi_axis_set axes;
    if (!evi_call_check_array(call, "x", x) || !evi_params_read(&own, sizeof own, params, &call->error) ||
        !evi_axes_check(&own.axes, x->ndim, &axes, &call->error) ||
        !evi_params_check_reserved(&own, &call->error))
        return false;
    evcl_roll_params roll = {.size = sizeof roll, .axes.count = x->ndim};
    evcl_shape shifts = {.ndim = x->ndim};
    for (int axis = 0; axis < x->ndim; axis++) {
        roll.axes.axis[axis] = axis;
        shifts.dims[axis] = evi_has_axis(axes, axis) ? x->shape[axis] / (inverse ? -2 : 2) : 0;
    }
    return evi_plan_roll(call, x, &shifts, &roll);
}

static bool check_frequencies(evi_call *call, evcl_dtype dtype, int64_t n, double d)
{
    if (n < 1)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "n is %" PRId64 ", but must be at least 1", n);
    if (d == 0)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "d is 0");
    return evi_call_check_dtype(call, dtype) &&
           (evi_dtype_kind(dtype) == EVI_KIND_FLOAT ||
            evi_fail(&call->error, EVCL_ERROR_DTYPE, "frequencies need a real float dtype, not %s",
                     evcl_dtype_name(dtype)));
}

bool evi_plan_fftfreq(evi_call *call, bool real, evcl_dtype dtype, int64_t n, double d)
{
    dtype = evi_creation_dtype(call, dtype, NULL);
    const evcl_shape shape = EVCL_SHAPE(real ? n / 2 + 1 : n);
    evi_operand output;
    if (!check_frequencies(call, dtype, n, d) || !evi_call_output(call, dtype, &shape, &output))
        return false;
    evcl_dtype working = dtype == EVCL_FLOAT64 ? dtype : call->context->default_float;
    const evcl_array length = evcl_int(n), last_positive = evcl_int(real ? n / 2 : (n - 1) / 2);
    const evcl_array step = evcl_float(1 / ((double)n * d));

    evi_task task;
    evi_body *body = evi_task_begin(&task, call, &shape, 0);
    evi_ref term = evi_task_position(&task, &(evi_walk){.strides = {1}}, n);
    evcl_dtype integer = evi_body_dtype(body, term);
    evi_ref wraps =
        evi_body_binary(body, EVI_OP_GREATER, term, evi_task_scalar(&task, &last_positive, integer));
    evi_ref negative = evi_body_binary(body, EVI_OP_SUBTRACT, term, evi_task_scalar(&task, &length, integer));
    evi_ref cycles = evi_body_cast(body, evi_body_where(body, wraps, negative, term), working);
    evi_ref frequency =
        evi_body_binary(body, EVI_OP_MULTIPLY, cycles, evi_task_scalar(&task, &step, working));
    evi_task_write(&task, &output, evi_body_cast(body, frequency, dtype));
    return evi_task_launch(&task);
}

#define DEFINE(name, real)                                                                 \
    evcl_event name(evcl_queue *q, evcl_array *out, evcl_dtype dtype, int64_t n, double d, \
                    const evcl_wait_list *wait_for)                                        \
    {                                                                                      \
        evi_call call;                                                                     \
        if (evi_call_begin(&call, __func__, q, out, wait_for))                             \
            evi_plan_fftfreq(&call, real, dtype, n, d);                                    \
        return evi_call_end(&call);                                                        \
    }

DEFINE(evcl_fftfreq, false)
DEFINE(evcl_rfftfreq, true)
