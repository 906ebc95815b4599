/* Drawing from a population, with or without weights and replacement. */
#include "ops/indexing/operands.h"
#include "ops/random/parameters.h"
#include "ops/random/sampler.h"

#include <evcl/indexing.h>
#include <evcl/random.h>
#include <evcl/sorting.h>
#include <evcl/view.h>

#include <inttypes.h>
#include <math.h>

typedef struct choice {
    evi_call *call;
    evcl_array stream;
    int64_t population, count;
} choice;

static evcl_array uniform_picks(const choice *c, int64_t count)
{
    const evcl_array low = evcl_int(0), high = evcl_int(EVI_MAX(c->population, 1));
    return evi_do(c->call, random_integers, .in = {&c->stream, &low, &high}, .shapes = {&EVCL_SHAPE(count)},
                  .dtype = EVCL_INT64);
}

/* The indices are in range, unless the call has failed on the device already. */
static evcl_array picked(evi_call *call, evcl_array x, evcl_array indices, int axis)
{
    return evi_do(call, take, .in = {&x, &indices},
                  .params = EVCL_PARAMS(take, .axes = EVCL_AXES(axis), .mode = EVCL_INDEX_CLIP));
}

enum {
    SPARSE_RATIO = 8,
    SPARE_PICKS = 64,
    SHORT_PERMUTATION = 4096
};

/* From a large population, the first distinct ones of 2 * count + 64 picks with replacement. Each repeats
 * another with a chance below 1/8, so there are too few with a chance below 2^-128. */
static evcl_array distinct_picks(const choice *c)
{
    evi_call *call = c->call;
    if (c->population <= SHORT_PERMUTATION || c->population / SPARSE_RATIO <= c->count)
        return evcl_slice(evi_do(call, random_permutation, .in = {&c->stream}, .integers = {c->population}),
                          0, 0, c->count, 1);
    const evcl_array picks = uniform_picks(c, 2 * c->count + SPARE_PICKS);
    const evcl_array order = evi_do(call, argsort, .in = {&picks}), sorted = picked(call, picks, order, 0);
    const evcl_array previous = evi_do(call, roll, .in = {&sorted}, .shapes = {&EVCL_SHAPE(1)});
    const evcl_array turns = WHERE(BINARY(equal, sorted, previous), evcl_int(INT64_MAX), order);
    return picked(call, picks, evcl_slice(evi_do(call, sort, .in = {&turns}), 0, 0, c->count, 1), 0);
}

/* The running sum is of integers. One of floats would round, and so give a chance to a probability of 0. */
static evcl_array weighted_picks(const choice *c, evcl_array p)
{
    evi_call *call = c->call;
    const evcl_array weights = evi_cast(call, MUL(p, evcl_float(0x1p62)), EVCL_INT64);
    const evcl_array ends = evi_do(call, cumulative_sum, .in = {&weights});
    const evcl_array points = evi_sample(call, EVI_SAMPLE_BELOW, c->stream, &EVCL_SHAPE(c->count),
                                         EVCL_FLOAT32, evcl_index(ends, 0, -1), evcl_int(0));
    return evi_do(call, searchsorted, .in = {&ends, &points},
                  .params = EVCL_PARAMS(searchsorted, .side = EVCL_SIDE_RIGHT));
}

/* The first arrivals of a race in which each has an exponential time with its probability as the rate. See
 * Efraimidis and Spirakis, "Weighted random sampling with a reservoir" (2006). */
static evcl_array distinct_weighted_picks(const choice *c, evcl_array p)
{
    evi_call *call = c->call;
    const evcl_array candidates = evi_do(call, count_nonzero, .in = {&p}), one = evcl_int(1);
    evi_check_met(call, BINARY(greater_equal, candidates, evcl_int(c->count)), EVI_ENOUGH_CANDIDATES);
    const evcl_array times =
        evi_do(call, random_exponential, .in = {&c->stream, &one}, .shapes = {&EVCL_SHAPE(c->population)},
               .dtype = call->context->default_float);
    const evcl_array keys = SUB(UNARY(log, times), UNARY(log, p));
    evcl_array earliest = {0}, indices = {0};
    evi_perform(call, &(evi_request){&evi_operation_top_k,
                                     {&earliest, &indices},
                                     {&keys},
                                     .integers = {c->count},
                                     .params = EVCL_PARAMS(top_k, .smallest = true)});
    return indices;
}

/* As float32 or float64. As in NumPy, their sum may be off by the root of their dtype's epsilon. */
static evcl_array take_probabilities(const choice *c, const evcl_array *given)
{
    evi_call *call = c->call;
    evcl_array p = evi_input(call, "p", given);
    const evcl_dtype dtype = evi_real_result(call, "p", EVI_PROMOTE_TO_QUOTIENT, &p);
    if (dtype && !evi_array_has_shape(&p, &EVCL_SHAPE(c->population)))
        evi_error_set(&call->error, EVCL_ERROR_SHAPE,
                      "p has shape %s, but there are %" PRId64 " to choose from", EVI_ARRAY_SHAPE_TEXT(&p),
                      c->population);
    if (!evi_call_ok(call))
        return p;
    p = evi_cast(call, p, evi_dtype_widened(dtype));
    const evcl_array excess = SUB(evi_do(call, sum, .in = {&p}), evcl_int(1));
    const evcl_array tolerance = evcl_float(exp2(-0.5 * evi_dtypes[dtype].fraction_bits));
    evi_check_met(call, BINARY(greater_equal, p, evcl_int(0)), EVI_PROBABILITY);
    evi_check_met(call, BINARY(less_equal, UNARY(abs, excess), tolerance), EVI_SUM_OF_ONE);
    return p;
}

static bool count_population(choice *c, const evcl_array *a, const evcl_axes *axes, int *axis)
{
    if (a->ndim) {
        c->population = evi_choose_axis(c->call, axes, 0, a->ndim, axis) ? a->shape[*axis] : 0;
        return evi_call_ok(c->call);
    }
    if (!evi_is_known(a) || !evi_dtype_is_integer(a->dtype) || evi_scalar_integer(a) < 0 ||
        evi_scalar_integer(a) > INT64_MAX)
        return evi_fail(&c->call->error, EVCL_ERROR_ARGUMENT,
                        "a must be an array with axes, or a count that the host knows");
    c->population = (int64_t)evi_scalar_integer(a);
    return true;
}

static bool plan_choice(evi_call *call, const evi_request *request)
{
    const evcl_random_choice_params *params = request->params;
    const evcl_shape *shape = request->shapes[0];
    const bool replaces = request->integers[0];
    choice c = {call, evi_stream_input(call, request), 0, 0};
    const evcl_array a = evi_input(call, "a", request->in[1]);
    int axis = 0;
    if (!evi_call_ok(call) || !evi_shape_check(shape, EVCL_INT64, &call->error) ||
        !count_population(&c, &a, &params->axes, &axis))
        return false;
    c.count = evi_shape_count(shape);
    if (c.count > c.population && (!replaces || !c.population))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "%" PRId64 " cannot be chosen from %" PRId64 "%s",
                        c.count, c.population, replaces ? "" : " without replacement");
    const evcl_array p = evi_array_is_zeroed(&params->p) ? params->p : take_probabilities(&c, &params->p);
    evcl_array indices;
    if (p.dtype && c.count)
        indices = replaces ? weighted_picks(&c, p) : distinct_weighted_picks(&c, p);
    else
        indices = replaces || c.count < 2 ? uniform_picks(&c, c.count) : distinct_picks(&c);
    indices = evcl_reshape(indices, *shape);
    return evi_give(call, request->out[0], a.ndim ? picked(call, a, indices, axis) : indices);
}

#define PARAMS evcl_random_choice_params
EVI_OPERATION(random_choice, "evcl.random_choice|.choice", plan_choice, 0,
              TAKES(ARGUMENT(STREAM, "rng"), ARGUMENT(ARRAY, "a"), ARGUMENT(SHAPE, "?size"),
                    ARGUMENT(FLAG, "replace=True"), FIELD(ARRAY, "p", p), FIELD(AXIS, "axis", axes),
                    IGNORED(FLAG, "shuffle", NULL)),
              "evcl.random_choice(stream, v, 16)", .lowers = true);
