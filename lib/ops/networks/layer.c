#include "ops/networks/layer.h"

#include "ir/promote.h"
#include "launch/copy.h"
#include "launch/reducer.h"
#include "ops/indexing/operands.h"

#include <evcl/view.h>

#include <inttypes.h>

bool evi_layer_dtype(evi_call *call, const evcl_array *const *operands, int count, evcl_dtype *dtype)
{
    *dtype = evi_promote(EVI_PROMOTE_COMMON, operands, count, call->context->default_float);
    if (!evi_dtype_is_inexact(*dtype))
        *dtype = call->context->default_float;
    return !evi_dtype_is_complex(*dtype) ||
           evi_fail(&call->error, EVCL_ERROR_DTYPE, "it takes real numbers, not %s", evcl_dtype_name(*dtype));
}

bool evi_layer_convert(evi_call *call, evi_operand *input, evcl_dtype dtype)
{
    if (input->view.dtype == dtype)
        return true;
    const evcl_shape shape = evi_array_shape(&input->view);
    for (int axis = 0; axis < shape.ndim; axis++)
        if (!input->view.strides[axis] && shape.dims[axis])
            input->view.shape[axis] = 1;
    if (!evi_set_aside(call, input, dtype))
        return false;
    input->view = evcl_broadcast_to(input->view, shape);
    return true;
}

bool evi_layer_result(evi_call *call, const evi_operand *out, evcl_dtype dtype, const evi_operand *inputs,
                      int count, evi_operand *result)
{
    bool in_place = out->view.dtype == dtype;
    for (int i = 0; i < count; i++)
        in_place = in_place && !evi_operands_overlap(out, &inputs[i]);
    const evcl_shape shape = evi_array_shape(&out->view);
    *result = *out;
    return in_place || evi_call_temporary(call, dtype, &shape, result);
}

bool evi_layer_deliver(evi_call *call, const evi_operand *out, const evi_operand *result)
{
    return result->buffer == out->buffer || evi_copy(call, out, result);
}

bool evi_layer_pair(evi_call *call, const char *name, const evcl_shape *given, int64_t least, int64_t pair[2])
{
    if (given->ndim < 0 || given->ndim > 2)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "%s must be one number or two, but has %d", name,
                        given->ndim);
    for (int axis = 0; given->ndim && axis < 2; axis++) {
        pair[axis] = given->dims[axis % given->ndim];
        if (pair[axis] < least || pair[axis] > EVI_LONGEST_SIDE)
            return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                            "%s must be from %" PRId64 " to 2^30, but is %" PRId64, name, least, pair[axis]);
    }
    return true;
}

bool evi_layer_count_windows(evi_call *call, int64_t length, int64_t span, int64_t stride, int64_t padding,
                             int64_t *count)
{
    if (length > EVI_LONGEST_SIDE - 2 * padding)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "an axis of length %" PRId64 " with padding %" PRId64 " is longer than 2^30", length,
                        padding);
    if (span > length + 2 * padding)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "a window that spans %" PRId64 " does not fit an axis of length %" PRId64
                        " with padding %" PRId64,
                        span, length, padding);
    *count = (length + 2 * padding - span) / stride + 1;
    return true;
}

void evi_layer_begin(evi_routine *routine, evi_call *call, const char *file, int group_size, evcl_dtype dtype)
{
    evi_routine_begin(routine, call, file, group_size);
    evi_routine_dtype(routine, "element", dtype, 1);
    evi_routine_dtype(routine, "number", evi_dtype_widened(dtype), 1);
    evi_routine_constant(routine, "ELEMENT_BYTES", (int32_t)evi_dtype_size(dtype));
    evi_routine_constant(routine, "NUMBER_BYTES", (int32_t)evi_dtype_size(evi_dtype_widened(dtype)));
    evi_routine_template(routine, "networks/stored.cl", dtype, 1);
}

void evi_layer_strides(evi_routine *routine, const char *const *names, const evi_operand *operand)
{
    for (int axis = 0; axis < operand->view.ndim; axis++)
        evi_routine_number(routine, names[axis], operand->view.strides[axis]);
}
