#include "ops/indexing/operands.h"

#include "base/scalar.h"
#include "ir/promote.h"
#include "launch/copy.h"
#include "launch/fold.h"

#include <evcl/view.h>

bool evi_choose_axis(evi_call *call, const evcl_axes *listed, int fallback, int ndim, int *axis)
{
    if (listed->count != 0 && listed->count != 1)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "it takes one axis, but params lists %d",
                        EVI_MAX(listed->count, 0));
    const evcl_axes one = EVCL_AXES(listed->count ? listed->axis[0] : fallback);
    evi_axis_set set;
    *axis = evi_axis_normalise(one.axis[0], ndim);
    return evi_axes_check(&one, ndim, &set, &call->error);
}

evcl_dtype evi_own_dtype(const evi_call *call, const evcl_array *array)
{
    return evi_promote(EVI_PROMOTE_COMMON, &array, 1, call->context->default_float);
}

bool evi_varies_along(const evcl_array *array, const evcl_shape *shape, int axis)
{
    int own = axis - (shape->ndim - array->ndim);
    return !evi_is_scalar(array) && own >= 0 && array->shape[own] > 1 && array->strides[own] != 0;
}

evi_operand evi_as_bits(const evi_operand *operand)
{
    evi_operand bits = *operand;
    if (bits.view.dtype != EVCL_COMPLEX128)
        bits.view.dtype = evi_dtype_of(EVI_KIND_UNSIGNED, evi_dtype_size(bits.view.dtype));
    return bits;
}

bool evi_set_aside(evi_call *call, evi_operand *operand, evcl_dtype dtype)
{
    const evcl_shape shape = evi_array_shape(&operand->view);
    const evi_operand original = *operand;
    return evi_call_temporary(call, dtype, &shape, operand) && evi_copy(call, operand, &original);
}

bool evi_keep_in_memory(evi_call *call, evi_operand *operand)
{
    return !evi_is_scalar(&operand->view) ||
           evi_set_aside(call, operand, evi_own_dtype(call, &operand->view));
}

bool evi_keep_apart(evi_call *call, evi_operand *input, const evi_operand *written)
{
    return !evi_operands_overlap(input, written) || evi_set_aside(call, input, input->view.dtype);
}

bool evi_flatten(evi_call *call, evi_operand *operand)
{
    const evcl_shape row = EVCL_SHAPE(evi_array_size(&operand->view));
    if (!evi_keep_in_memory(call, operand) || ((evcl_reshape(operand->view, row).flags & EVCL_ARRAY_FAILED) &&
                                               !evi_set_aside(call, operand, operand->view.dtype)))
        return false;
    operand->view = evcl_reshape(operand->view, row);
    return true;
}

evi_operand evi_part_of(const evi_operand *operand, int axis, int64_t start, int64_t length)
{
    return (evi_operand){evcl_slice(operand->view, axis, start, start + length, 1), operand->buffer};
}

evi_operand evi_move_axis_last(const evi_operand *x, int axis)
{
    evi_operand moved = *x;
    for (int to = axis; to < x->view.ndim; to++) {
        int from = to + 1 < x->view.ndim ? to + 1 : axis;
        moved.view.shape[to] = x->view.shape[from];
        moved.view.strides[to] = x->view.strides[from];
    }
    return moved;
}

bool evi_check_apart(evi_call *call, const char *name, const evi_operand *output, const char *other_name,
                     const evi_operand *other)
{
    return !evi_operands_overlap(output, other) ||
           evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "%s and %s overlap each other", name, other_name);
}

bool evi_fold_all(evi_call *call, const evi_operand *x, evcl_dtype dtype, evi_op op, evi_operand *result)
{
    if (!evi_call_temporary(call, dtype, &EVCL_SHAPE_0D, result))
        return false;
    const evcl_shape shape = evi_array_shape(&x->view);
    evi_constant neutral = op == EVI_OP_MINIMUM ? EVI_HIGHEST : op == EVI_OP_MAXIMUM ? EVI_LOWEST : EVI_ZERO;
    evi_task task;
    evi_task_begin(&task, call, &shape, evi_all_axes(shape.ndim));
    evi_task_write(&task, result, evi_task_fold(&task, op, evi_task_read(&task, x, dtype), neutral));
    return evi_task_launch(&task);
}
