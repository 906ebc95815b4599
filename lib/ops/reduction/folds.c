/* The reductions of one array. */
#include "base/scalar.h"
#include "ops/operation.h"
#include "ops/reduction/reduction.h"

#include <evcl/reduction.h>
#include <math.h>

/* A variance also takes the first of the elements, and may need a pass before its own. */
static bool store_spread(const evi_reduction *reduction, const evi_reducer *reducer, const evi_operand *x)
{
    evi_graph *graph = reduction->call->graph;
    const evi_operand first = {evi_first_elements(&x->view, reduction->axes), x->buffer};
    const evi_term *terms[3] = {evi_graph_read(graph, x, reducer->element),
                                evi_graph_read(graph, &first, reducer->element)};
    if (reducer->in_doubles)
        return evi_reduction_store(reduction, &reduction->output, reducer, terms, 2);

    const evi_reducer first_pass = evi_reducer_first_pass(reducer);
    const evcl_shape kept = evi_array_shape(&reduction->output.view);
    evi_operand offsets;
    if (!evi_call_temporary(reduction->call, first_pass.result, &kept, &offsets))
        return false;
    terms[2] = evi_term_load(graph, &offsets);
    return evi_reduction_store(reduction, &offsets, &first_pass, terms, 2) &&
           evi_reduction_store(reduction, &reduction->output, reducer, terms, 3);
}

/* All their params begin alike. */
static bool reduce(evi_call *call, const evi_request *request, double parameter)
{
    const evcl_reduce_params *params = request->params;
    evi_reducer reducer = {.kind = (evi_reducer_kind)request->operation->variant, .parameter = parameter};
    evi_reduction reduction = {.call = call};
    evi_operand x;
    if (!evi_call_input(call, "x", request->in[0], &x))
        return false;
    /* NumPy lets an array without axes be reduced over its first, or its last. */
    bool lenient =
        call->nested && !x.view.ndim && params->axes.count == 1 && !evi_axis_normalise(*params->axes.axis, 1);
    if (!evi_axes_check(lenient ? &EVCL_DEFAULT_AXES : &params->axes, x.view.ndim, &reduction.axes,
                        &call->error) ||
        !evi_reducer_resolve(&reducer, call, &x.view, NULL, params->dtype, reduction.axes))
        return false;
    reduction.shape = evi_array_shape(&x.view);
    if (!evi_reduction_output(&reduction, reducer.result, params->keepdims ? reduction.axes : 0))
        return false;
    if (evi_reducer_is_spread(&reducer))
        return store_spread(&reduction, &reducer, &x);
    const evi_term *elements = evi_graph_read(call->graph, &x, reducer.element);
    return evi_reduction_store(&reduction, &reduction.output, &reducer, &elements, 1);
}

static bool plan_fold(evi_call *call, const evi_request *request)
{
    return reduce(call, request, 0);
}

#define PARAMS evcl_reduce_params
#define OVER_AXES ARGUMENT(TYPED, "x|a"), FIELD(AXES, "?axis", axes)
static const evi_parameter plain[] = {OVER_AXES, FIELD(FLAG, "*keepdims", keepdims), {0}};
static const evi_parameter typed[] = {
    OVER_AXES, FIELD(DTYPE, "dtype", dtype), FIELD(FLAG, "*keepdims", keepdims), {0}};

EVI_OPERATION(sum, "sum|.sum", plan_fold, EVI_REDUCE_SUM, typed, "sum(x)", .lowers = true);
EVI_OPERATION(prod, "prod|.prod", plan_fold, EVI_REDUCE_PROD, typed, "prod(m, axis=-1)", .lowers = true);
EVI_OPERATION(min, "min|amin|.min", plan_fold, EVI_REDUCE_MIN, plain, "min(m, axis=0)", .lowers = true);
EVI_OPERATION(max, "max|amax|.max", plan_fold, EVI_REDUCE_MAX, plain, "max(x)", .lowers = true);
EVI_OPERATION(argmin, "argmin|.argmin", plan_fold, EVI_REDUCE_ARGMIN, plain, "argmin(m, axis=1)",
              .lowers = true);
EVI_OPERATION(argmax, "argmax|.argmax", plan_fold, EVI_REDUCE_ARGMAX, plain, "argmax(x)", .lowers = true);
EVI_OPERATION(any, "any|.any", plan_fold, EVI_REDUCE_ANY, plain, "any(mask)", .lowers = true);
EVI_OPERATION(all, "all|.all", plan_fold, EVI_REDUCE_ALL, plain, "all(m, axis=1)", .lowers = true);
EVI_OPERATION(count_nonzero, "count_nonzero", plan_fold, EVI_REDUCE_COUNT_NONZERO, plain,
              "count_nonzero(mask)", .lowers = true);
EVI_OPERATION(mean, "mean|.mean", plan_fold, EVI_REDUCE_MEAN, typed, "mean(x)", .lowers = true);

#undef PARAMS
#define PARAMS evcl_var_params
static bool plan_variance(evi_call *call, const evi_request *request)
{
    return reduce(call, request, ((const PARAMS *)request->params)->correction);
}

static const evi_parameter spread[] = {OVER_AXES,
                                       FIELD(DTYPE, "dtype", dtype),
                                       FIELD(REAL, "*correction|ddof", correction),
                                       FIELD(FLAG, "keepdims", keepdims),
                                       {0}};

EVI_OPERATION(var, "var|.var", plan_variance, EVI_REDUCE_VAR, spread, "var(x)", .lowers = true);
EVI_OPERATION(std, "std|.std", plan_variance, EVI_REDUCE_STD, spread, "std(m, axis=1, ddof=1)",
              .lowers = true);

#undef PARAMS
#define PARAMS evcl_vector_norm_params
static bool plan_vector_norm(evi_call *call, const evi_request *request)
{
    const PARAMS *params = request->params;
    const evcl_array ord = evi_array_is_zeroed(&params->ord) ? evcl_int(2) : params->ord;
    if (!evi_is_scalar(&ord) || evi_is_variable(&ord) || !evi_dtype_is_valid(ord.dtype) ||
        evi_dtype_is_complex(ord.dtype) || isnan(evi_scalar_real(&ord)))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "params.ord must be a real scalar, and not NaN or a variable");
    return reduce(call, request, evi_scalar_real(&ord));
}

EVI_OPERATION(vector_norm, "linalg.vector_norm|vector_norm", plan_vector_norm, EVI_REDUCE_NORM,
              TAKES(ARGUMENT(TYPED, "x"), FIELD(AXES, "*axis", axes), FIELD(FLAG, "keepdims", keepdims),
                    FIELD(SCALAR, "ord", ord)),
              "vector_norm(x)", .lowers = true);
