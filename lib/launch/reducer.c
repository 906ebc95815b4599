#include "launch/reducer.h"

#include "ir/promote.h"
#include "launch/spread.h"

#include <math.h>

typedef struct fold {
    evi_op op;
    evi_constant neutral;
} fold;

static const fold folds[] = {
    [EVI_REDUCE_SUM] = {EVI_OP_ADD, EVI_ZERO},           [EVI_REDUCE_PROD] = {EVI_OP_MULTIPLY, EVI_ONE},
    [EVI_REDUCE_MIN] = {EVI_OP_MINIMUM, EVI_HIGHEST},    [EVI_REDUCE_MAX] = {EVI_OP_MAXIMUM, EVI_LOWEST},
    [EVI_REDUCE_ARGMIN] = {EVI_OP_MINIMUM, EVI_HIGHEST}, [EVI_REDUCE_ARGMAX] = {EVI_OP_MAXIMUM, EVI_LOWEST},
    [EVI_REDUCE_ANY] = {EVI_OP_LOGICAL_OR, EVI_ZERO},    [EVI_REDUCE_ALL] = {EVI_OP_LOGICAL_AND, EVI_ONE},
};

static bool resolve_fold(evi_reducer *reducer, evi_call *call, const evcl_array *x, evcl_dtype requested)
{
    evi_reducer_kind kind = reducer->kind;
    bool arithmetic = kind == EVI_REDUCE_SUM || kind == EVI_REDUCE_PROD;
    if (requested && !arithmetic)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "params.dtype does not apply to this reduction");
    evcl_dtype dtype = evi_promote(EVI_PROMOTE_COMMON, &x, 1, call->context->default_float);
    if (arithmetic)
        dtype = evi_dtype_of_sums(dtype);
    reducer->element = kind == EVI_REDUCE_ANY || kind == EVI_REDUCE_ALL || kind == EVI_REDUCE_COUNT_NONZERO
                           ? EVCL_BOOL
                       : requested ? requested
                                   : dtype;
    bool counts = kind == EVI_REDUCE_ARGMIN || kind == EVI_REDUCE_ARGMAX || kind == EVI_REDUCE_COUNT_NONZERO;
    reducer->result = counts ? EVCL_INT64 : reducer->element;
    return evi_check_scalar_fits(x, reducer->element, &call->error);
}

/* Complex elements stay complex, at the precision that is asked for. */
static bool resolve_statistic(evi_reducer *reducer, evi_call *call, const evcl_array *x, evcl_dtype requested)
{
    if (requested && !evi_dtype_is_inexact(requested))
        return evi_fail(&call->error, EVCL_ERROR_DTYPE,
                        "params.dtype is %s, but must be a float or complex dtype",
                        evcl_dtype_name(requested));
    if (isnan(reducer->parameter))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "params.%s is not a number",
                        reducer->kind == EVI_REDUCE_NORM ? "ord" : "correction");
    reducer->element = !requested ? evi_promote(EVI_PROMOTE_TO_QUOTIENT, &x, 1, call->context->default_float)
                       : evi_dtype_is_complex(x->dtype) ? evi_promote_pair(requested, EVCL_COMPLEX64)
                                                        : requested;
    reducer->result = reducer->kind == EVI_REDUCE_MEAN ? reducer->element : evi_dtype_real(reducer->element);
    /* Most GPUs are too slow at doubles, and have time to spare for the scaling. */
    const evi_target *target = &call->context->device.target;
    reducer->in_doubles = target->doubles && !target->gpu_schedule && reducer->result != EVCL_FLOAT64;
    return true;
}

static bool resolve_product(evi_reducer *reducer, evi_call *call, const evcl_array *x, const evcl_array *y,
                            evcl_dtype requested)
{
    evcl_dtype common =
        evi_promote(EVI_PROMOTE_COMMON, (const evcl_array *const[]){x, y}, 2, call->context->default_float);
    evcl_dtype dtype = reducer->element = reducer->result = requested ? requested : common;
    if (!evi_casts_same_kind(common, dtype))
        return evi_fail(&call->error, EVCL_ERROR_DTYPE,
                        "params.dtype is %s, which cannot hold products of %s", evcl_dtype_name(dtype),
                        evcl_dtype_name(common));
    return evi_check_scalar_fits(x, dtype, &call->error) && evi_check_scalar_fits(y, dtype, &call->error);
}

bool evi_reducer_resolve(evi_reducer *reducer, evi_call *call, const evcl_array *x, const evcl_array *y,
                         evcl_dtype requested, evi_axis_set axes)
{
    evi_reducer_kind kind = reducer->kind;
    bool needs_elements = kind == EVI_REDUCE_MIN || kind == EVI_REDUCE_MAX || kind == EVI_REDUCE_ARGMIN ||
                          kind == EVI_REDUCE_ARGMAX ||
                          (kind == EVI_REDUCE_NORM && reducer->parameter == -INFINITY);
    if (requested && !evi_call_check_dtype(call, requested))
        return false;
    for (int axis = 0; needs_elements && axis < x->ndim; axis++)
        if (evi_has_axis(axes, axis) && x->shape[axis] == 0)
            return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                            "x has shape %s, and there is no result over an empty axis",
                            EVI_ARRAY_SHAPE_TEXT(x));
    return y ? resolve_product(reducer, call, x, y, requested)
           : kind != EVI_REDUCE_MEAN && kind != EVI_REDUCE_NORM && !evi_reducer_is_spread(reducer)
               ? resolve_fold(reducer, call, x, requested)
               : resolve_statistic(reducer, call, x, requested);
}

/* Whether `challenger` is strictly better than `holder`. NaN is best of all, and two of them tie. */
static evi_ref beats(evi_body *body, evi_op op, evi_ref challenger, evi_ref holder)
{
    evi_op no_better = op == EVI_OP_MAXIMUM ? EVI_OP_LESS_EQUAL : EVI_OP_GREATER_EQUAL;
    evi_ref better_or_nan =
        evi_body_unary(body, EVI_OP_LOGICAL_NOT, evi_body_binary(body, no_better, challenger, holder));
    return evi_body_binary(body, EVI_OP_LOGICAL_AND, better_or_nan,
                           evi_body_binary(body, EVI_OP_EQUAL, holder, holder));
}

static evi_ref position_of_extreme(evi_task *task, const fold *how, evi_ref element)
{
    evi_body *body = &task->kernel.body;
    evi_walk c_order = {0};
    int64_t stride = 1;
    for (int axis = task->loop.rank - 1; axis >= 0; axis--)
        if (evi_has_axis(task->reduced, axis)) {
            c_order.strides[axis] = stride;
            stride *= task->loop.shape[axis];
        }
    evi_ref here = evi_task_position(task, &c_order, stride);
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

static evi_ref sum(evi_task *task, evi_ref element)
{
    return evi_task_fold(task, EVI_OP_ADD, element, EVI_ZERO);
}

/* The operands have the accumulator's dtype. */
static evi_ref accumulate(const evi_reducer *reducer, evi_task *task, const evi_ref *operands)
{
    evi_body *body = &task->kernel.body;
    evi_ref x = operands[0];
    switch (reducer->kind) {
    case EVI_REDUCE_ARGMIN:
    case EVI_REDUCE_ARGMAX:
        return position_of_extreme(task, &folds[reducer->kind], x);
    case EVI_REDUCE_COUNT_NONZERO: /* narrow counters are twice as many to a vector */
        return sum(task,
                   evi_body_cast(body, x, evi_task_terms(task) <= UINT32_MAX ? EVCL_UINT32 : EVCL_UINT64));
    case EVI_REDUCE_MEAN:
        x = sum(task, x);
        return evi_body_binary(body, EVI_OP_DIVIDE, x, evi_task_number_like(task, x, evi_task_terms(task)));
    case EVI_REDUCE_NORM:
        return reducer->in_doubles && reducer->parameter == 2 ? evi_task_norm_in_doubles(task, x)
                                                              : evi_task_norm(task, x, reducer->parameter);
    case EVI_REDUCE_HALF_OFFSET:
        return evi_task_half_offset(task, x, operands[1]);
    case EVI_REDUCE_VAR:
    case EVI_REDUCE_STD:
        if (reducer->in_doubles)
            return evi_task_variance_in_doubles(task, x, operands[1], reducer->parameter,
                                                reducer->kind == EVI_REDUCE_STD);
        return evi_task_variance(task, x, operands[1], operands[2], reducer->parameter,
                                 reducer->kind == EVI_REDUCE_STD);
    case EVI_REDUCE_DOT:
    case EVI_REDUCE_VECDOT:
        x = reducer->kind == EVI_REDUCE_VECDOT ? evi_body_unary(body, EVI_OP_CONJ, x) : x;
        return sum(task, evi_body_binary(body, EVI_OP_MULTIPLY, x, operands[1]));
    default:
        return evi_task_fold(task, folds[reducer->kind].op, x, folds[reducer->kind].neutral);
    }
}

evi_ref evi_reducer_build(const evi_reducer *reducer, evi_task *task, const evi_ref *operands, int count)
{
    evi_body *body = &task->kernel.body;
    evi_ref widened[3] = {0};
    for (int i = 0; i < count; i++)
        widened[i] = evi_body_cast(body, operands[i], evi_dtype_widened(reducer->element));
    return evi_body_cast(body, accumulate(reducer, task, widened), reducer->result);
}

evcl_array evi_first_elements(const evcl_array *x, evi_axis_set axes)
{
    evcl_array first = *x;
    for (int axis = 0; axis < x->ndim; axis++)
        if (evi_has_axis(axes, axis))
            first.shape[axis] = 1;
    return evi_array_size(x) ? first : evcl_int(0);
}

evi_reducer_cost evi_reducer_cost_of(const evi_reducer *reducer)
{
    int parts = 1 + evi_dtype_is_complex(reducer->element);
    switch (reducer->kind) {
    case EVI_REDUCE_PROD:
        return evi_dtype_is_inexact(reducer->element) ? (evi_reducer_cost){1 + 2 * parts, 0, 96, 2}
                                                      : (evi_reducer_cost){1, 0, 64, 0};
    case EVI_REDUCE_ARGMIN:
    case EVI_REDUCE_ARGMAX:
        return (evi_reducer_cost){2, 0, 64, 0};
    case EVI_REDUCE_NORM:
        return (evi_reducer_cost){3, 3 + 3 * parts, 96, 0};
    case EVI_REDUCE_HALF_OFFSET:
        return (evi_reducer_cost){2 * parts, 3 * parts, 96, 0};
    case EVI_REDUCE_VAR:
    case EVI_REDUCE_STD:
        return (evi_reducer_cost){3 + parts, 6 + 4 * parts, 160, 0};
    default:
        return (evi_reducer_cost){1, 2, 64, 0};
    }
}
