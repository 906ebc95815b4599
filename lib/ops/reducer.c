#include "ops/reducer.h"

#include "base/scalar.h"
#include "ir/promote.h"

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
    reducer->element = kind >= EVI_REDUCE_ANY ? EVCL_BOOL : requested ? requested : dtype;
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
    bool needs_elements = (kind >= EVI_REDUCE_MIN && kind <= EVI_REDUCE_ARGMAX) ||
                          (kind == EVI_REDUCE_NORM && reducer->parameter == -INFINITY);
    if (requested && !evi_call_check_dtype(call, requested))
        return false;
    for (int axis = 0; needs_elements && axis < x->ndim; axis++)
        if (evi_has_axis(axes, axis) && x->shape[axis] == 0)
            return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                            "x has shape %s, and there is no result over an empty axis",
                            EVI_ARRAY_SHAPE_TEXT(x));
    return y                        ? resolve_product(reducer, call, x, y, requested)
           : kind < EVI_REDUCE_MEAN ? resolve_fold(reducer, call, x, requested)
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
    if (task->call->context->device.target.plain_structs &&
        evi_dtype_size(evi_body_dtype(body, element)) == 1)
        element = evi_body_cast(body, element, EVCL_INT32); /* Mesa 22 loses the position beside a byte */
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

static evi_ref number_like(evi_task *task, evi_ref model, double value)
{
    const evcl_array scalar = evcl_float(value);
    return evi_task_scalar(task, &scalar, evi_body_dtype(&task->kernel.body, model));
}

static evi_ref squared_magnitude(evi_body *body, evi_ref x)
{
    evi_ref real = evi_body_unary(body, EVI_OP_SQUARE, evi_body_unary(body, EVI_OP_REAL, x));
    if (!evi_dtype_is_complex(evi_body_dtype(body, x)))
        return real;
    return evi_body_binary(body, EVI_OP_ADD, real,
                           evi_body_unary(body, EVI_OP_SQUARE, evi_body_unary(body, EVI_OP_IMAG, x)));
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

static evi_ref average(evi_task *task, evi_ref element, double count)
{
    evi_ref total = sum(task, element);
    return evi_body_binary(&task->kernel.body, EVI_OP_DIVIDE, total, number_like(task, total, count));
}

/* The operands have the accumulator's dtype. */
static evi_ref accumulate(const evi_reducer *reducer, evi_task *task, evi_ref x, evi_ref y)
{
    evi_body *body = &task->kernel.body;
    double terms = 1;
    for (int axis = 0; axis < task->loop.rank; axis++)
        terms *= evi_has_axis(task->reduced, axis) ? (double)task->loop.shape[axis] : 1;
    switch (reducer->kind) {
    case EVI_REDUCE_ARGMIN:
    case EVI_REDUCE_ARGMAX:
        return position_of_extreme(task, &folds[reducer->kind], x);
    case EVI_REDUCE_COUNT_NONZERO: /* narrow counters are twice as many to a vector */
        return sum(task, evi_body_cast(body, x, terms <= UINT32_MAX ? EVCL_UINT32 : EVCL_UINT64));
    case EVI_REDUCE_MEAN:
        return average(task, x, terms);
    case EVI_REDUCE_NORM:
        return norm_of(task, x, reducer->parameter);
    case EVI_REDUCE_VAR:
    case EVI_REDUCE_STD:
        x = average(task, squared_magnitude(body, evi_body_binary(body, EVI_OP_SUBTRACT, x, y)),
                    fmax(terms - reducer->parameter, 0));
        return reducer->kind == EVI_REDUCE_STD ? evi_body_unary(body, EVI_OP_SQRT, x) : x;
    case EVI_REDUCE_DOT:
    case EVI_REDUCE_VECDOT:
        x = reducer->kind == EVI_REDUCE_VECDOT ? evi_body_unary(body, EVI_OP_CONJ, x) : x;
        return sum(task, evi_body_binary(body, EVI_OP_MULTIPLY, x, y));
    default:
        return evi_task_fold(task, folds[reducer->kind].op, x, folds[reducer->kind].neutral);
    }
}

evi_ref evi_reducer_build(const evi_reducer *reducer, evi_task *task, evi_ref x, evi_ref y)
{
    evi_body *body = &task->kernel.body;
    evcl_dtype accumulator = evi_accumulator_for(reducer->element);
    x = evi_body_cast(body, x, accumulator);
    y = reducer->kind >= EVI_REDUCE_VAR ? evi_body_cast(body, y, accumulator) : x;
    return evi_body_cast(body, accumulate(reducer, task, x, y), reducer->result);
}
