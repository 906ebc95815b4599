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

/* The half of [0, 1) that u lies in gives the sign, and its place in that half the size. */
static evcl_array laplace_of(evi_call *call, evcl_array u)
{
    const evcl_array twice = ADD(u, u), half = UNARY(floor, twice);
    const evcl_array size = exponential_of(call, SUB(twice, half));
    return WHERE(half, size, UNARY(negative, size));
}

/* x combined with a parameter, unless that was omitted. */
static evcl_array adjusted(evi_call *call, evcl_array x, const evi_operation *step, evcl_array parameter)
{
    return parameter.dtype
               ? evi_compose(call, step, (const evcl_array[]){x, evi_cast(call, parameter, x.dtype)}, 2)
               : x;
}

enum {
    NORMAL,
    LOGNORMAL,
    LAPLACE,
    EXPONENTIAL,
    STANDARD_EXPONENTIAL
};

static bool plan_scaled(evi_call *call, const evi_request *request)
{
    static const char *const names[][2] = {[NORMAL] = {"loc", "scale"},
                                           [LOGNORMAL] = {"mean", "sigma"},
                                           [LAPLACE] = {"loc", "scale"},
                                           [EXPONENTIAL] = {"scale"},
                                           [STANDARD_EXPONENTIAL] = {NULL}};
    const int kind = request->operation->variant, last = kind < EXPONENTIAL;
    evi_parametric_draw draw;
    if (!evi_begin_draw(call, request, names[kind], &draw))
        return false;
    const evcl_array scale = draw.parameters[last];
    if (scale.dtype && !evi_check_parameter(call, draw.names[last], scale, EVI_NOT_NEGATIVE))
        return false;
    evcl_array x =
        standard(call, kind <= LOGNORMAL ? &evi_operation_random_normal : &evi_operation_random_uniform,
                 &draw, evi_dtype_widened(draw.dtype));
    x = kind == LAPLACE ? laplace_of(call, x) : kind >= EXPONENTIAL ? exponential_of(call, x) : x;
    x = adjusted(call, x, &evi_operation_multiply, scale);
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
