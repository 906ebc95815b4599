/* The scans of expressions. */
#include "lang/steps.h"

#include "ops/scan/scan.h"

static bool take_axis_and_dtype(evi_machine *m, evi_value *const *arguments, evcl_cumulative_params *params)
{
    *params = (evcl_cumulative_params){.size = sizeof *params};
    return evi_as_one_axis(m, arguments[1], &params->axes) &&
           evi_as_dtype(m, arguments[2], "dtype", &params->dtype);
}

static evi_value *accumulate(evi_machine *m, const evi_builtin *self, const evcl_array *x,
                             const evcl_cumulative_params *params)
{
    evcl_array out = {0};
    return evi_plan_cumulative(evi_begin_step(m, &out), (evi_op)self->variant, x, params)
               ? evi_step_result(m, &out)
               : NULL;
}

static evi_value *cumulative(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_cumulative_params params;
    evcl_array x;
    bool extended = strncmp(self->names, "evcl.", strlen("evcl.")) == 0;
    return take_axis_and_dtype(m, arguments, &params) &&
                   evi_as_bool(m, arguments[3], "include_initial", &params.include_initial) &&
                   (!extended || (evi_as_bool(m, arguments[4], "exclusive", &params.exclusive) &&
                                  evi_as_array(m, arguments[5], "segments", &params.segments))) &&
                   evi_as_array(m, arguments[0], "x", &x)
               ? accumulate(m, self, &x, &params)
               : NULL;
}

/* NumPy's older functions, which flatten unless they are given an axis. */
static evi_value *flattening(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_cumulative_params params;
    evcl_array x;
    if (!take_axis_and_dtype(m, arguments, &params) || !evi_as_array(m, arguments[0], "x", &x))
        return NULL;
    if (!params.axes.count && x.ndim > 1 && !evi_flatten_input(m, &x))
        return NULL;
    return accumulate(m, self, &x, &params);
}

static evi_value *diff(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_diff_params params = {.size = sizeof params};
    evcl_array x, out = {0};
    int64_t n = 1;
    (void)self;
    if (!evi_as_integer(m, arguments[1], "n", &n) || !evi_as_one_axis(m, arguments[2], &params.axes) ||
        !evi_as_array(m, arguments[0], "x", &x) ||
        !evi_as_array(m, arguments[3], "prepend", &params.prepend) ||
        !evi_as_array(m, arguments[4], "append", &params.append))
        return NULL;
    params.n = evcl_int(n);
    return evi_plan_diff(evi_begin_step(m, &out), &x, &params) ? evi_step_result(m, &out) : NULL;
}

#define STANDARD "x ? * axis dtype include_initial"
#define EXTENDED STANDARD " exclusive segments"

const evi_builtin evi_scan_builtins[] = {
    {"cumulative_sum", STANDARD, cumulative, EVI_OP_ADD},
    {"cumulative_prod", STANDARD, cumulative, EVI_OP_MULTIPLY},
    {"cumsum|.cumsum", "x|a ? axis dtype", flattening, EVI_OP_ADD},
    {"cumprod|.cumprod", "x|a ? axis dtype", flattening, EVI_OP_MULTIPLY},
    {"evcl.cumulative_sum", EXTENDED, cumulative, EVI_OP_ADD},
    {"evcl.cumulative_prod", EXTENDED, cumulative, EVI_OP_MULTIPLY},
    {"evcl.cumulative_min", EXTENDED, cumulative, EVI_OP_MINIMUM},
    {"evcl.cumulative_max", EXTENDED, cumulative, EVI_OP_MAXIMUM},
    {"diff", "x|a ? n axis prepend append", diff, 0},
    {0},
};
