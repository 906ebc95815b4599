/* Reductions that leave NaN out: each is the plain one, on an array that has a harmless value in its place.
 */
#include "ops/compose.h"

#include <evcl/scan.h>
#include <evcl/statistics.h>
#include <float.h>
#include <math.h>

enum {
    SUM,
    PROD,
    MIN,
    MAX,
    ARGMIN,
    ARGMAX,
    CUMSUM,
    CUMPROD,
    MEAN,
    VAR,
    STD
};

static const struct {
    const evi_operation *plain;
    double harmless;
} kinds[] = {
    [SUM] = {&evi_operation_sum, 0},
    [PROD] = {&evi_operation_prod, 1},
    [MIN] = {&evi_operation_min, INFINITY},
    [MAX] = {&evi_operation_max, -INFINITY},
    [ARGMIN] = {&evi_operation_argmin, INFINITY},
    [ARGMAX] = {&evi_operation_argmax, -INFINITY},
    [CUMSUM] = {&evi_operation_cumsum, 0},
    [CUMPROD] = {&evi_operation_cumprod, 1},
    [MEAN] = {&evi_operation_mean, 0},
    [VAR] = {&evi_operation_var, 0},
    [STD] = {&evi_operation_std, 0},
};

static evcl_array plainly(evi_call *call, const evi_request *request, evcl_array x)
{
    return evi_result_of(call, kinds[request->operation->variant].plain,
                         (evi_request){.in = {&x}, .flattens = request->flattens, .params = request->params});
}

static evcl_array harmless(evi_call *call, const evi_request *request, evcl_array x)
{
    const evcl_array value = evcl_float(kinds[request->operation->variant].harmless);
    return evi_dtype_is_inexact(x.dtype) ? WHERE(UNARY(isnan, x), value, x) : x;
}

static bool plan_nan_fold(evi_call *call, const evi_request *request)
{
    const evcl_reduce_params *params = request->params;
    const int kind = request->operation->variant;
    const evcl_array x = evi_input(call, "x", request->in[0]);
    if (!evi_dtype_is_inexact(x.dtype))
        return evi_give_result(call, request, plainly(call, request, x));
    const evcl_array missing = UNARY(isnan, x);
    evcl_array result = plainly(call, request, harmless(call, request, x));
    if (kind == MIN || kind == MAX)
        result = WHERE(FOLD(all, missing, params->axes, params->keepdims), evcl_float(NAN), result);
    if (kind == ARGMIN || kind == ARGMAX)
        evi_require(call, FOLD(any, NOT(missing), params->axes, params->keepdims), EVI_FAULT_ALL_NAN);
    return evi_give_result(call, request, result);
}

static evcl_array count_present(evi_call *call, evcl_array x, evcl_array missing, evcl_axes axes,
                                bool keepdims)
{
    return evi_cast(call, FOLD(count_nonzero, NOT(missing), axes, keepdims), evi_dtype_real(x.dtype));
}

static evcl_array mean_of_present(evi_call *call, evcl_array x, evcl_array missing, evcl_axes axes,
                                  bool keepdims)
{
    return DIV(FOLD(sum, WHERE(missing, evcl_int(0), x), axes, keepdims),
               count_present(call, x, missing, axes, keepdims));
}

/* With the mean in place of each NaN, the plain variance has the right sum of squares, and keeps its care for
 * range. The mean is taken twice, since a large one is rounded by more than the spread may be. */
static evcl_array spread_of_present(evi_call *call, const evi_request *request, evcl_array x,
                                    evcl_array missing)
{
    const evcl_var_params *params = request->params;
    const evcl_array near = SUB(x, mean_of_present(call, x, missing, params->axes, true));
    const evcl_array filled = WHERE(missing, mean_of_present(call, near, missing, params->axes, true), near);
    evi_request whole = *request;
    whole.params = EVCL_PARAMS(var, .axes = params->axes, .keepdims = params->keepdims);
    const evcl_array spread = plainly(call, &whole, filled);
    const int64_t each = evi_array_size(&x) / EVI_MAX(evi_array_size(&spread), 1);
    const evcl_array freedom =
        SUB(count_present(call, x, missing, params->axes, params->keepdims), evcl_float(params->correction));
    const evcl_array scale =
        WHERE(BINARY(greater, freedom, evcl_int(0)), DIV(evcl_float((double)each), freedom), evcl_float(NAN));
    return MUL(spread, request->operation->variant == STD ? UNARY(sqrt, scale) : scale);
}

static bool plan_nan_scan(evi_call *call, const evi_request *request)
{
    evcl_cumulative_params params = *(const evcl_cumulative_params *)request->params;
    evi_request whole = *request;
    params.size = sizeof params;
    if (!evi_array_is_zeroed(&params.segments))
        params.segments = evi_input(call, "params.segments", &params.segments);
    whole.params = &params;
    return evi_give_result(
        call, request, plainly(call, &whole, harmless(call, request, evi_input(call, "x", request->in[0]))));
}

/* The params of all three begin alike. */
static bool plan_nan_moment(evi_call *call, const evi_request *request)
{
    const evcl_reduce_params *params = request->params;
    evcl_array x = evi_array_input(call, "x", request->in[0]);
    const evcl_dtype dtype = params->dtype ? params->dtype : x.dtype;
    if (!evi_call_check_dtype(call, dtype) || !evi_dtype_is_inexact(x.dtype) || !evi_dtype_is_inexact(dtype))
        return evi_give_result(call, request, plainly(call, request, x));
    const evcl_array missing = UNARY(isnan, x);
    x = evi_cast(call, x, evi_dtype_widened(dtype));
    if (request->operation->variant == MEAN)
        return evi_give_result(
            call, request,
            evi_cast(call, mean_of_present(call, x, missing, params->axes, params->keepdims), dtype));
    return evi_give_result(
        call, request, evi_cast(call, spread_of_present(call, request, x, missing), evi_dtype_real(dtype)));
}

#define OVER_AXES ARGUMENT(TYPED, "a"), FIELD(AXES, "?axis", axes)
#define PARAMS evcl_reduce_params
static const evi_parameter plain[] = {OVER_AXES, FIELD(FLAG, "*keepdims", keepdims), {0}};
static const evi_parameter typed[] = {
    OVER_AXES, FIELD(DTYPE, "dtype", dtype), FIELD(FLAG, "*keepdims", keepdims), {0}};
#undef PARAMS
#define PARAMS evcl_var_params
static const evi_parameter spread[] = {OVER_AXES,
                                       FIELD(DTYPE, "dtype", dtype),
                                       FIELD(REAL, "*ddof|correction", correction),
                                       FIELD(FLAG, "keepdims", keepdims),
                                       {0}};
#undef PARAMS
#define PARAMS evcl_cumulative_params
static const evi_parameter running[] = {
    ARGUMENT(TYPED, "a"), FIELD(AXIS_OR_NONE, "?axis=None", axes), FIELD(DTYPE, "dtype", dtype), {0}};
#undef PARAMS

EVI_OPERATION(nansum, "nansum", plan_nan_fold, SUM, typed, "nansum(v)", .lowers = true);
EVI_OPERATION(nanprod, "nanprod", plan_nan_fold, PROD, typed, "nanprod(first)", .lowers = true);
EVI_OPERATION(nanmin, "nanmin", plan_nan_fold, MIN, plain, "nanmin(v)", .lowers = true);
EVI_OPERATION(nanmax, "nanmax", plan_nan_fold, MAX, plain, "nanmax(v)", .lowers = true);
EVI_OPERATION(nanargmin, "nanargmin", plan_nan_fold, ARGMIN, plain, "nanargmin(v)", .lowers = true);
EVI_OPERATION(nanargmax, "nanargmax", plan_nan_fold, ARGMAX, plain, "nanargmax(v)", .lowers = true);
EVI_OPERATION(nancumsum, "nancumsum", plan_nan_scan, CUMSUM, running, "nancumsum(v)", .lowers = true);
EVI_OPERATION(nancumprod, "nancumprod", plan_nan_scan, CUMPROD, running, "nancumprod(first)", .lowers = true);
EVI_OPERATION(nanmean, "nanmean", plan_nan_moment, MEAN, typed, "nanmean(v)", .lowers = true);
EVI_OPERATION(nanvar, "nanvar", plan_nan_moment, VAR, spread, "nanvar(v)", .lowers = true);
EVI_OPERATION(nanstd, "nanstd", plan_nan_moment, STD, spread, "nanstd(v)", .lowers = true);

static double largest_of(evcl_dtype dtype)
{
    return dtype == EVCL_FLOAT64 ? DBL_MAX
           : dtype == EVCL_FLOAT32
               ? FLT_MAX
               : evi_short_float_to_double(dtype, dtype == EVCL_FLOAT16 ? 0x7bff : 0x7f7f);
}

static evcl_array replacement(evi_call *call, const char *argument, const evcl_array *given, double fallback,
                              evcl_dtype dtype)
{
    const evcl_array value = evi_is_given(given) ? evi_input(call, argument, given) : evcl_float(fallback);
    evi_check_real(call, argument, &value);
    return evi_cast(call, value, dtype);
}

static evcl_array made_finite(evi_call *call, evcl_array x, const evcl_nan_to_num_params *params)
{
    const double largest = largest_of(x.dtype);
    const evcl_array ends =
        WHERE(UNARY(signbit, x), replacement(call, "neginf", &params->neginf, -largest, x.dtype),
              replacement(call, "posinf", &params->posinf, largest, x.dtype));
    return WHERE(UNARY(isnan, x), replacement(call, "nan", &params->nan, 0, x.dtype),
                 WHERE(UNARY(isinf, x), ends, x));
}

static bool plan_nan_to_num(evi_call *call, const evi_request *request)
{
    const evcl_array x = evi_array_input(call, "x", request->in[0]);
    if (!evi_dtype_is_inexact(x.dtype))
        return evi_give_result(call, request, x);
    const evcl_array result = evi_blank(call, x.dtype, evi_array_shape(&x));
    evi_store_into(call, evcl_real_view(result), made_finite(call, evcl_real_view(x), request->params));
    if (evi_dtype_is_complex(x.dtype))
        evi_store_into(call, evcl_imag_view(result), made_finite(call, evcl_imag_view(x), request->params));
    return evi_give_result(call, request, result);
}

#define PARAMS evcl_nan_to_num_params
EVI_OPERATION(nan_to_num, "evcl.nan_to_num", plan_nan_to_num, 0,
              TAKES(ARGUMENT(TYPED, "x"), FIELD(ARRAY, "?nan", nan), FIELD(ARRAY, "posinf", posinf),
                    FIELD(ARRAY, "neginf", neginf)),
              "evcl.nan_to_num(v)", .lowers = true);
