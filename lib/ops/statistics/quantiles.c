/* Medians and quantiles: a rank and a weight for each, a selection, and a blend of two neighbours. */
#include "ops/compose.h"
#include "ops/statistics/ranks.h"
#include "ops/statistics/weights.h"

#include <evcl/scan.h>
#include <evcl/statistics.h>
#include <math.h>

/* Bits of a variant. */
enum {
    SKIPS_NAN = 1,
    PERCENT = 2
};

typedef struct sample {
    evi_rows rows;
    evcl_array x;
    evcl_array size; /* of each row: a scalar, or a column if NaNs do not count */
    evi_axis_set axes;
    bool keepdims, skips_nan;
} sample;

static bool take_sample(evi_call *call, const evi_request *request, const evcl_axes *axes, bool keepdims,
                        sample *s)
{
    s->x = evi_array_input(call, "x", request->in[0]);
    s->keepdims = keepdims;
    s->skips_nan = (request->operation->variant & SKIPS_NAN) && evi_dtype_is_inexact(s->x.dtype);
    if (!evi_call_ok(call) || !evi_axes_check(axes, s->x.ndim, &s->axes, &call->error))
        return false;
    s->rows = evi_rows_along(call, s->x, s->axes);
    s->size = s->skips_nan ? FOLD(count_nonzero, NOT(UNARY(isnan, s->rows.matrix)), EVCL_AXES(1), true)
                           : evcl_int(s->rows.matrix.shape[1]);
    return evi_call_ok(call);
}

/* From a row of results for each row of the sample. The axes of the quantiles come first. */
static bool give_results(evi_call *call, const evi_request *request, const sample *s, evcl_shape shape,
                         evcl_array results)
{
    if (shape.ndim + (s->keepdims ? s->x.ndim : s->rows.others.ndim) > EVCL_MAX_DIMS)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "an array has at most %d axes", EVCL_MAX_DIMS);
    for (int axis = 0; axis < s->x.ndim; axis++)
        if (s->keepdims || !evi_has_axis(s->axes, axis))
            shape.dims[shape.ndim++] = evi_has_axis(s->axes, axis) ? 1 : s->x.shape[axis];
    return evi_give_result(call, request, evi_reshaped(call, evcl_matrix_transpose(results), shape));
}

static evcl_array all_nan(evi_call *call, const sample *s, int64_t count, evcl_dtype dtype)
{
    return evcl_broadcast_to(evi_cast(call, evcl_float(NAN), dtype),
                             EVCL_SHAPE(s->rows.matrix.shape[0], count));
}

static evcl_array midpoint(evi_call *call, evcl_array a, evcl_array b)
{
    const evcl_array two = evcl_int(2), sum = ADD(a, b);
    return WHERE(UNARY(isinf, sum), ADD(DIV(a, two), DIV(b, two)), DIV(sum, two));
}

static bool plan_median(evi_call *call, const evi_request *request)
{
    const evcl_median_params *params = request->params;
    const evcl_array one = evcl_int(1);
    evcl_array lower, upper;
    sample s;
    if (!take_sample(call, request, &params->axes, params->keepdims, &s))
        return false;
    const evcl_dtype dtype = evi_inexact_dtype(call, s.x.dtype), working = evi_dtype_widened(dtype);
    const int64_t length = s.rows.matrix.shape[1];
    if (!length)
        return give_results(call, request, &s, EVCL_SHAPE_0D, all_nan(call, &s, 1, dtype));
    const evcl_array rank =
        s.skips_nan ? BINARY(bitwise_right_shift, BINARY(maximum, SUB(s.size, one), evcl_int(0)), one)
                    : evcl_int((length - 1) / 2);
    evi_select_ranks(call, s.rows.matrix, rank, 1, !s.skips_nan, &lower, &upper);
    if (s.skips_nan)
        upper = WHERE(BINARY(bitwise_and, s.size, one), lower, upper);
    if (s.skips_nan || length % 2 == 0)
        lower = midpoint(call, evi_cast(call, lower, working), evi_cast(call, upper, working));
    return give_results(call, request, &s, EVCL_SHAPE_0D, evi_cast(call, lower, dtype));
}

/* A method puts quantile q of n elements at a place in their order, which is (n - 1) q if it is inclusive.
 * Otherwise it is n q + alpha + q (1 - alpha - beta) - 1, as Hyndman and Fan write it. The element after that
 * place gets one weight if the place is whole, and another if it is not. */
#define FRACTION (-1)
static const struct method {
    bool inclusive, picks; /* one element, in its own dtype; then the fraction is rounded */
    double if_whole, if_between, alpha, beta;
} methods[] = {
    [EVCL_QUANTILE_LINEAR] = {true, false, 0, FRACTION, 0, 0},
    [EVCL_QUANTILE_LOWER] = {true, true, 0, 0, 0, 0},
    [EVCL_QUANTILE_HIGHER] = {true, true, 0, 1, 0, 0},
    [EVCL_QUANTILE_NEAREST] = {true, true, 0, FRACTION, 0, 0},
    [EVCL_QUANTILE_MIDPOINT] = {true, false, 0, 0.5, 0, 0},
    [EVCL_QUANTILE_INVERTED_CDF] = {false, true, 0, 1, 0, 1},
    [EVCL_QUANTILE_AVERAGED_INVERTED_CDF] = {false, false, 0.5, 1, 0, 1},
    [EVCL_QUANTILE_CLOSEST_OBSERVATION] = {false, true, 0, FRACTION, 0, 1},
    [EVCL_QUANTILE_INTERPOLATED_INVERTED_CDF] = {false, false, 0, FRACTION, 0, 1},
    [EVCL_QUANTILE_HAZEN] = {false, false, 0, FRACTION, 0.5, 0.5},
    [EVCL_QUANTILE_WEIBULL] = {false, false, 0, FRACTION, 0, 0},
    [EVCL_QUANTILE_MEDIAN_UNBIASED] = {false, false, 0, FRACTION, 1.0 / 3, 1.0 / 3},
    [EVCL_QUANTILE_NORMAL_UNBIASED] = {false, false, 0, FRACTION, 0.375, 0.375},
};

typedef struct position {
    evcl_array rank, weight;
} position;

/* It needs no kernel, and has doubles on any device. */
static position locate_on_host(const struct method *method, int64_t size, double q)
{
    double place = (double)(size - method->inclusive) * q;
    place += method->inclusive ? 0 : method->alpha + q * (1 - method->alpha - method->beta);
    place = (method->picks && method->if_between == FRACTION ? nearbyint(place) : place) - !method->inclusive;
    const double before = floor(place), fraction = place - before;
    const double weight = fraction == 0                    ? method->if_whole
                          : method->if_between == FRACTION ? fraction
                                                           : method->if_between;
    const int64_t rank = (int64_t)(method->picks ? before + weight : before);
    return (position){evcl_int(EVI_MAX(0, EVI_MIN(rank, size - 1))),
                      evcl_float(rank < 0 || rank >= size - 1 ? 0 : weight)};
}

static position locate_on_device(evi_call *call, const struct method *method, evcl_array size, evcl_array q)
{
    const evcl_array zero = evcl_int(0), last = SUB(size, evcl_int(1));
    evcl_array place = MUL(evi_cast(call, method->inclusive ? last : size, q.dtype), q);
    if (!method->inclusive)
        place =
            ADD(place, ADD(evcl_float(method->alpha), MUL(q, evcl_float(1 - method->alpha - method->beta))));
    place = method->picks && method->if_between == FRACTION ? UNARY(round, place) : place;
    place = SUB(place, evcl_int(!method->inclusive));
    const evcl_array before = UNARY(floor, place), fraction = SUB(place, before);
    const evcl_array between =
        method->if_between == FRACTION ? fraction : evi_cast(call, evcl_float(method->if_between), q.dtype);
    const evcl_array weight = WHERE(fraction, between, evcl_float(method->if_whole));
    const evcl_array rank = evi_cast(call, method->picks ? ADD(before, weight) : before, EVCL_INT64);
    return (position){BINARY(maximum, BINARY(minimum, rank, last), zero),
                      WHERE(OR(BINARY(less, rank, zero), BINARY(greater_equal, rank, last)), zero, weight)};
}

/* NumPy's formula, from the nearer end. Where the distance is not finite, a weighted sum is still right. */
static evcl_array blend(evi_call *call, evcl_array a, evcl_array b, evcl_array weight, evcl_dtype dtype)
{
    const evcl_dtype own = evi_dtype_is_inexact(a.dtype) ? evi_dtype_widened(a.dtype) : dtype;
    const evcl_array t = evi_cast(call, weight, dtype),
                     rest = evi_cast(call, SUB(evcl_int(1), weight), dtype);
    a = evi_cast(call, a, own);
    b = evi_cast(call, b, own);
    const evcl_array distance = SUB(b, a);
    const evcl_array near =
        WHERE(BINARY(less, t, rest), ADD(a, MUL(distance, t)), SUB(b, MUL(distance, rest)));
    const evcl_array far = WHERE(t, WHERE(rest, ADD(MUL(a, rest), MUL(b, t)), b), a);
    return WHERE(UNARY(isfinite, distance), near, far);
}

/* The first element in order at which the share of the weights reaches q. */
static evcl_array weighted_quantiles(evi_call *call, const sample *s, evcl_array weights, evcl_array q)
{
    const evcl_shape shape = evi_array_shape(&s->x);
    const evcl_array x = s->rows.matrix, zero = evcl_int(0);
    weights = evi_cast(call, weights, evi_widest_float(call));
    evi_require(call, AND(BINARY(greater_equal, weights, zero), UNARY(isfinite, weights)),
                EVI_FAULT_NEGATIVE_WEIGHT);
    if (!evi_call_ok(call))
        return x;
    weights = evi_rows_along(call, evcl_broadcast_to(weights, shape), s->axes).matrix;
    weights = s->skips_nan ? WHERE(UNARY(isnan, x), zero, weights) : weights;
    const evcl_array order = UNARY(argsort, x), sorted = BINARY(take_along_axis, x, order);
    weights = BINARY(take_along_axis, weights, order);
    const evcl_array sums = evi_do(call, cumulative_sum, .in = {&weights},
                                   .params = EVCL_PARAMS(cumulative_sum, .axes = EVCL_AXES(1)));
    const evcl_array total = evcl_slice(sums, 1, -1, EVCL_NONE, 1),
                     last = evcl_slice(sorted, 1, -1, EVCL_NONE, 1);
    evi_require(call, OR(total, NOT(s->size)), EVI_FAULT_ZERO_WEIGHTS);
    const evcl_array shares = evcl_expand_dims(DIV(sums, total), 1);
    const evcl_array passed = OR(BINARY(less, shares, evcl_expand_dims(q, -1)), NOT(shares));
    const evcl_array ranks = BINARY(minimum, FOLD(count_nonzero, passed, EVCL_AXES(2), false),
                                    BINARY(maximum, SUB(s->size, evcl_int(1)), zero));
    const evcl_array found = BINARY(take_along_axis, sorted, ranks);
    return s->skips_nan ? found : WHERE(UNARY(isnan, last), last, found);
}

/* As a row of fractions, unless the host knows it. */
static evcl_array take_quantiles(evi_call *call, evcl_array given, bool percent, bool on_host)
{
    const double whole = percent ? 100 : 1;
    if (evi_is_known(&given)) {
        const double q = evi_scalar_real(&given) / whole;
        if (!(q >= 0 && q <= 1))
            evi_fault_explain(&(evi_fault){.kind = EVI_FAULT_QUANTILE}, &call->error);
        return on_host ? evcl_float(q)
                       : evcl_expand_dims(evi_cast(call, evcl_float(q), evi_widest_float(call)), 0);
    }
    const evcl_array row = evi_reshaped(call, given, EVCL_SHAPE(evi_array_size(&given)));
    const evcl_array q = DIV(evi_cast(call, row, evi_widest_float(call)), evcl_float(whole));
    evi_require(call, AND(BINARY(greater_equal, q, evcl_int(0)), BINARY(less_equal, q, evcl_int(1))),
                EVI_FAULT_QUANTILE);
    return q;
}

static bool plan_quantile(evi_call *call, const evi_request *request)
{
    const evcl_quantile_params *params = request->params;
    const bool percent = request->operation->variant & PERCENT, weighted = evi_is_given(&params->weights);
    evcl_array given = evi_input(call, "quantiles", request->in[1]), lower, upper;
    sample s;
    if ((unsigned)params->method >= EVI_COUNT(methods))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "params.method is %d, which is no method",
                        (int)params->method);
    if (weighted && params->method != EVCL_QUANTILE_INVERTED_CDF)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "only the method inverted_cdf takes weights");
    if (!take_sample(call, request, &params->axes, params->keepdims, &s) ||
        !evi_check_real(call, "x", &s.x) || !evi_check_real(call, "quantiles", &given))
        return false;
    const evcl_shape shape = evi_array_shape(&given);
    const int64_t count = evi_shape_count(&shape), length = s.rows.matrix.shape[1];
    const bool on_host = evi_is_known(&given) && !s.skips_nan && !weighted;
    const evcl_array q = take_quantiles(call, given, percent, on_host);

    /* The quantiles 0 and 1, as integers, need no blending either. */
    const bool whole =
        !percent && !evi_dtype_is_inexact(given.dtype) && params->method == EVCL_QUANTILE_LINEAR;
    const struct method *method = &methods[params->method];
    const bool picks = method->picks || whole;
    given.dtype = evi_inexact_dtype(call, given.dtype);
    const evcl_dtype dtype = picks ? s.x.dtype : evi_common_dtype(call, s.x, given);
    if (!length)
        return give_results(call, request, &s, shape,
                            all_nan(call, &s, count, evi_inexact_dtype(call, dtype)));
    if (weighted)
        return give_results(
            call, request, &s, shape,
            weighted_quantiles(call, &s, evi_weights_along(call, &params->weights, &s.x, &params->axes), q));
    if (!evi_call_ok(call))
        return false;
    const position at = on_host ? locate_on_host(method, length, evi_scalar_real(&q))
                                : locate_on_device(call, method, s.size, q);
    evi_select_ranks(call, s.rows.matrix, at.rank, count, !s.skips_nan, &lower, &upper);
    if (!picks)
        lower = blend(call, lower, upper, at.weight, evi_dtype_widened(dtype));
    return give_results(call, request, &s, shape, evi_cast(call, lower, dtype));
}

#define PARAMS evcl_median_params
#define OPTIONS IGNORED(FLAG, "*overwrite_input", NULL), FIELD(FLAG, "keepdims", keepdims)
static const evi_parameter of_median[] = {ARGUMENT(TYPED, "a"), FIELD(AXES, "?axis", axes), OPTIONS, {0}};
#undef PARAMS
#define PARAMS evcl_quantile_params
static const evi_parameter of_quantile[] = {
    ARGUMENT(TYPED, "a"),
    ARGUMENT(ARRAY, "q"),
    FIELD(AXES, "?axis", axes),
    OPTIONS,
    CHOICE("method", method,
           "linear|lower|higher|nearest|midpoint|inverted_cdf|averaged_inverted_cdf|closest_observation|"
           "interpolated_inverted_cdf|hazen|weibull|median_unbiased|normal_unbiased"),
    FIELD(ARRAY, "weights", weights),
    {0}};

EVI_OPERATION(median, "median", plan_median, 0, of_median, "median(x[1:])", .lowers = true);
EVI_OPERATION(nanmedian, "nanmedian", plan_median, SKIPS_NAN, of_median, "nanmedian(v)", .lowers = true);
EVI_OPERATION(quantile, "quantile", plan_quantile, 0, of_quantile, "quantile(v, 0.3)", .lowers = true);
EVI_OPERATION(percentile, "percentile", plan_quantile, PERCENT, of_quantile, "percentile(v, 30)",
              .lowers = true);
EVI_OPERATION(nanquantile, "nanquantile", plan_quantile, SKIPS_NAN, of_quantile, "nanquantile(v, 0.3)",
              .lowers = true);
EVI_OPERATION(nanpercentile, "nanpercentile", plan_quantile, SKIPS_NAN | PERCENT, of_quantile,
              "nanpercentile(v, 30)", .lowers = true);
