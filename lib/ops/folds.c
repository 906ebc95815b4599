/* The reductions that combine elements by one builtin, and the positions of extremes. */
#include "ir/promote.h"
#include "ops/reduction.h"

typedef enum fold_style {
    ARITHMETIC, /* in a dtype that params can choose */
    EXTREME,
    POSITION_OF_EXTREME,
    TRUTH,
    COUNT
} fold_style;

typedef struct fold {
    fold_style style;
    evi_op op;
    evi_constant neutral;
} fold;

/* Whether `challenger` is strictly better than `holder`. NaN is best of all, and two of them tie. */
static evi_ref beats(evi_body *body, evi_op op, evi_ref challenger, evi_ref holder)
{
    evi_op no_better = op == EVI_OP_MAXIMUM ? EVI_OP_LESS_EQUAL : EVI_OP_GREATER_EQUAL;
    evi_ref better_or_nan =
        evi_body_unary(body, EVI_OP_LOGICAL_NOT, evi_body_binary(body, no_better, challenger, holder));
    return evi_body_binary(body, EVI_OP_LOGICAL_AND, better_or_nan,
                           evi_body_binary(body, EVI_OP_EQUAL, holder, holder));
}

static evi_ref position_of_extreme(evi_reduction *reduction, const fold *how, evi_ref element)
{
    evi_task *task = &reduction->task;
    evi_body *body = &task->kernel.body;
    evi_walk c_order = {0};
    int64_t stride = 1;
    for (int axis = reduction->shape.ndim - 1; axis >= 0; axis--)
        if (evi_has_axis(reduction->axes, axis)) {
            c_order.strides[axis] = stride;
            stride *= reduction->shape.dims[axis];
        }
    evi_ref here = evi_task_position(task, &c_order, reduction->terms);
    task->ordered_stream = task->kernel.form.stream_count - 1;

    /* The neutral state only survives if every element equals its value, and then position 0 is right. */
    evi_state value = evi_task_add_field(task, element, how->neutral),
              position = evi_task_add_field(task, here, EVI_ZERO);
    evi_ref wins = beats(body, how->op, value.right, value.left);
    evi_ref not_beaten =
        evi_body_unary(body, EVI_OP_LOGICAL_NOT, beats(body, how->op, value.left, value.right));
    evi_ref earlier = evi_body_binary(body, EVI_OP_LESS, position.right, position.left);
    evi_ref preferred = evi_body_binary(body, EVI_OP_LOGICAL_OR, wins,
                                        evi_body_binary(body, EVI_OP_LOGICAL_AND, not_beaten, earlier));
    const evi_state *const states[] = {&value, &position};
    for (size_t i = 0; i < EVI_COUNT(states); i++) {
        states[i]->field->follow = evi_body_where(body, wins, states[i]->right, states[i]->left);
        states[i]->field->merge = evi_body_where(body, preferred, states[i]->right, states[i]->left);
    }
    return position.left;
}

static evcl_dtype element_dtype(const evi_call *call, const fold *how, const evcl_array *x,
                                evcl_dtype requested)
{
    evcl_dtype dtype = evi_promote(EVI_PROMOTE_COMMON, &x, 1, call->context->default_float);
    if (how->style == TRUTH || how->style == COUNT)
        return EVCL_BOOL;
    if (how->style != ARITHMETIC || requested || evi_dtype_is_inexact(dtype))
        return requested ? requested : dtype;
    return evi_dtype_kind(dtype) == EVI_KIND_UNSIGNED ? EVCL_UINT64 : EVCL_INT64;
}

static bool plan(evi_call *call, const fold *how, const evcl_array *x, const evcl_reduce_params *given)
{
    evcl_reduce_params params;
    evi_reduction reduction;
    if (!evi_reduce_params_read(call, &params, given) ||
        !evi_reduction_plan(&reduction, call, x, &params.axes, params.keepdims))
        return false;
    if (params.dtype && how->style != ARITHMETIC)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "params.dtype does not apply to this reduction");
    if ((how->style == EXTREME || how->style == POSITION_OF_EXTREME) &&
        !evi_reduction_check_not_empty(&reduction))
        return false;
    evcl_dtype dtype = element_dtype(call, how, x, params.dtype);
    evcl_dtype result = how->style == POSITION_OF_EXTREME || how->style == COUNT ? EVCL_INT64 : dtype;
    if (!evi_check_scalar_fits(x, dtype, &call->error) || !evi_reduction_output(&reduction, result))
        return false;

    evi_body *body = evi_reduction_begin_task(&reduction);
    evi_ref element = evi_reduction_read(&reduction, &reduction.input, dtype);
    if (how->style == POSITION_OF_EXTREME)
        return evi_reduction_finish(&reduction, position_of_extreme(&reduction, how, element), result);
    if (how->style == COUNT) /* narrow counters are twice as many to a vector */
        element = evi_body_cast(body, element, reduction.terms <= UINT32_MAX ? EVCL_UINT32 : EVCL_UINT64);
    return evi_reduction_finish(&reduction, evi_task_fold(&reduction.task, how->op, element, how->neutral),
                                result);
}

#define DEFINE(function, style, op, neutral)                                                            \
    evcl_event function(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_reduce_params *params, \
                        const evcl_wait_list *wait_for)                                                 \
    {                                                                                                   \
        evi_call call;                                                                                  \
        if (evi_call_begin(&call, __func__, q, out, wait_for))                                          \
            plan(&call, &(fold){style, op, neutral}, &x, params);                                       \
        return evi_call_end(&call);                                                                     \
    }

DEFINE(evcl_sum, ARITHMETIC, EVI_OP_ADD, EVI_ZERO)
DEFINE(evcl_prod, ARITHMETIC, EVI_OP_MULTIPLY, EVI_ONE)
DEFINE(evcl_min, EXTREME, EVI_OP_MINIMUM, EVI_HIGHEST)
DEFINE(evcl_max, EXTREME, EVI_OP_MAXIMUM, EVI_LOWEST)
DEFINE(evcl_argmin, POSITION_OF_EXTREME, EVI_OP_MINIMUM, EVI_HIGHEST)
DEFINE(evcl_argmax, POSITION_OF_EXTREME, EVI_OP_MAXIMUM, EVI_LOWEST)
DEFINE(evcl_any, TRUTH, EVI_OP_LOGICAL_OR, EVI_ZERO)
DEFINE(evcl_all, TRUTH, EVI_OP_LOGICAL_AND, EVI_ONE)
DEFINE(evcl_count_nonzero, COUNT, EVI_OP_ADD, EVI_ZERO)
