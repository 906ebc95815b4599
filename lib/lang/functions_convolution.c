/* The functions of expressions that convolve and subsample. */
#include "lang/functions.h"

#include "ops/convolution/convolution.h"

#include <evcl/view.h>

static const char modes[] = "full|same|valid";

static evi_value *run(evi_machine *m, int kind, evi_value *x, evi_value *kernel,
                      const evcl_convolve_params *params)
{
    evcl_array signal, weights, out = {0};
    return evi_as_array(m, x, "x", &signal) && evi_as_array(m, kernel, "kernel", &weights) &&
                   evi_plan_convolve(evi_begin_step(m, &out), kind, &signal, &weights, params)
               ? evi_step_result(m, &out)
               : NULL;
}

static evi_value *as_vector(evi_machine *m, evi_value *value, const char *name, bool takes_numbers)
{
    evi_value *x = evi_as_array_value(m, value, name, 0);
    if (x && x->view.ndim == 0 && takes_numbers)
        x = evi_view(m, x, evcl_expand_dims(x->view, 0));
    return !x || (x->view.ndim == 1 && x->view.shape[0] > 0)
               ? x
               : evi_refuse(m, EVCL_ERROR_SHAPE, "%s has shape %s, but must be a vector that is not empty",
                            name, EVI_ARRAY_SHAPE_TEXT(&x->view));
}

/* NumPy takes the shorter vector as the kernel. Swapping those of a correlation reverses and conjugates it.
 */
static evi_value *of_vectors(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    const bool correlates = self->variant == EVI_CORRELATE;
    int mode = correlates ? EVCL_CONVOLVE_VALID : EVCL_CONVOLVE_FULL;
    evi_value *a = as_vector(m, arguments[0], "a", !correlates);
    evi_value *v = a ? as_vector(m, arguments[1], "v", !correlates) : NULL;
    if (!v || !evi_as_choice(m, arguments[2], "mode", modes, &mode))
        return NULL;
    const bool swaps = v->view.shape[0] > a->view.shape[0];
    evi_value *result = run(m, self->variant, swaps ? v : a, swaps ? a : v,
                            EVCL_PARAMS(convolve, .mode = (evcl_convolve_mode)mode));
    if (!result || !swaps || !correlates)
        return result;
    result = evi_view(m, result, evcl_flip(result->view, EVCL_DEFAULT_AXES));
    return result && evi_dtype_is_complex(result->view.dtype) ? evi_apply(m, EVI_OP_CONJ, &result) : result;
}

static evi_value *convolve(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_convolve_params params = {.size = sizeof params};
    int mode = 0, border = 0;
    if (!evi_as_choice(m, arguments[2], "mode", modes, &mode) ||
        !evi_as_choice(m, arguments[3], "border", EVI_BORDER_NAMES, &border) ||
        !evi_as_axes(m, arguments[4], "axes", &params.axes) ||
        !evi_as_dtype(m, arguments[5], "dtype", &params.dtype))
        return NULL;
    params.mode = (evcl_convolve_mode)mode;
    params.border = (evcl_border)border;
    return run(m, self->variant, arguments[0], arguments[1], &params);
}

/* The adjoint has a shape before the arguments that both share. */
static evi_value *subsample(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    const bool adjoint = self->variant;
    evi_value *const *shared = arguments + 1 + adjoint;
    evcl_subsample_params params = {.size = sizeof params};
    evcl_shape shape = EVCL_SHAPE_0D, steps;
    evcl_array x, out = {0};
    if (!evi_as_shape(m, adjoint ? arguments[1] : NULL, "shape", &shape) ||
        !evi_as_shape(m, shared[0], "steps", &steps) ||
        !evi_as_shape(m, shared[1], "starts", &params.starts) ||
        !evi_as_axes(m, shared[2], "axes", &params.axes) || !evi_as_array(m, arguments[0], "x", &x))
        return NULL;
    evi_call *call = evi_begin_step(m, &out);
    return (adjoint ? evi_plan_subsample_adjoint(call, &x, &shape, &steps, &params)
                    : evi_plan_subsample(call, &x, &steps, &params))
               ? evi_step_result(m, &out)
               : NULL;
}

const evi_builtin evi_convolution_builtins[] = {
    {"convolve", "a v ? mode", of_vectors, EVI_CONVOLVE},
    {"correlate", "a v ? mode", of_vectors, EVI_CORRELATE},
    {"evcl.convolve", "x kernel ? mode border * axes dtype", convolve, EVI_CONVOLVE},
    {"evcl.correlate", "x kernel ? mode border * axes dtype", convolve, EVI_CORRELATE},
    {"evcl.convolve_adjoint", "y kernel ? mode border * axes dtype", convolve, EVI_CONVOLVE | EVI_ADJOINT},
    {"evcl.correlate_adjoint", "y kernel ? mode border * axes dtype", convolve, EVI_CORRELATE | EVI_ADJOINT},
    {"evcl.subsample", "x steps ? starts * axes", subsample, false},
    {"evcl.subsample_adjoint", "y shape steps ? starts * axes", subsample, true},
    {0},
};
