/* Weighted means, ranges and covariances. */
#include "ops/compose.h"
#include "ops/statistics/weights.h"

#include <evcl/statistics.h>

evcl_array evi_weights_along(evi_call *call, const evcl_array *given, const evcl_array *x,
                             const evcl_axes *axes)
{
    const evcl_array weights = evi_array_input(call, "params.weights", given);
    const evcl_shape whole = evi_array_shape(x);
    if (!evi_call_ok(call) || evi_array_has_shape(&weights, &whole))
        return weights;
    evcl_array spread = weights;
    bool fits = axes->count && weights.ndim == EVI_MAX(axes->count, 0);
    for (int axis = 0; axis < x->ndim; axis++)
        spread.shape[axis] = 1;
    for (int i = 0; fits && i < weights.ndim; i++) {
        const int axis = evi_axis_normalise(axes->axis[i], x->ndim);
        fits = (spread.shape[axis] = weights.shape[i]) == x->shape[axis];
        spread.strides[axis] = weights.strides[i];
    }
    spread.ndim = x->ndim;
    if (!fits)
        evi_error_set(&call->error, EVCL_ERROR_SHAPE,
                      "the weights have shape %s, which is neither that of x, %s, nor that of the given axes",
                      EVI_ARRAY_SHAPE_TEXT(&weights), EVI_SHAPE_TEXT(&whole));
    return fits ? spread : (evcl_array){0};
}

static bool plan_average(evi_call *call, const evi_request *request)
{
    const evcl_average_params *params = request->params;
    const evcl_array x = evi_array_input(call, "x", request->in[0]);
    const bool wants_total = call->nested ? request->integers[0] : request->out[1] != NULL;
    evcl_array mean, total;
    evi_axis_set axes;
    if (!evi_call_ok(call) || !evi_axes_check(&params->axes, x.ndim, &axes, &call->error))
        return false;
    if (evi_is_given(&params->weights)) {
        evcl_array weights = evi_weights_along(call, &params->weights, &x, &params->axes);
        const evcl_dtype dtype =
            evi_common_dtype(call, (evcl_array){.dtype = evi_inexact_dtype(call, x.dtype)}, weights);
        weights = evi_cast(call, weights, evi_dtype_widened(dtype));
        total = FOLD(sum, weights, params->axes, params->keepdims);
        evi_require(call, evi_cast(call, total, EVCL_BOOL), EVI_FAULT_ZERO_WEIGHTS);
        const evcl_array products = MUL(evi_cast(call, x, weights.dtype), weights);
        mean = evi_cast(call, DIV(FOLD(sum, products, params->axes, params->keepdims), total), dtype);
    } else {
        double count = 1;
        for (int axis = 0; axis < x.ndim; axis++)
            count *= evi_has_axis(axes, axis) ? (double)x.shape[axis] : 1;
        mean = FOLD(mean, x, params->axes, params->keepdims);
        total = evcl_float(count);
    }
    total = evcl_broadcast_to(evi_cast(call, total, mean.dtype), evi_array_shape(&mean));
    return evi_give_result(call, request, mean) && (!wants_total || evi_give(call, request->out[1], total));
}

#define PARAMS evcl_average_params
EVI_OPERATION(average, "average", plan_average, 0,
              TAKES(ARGUMENT(TYPED, "a"), FIELD(AXES, "?axis", axes), FIELD(ARRAY, "weights", weights),
                    ARGUMENT(FLAG, "returned"), FIELD(FLAG, "*keepdims", keepdims)),
              "average(x)", .lowers = true);
#undef PARAMS

static bool plan_ptp(evi_call *call, const evi_request *request)
{
    const evcl_array x = evi_input(call, "x", request->in[0]);
    const evcl_array high = evi_do(call, max, .in = {&x}, .params = request->params);
    const evcl_array low = evi_do(call, min, .in = {&x}, .params = request->params);
    return evi_give_result(call, request, SUB(high, low));
}

#define PARAMS evcl_ptp_params
EVI_OPERATION(ptp, "ptp", plan_ptp, 0,
              TAKES(ARGUMENT(TYPED, "a"), FIELD(AXES, "?axis", axes), FIELD(FLAG, "*keepdims", keepdims)),
              "ptp(v)", .lowers = true);
#undef PARAMS

/* With a row for each variable. */
static evcl_array as_variables(evi_call *call, const char *argument, evcl_array x, bool transposed,
                               evcl_dtype dtype)
{
    if (evi_call_ok(call) && x.ndim > 2)
        evi_error_set(&call->error, EVCL_ERROR_SHAPE, "%s has shape %s, but may have at most two axes",
                      argument, EVI_ARRAY_SHAPE_TEXT(&x));
    return evi_cast(call, transposed ? evcl_matrix_transpose(x) : evi_padded_front(x, 2), dtype);
}

static evcl_array take_observation_weights(evi_call *call, const char *argument, const evcl_array *given,
                                           const evcl_array *x, evi_fault_kind fault)
{
    const evcl_array own = evi_input(call, argument, given);
    if (evi_check_real(call, argument, &own) && !evi_array_has_shape(&own, &EVCL_SHAPE(x->shape[1])))
        evi_error_set(&call->error, EVCL_ERROR_SHAPE,
                      "%s has shape %s, but must have one weight for each observation", argument,
                      EVI_ARRAY_SHAPE_TEXT(&own));
    const evcl_array valid =
        fault == EVI_FAULT_FREQUENCY ? BINARY(equal, own, UNARY(floor, own)) : evcl_bool(true);
    evi_require(call, AND(valid, NOT(BINARY(less, own, evcl_int(0)))), fault);
    return evi_cast(call, own, evi_dtype_real(x->dtype));
}

static evcl_array covariances(evi_call *call, evcl_array x, const evcl_cov_params *params, double ddof)
{
    const bool counted = evi_is_given(&params->fweights), trusted = evi_is_given(&params->aweights);
    evcl_array centred, weighted, freedom;
    if (counted || trusted) {
        const evcl_array trust = trusted ? take_observation_weights(call, "aweights", &params->aweights, &x,
                                                                    EVI_FAULT_NEGATIVE_WEIGHT)
                                         : evcl_int(1);
        const evcl_array weights =
            counted
                ? MUL(take_observation_weights(call, "fweights", &params->fweights, &x, EVI_FAULT_FREQUENCY),
                      trust)
                : trust;
        const evcl_array total = UNARY(sum, weights);
        evi_require(call, evi_cast(call, total, EVCL_BOOL), EVI_FAULT_ZERO_WEIGHTS);
        centred = SUB(x, DIV(FOLD(sum, MUL(x, weights), EVCL_AXES(1), true), total));
        weighted = MUL(centred, weights);
        freedom = SUB(total, MUL(evcl_float(ddof), DIV(UNARY(sum, MUL(weights, trust)), total)));
        freedom = BINARY(maximum, freedom, evcl_int(0));
    } else {
        weighted = centred = SUB(x, FOLD(mean, x, EVCL_AXES(1), true));
        freedom = evcl_float(EVI_MAX((double)x.shape[1] - ddof, 0));
    }
    weighted = evi_dtype_is_complex(x.dtype) ? UNARY(conj, weighted) : weighted;
    return DIV(BINARY(matmul, centred, evcl_matrix_transpose(weighted)), freedom);
}

static bool squares_may_overflow(evcl_dtype given, evcl_dtype working)
{
    return evi_dtype_is_inexact(given) &&
           (evi_dtype_needs_doubles(given) || !evi_dtype_needs_doubles(working));
}

/* Scales each variable by a power of two, which is exact and leaves its correlations as they are. */
static evcl_array near_one(evi_call *call, evcl_array x)
{
    if (!evi_array_size(&x))
        return x;
    const evcl_array largest = FOLD(max, UNARY(abs, x), EVCL_AXES(1), true);
    const evcl_array unit = BINARY(ldexp, evi_cast(call, evcl_int(1), largest.dtype), UNARY(ilogb, largest));
    return DIV(x, unit);
}

static evcl_array within_one(evi_call *call, evcl_array x)
{
    return BINARY(minimum, BINARY(maximum, x, evcl_int(-1)), evcl_int(1));
}

/* Rounding must not take a coefficient beyond 1. */
static evcl_array correlations(evi_call *call, evcl_array covariance)
{
    const evcl_array deviations = UNARY(sqrt, evcl_real_view(evcl_diagonal(covariance, 0, 0, 1)));
    const evcl_array r = DIV(DIV(covariance, evcl_expand_dims(deviations, 1)), deviations);
    if (!evi_dtype_is_complex(r.dtype))
        return within_one(call, r);
    return ADD(within_one(call, UNARY(real, r)), MUL(within_one(call, UNARY(imag, r)), evcl_complex(0, 1)));
}

/* The variant is whether it gives correlations. A program's rowvar is the opposite of the params'
 * `in_columns`. */
static bool plan_cov(evi_call *call, const evi_request *request)
{
    const evcl_cov_params *params = request->params;
    const bool has_y = evi_is_given(request->in[1]),
               in_columns = call->nested ? !request->integers[0] : params->in_columns;
    const evcl_array x = evi_array_input(call, "x", request->in[0]);
    const evcl_array y = has_y ? evi_array_input(call, "y", request->in[1]) : x;
    const evcl_array both = {.dtype = evi_common_dtype(call, x, y)};
    const evcl_dtype dtype =
        params->dtype ? params->dtype
                      : evi_common_dtype(call, both, (evcl_array){.dtype = call->context->default_float});
    if (!evi_call_check_dtype(call, dtype))
        return false;
    if (!evi_dtype_is_inexact(dtype))
        return evi_fail(&call->error, EVCL_ERROR_DTYPE, "dtype is %s, but must be a float or complex one",
                        evcl_dtype_name(dtype));
    const evcl_array ddof = evi_is_given(&params->ddof) ? params->ddof : evcl_int(!params->bias);
    if (!evi_is_known(&ddof) || !evi_dtype_is_integer(ddof.dtype))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "ddof must be an integer scalar, and not a variable");
    evcl_array all[2] = {as_variables(call, "x", x, in_columns && x.ndim == 2, evi_dtype_widened(dtype))};
    if (has_y) {
        all[1] = as_variables(call, "y", y, in_columns && y.ndim == 2 && y.shape[0] != 1, all->dtype);
        all[0] = evi_joined(call, all, 2, 0);
    }
    if (request->operation->variant && squares_may_overflow(both.dtype, all->dtype))
        all[0] = near_one(call, all[0]);
    evcl_array result = covariances(call, *all, params, evi_scalar_real(&ddof));
    result = evi_cast(call, request->operation->variant ? correlations(call, result) : result, dtype);
    call->graph->lengths_decide_form = true;
    return evi_give_result(call, request, evcl_squeeze(result, EVCL_DEFAULT_AXES));
}

#define PARAMS evcl_cov_params
EVI_OPERATION(cov, "cov", plan_cov, false,
              TAKES(ARGUMENT(TYPED, "m"), ARGUMENT(TYPED, "?y"), ARGUMENT(FLAG, "rowvar=True"),
                    FIELD(FLAG, "bias", bias), FIELD(SCALAR, "ddof", ddof),
                    FIELD(ARRAY, "fweights", fweights), FIELD(ARRAY, "aweights", aweights),
                    FIELD(DTYPE, "*dtype", dtype)),
              "cov(m, dtype=float32)", .lowers = true);
EVI_OPERATION(corrcoef, "corrcoef", plan_cov, true,
              TAKES(ARGUMENT(TYPED, "x"), ARGUMENT(TYPED, "?y"), ARGUMENT(FLAG, "rowvar=True"),
                    FIELD(DTYPE, "*dtype", dtype)),
              "corrcoef(m, dtype=float32)", .lowers = true);
