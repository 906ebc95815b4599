/* Which term of a transform stands for which frequency. */
#include "ops/fft/fft.h"

#include "launch/copy.h"
#include "operations.h"

#include <evcl/shaping.h>
#include <inttypes.h>

static bool plan_fftshift(evi_call *call, const evi_request *request)
{
    const evcl_array x = evi_input(call, "x", request->in[0]);
    const evcl_fftshift_params *params = request->params;
    evi_axis_set axes;
    if (!evi_call_ok(call) || !evi_axes_check(&params->axes, x.ndim, &axes, &call->error))
        return false;
    evcl_roll_params roll = {.size = sizeof roll, .axes.count = x.ndim};
    evcl_shape shifts = {.ndim = x.ndim};
    for (int axis = 0; axis < x.ndim; axis++) {
        roll.axes.axis[axis] = axis;
        shifts.dims[axis] = evi_has_axis(axes, axis) ? x.shape[axis] / request->operation->variant : 0;
    }
    return evi_give(call, request->out[0],
                    evi_do(call, roll, .in = {&x}, .shapes = {&shifts}, .params = &roll));
}

#define PARAMS evcl_fftshift_params
static const evi_parameter shifted[] = {ARGUMENT(ARRAY, "x"), FIELD(AXES, "?axes", axes), {0}};

/* The variant divides each length. */
EVI_OPERATION(fftshift, "fft.fftshift", plan_fftshift, 2, shifted, "fft.fftshift(v)", .lowers = true);
EVI_OPERATION(ifftshift, "fft.ifftshift", plan_fftshift, -2, shifted, "fft.ifftshift(v)", .lowers = true);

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

static bool plan_fftfreq(evi_call *call, const evi_request *request)
{
    const bool real = request->operation->variant;
    const int64_t n = request->integers[0];
    const double d = request->real;
    evcl_dtype dtype = evi_creation_dtype(call, request->dtype, NULL);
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

static const evi_parameter spaced[] = {
    ARGUMENT(INTEGER, "n"), ARGUMENT(REAL, "?d=1"), ARGUMENT(DTYPE, "*dtype"), {0}};

EVI_OPERATION(fftfreq, "fft.fftfreq", plan_fftfreq, false, spaced, .example = "fft.fftfreq(16)");
EVI_OPERATION(rfftfreq, "fft.rfftfreq", plan_fftfreq, true, spaced, .example = "fft.rfftfreq(16, 0.5)");
