/* Distributions that are a formula of one uniform or normal draw. The formula fuses with what uses it. */
#include "ops/random/parameters.h"

#include <math.h>

static evcl_array standard(evi_call *call, const evi_operation *operation, const evi_parametric_draw *draw,
                           evcl_dtype dtype)
{
    return evi_result_of(call, operation,
                         (evi_request){.in = {&draw->stream}, .shapes = {&draw->shape}, .dtype = dtype});
}

/* 1 - u is exact and never 0. abs() keeps log(1) from giving -0. */
static evcl_array exponential_of(evi_call *call, evcl_array u)
{
    return UNARY(abs, UNARY(log, SUB(evcl_int(1), u)));
}

enum {
    NORMAL,
    LOGNORMAL,
    LAPLACE,
    LOGISTIC,
    CAUCHY,
    GUMBEL,
    EXPONENTIAL,
    STANDARD_EXPONENTIAL,
    RAYLEIGH,
    WEIBULL,
    PARETO,
    POWER
};

/* The half of [0, 1) that u lies in gives the sign, and its place in that half the size. */
static evcl_array symmetric_of(evi_call *call, int kind, evcl_array u)
{
    const evcl_array twice = ADD(u, u), half = UNARY(floor, twice), place = SUB(twice, half);
    const evcl_array size = kind == LAPLACE    ? exponential_of(call, place)
                            : kind == LOGISTIC ? MUL(UNARY(atanh, place), evcl_int(2))
                                               : UNARY(tanpi, DIV(place, evcl_int(2)));
    return WHERE(half, size, UNARY(negative, size));
}

/* A variate of location 0 and scale 1. */
static evcl_array unscaled_of(evi_call *call, int kind, const evi_parametric_draw *draw)
{
    const evcl_dtype dtype = evi_dtype_widened(draw->dtype);
    if (kind <= LOGNORMAL)
        return standard(call, &evi_operation_random_normal, draw, dtype);
    const evcl_array u = standard(call, &evi_operation_random_uniform, draw, dtype);
    if (kind <= CAUCHY)
        return symmetric_of(call, kind, u);
    const evcl_array x = exponential_of(call, u);
    if (kind == GUMBEL) { /* u = 0 counts as half a step, and not as infinitely rare */
        const evcl_array least = evcl_float(ldexp(1, -2 - evi_dtypes[dtype].fraction_bits));
        return UNARY(negative, UNARY(log, BINARY(maximum, x, least)));
    }
    return kind == RAYLEIGH ? UNARY(sqrt, ADD(x, x)) : x;
}

/* x combined with a parameter, unless that was omitted. */
static evcl_array adjusted(evi_call *call, evcl_array x, const evi_operation *step, evcl_array parameter)
{
    return parameter.dtype
               ? evi_compose(call, step, (const evcl_array[]){x, evi_cast(call, parameter, x.dtype)}, 2)
               : x;
}

static bool plan_scaled(evi_call *call, const evi_request *request)
{
    static const char *const names[][2] = {
        [NORMAL] = {"loc", "scale"},   [LOGNORMAL] = {"mean", "sigma"}, [LAPLACE] = {"loc", "scale"},
        [LOGISTIC] = {"loc", "scale"}, [GUMBEL] = {"loc", "scale"},     [EXPONENTIAL] = {"scale"},
        [RAYLEIGH] = {"scale"}};
    const int kind = request->operation->variant, last = kind < EXPONENTIAL;
    evi_parametric_draw draw;
    if (!evi_begin_draw(call, request, names[kind], &draw))
        return false;
    const evcl_array scale = draw.parameters[last];
    if (scale.dtype && !evi_check_parameter(call, draw.names[last], scale, EVI_NOT_NEGATIVE))
        return false;
    evcl_array x = adjusted(call, unscaled_of(call, kind, &draw), &evi_operation_multiply, scale);
    x = last ? adjusted(call, x, &evi_operation_add, draw.parameters[0]) : x;
    x = kind == LOGNORMAL ? UNARY(exp, x) : x;
    return evi_give_draw(call, request, evi_cast(call, x, draw.dtype));
}

#define SIZED ARGUMENT(SHAPE, "size"), ARGUMENT(DTYPE, "*dtype")
#define UNSCALED ARGUMENT(STREAM, "rng"), ARGUMENT(SHAPE, "?size"), ARGUMENT(DTYPE, "dtype")
static const evi_parameter located[] = {
    ARGUMENT(STREAM, "rng"), ARGUMENT(ARRAY, "?loc"), ARGUMENT(ARRAY, "scale"), SIZED, {0}};

EVI_OPERATION(generator_normal, ".normal", plan_scaled, NORMAL, located, "stream.normal(5, 2, 16)",
              .lowers = true);
EVI_OPERATION(generator_lognormal, ".lognormal", plan_scaled, LOGNORMAL,
              TAKES(ARGUMENT(STREAM, "rng"), ARGUMENT(ARRAY, "?mean"), ARGUMENT(ARRAY, "sigma"), SIZED),
              "stream.lognormal(size=16)", .lowers = true);
EVI_OPERATION(random_laplace, "evcl.random_laplace|.laplace", plan_scaled, LAPLACE, located,
              "evcl.random_laplace(stream, 0, 2, 16)", .lowers = true);
EVI_OPERATION(random_exponential, "evcl.random_exponential|.exponential", plan_scaled, EXPONENTIAL,
              TAKES(ARGUMENT(STREAM, "rng"), ARGUMENT(ARRAY, "?scale"), SIZED),
              "evcl.random_exponential(stream, size=16)", .lowers = true);
EVI_OPERATION(generator_standard_exponential, ".standard_exponential", plan_scaled, STANDARD_EXPONENTIAL,
              TAKES(UNSCALED, IGNORED(CHOICE, "method", "zig|inv")), "stream.standard_exponential(16)",
              .lowers = true);
EVI_OPERATION(generator_logistic, ".logistic", plan_scaled, LOGISTIC, located, "stream.logistic(size=16)",
              .lowers = true);
EVI_OPERATION(generator_gumbel, ".gumbel", plan_scaled, GUMBEL, located, "stream.gumbel(size=16)",
              .lowers = true);
EVI_OPERATION(generator_standard_cauchy, ".standard_cauchy", plan_scaled, CAUCHY, TAKES(UNSCALED),
              "stream.standard_cauchy(16)", .lowers = true);
EVI_OPERATION(generator_rayleigh, ".rayleigh", plan_scaled, RAYLEIGH,
              TAKES(ARGUMENT(STREAM, "rng"), ARGUMENT(ARRAY, "?scale"), SIZED), "stream.rayleigh(size=16)",
              .lowers = true);

/* Powers of an exponential or a uniform variate. As in NumPy, a Weibull shape of 0 gives 0. */
static bool plan_shaped(evi_call *call, const evi_request *request)
{
    const int kind = request->operation->variant;
    evi_parametric_draw draw;
    if (!evi_begin_draw(call, request, (const char *const[2]){"a"}, &draw))
        return false;
    const evcl_array a = evi_cast(call, draw.parameters[0], evi_dtype_widened(draw.dtype));
    if (!evi_call_ok(call) || !evi_check_parameter(call, "a", draw.parameters[0],
                                                   kind == WEIBULL ? EVI_NOT_NEGATIVE : EVI_POSITIVE))
        return false;
    const evcl_array e = unscaled_of(call, kind, &draw);
    const evcl_array x = kind == WEIBULL  ? WHERE(a, BINARY(pow, e, UNARY(reciprocal, a)), evcl_int(0))
                         : kind == PARETO ? UNARY(expm1, DIV(e, a))
                                          : UNARY(exp, UNARY(negative, DIV(e, a)));
    return evi_give_draw(call, request, evi_cast(call, x, draw.dtype));
}

static const evi_parameter shaped[] = {
    ARGUMENT(STREAM, "rng"), ARGUMENT(ARRAY, "a"), ARGUMENT(SHAPE, "?size"), ARGUMENT(DTYPE, "*dtype"), {0}};
EVI_OPERATION(generator_weibull, ".weibull", plan_shaped, WEIBULL, shaped, "stream.weibull(2, 16)",
              .lowers = true);
EVI_OPERATION(generator_pareto, ".pareto", plan_shaped, PARETO, shaped, "stream.pareto(2, 16)",
              .lowers = true);
EVI_OPERATION(generator_power, ".power", plan_shaped, POWER, shaped, "stream.power(2, 16)", .lowers = true);

/* The variant is whether it is normal. */
static bool plan_standard(evi_call *call, const evi_request *request)
{
    const evi_operation *operation =
        request->operation->variant ? &evi_operation_random_normal : &evi_operation_random_uniform;
    evi_parametric_draw draw;
    return evi_begin_draw(call, request, (const char *const[2]){NULL}, &draw) &&
           evi_give_draw(call, request, standard(call, operation, &draw, draw.dtype));
}

static const evi_parameter unscaled[] = {UNSCALED, {0}};
EVI_OPERATION(generator_random, ".random", plan_standard, false, unscaled, "stream.random(16)",
              .lowers = true);
EVI_OPERATION(generator_standard_normal, ".standard_normal", plan_standard, true, unscaled,
              "stream.standard_normal(16)", .lowers = true);

static evcl_array width_of(evi_call *call, evcl_array low, evcl_array high, evcl_dtype dtype)
{
    if (evi_is_known(&low) && evi_is_known(&high)) {
        const double width = evi_scalar_real(&high) - evi_scalar_real(&low);
        if (!(width >= 0 && isfinite(dtype == EVCL_FLOAT64 ? width : (float)width)))
            evi_fault_explain(&(evi_fault){.kind = EVI_FAULT_DISTRIBUTION, .length = EVI_FINITE_RANGE},
                              &call->error);
        return evcl_float(width);
    }
    const evcl_array width = adjusted(call, evi_cast(call, high, dtype), &evi_operation_subtract, low);
    const evcl_array ascends = BINARY(greater_equal, width, evcl_int(0));
    evi_check_met(call, AND(ascends, UNARY(isfinite, width)), EVI_FINITE_RANGE);
    return width;
}

static bool plan_uniform(evi_call *call, const evi_request *request)
{
    evi_parametric_draw draw;
    if (!evi_begin_draw(call, request, (const char *const[]){"low", "high"}, &draw))
        return false;
    const evcl_dtype working = evi_dtype_widened(draw.dtype);
    const evcl_array low = draw.parameters[0], high = draw.parameters[1];
    const evcl_array width = width_of(call, low, high, working);
    const evcl_array u = standard(call, &evi_operation_random_uniform, &draw, working);
    const evcl_array x =
        adjusted(call, adjusted(call, u, &evi_operation_multiply, width), &evi_operation_add, low);
    return evi_give_draw(call, request, evi_cast(call, x, draw.dtype));
}

EVI_OPERATION(generator_uniform, ".uniform", plan_uniform, 0,
              TAKES(ARGUMENT(STREAM, "rng"), ARGUMENT(ARRAY, "?low=0"), ARGUMENT(ARRAY, "high=1"), SIZED),
              "stream.uniform(-1, 1, 16)", .lowers = true);

static bool plan_triangular(evi_call *call, const evi_request *request)
{
    evi_parametric_draw draw, third;
    evi_request rest = *request;
    rest.in[1] = request->in[3];
    if (!evi_begin_draw(call, request, (const char *const[]){"left", "mode"}, &draw) ||
        !evi_begin_draw(call, &rest, (const char *const[2]){"right"}, &third) ||
        !evi_broadcast_with(&draw.shape, &third.parameters[0], &call->error))
        return false;
    const evcl_dtype working = evi_dtype_widened(draw.dtype);
    const evcl_array left = evi_cast(call, draw.parameters[0], working),
                     mode = evi_cast(call, draw.parameters[1], working),
                     right = evi_cast(call, third.parameters[0], working);
    const evcl_array ascend = AND(BINARY(less_equal, left, mode), BINARY(less_equal, mode, right));
    evi_check_met(call, AND(ascend, BINARY(less, left, right)), EVI_ORDERED_CORNERS);
    const evcl_array width = SUB(right, left), one = evcl_int(1), share = DIV(SUB(mode, left), width);
    const evcl_array u = standard(call, &evi_operation_random_uniform, &draw, working);
    const evcl_array rising = ADD(left, MUL(width, UNARY(sqrt, MUL(u, share))));
    const evcl_array falling = SUB(right, MUL(width, UNARY(sqrt, MUL(SUB(one, u), SUB(one, share)))));
    return evi_give_draw(call, request,
                         evi_cast(call, WHERE(BINARY(less_equal, u, share), rising, falling), draw.dtype));
}

EVI_OPERATION(generator_triangular, ".triangular", plan_triangular, 0,
              TAKES(ARGUMENT(STREAM, "rng"), ARGUMENT(ARRAY, "left"), ARGUMENT(ARRAY, "mode"),
                    ARGUMENT(ARRAY, "right"), ARGUMENT(SHAPE, "?size"), ARGUMENT(DTYPE, "*dtype")),
              "stream.triangular(0, 1, 3, 16)", .lowers = true);
