/* The transforms' arguments, by NumPy's rules. */
#include "ops/fft/fft.h"

#include "ops/fft/vkfft.h"
#include "ops/indexing/operands.h"
#include "ops/operation.h"

#include <inttypes.h>

/* Bits of a variant. */
enum {
    INVERSE = 1,
    REAL = 2
};

static bool choose_axes(evi_call *call, const evcl_fftn_params *params, int ndim, evcl_axes *axes,
                        evi_axis_set *set)
{
    int lengths = params->s.ndim;
    if (lengths < 0 || lengths > ndim)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "s has %d lengths, but x has %d axes", lengths, ndim);
    *axes = params->axes;
    if (!axes->count) {
        axes->count = lengths ? lengths : ndim;
        for (int i = 0; i < axes->count; i++)
            axes->axis[i] = i - axes->count;
    }
    if (!evi_axes_check(axes, ndim, set, &call->error))
        return false;
    axes->count = EVI_MAX(axes->count, 0);
    for (int i = 0; i < axes->count; i++)
        axes->axis[i] = evi_axis_normalise(axes->axis[i], ndim);
    return !lengths || lengths == axes->count ||
           evi_fail(&call->error, EVCL_ERROR_SHAPE, "s has %d lengths, but axes lists %d", lengths,
                    axes->count);
}

static bool choose_shapes(evi_call *call, int kind, const evcl_array *x, const evcl_fftn_params *params,
                          evi_transform *transform)
{
    evcl_axes axes;
    if (!choose_axes(call, params, x->ndim, &axes, &transform->complex_axes))
        return false;
    if (kind & REAL && !axes.count)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "a real transform needs at least one axis");
    int real_axis = transform->real_axis = kind & REAL ? axes.axis[axes.count - 1] : -1;
    transform->signal = evi_array_shape(x);
    for (int i = 0; i < axes.count; i++) {
        int64_t *n = &transform->signal.dims[axes.axis[i]];
        if (params->s.ndim && params->s.dims[i] != -1)
            *n = params->s.dims[i];
        else if (!params->s.ndim && axes.axis[i] == real_axis && transform->inverse)
            *n = 2 * (EVI_MIN(*n, INT64_MAX / 2) - 1);
        if (*n < 1)
            return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                            "the transform along axis %d would have %" PRId64 " points, but needs at least 1",
                            axes.axis[i], *n);
    }
    transform->spectrum = transform->signal;
    if (real_axis >= 0) {
        transform->spectrum.dims[real_axis] = transform->signal.dims[real_axis] / 2 + 1;
        transform->complex_axes &= ~((evi_axis_set)1 << real_axis);
    }
    return evi_shape_check(&transform->signal, transform->complex_dtype, &call->error);
}

static bool choose_dtypes(evi_call *call, int kind, const evcl_array *x, evi_transform *transform)
{
    evcl_dtype own = evi_own_dtype(call, x);
    bool doubles = evi_dtype_needs_doubles(evi_dtype_is_inexact(own) ? own : call->context->default_float);
    transform->real_dtype = doubles ? EVCL_FLOAT64 : EVCL_FLOAT32;
    transform->complex_dtype = doubles ? EVCL_COMPLEX128 : EVCL_COMPLEX64;
    return kind != REAL || !evi_dtype_is_complex(own) ||
           evi_fail(&call->error, EVCL_ERROR_DTYPE, "x is %s, but must be real", evcl_dtype_name(own));
}

/* NumPy keeps float16 only where no complex transform comes first. */
static evcl_dtype result_dtype(const evi_transform *transform, const evcl_array *x)
{
    if (!transform->inverse || transform->real_axis < 0)
        return transform->complex_dtype;
    return evi_dtype_is_short_float(x->dtype) && !transform->complex_axes ? x->dtype : transform->real_dtype;
}

static bool take_input(evi_call *call, const evcl_array *x, evi_operand *input)
{
    return evi_has_vkfft ? evi_call_input(call, "x", x, input)
                         : evi_fail(&call->error, EVCL_ERROR_UNSUPPORTED,
                                    "evcl was built without VkFFT; install libvkfft-dev and build it again");
}

static bool plan(evi_call *call, int kind, const evi_operand *x, const evcl_fftn_params *params)
{
    if ((unsigned)params->norm > EVCL_FFT_FORWARD)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "%d is not a norm", (int)params->norm);
    evi_transform transform = {.inverse = kind & INVERSE, .norm = params->norm};
    evi_operand output;
    return choose_dtypes(call, kind, &x->view, &transform) &&
           choose_shapes(call, kind, &x->view, params, &transform) &&
           evi_call_output(call, result_dtype(&transform, &x->view),
                           transform.inverse ? &transform.signal : &transform.spectrum, &output) &&
           evi_transform_run(call, &transform, &output, x);
}

static bool plan_fftn(evi_call *call, const evi_request *request)
{
    evi_operand input;
    return take_input(call, request->in[0], &input) &&
           plan(call, request->operation->variant, &input, request->params);
}

/* Unlike the others, these take None for all axes. */
static bool plan_fft2(evi_call *call, const evi_request *request)
{
    evcl_fftn_params params = *(const evcl_fftn_params *)request->params;
    evi_operand input;
    params.axes = params.axes.count || request->flattens ? params.axes : EVCL_AXES(-2, -1);
    return take_input(call, request->in[0], &input) &&
           plan(call, request->operation->variant, &input, &params);
}

static bool plan_fft(evi_call *call, const evi_request *request)
{
    const evcl_array *x = request->in[0];
    const evcl_fft_params *params = request->params;
    evi_operand input;
    int axis;
    if (!take_input(call, x, &input) || !evi_choose_axis(call, &params->axes, -1, x->ndim, &axis))
        return false;
    if (params->n < 0)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "n is %" PRId64 ", but must be at least 1",
                        params->n);
    return plan(call, request->operation->variant, &input,
                &(evcl_fftn_params){
                    .axes = EVCL_AXES(axis), .norm = params->norm, .s = {params->n > 0, {params->n}}});
}

#define NORM CHOICE("norm", norm, "backward|ortho|forward")
#define PARAMS evcl_fft_params
static const evi_parameter along_axis[] = {
    ARGUMENT(ARRAY, "x|a"), FIELD(COUNT, "?n", n), FIELD(AXIS, "axis", axes), NORM, {0}};
#undef PARAMS
#define PARAMS evcl_fftn_params
static const evi_parameter along_axes[] = {
    ARGUMENT(ARRAY, "x|a"), FIELD(SHAPE, "?s", s), FIELD(AXES_OR_NONE, "axes", axes), NORM, {0}};

EVI_OPERATION(fft, "fft.fft", plan_fft, 0, along_axis, .example = "fft.fft(m)");
EVI_OPERATION(ifft, "fft.ifft", plan_fft, INVERSE, along_axis, .example = "fft.ifft(m)");
EVI_OPERATION(rfft, "fft.rfft", plan_fft, REAL, along_axis, .example = "fft.rfft(m)");
EVI_OPERATION(irfft, "fft.irfft", plan_fft, REAL | INVERSE, along_axis, .example = "fft.irfft(m)");
EVI_OPERATION(fft2, "fft.fft2", plan_fft2, 0, along_axes, .example = "fft.fft2(m)");
EVI_OPERATION(ifft2, "fft.ifft2", plan_fft2, INVERSE, along_axes, .example = "fft.ifft2(m)");
EVI_OPERATION(rfft2, "fft.rfft2", plan_fft2, REAL, along_axes, .example = "fft.rfft2(m)");
EVI_OPERATION(irfft2, "fft.irfft2", plan_fft2, REAL | INVERSE, along_axes, .example = "fft.irfft2(m)");
EVI_OPERATION(fftn, "fft.fftn", plan_fftn, 0, along_axes, .example = "fft.fftn(m, axes=-1)");
EVI_OPERATION(ifftn, "fft.ifftn", plan_fftn, INVERSE, along_axes, .example = "fft.ifftn(m, axes=-1)");
EVI_OPERATION(rfftn, "fft.rfftn", plan_fftn, REAL, along_axes, .example = "fft.rfftn(m, axes=-1)");
EVI_OPERATION(irfftn, "fft.irfftn", plan_fftn, REAL | INVERSE, along_axes,
              .example = "fft.irfftn(m, axes=-1)");
