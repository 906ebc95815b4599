/* The reductions of one array. */
#include "base/params.h"
#include "base/scalar.h"
#include "ops/reduction/reduction.h"

#include <math.h>

static bool run(evi_reduction *reduction, const evi_reducer *reducer, const evi_operand *output,
                const evi_operand *inputs, int count)
{
    evi_task *task = &reduction->task;
    evi_reduction_begin_task(reduction);
    evi_ref operands[3];
    for (int i = 0; i < count; i++)
        operands[i] = evi_task_read(task, &inputs[i], i < 2 ? reducer->element : inputs[i].view.dtype);
    evi_task_write(task, output, evi_reducer_build(reducer, task, operands, count));
    return evi_task_launch(task);
}

static bool reduce(evi_call *call, evi_reducer *reducer, const evcl_array *x, const evcl_axes *axes,
                   bool keepdims, evcl_dtype dtype)
{
    evi_reduction reduction;
    if (!evi_reduction_plan(&reduction, call, x, axes, keepdims) ||
        !evi_reducer_resolve(reducer, call, x, NULL, dtype, reduction.axes) ||
        !evi_reduction_output(&reduction, reducer->result))
        return false;
    evi_reduction_describe(&reduction, reducer, &reduction.input, 1);
    if (!evi_reducer_is_spread(reducer))
        return run(&reduction, reducer, &reduction.output, &reduction.input, 1);
    evi_operand inputs[3] = {reduction.input,
                             {evi_first_elements(x, reduction.axes), reduction.input.buffer}};
    if (reducer->in_doubles)
        return run(&reduction, reducer, &reduction.output, inputs, 2);
    const evi_reducer first_pass = evi_reducer_first_pass(reducer);
    const evcl_shape kept = evi_reduction_kept_shape(&reduction);
    return evi_call_temporary(call, first_pass.result, &kept, &inputs[2]) &&
           run(&reduction, &first_pass, &inputs[2], inputs, 2) &&
           run(&reduction, reducer, &reduction.output, inputs, 3);
}

static bool fold(evi_call *call, evi_reducer_kind kind, const evcl_array *x, const evcl_reduce_params *given)
{
    evcl_reduce_params params;
    return evi_reduce_params_read(call, &params, given) &&
           reduce(call, &(evi_reducer){.kind = kind}, x, &params.axes, params.keepdims, params.dtype);
}

static bool variance(evi_call *call, evi_reducer_kind kind, const evcl_array *x, const evcl_var_params *given)
{
    evcl_var_params params;
    return evi_params_read(&params, sizeof params, given, &call->error) &&
           reduce(call, &(evi_reducer){.kind = kind, .parameter = params.correction}, x, &params.axes,
                  params.keepdims, params.dtype);
}

static bool norm(evi_call *call, evi_reducer_kind kind, const evcl_array *x,
                 const evcl_vector_norm_params *given)
{
    evcl_vector_norm_params params;
    if (!evi_params_read(&params, sizeof params, given, &call->error))
        return false;
    const evcl_array ord = evi_array_is_zeroed(&params.ord) ? evcl_int(2) : params.ord;
    if (!evi_is_scalar(&ord) || evi_is_variable(&ord) || !evi_dtype_is_valid(ord.dtype) ||
        evi_dtype_is_complex(ord.dtype) || isnan(evi_scalar_real(&ord)))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "params.ord must be a real scalar, and not NaN or a variable");
    return reduce(call, &(evi_reducer){.kind = kind, .parameter = evi_scalar_real(&ord)}, x, &params.axes,
                  params.keepdims, params.dtype);
}

#define DEFINE(name, plan, kind)                                                                             \
    evcl_event evcl_##name(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_##name##_params *params, \
                           const evcl_wait_list *wait_for)                                                   \
    {                                                                                                        \
        evi_call call;                                                                                       \
        if (evi_call_begin(&call, __func__, q, out, wait_for))                                               \
            plan(&call, EVI_REDUCE_##kind, &x, params);                                                      \
        return evi_call_end(&call);                                                                          \
    }

DEFINE(sum, fold, SUM)
DEFINE(prod, fold, PROD)
DEFINE(min, fold, MIN)
DEFINE(max, fold, MAX)
DEFINE(argmin, fold, ARGMIN)
DEFINE(argmax, fold, ARGMAX)
DEFINE(any, fold, ANY)
DEFINE(all, fold, ALL)
DEFINE(count_nonzero, fold, COUNT_NONZERO)
DEFINE(mean, fold, MEAN)
DEFINE(var, variance, VAR)
DEFINE(std, variance, STD)
DEFINE(vector_norm, norm, NORM)
