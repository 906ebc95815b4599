/* The methods of NumPy's Generator that draw integers and orders. The generator is a stream. */
#include "ops/random/parameters.h"
#include "ops/random/sampler.h"

#include <evcl/random.h>
#include <evcl/view.h>

#include <math.h>

static bool check_fits(evi_call *call, evcl_array bounds, evcl_dtype dtype)
{
    const evi_operand numbers = evi_nested_operand(&bounds);
    return evi_call_ok(call) && evi_graph_check_fits(call->graph, &numbers, dtype);
}

/* In memory, where the device can check it. */
static evcl_array as_int64(evi_call *call, const char *name, evcl_array bound)
{
    if (evi_dtype_is_inexact(bound.dtype))
        evi_error_set(&call->error, EVCL_ERROR_DTYPE, "%s is %s, but must be of integers", name,
                      evcl_dtype_name(bound.dtype));
    return check_fits(call, bound, EVCL_INT64) ? evi_do(call, astype, .in = {&bound}, .dtype = EVCL_INT64)
                                               : bound;
}

static evcl_array between_arrays(evi_call *call, const evi_parametric_draw *draw, evcl_dtype dtype,
                                 bool endpoint)
{
    if (!evi_dtype_is_integer(dtype)) {
        evi_error_set(&call->error, EVCL_ERROR_DTYPE, "between arrays it draws integers, not %s",
                      evcl_dtype_name(dtype));
        return (evcl_array){0};
    }
    const evcl_array low = as_int64(call, "low", draw->parameters[0]),
                     high = as_int64(call, "high", draw->parameters[1]);
    const evcl_array span = ADD(SUB(high, low), evcl_int(endpoint));
    const evcl_array ascends = BINARY(less_equal, low, high);
    evi_check_met(call, AND(ascends, BINARY(greater, span, evcl_int(0))), EVI_NONEMPTY_RANGE);
    check_fits(call, low, dtype);
    check_fits(call, SUB(high, evcl_int(!endpoint)), dtype);
    const evcl_array steps =
        evi_sample(call, EVI_SAMPLE_BELOW, draw->stream, &draw->shape, EVCL_FLOAT32, span, evcl_int(0));
    return evi_cast(call, ADD(low, steps), dtype);
}

/* NumPy takes 1e6 for a bound. 2**64 arrives as a float too, and as an end that is left out. */
static void make_whole(evcl_array *bound, bool *endpoint)
{
    const double value = evi_dtype_kind(bound->dtype) == EVI_KIND_FLOAT ? evi_scalar_real(bound) : NAN;
    if (value == 0x1p64 && endpoint && !*endpoint) {
        *bound = evcl_uint(UINT64_MAX);
        *endpoint = true;
    } else if (fabs(value) <= 0x1p53 && value == trunc(value)) {
        *bound = evcl_int((int64_t)value);
    }
}

static bool plan_integers(evi_call *call, const evi_request *request)
{
    evi_request untyped = *request;
    evi_parametric_draw draw;
    untyped.dtype = 0;
    if (!evi_begin_draw(call, &untyped, (const char *const[]){"low", "high"}, &draw))
        return false;
    evcl_array *low = &draw.parameters[0], *high = &draw.parameters[1];
    if (!high->dtype) {
        *high = *low;
        *low = evcl_int(0);
    }
    if (!high->dtype)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "low and high cannot both be omitted");
    const evcl_dtype dtype = request->dtype ? request->dtype : EVCL_INT64;
    bool endpoint = request->integers[0];
    if (!evi_call_check_dtype(call, dtype))
        return false;
    if (!evi_is_known(low) || !evi_is_known(high))
        return evi_give(call, request->out[0], between_arrays(call, &draw, dtype, endpoint));
    make_whole(low, NULL);
    make_whole(high, &endpoint);
    return evi_give(call, request->out[0],
                    evi_do(call, random_integers, .in = {&draw.stream, low, high}, .shapes = {&draw.shape},
                           .integers = {endpoint}, .dtype = dtype));
}

EVI_OPERATION(random_integers_between, "evcl.random_integers_between|.integers", plan_integers, 0,
              TAKES(ARGUMENT(STREAM, "rng"), ARGUMENT(ARRAY, "low"), ARGUMENT(ARRAY, "?high"),
                    ARGUMENT(SHAPE, "size"), ARGUMENT(DTYPE, "dtype"), ARGUMENT(FLAG, "endpoint")),
              "evcl.random_integers_between(stream, 0, 6, 16, int32)", .lowers = true);

static evcl_array shuffled(evi_call *call, const evi_request *request, evcl_array x, bool independent)
{
    const evcl_axes axes = ((const evcl_random_shuffle_params *)request->params)->axes;
    return evi_do(call, random_shuffle, .in = {request->in[0], &x},
                  .params = EVCL_PARAMS(random_shuffle, .axes = axes, .independent = independent));
}

static bool plan_permutation(evi_call *call, const evi_request *request)
{
    const evcl_array *x = request->in[1];
    if (x->ndim)
        return evi_give(call, request->out[0], shuffled(call, request, *x, false));
    if (!evi_is_known(x) || !evi_dtype_is_integer(x->dtype))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "x must be an array with axes, or a count that the host knows");
    const int64_t count = (int64_t)EVI_MIN(EVI_MAX(evi_scalar_integer(x), 0), INT64_MAX);
    return evi_give(call, request->out[0],
                    evi_do(call, random_permutation, .in = {request->in[0]}, .integers = {count}));
}

static bool plan_permuted(evi_call *call, const evi_request *request)
{
    const evcl_array *x = request->in[1];
    if (!request->flattens)
        return evi_give(call, request->out[0], shuffled(call, request, *x, true));
    return evi_give(call, request->out[0],
                    evcl_reshape(shuffled(call, request, evi_as_row(call, x), false), evi_array_shape(x)));
}

static bool plan_shuffle(evi_call *call, const evi_request *request)
{
    return evi_give(call, request->out[0], shuffled(call, request, *request->out[0], false));
}

#define PARAMS evcl_random_shuffle_params
EVI_OPERATION(generator_permutation, ".permutation", plan_permutation, 0,
              TAKES(ARGUMENT(STREAM, "rng"), ARGUMENT(ARRAY, "x"), FIELD(AXIS, "?axis", axes)),
              "stream.permutation(16)", .lowers = true);
EVI_OPERATION(generator_permuted, ".permuted", plan_permuted, 0,
              TAKES(ARGUMENT(STREAM, "rng"), ARGUMENT(TYPED, "x"), FIELD(AXIS_OR_NONE, "*axis=None", axes)),
              "stream.permuted(v[:16])", .lowers = true);
EVI_OPERATION(generator_shuffle, ".shuffle", plan_shuffle, 0,
              TAKES(ARGUMENT(STREAM, "rng"), ARGUMENT(TARGET, "x"), FIELD(AXIS, "?axis", axes)),
              "stream.shuffle(m); m", .lowers = true);
