/* The distributions that need a sampler. */
#include "ops/random/parameters.h"
#include "ops/random/sampler.h"

#include <evcl/special.h>

enum {
    GAMMA,
    STANDARD_GAMMA,
    CHISQUARE,
    BETA,
    STUDENT,
    POISSON,
    GEOMETRIC,
    BINOMIAL
};

static const struct distribution {
    const char *names[2];
    evi_requirement requirements[2];
    evi_sampler_kind sampler;
} distributions[] = {
    [GAMMA] = {{"shape", "scale"}, {EVI_NOT_NEGATIVE, EVI_NOT_NEGATIVE}, EVI_SAMPLE_GAMMA},
    [STANDARD_GAMMA] = {{"shape"}, {EVI_NOT_NEGATIVE}, EVI_SAMPLE_GAMMA},
    [CHISQUARE] = {{"df"}, {EVI_POSITIVE}, EVI_SAMPLE_GAMMA},
    [BETA] = {{"a", "b"}, {EVI_POSITIVE, EVI_POSITIVE}, EVI_SAMPLE_BETA},
    [STUDENT] = {{"df"}, {EVI_POSITIVE}, EVI_SAMPLE_STUDENT},
    [POISSON] = {{"lam"}, {EVI_COUNTABLE_MEAN}, EVI_SAMPLE_POISSON},
    [GEOMETRIC] = {{"p"}, {EVI_POSSIBLE}, EVI_SAMPLE_GEOMETRIC},
    [BINOMIAL] = {{"n", "p"}, {EVI_NOT_NEGATIVE, EVI_PROBABILITY}, EVI_SAMPLE_BINOMIAL},
};

static bool check_parameters(evi_call *call, int kind, evi_parametric_draw *draw)
{
    for (int i = 0; i < 2; i++) {
        evcl_array *parameter = &draw->parameters[i];
        if (!parameter->dtype && draw->names[i] && kind != POISSON && !(kind == GAMMA && i))
            return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "%s cannot be omitted", draw->names[i]);
        if (!parameter->dtype)
            *parameter = evcl_int(1);
        else if (!evi_check_parameter(call, draw->names[i], *parameter, distributions[kind].requirements[i]))
            return false;
    }
    return kind != BINOMIAL || !evi_dtype_is_inexact(draw->parameters[0].dtype) ||
           evi_fail(&call->error, EVCL_ERROR_DTYPE, "n is %s, but must be an integer",
                    evcl_dtype_name(draw->parameters[0].dtype));
}

/* Counts are computed in the default float, unless a parameter has more digits. */
static evcl_dtype dtype_for_counts(const evi_call *call, const evcl_array *parameters)
{
    for (int i = 0; i < 2; i++)
        if (parameters[i].dtype == EVCL_FLOAT64 && !(parameters[i].flags & EVCL_ARRAY_WEAK))
            return EVCL_FLOAT64;
    return call->context->default_float;
}

static bool plan_sampled(evi_call *call, const evi_request *request)
{
    const int kind = request->operation->variant;
    const evi_sampler_kind sampler = distributions[kind].sampler;
    evi_parametric_draw draw;
    if (!evi_begin_draw(call, request, distributions[kind].names, &draw) ||
        !check_parameters(call, kind, &draw))
        return false;
    const bool counts = sampler >= EVI_SAMPLE_POISSON;
    const evcl_dtype working =
        counts ? dtype_for_counts(call, draw.parameters) : evi_dtype_widened(draw.dtype);
    evcl_array first = draw.parameters[0], second = draw.parameters[1];
    if (kind == CHISQUARE) {
        first = DIV(evi_cast(call, first, working), evcl_int(2));
        second = evcl_int(2);
    }
    const evcl_array x = evi_sample(call, sampler, draw.stream, &draw.shape, working, first, second);
    return evi_give_draw(call, request, counts ? x : evi_cast(call, x, draw.dtype));
}

#define RNG ARGUMENT(STREAM, "rng")
#define SIZED ARGUMENT(SHAPE, "?size"), ARGUMENT(DTYPE, "*dtype")
static const evi_parameter with_freedom[] = {RNG, ARGUMENT(ARRAY, "df"), SIZED, {0}};

EVI_OPERATION(random_gamma, "evcl.random_gamma|.gamma", plan_sampled, GAMMA,
              TAKES(RNG, ARGUMENT(ARRAY, "shape"), ARGUMENT(ARRAY, "?scale"), SIZED),
              "evcl.random_gamma(stream, 2, 3, 16)", .lowers = true);
EVI_OPERATION(generator_standard_gamma, ".standard_gamma", plan_sampled, STANDARD_GAMMA,
              TAKES(RNG, ARGUMENT(ARRAY, "shape"), ARGUMENT(SHAPE, "?size"), ARGUMENT(DTYPE, "dtype")),
              "stream.standard_gamma(2, 16)", .lowers = true);
EVI_OPERATION(generator_chisquare, ".chisquare", plan_sampled, CHISQUARE, with_freedom,
              "stream.chisquare(3, 16)", .lowers = true);
EVI_OPERATION(random_beta, "evcl.random_beta|.beta", plan_sampled, BETA,
              TAKES(RNG, ARGUMENT(ARRAY, "a"), ARGUMENT(ARRAY, "b"), SIZED),
              "evcl.random_beta(stream, 2, 5, 16)", .lowers = true);
EVI_OPERATION(random_standard_t, "evcl.random_standard_t|.standard_t", plan_sampled, STUDENT, with_freedom,
              "evcl.random_standard_t(stream, 3, 16)", .lowers = true);
EVI_OPERATION(random_poisson, "evcl.random_poisson|.poisson", plan_sampled, POISSON,
              TAKES(RNG, ARGUMENT(ARRAY, "?lam"), ARGUMENT(SHAPE, "size")),
              "evcl.random_poisson(stream, 4, 16)", .lowers = true);
EVI_OPERATION(random_geometric, "evcl.random_geometric|.geometric", plan_sampled, GEOMETRIC,
              TAKES(RNG, ARGUMENT(ARRAY, "p"), ARGUMENT(SHAPE, "?size")),
              "evcl.random_geometric(stream, 0.25, 16)", .lowers = true);
EVI_OPERATION(random_binomial, "evcl.random_binomial|.binomial", plan_sampled, BINOMIAL,
              TAKES(RNG, ARGUMENT(ARRAY, "n"), ARGUMENT(ARRAY, "p"), ARGUMENT(SHAPE, "?size")),
              "evcl.random_binomial(stream, 10, 0.5, 16)", .lowers = true);

/* Poisson counts whose means are gamma variates. */
static bool plan_negative_binomial(evi_call *call, const evi_request *request)
{
    evi_parametric_draw draw;
    if (!evi_begin_draw(call, request, (const char *const[]){"n", "p"}, &draw))
        return false;
    const evcl_dtype working = dtype_for_counts(call, draw.parameters);
    const evcl_array n = draw.parameters[0], p = evi_cast(call, draw.parameters[1], working);
    if (!evi_call_ok(call) || !evi_check_parameter(call, "n", n, EVI_POSITIVE) ||
        !evi_check_parameter(call, "p", draw.parameters[1], EVI_POSSIBLE))
        return false;
    const evcl_array means =
        evi_sample(call, EVI_SAMPLE_GAMMA, draw.stream, &draw.shape, working, n, DIV(SUB(evcl_int(1), p), p));
    return evi_give_draw(call, request,
                         evi_do(call, random_poisson, .in = {&draw.stream, &means}, .shapes = {&draw.shape}));
}

EVI_OPERATION(generator_negative_binomial, ".negative_binomial", plan_negative_binomial, 0,
              TAKES(RNG, ARGUMENT(ARRAY, "n"), ARGUMENT(ARRAY, "p"), ARGUMENT(SHAPE, "?size")),
              "stream.negative_binomial(3, 0.5, 16)", .lowers = true);

/* Gamma variates over their sum. As logarithms they also have one where all would underflow. */
static bool plan_dirichlet(evi_call *call, const evi_request *request)
{
    evi_parametric_draw draw;
    if (!evi_begin_draw(call, request, (const char *const[2]){NULL}, &draw))
        return false;
    const evcl_array alpha = evi_input(call, "alpha", request->in[1]);
    if (!evi_check_real(call, "alpha", &alpha) || !evi_append_axis(call, "alpha", &alpha, &draw.shape) ||
        !evi_check_parameter(call, "alpha", alpha, EVI_NOT_NEGATIVE))
        return false;
    const evcl_array logarithms = evi_sample(call, EVI_SAMPLE_LOG_GAMMA, draw.stream, &draw.shape,
                                             evi_dtype_widened(draw.dtype), alpha, evcl_int(0));
    const evcl_array x =
        evi_do(call, softmax, .in = {&logarithms}, .params = EVCL_PARAMS(softmax, .axes = EVCL_AXES(-1)));
    return evi_give(call, request->out[0], evi_cast(call, x, draw.dtype));
}

EVI_OPERATION(random_dirichlet, "evcl.random_dirichlet|.dirichlet", plan_dirichlet, 0,
              TAKES(RNG, ARGUMENT(ARRAY, "alpha"), SIZED), "evcl.random_dirichlet(stream, first, 16)",
              .lowers = true);
