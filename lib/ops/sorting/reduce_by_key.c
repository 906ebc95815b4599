#include "ops/sorting/sorting.h"

#include "ir/promote.h"
#include "ops/operation.h"
#include "ops/sorting/runs.h"

static const struct {
    evi_op op;
    evi_constant neutral;
    bool widens; /* bool and integers to 64 bits */
} reductions[] = {
    [EVCL_REDUCE_SUM] = {EVI_OP_ADD, EVI_ZERO, true},
    [EVCL_REDUCE_PROD] = {EVI_OP_MULTIPLY, EVI_ONE, true},
    [EVCL_REDUCE_MIN] = {EVI_OP_MINIMUM, EVI_HIGHEST, false},
    [EVCL_REDUCE_MAX] = {EVI_OP_MAXIMUM, EVI_LOWEST, false},
};

/* Settles params->dtype too. */
static bool read_params(evi_call *call, evcl_reduce_by_key_params *params,
                        const evcl_reduce_by_key_params *given, const evcl_array *values)
{
    *params = *given;
    if (params->reduction == EVCL_REDUCE_MEAN)
        return evi_fail(
            &call->error, EVCL_ERROR_UNSUPPORTED,
            "it takes no mean: divide the sums by the runs' lengths, which are the sums of evcl_int(1)");
    if ((size_t)params->reduction >= EVI_COUNT(reductions))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "params.reduction is %d, which is no reduction",
                        (int)params->reduction);
    if (!params->dtype) {
        params->dtype = evi_own_dtype(call, values);
        if (reductions[params->reduction].widens)
            params->dtype = evi_dtype_of_sums(params->dtype);
    }
    return evi_call_check_dtype(call, params->dtype) &&
           evi_check_scalar_fits(values, params->dtype, &call->error);
}

static bool check_shapes(evi_call *call, const evcl_array *keys, const evcl_array *values)
{
    return evi_check_vector(call, "keys", keys) &&
           (values->ndim == 0 || values->shape[0] == keys->shape[0] ||
            evi_fail(&call->error, EVCL_ERROR_SHAPE,
                     "values, of shape %s, must have the length of keys, of shape %s, on its first axis",
                     EVI_ARRAY_SHAPE_TEXT(values), EVI_ARRAY_SHAPE_TEXT(keys)));
}

static bool plan_reduce_by_key(evi_call *call, const evi_request *request)
{
    const evcl_array *keys = request->in[0], *values = request->in[1];
    const bool bounded = request->operation->variant;
    evcl_reduce_by_key_params params;
    evi_operand key_input, value_input;
    evi_runs runs;
    evcl_array *const sized[] = {request->out[0], request->out[1]};
    if (!evi_call_input(call, "keys", keys, &key_input) ||
        !evi_call_input(call, "values", values, &value_input) ||
        !read_params(call, &params, request->params, values) || !check_shapes(call, keys, values) ||
        !evi_runs_begin(&runs, call, bounded, params.capacity) ||
        !evi_runs_find(&runs, &key_input, params.equal_nan, sized, EVI_COUNT(sized)))
        return false;
    evcl_shape shape = evi_array_shape(values->ndim ? values : keys);
    shape.dims[0] = runs.length;
    const evi_operand *run_keys =
        evi_runs_sized_output(&runs, "run_keys", request->out[0], keys->dtype, &EVCL_SHAPE(runs.length));
    const evi_operand *reduced =
        evi_runs_sized_output(&runs, "reduced", request->out[1], params.dtype, &shape);
    const evi_operand *count = bounded && request->out[2] ? evi_runs_output(&runs, "count", request->out[2],
                                                                            EVCL_INT64, &EVCL_SHAPE_0D)
                                                          : NULL;
    return evi_call_ok(call) && evi_runs_protect(&runs, &key_input) &&
           evi_runs_protect(&runs, &value_input) &&
           evi_runs_reduce(&runs, reduced, &value_input, reductions[params.reduction].op,
                           reductions[params.reduction].neutral, params.dtype) &&
           evi_runs_pack(&runs, run_keys, NULL, count, &key_input);
}

#define PARAMS evcl_reduce_by_key_params
#define BY_KEY                                                                                               \
    ARGUMENT(ARRAY, "keys"), ARGUMENT(ARRAY, "values"), CHOICE("?reduction", reduction, "sum|prod|min|max"), \
        FIELD(DTYPE, "*dtype", dtype), FIELD(FLAG, "equal_nan", equal_nan)
EVI_OPERATION(reduce_by_key, "evcl.reduce_by_key", plan_reduce_by_key, false, TAKES(BY_KEY),
              "evcl.reduce_by_key(v, v)", .results = "keys|reduced");
EVI_OPERATION(reduce_by_key_bounded, "evcl.reduce_by_key_bounded", plan_reduce_by_key, true,
              TAKES(BY_KEY, FIELD(COUNT, "capacity", capacity)), "evcl.reduce_by_key_bounded(v, v)",
              .results = "keys|reduced|count");
