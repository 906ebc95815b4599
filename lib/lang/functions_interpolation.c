/* The functions of expressions that interpolate. */
#include "lang/functions.h"

#include "ops/convolution/convolution.h"
#include "ops/interpolation/interpolation.h"

static evi_value *interp(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_interp_params params = {.size = sizeof params};
    evcl_array x, xp, fp, out = {0};
    if (!evi_as_real(m, arguments[5], "period", &params.period) ||
        !evi_as_dtype(m, self->variant ? arguments[6] : NULL, "dtype", &params.dtype))
        return NULL;
    if (arguments[5] && params.period == 0)
        return evi_refuse(m, EVCL_ERROR_ARGUMENT, "period must not be 0");
    return evi_as_array(m, arguments[0], "x", &x) && evi_as_array(m, arguments[1], "xp", &xp) &&
                   evi_as_array(m, arguments[2], "fp", &fp) &&
                   (!arguments[3] || evi_as_array(m, arguments[3], "left", &params.left)) &&
                   (!arguments[4] || evi_as_array(m, arguments[4], "right", &params.right)) &&
                   evi_plan_interp(evi_begin_step(m, &out), &x, &xp, &fp, &params)
               ? evi_step_result(m, &out)
               : NULL;
}

/* The variant is the number of coordinates. */
static evi_value *sample(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    static const char *const names[] = {"grid", "i", "j", "k"};
    const int count = self->variant;
    evcl_bilinear_params params = {.size = sizeof params};
    evcl_array arrays[1 + EVI_MAX_SAMPLED_AXES], out = {0};
    int border = 0;
    if (!evi_as_choice(m, arguments[count + 1], "border", EVI_BORDER_NAMES, &border) ||
        !evi_as_dtype(m, arguments[count + 2], "dtype", &params.dtype))
        return NULL;
    params.border = (evcl_border)border;
    for (int i = 0; i <= count; i++)
        if (!evi_as_array(m, arguments[i], names[i], &arrays[i]))
            return NULL;
    return evi_plan_sample(evi_begin_step(m, &out), arrays, arrays + 1, count, &params)
               ? evi_step_result(m, &out)
               : NULL;
}

const evi_builtin evi_interpolation_builtins[] = {
    {"interp", "x xp fp ? left right period", interp, false},
    {"evcl.interp", "x xp fp ? left right period * dtype", interp, true},
    {"evcl.bilinear", "grid i j ? border * dtype", sample, 2},
    {"evcl.trilinear", "grid i j k ? border * dtype", sample, 3},
    {0},
};
