/* The multinomial distribution. Binomial draws split the trials between two halves of the outcomes, and then
 * each of those again, so the number of kernels only grows with the logarithm of the outcomes. */
#include "ops/random/parameters.h"
#include "ops/random/sampler.h"

#include <evcl/shaping.h>
#include <evcl/view.h>

#include <math.h>

static evcl_array every_other(evcl_array x, int first)
{
    return evcl_slice(x, -1, first, EVCL_NONE, 2);
}

/* With zeros up to a power of two. As in NumPy, the last outcome has what the others leave. */
static evcl_array leaves_of(evi_call *call, evcl_array p, evcl_dtype dtype, int levels)
{
    const evcl_dtype given = evi_real_result(call, "p", EVI_PROMOTE_TO_QUOTIENT, &p);
    const evcl_array slack = evcl_float(-fmax(1e-12, ldexp(4, -evi_dtypes[given].fraction_bits)));
    evi_check_parameter(call, "pvals", p, EVI_PROBABILITY);
    const evcl_array others = evi_cast(call, evcl_slice(p, 0, 0, -1, 1), dtype);
    const evcl_array rest = SUB(evcl_int(1), evi_do(call, sum, .in = {&others}));
    evi_check_met(call, BINARY(greater_equal, rest, slack), EVI_SUM_OF_ONE);
    const evcl_array pieces[] = {
        others, evcl_reshape(BINARY(maximum, rest, evcl_int(0)), EVCL_SHAPE(1)),
        evi_do(call, zeros, .shapes = {&EVCL_SHAPE((INT64_C(1) << levels) - p.shape[0])}, .dtype = dtype)};
    return evi_do(call, concat, .list = &(evcl_arguments){EVI_COUNT(pieces), pieces});
}

/* Doubles the last axis of the counts. */
static evcl_array split(evi_call *call, evcl_array stream, evcl_array counts, evcl_array parents,
                        evcl_array children)
{
    evcl_shape shape = evi_array_shape(&counts);
    const evcl_array share = DIV(every_other(children, 0), parents);
    const evcl_array left =
        evi_sample(call, EVI_SAMPLE_BINOMIAL, stream, &shape, parents.dtype, counts, share);
    const evcl_array halves[] = {left, SUB(counts, left)};
    const evcl_array pairs = evi_do(call, stack, .list = &(evcl_arguments){2, halves},
                                    .params = EVCL_PARAMS(stack, .axes = EVCL_AXES(-1)));
    if (!evi_call_ok(call))
        return pairs;
    shape.dims[shape.ndim - 1] *= 2;
    return evcl_reshape(pairs, shape);
}

static bool plan_multinomial(evi_call *call, const evi_request *request)
{
    evi_parametric_draw draw;
    if (!evi_begin_draw(call, request, (const char *const[2]){"n"}, &draw))
        return false;
    const evcl_array n = draw.parameters[0], p = evi_input(call, "pvals", request->in[2]);
    if (!n.dtype || evi_dtype_is_inexact(n.dtype))
        return evi_fail(&call->error, EVCL_ERROR_DTYPE, "n must be an integer");
    if (!evi_check_real(call, "pvals", &p) || !evi_append_axis(call, "pvals", &p, &draw.shape) ||
        !evi_check_parameter(call, "n", n, EVI_NOT_NEGATIVE))
        return false;
    int levels = 0;
    while (INT64_C(1) << levels < p.shape[0])
        levels++;
    evcl_array sums[64] = {
        leaves_of(call, p, p.dtype == EVCL_FLOAT64 ? p.dtype : call->context->default_float, levels)};
    for (int level = 0; level < levels; level++)
        sums[level + 1] = ADD(every_other(sums[level], 0), every_other(sums[level], 1));
    draw.shape.dims[draw.shape.ndim - 1] = 1;
    evcl_array counts = evcl_broadcast_to(evcl_expand_dims(evi_cast(call, n, EVCL_INT64), -1), draw.shape);
    for (int level = levels; level > 0; level--)
        counts = split(call, draw.stream, counts, sums[level], sums[level - 1]);
    return evi_give(call, request->out[0], evcl_slice(counts, -1, 0, p.shape[0], 1));
}

EVI_OPERATION(random_multinomial, "evcl.random_multinomial|.multinomial", plan_multinomial, 0,
              TAKES(ARGUMENT(STREAM, "rng"), ARGUMENT(ARRAY, "n"), ARGUMENT(ARRAY, "pvals"),
                    ARGUMENT(SHAPE, "?size")),
              "evcl.random_multinomial(stream, 10, mask[1:2], 16)", .lowers = true);
