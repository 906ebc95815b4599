/* The reductions whose results are floats: mean, var, std and vector_norm. */
#include "base/params.h"
#include "base/scalar.h"
#include "ir/promote.h"
#include "ops/reduction.h"

#include <math.h>

/* The dtype to compute in. Complex elements stay complex, at the precision that is asked for. */
static bool choose_dtype(evi_call *call, const evcl_array *x, evcl_dtype requested, evcl_dtype *dtype)
{
    if (requested && !evi_call_check_dtype(call, requested))
        return false;
    if (requested && !evi_dtype_is_inexact(requested))
        return evi_fail(&call->error, EVCL_ERROR_DTYPE,
                        "params.dtype is %s, but must be a float or complex dtype",
                        evcl_dtype_name(requested));
    *dtype = !requested ? evi_promote(EVI_PROMOTE_TO_QUOTIENT, &x, 1, call->context->default_float)
             : evi_dtype_is_complex(x->dtype) ? evi_promote_pair(requested, EVCL_COMPLEX64)
                                              : requested;
    return true;
}

static evi_ref sum(evi_task *task, evi_ref element)
{
    return evi_task_fold(task, EVI_OP_ADD, element, EVI_ZERO);
}

static evi_ref number_like(evi_task *task, evi_ref model, double value)
{
    const evcl_array scalar = evcl_float(value);
    return evi_task_scalar(task, &scalar, evi_body_dtype(&task->kernel.body, model));
}

static evi_ref mean_of_input(evi_reduction *reduction, evcl_dtype dtype)
{
    evi_body *body = evi_reduction_begin_task(reduction);
    evi_ref total = sum(&reduction->task, evi_reduction_read(reduction, &reduction->input, dtype));
    return evi_body_binary(body, EVI_OP_DIVIDE, total,
                           number_like(&reduction->task, total, (double)reduction->terms));
}

static evi_ref squared_magnitude(evi_body *body, evi_ref x)
{
    evi_ref real = evi_body_unary(body, EVI_OP_SQUARE, evi_body_unary(body, EVI_OP_REAL, x));
    if (!evi_dtype_is_complex(evi_body_dtype(body, x)))
        return real;
    return evi_body_binary(body, EVI_OP_ADD, real,
                           evi_body_unary(body, EVI_OP_SQUARE, evi_body_unary(body, EVI_OP_IMAG, x)));
}

evcl_event evcl_mean(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_mean_params *params,
                     const evcl_wait_list *wait_for)
{
    evi_call call;
    evi_reduction reduction;
    evcl_reduce_params settings;
    evcl_dtype dtype;
    if (evi_call_begin(&call, __func__, q, out, wait_for) &&
        evi_reduce_params_read(&call, &settings, params) &&
        evi_reduction_plan(&reduction, &call, &x, &settings.axes, settings.keepdims) &&
        choose_dtype(&call, &x, settings.dtype, &dtype) && evi_reduction_output(&reduction, dtype))
        evi_reduction_finish(&reduction, mean_of_input(&reduction, dtype), dtype);
    return evi_call_end(&call);
}

static bool variance(evi_call *call, const evcl_array *x, const evcl_var_params *given, bool take_root)
{
    evi_reduction reduction;
    evcl_var_params params;
    evcl_dtype dtype;
    if (!evi_params_read(&params, sizeof params, given, &call->error) ||
        !evi_reduction_plan(&reduction, call, x, &params.axes, params.keepdims) ||
        !choose_dtype(call, x, params.dtype, &dtype) ||
        !evi_reduction_output(&reduction, evi_dtype_real(dtype)))
        return false;
    if (isnan(params.correction))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "params.correction is not a number");

    evi_operand mean;
    evi_task *task = &reduction.task;
    const evcl_shape kept = evi_reduction_kept_shape(&reduction);
    if (!evi_call_temporary(call, evi_accumulator_for(dtype), &kept, &mean))
        return false;
    evi_task_write(task, &mean, mean_of_input(&reduction, dtype));
    if (!evi_task_launch(task))
        return false;

    evi_body *body = evi_reduction_begin_task(&reduction);
    evi_ref element = evi_reduction_read(&reduction, &reduction.input, dtype);
    evi_ref distance =
        evi_body_binary(body, EVI_OP_SUBTRACT, element, evi_task_read(task, &mean, mean.view.dtype));
    evi_ref total = sum(task, squared_magnitude(body, distance));
    evi_ref result =
        evi_body_binary(body, EVI_OP_DIVIDE, total,
                        number_like(task, total, fmax((double)reduction.terms - params.correction, 0)));
    return evi_reduction_finish(&reduction, take_root ? evi_body_unary(body, EVI_OP_SQRT, result) : result,
                                evi_dtype_real(dtype));
}

evcl_event evcl_var(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_var_params *params,
                    const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        variance(&call, &x, params, false);
    return evi_call_end(&call);
}

evcl_event evcl_std(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_std_params *params,
                    const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        variance(&call, &x, params, true);
    return evi_call_end(&call);
}

static evi_ref norm_of(evi_task *task, evi_ref element, double order)
{
    evi_body *body = &task->kernel.body;
    if (order == 2)
        return evi_body_unary(body, EVI_OP_SQRT, sum(task, squared_magnitude(body, element)));
    if (order == 0)
        return sum(task, evi_body_cast(body, evi_body_cast(body, element, EVCL_BOOL), EVCL_INT64));
    evi_ref size = evi_body_unary(body, EVI_OP_ABS, element);
    if (order == 1)
        return sum(task, size);
    if (isinf(order))
        return order > 0 ? evi_task_fold(task, EVI_OP_MAXIMUM, size, EVI_ZERO)
                         : evi_task_fold(task, EVI_OP_MINIMUM, size, EVI_HIGHEST);
    evi_ref total = sum(task, evi_body_binary(body, EVI_OP_POW, size, number_like(task, size, order)));
    return evi_body_binary(body, EVI_OP_POW, total, number_like(task, total, 1 / order));
}

static bool vector_norm(evi_call *call, const evcl_array *x, const evcl_vector_norm_params *given)
{
    evi_reduction reduction;
    evcl_vector_norm_params params;
    evcl_dtype dtype;
    if (!evi_params_read(&params, sizeof params, given, &call->error) ||
        !evi_reduction_plan(&reduction, call, x, &params.axes, params.keepdims) ||
        !choose_dtype(call, x, params.dtype, &dtype))
        return false;
    const evcl_array ord = evi_array_is_zeroed(&params.ord) ? evcl_int(2) : params.ord;
    if (!evi_is_scalar(&ord) || evi_is_variable(&ord) || !evi_dtype_is_valid(ord.dtype) ||
        evi_dtype_is_complex(ord.dtype) || isnan(evi_scalar_real(&ord)))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "params.ord must be a real scalar, and not NaN or a variable");
    double order = evi_scalar_real(&ord);
    if ((order == -INFINITY && !evi_reduction_check_not_empty(&reduction)) ||
        !evi_reduction_output(&reduction, evi_dtype_real(dtype)))
        return false;
    evi_reduction_begin_task(&reduction);
    evi_ref norm = norm_of(&reduction.task, evi_reduction_read(&reduction, &reduction.input, dtype), order);
    return evi_reduction_finish(&reduction, norm, evi_dtype_real(dtype));
}

evcl_event evcl_vector_norm(evcl_queue *q, evcl_array *out, evcl_array x,
                            const evcl_vector_norm_params *params, const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        vector_norm(&call, &x, params);
    return evi_call_end(&call);
}
