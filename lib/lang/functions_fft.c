/* The functions of expressions under `fft.`. */
#include "lang/functions.h"

#include "ops/fft/fft.h"

enum {
    TWO_AXES = 4 /* beside the bits of the kind */
};

static bool as_norm(evi_machine *m, const evi_value *value, evcl_fft_norm *norm)
{
    int choice = EVCL_FFT_BACKWARD;
    bool read = evi_as_choice(m, value, "norm", "backward|ortho|forward", &choice);
    *norm = (evcl_fft_norm)choice;
    return read;
}

static evi_value *along_axis(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_fft_params params = {.size = sizeof params, .axes = EVCL_AXES(-1)};
    evcl_array x, out = {0};
    if (!evi_as_integer(m, arguments[1], "n", &params.n))
        return NULL;
    if (arguments[1] && !params.n)
        return evi_refuse(m, EVCL_ERROR_SHAPE, "n is 0, but must be at least 1");
    return evi_as_axis(m, arguments[2], "axis", &params.axes.axis[0]) &&
                   as_norm(m, arguments[3], &params.norm) && evi_as_array(m, arguments[0], "x", &x) &&
                   evi_plan_fft(evi_begin_step(m, &out), self->variant, &x, &params)
               ? evi_step_result(m, &out)
               : NULL;
}

static evi_value *along_axes(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_fftn_params params = {.size = sizeof params};
    evcl_array x, out = {0};
    if (self->variant & TWO_AXES && !arguments[2])
        params.axes = EVCL_AXES(-2, -1);
    const evi_value *axes = arguments[2] && arguments[2]->kind == EVI_VALUE_NONE ? NULL : arguments[2];
    return evi_as_shape(m, arguments[1], "s", &params.s) && evi_as_axes(m, axes, "axes", &params.axes) &&
                   as_norm(m, arguments[3], &params.norm) && evi_as_array(m, arguments[0], "x", &x) &&
                   evi_plan_fftn(evi_begin_step(m, &out), self->variant & ~TWO_AXES, &x, &params)
               ? evi_step_result(m, &out)
               : NULL;
}

static evi_value *shift(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_fftshift_params params = {.size = sizeof params};
    evcl_array x, out = {0};
    return evi_as_axes(m, arguments[1], "axes", &params.axes) && evi_as_array(m, arguments[0], "x", &x) &&
                   evi_plan_fftshift(evi_begin_step(m, &out), self->variant, &x, &params)
               ? evi_step_result(m, &out)
               : NULL;
}

static evi_value *frequencies(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    int64_t n = 0;
    double d = 1;
    evcl_dtype dtype = 0;
    evcl_array out = {0};
    return evi_as_integer(m, arguments[0], "n", &n) && evi_as_real(m, arguments[1], "d", &d) &&
                   evi_as_dtype(m, arguments[2], "dtype", &dtype) &&
                   evi_plan_fftfreq(evi_begin_step(m, &out), self->variant, dtype, n, d)
               ? evi_step_result(m, &out)
               : NULL;
}

#define TRANSFORMS(name, kind)                                                      \
    {"fft." name, "x|a ? n axis norm", along_axis, kind},                           \
        {"fft." name "2", "x|a ? s axes|None norm", along_axes, (kind) | TWO_AXES}, \
    {                                                                               \
        "fft." name "n", "x|a ? s axes norm", along_axes, kind                      \
    }

const evi_builtin evi_fft_builtins[] = {
    TRANSFORMS("fft", 0),
    TRANSFORMS("ifft", EVI_FFT_INVERSE),
    TRANSFORMS("rfft", EVI_FFT_REAL),
    TRANSFORMS("irfft", EVI_FFT_REAL | EVI_FFT_INVERSE),
    {"fft.fftshift", "x ? axes", shift, false},
    {"fft.ifftshift", "x ? axes", shift, true},
    {"fft.fftfreq", "n ? d * dtype", frequencies, false},
    {"fft.rfftfreq", "n ? d * dtype", frequencies, true},
    {0},
};
