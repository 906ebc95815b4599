/* The phases of complex numbers, and removing their jumps. */
#include "ir/promote.h"
#include "ops/compose.h"
#include "ops/indexing/operands.h"

#include <evcl/elementwise.h>
#include <evcl/scan.h>
#include <evcl/view.h>

#include <math.h>

static bool plan_angle(evi_call *call, const evi_request *request)
{
    const evcl_array z = evi_input(call, "z", request->in[0]);
    const evcl_array up = evi_dtype_is_complex(z.dtype) ? UNARY(imag, z) : evcl_int(0);
    const evcl_array angle = BINARY(atan2, up, UNARY(real, z));
    return evi_give(call, request->out[0], request->integers[0] ? UNARY(rad2deg, angle) : angle);
}

EVI_OPERATION(angle, "angle", plan_angle, 0, TAKES(ARGUMENT(TYPED, "z"), ARGUMENT(FLAG, "?deg")), "angle(v)",
              .lowers = true);

static bool read_number(evi_call *call, const char *name, const evcl_array *given, double *value)
{
    if (evi_array_is_zeroed(given))
        return true;
    if (!evi_is_scalar(given) || evi_is_variable(given) || !evi_dtype_is_valid(given->dtype) ||
        evi_dtype_is_complex(given->dtype))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "%s must be a real scalar, and not a variable",
                        name);
    *value = evi_scalar_real(given);
    return true;
}

/* How many periods bring each step within half a period of 0. One of just half a period keeps its sign. */
static evcl_array periods_in(evi_call *call, evcl_array steps, evcl_array period)
{
    const evcl_array size = UNARY(abs, steps);
    const evcl_array rest = BINARY(remainder, size, period);
    const evcl_array rounds_up = BINARY(greater, rest, SUB(period, rest));
    const evcl_array whole = BINARY(floor_divide, size, period);
    const evcl_array nearest = ADD(whole, rounds_up);
    return MUL(nearest, UNARY(sign, steps));
}

/* It sums whole numbers of periods, which is exact, so no error builds up along the axis. */
static bool plan_unwrap(evi_call *call, const evi_request *request)
{
    const evcl_unwrap_params *params = request->params;
    evcl_array x = evi_input(call, "x", request->in[0]);
    double length = 2 * M_PI, threshold = 0;
    int axis;
    if (!evi_check_real(call, "x", &x) || !read_number(call, "period", &params->period, &length) ||
        !read_number(call, "discont", &params->discont, &threshold))
        return false;
    if (!(length > 0 && isfinite(length)))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "period is %g, but must be positive and finite",
                        length);
    if (!x.ndim)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "x is 0-d, and needs an axis");
    if (!evi_choose_axis(call, &params->axes, -1, x.ndim, &axis))
        return false;

    const evcl_array period = evi_array_is_zeroed(&params->period) ? evcl_float(length) : params->period;
    const evcl_dtype dtype =
        evi_promote(EVI_PROMOTE_COMMON, (const evcl_array *[]){&x, &period}, 2, call->context->default_float);
    x = evi_cast(call, x, evi_dtype_is_inexact(dtype) ? evi_dtype_widened(dtype) : EVCL_INT64);
    const evcl_array steps = SUB(evcl_slice(x, axis, 1, EVCL_NONE, 1), evcl_slice(x, axis, 0, -1, 1));
    const evcl_array small = BINARY(less, UNARY(abs, steps), evcl_float(threshold));
    const evcl_array jumps = WHERE(small, evcl_int(0), periods_in(call, steps, period));
    const evcl_array turns =
        evi_do(call, cumulative_sum, .in = {&jumps},
               .params = EVCL_PARAMS(cumulative_sum, .axes = EVCL_AXES(axis), .include_initial = true));
    const evcl_array result = SUB(x, MUL(turns, period));
    return evi_give(call, request->out[0], evi_cast(call, result, dtype));
}

#define PARAMS evcl_unwrap_params
EVI_OPERATION(unwrap, "unwrap", plan_unwrap, 0,
              TAKES(ARGUMENT(TYPED, "p"), FIELD(SCALAR, "?discont", discont), FIELD(AXIS, "axis", axes),
                    FIELD(SCALAR, "*period", period)),
              "unwrap(v)", .lowers = true);
