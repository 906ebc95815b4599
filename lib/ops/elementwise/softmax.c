/* Sums of exponentials. Each is taken relative to the largest term, so that none overflows. */
#include "ops/compose.h"

#include <evcl/reduction.h>
#include <evcl/special.h>
#include <evcl/view.h>

#include <math.h>

/* Subtracting an infinity would make NaN of results that have a value. */
static evcl_array finite_peak(evi_call *call, evcl_array x, evcl_axes axes)
{
    if (!evi_array_size(&x))
        return evcl_int(0);
    const evcl_array peak = FOLD(max, x, axes, true);
    return WHERE(UNARY(isfinite, peak), peak, evcl_int(0));
}

/* The variant is whether it gives the logarithms. */
static bool plan_softmax(evi_call *call, const evi_request *request)
{
    const evcl_axes axes = ((const evcl_softmax_params *)request->params)->axes;
    const bool logarithms = request->operation->variant;
    evcl_array x = evi_input(call, "x", request->in[0]);
    const evcl_dtype dtype = evi_real_result(call, "x", EVI_PROMOTE_TO_FLOAT, &x);
    if (!dtype)
        return false;
    x = evi_cast(call, x, evi_dtype_widened(dtype));
    const evcl_array peak =
        logarithms || !evi_array_size(&x) ? finite_peak(call, x, axes) : FOLD(max, x, axes, true);
    const evcl_array below = SUB(x, peak), terms = UNARY(exp, below);
    const evcl_array total = FOLD(sum, terms, axes, true);
    const evcl_array result = logarithms ? SUB(below, UNARY(log, total)) : DIV(terms, total);
    return evi_give(call, request->out[0], evi_cast(call, result, dtype));
}

static evcl_array without_axes(evcl_array x, evi_axis_set axes)
{
    for (int axis = x.ndim - 1; axis >= 0; axis--)
        x = axes >> axis & 1 ? evcl_index(x, axis, 0) : x;
    return x;
}

/* The terms that are exactly 1 are counted apart, so that the sum does not round the small ones away. */
static evcl_array log_of_sum(evi_call *call, evcl_array below, evcl_axes axes)
{
    const evcl_array rest = FOLD(sum, WHERE(below, UNARY(exp, below), evcl_int(0)), axes, true);
    const evcl_array ones = FOLD(sum, evi_cast(call, NOT(below), below.dtype), axes, true);
    return UNARY(log1p, ADD(rest, SUB(ones, evcl_int(1))));
}

static bool plan_logsumexp(evi_call *call, const evi_request *request)
{
    const evcl_logsumexp_params *params = request->params;
    const bool weighted = !evi_array_is_zeroed(&params->weights);
    const evcl_array weights = weighted ? evi_input(call, "b", &params->weights) : evcl_int(1);
    evcl_array x = evi_input(call, "x", request->in[0]);
    /* The product is dropped. It only has the dtype that the two promote to. */
    const evcl_array model = weighted ? MUL(x, weights) : x;
    const evcl_dtype dtype = evi_real_result(call, "x", EVI_PROMOTE_TO_QUOTIENT, &model);
    evi_axis_set axes;
    if (!dtype || !evi_axes_check(&params->axes, model.ndim, &axes, &call->error))
        return false;
    x = evi_cast(call, x, evi_dtype_widened(dtype));
    x = weighted ? WHERE(weights, x, evcl_float(-INFINITY)) : x;
    const evcl_array peak = finite_peak(call, x, params->axes);
    const evcl_array below = SUB(x, peak), terms = UNARY(exp, below);
    const evcl_array total = FOLD(sum, weighted ? MUL(terms, weights) : terms, params->axes, true);
    const bool wants_sign = call->nested ? request->integers[0] : request->out[1] != NULL;
    const evcl_array relative =
        weighted ? UNARY(log, wants_sign ? UNARY(abs, total) : total) : log_of_sum(call, below, params->axes);
    const evcl_array result = evi_cast(call, ADD(relative, peak), dtype),
                     sign = evi_cast(call, UNARY(sign, total), dtype);
    axes = params->keepdims ? 0 : axes;
    return evi_give_result(call, request, without_axes(result, axes)) &&
           (!wants_sign || evi_give(call, request->out[1], without_axes(sign, axes)));
}

#define PARAMS evcl_softmax_params
static const evi_parameter over_axes[] = {ARGUMENT(TYPED, "x"), FIELD(AXES, "?axis", axes), {0}};
EVI_OPERATION(softmax, "softmax|special.softmax", plan_softmax, false, over_axes, "softmax(m, axis=1)",
              .lowers = true);
EVI_OPERATION(log_softmax, "log_softmax|special.log_softmax", plan_softmax, true, over_axes,
              "log_softmax(m, axis=1)", .lowers = true);

#undef PARAMS
#define PARAMS evcl_logsumexp_params
EVI_OPERATION(logsumexp, "logsumexp|special.logsumexp", plan_logsumexp, 0,
              TAKES(ARGUMENT(TYPED, "a|x"), FIELD(AXES, "?axis", axes), FIELD(ARRAY, "b", weights),
                    FIELD(FLAG, "keepdims", keepdims), ARGUMENT(FLAG, "return_sign")),
              "logsumexp(m, axis=1)", .lowers = true);
