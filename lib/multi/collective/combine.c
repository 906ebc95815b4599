#include "multi/collective/collective.h"

#include "launch/reducer.h"

static const evi_op operations[] = {[EVCL_REDUCE_SUM] = EVI_OP_ADD,
                                    [EVCL_REDUCE_PROD] = EVI_OP_MULTIPLY,
                                    [EVCL_REDUCE_MIN] = EVI_OP_MINIMUM,
                                    [EVCL_REDUCE_MAX] = EVI_OP_MAXIMUM,
                                    [EVCL_REDUCE_MEAN] = EVI_OP_ADD};

bool evi_combine(evi_call *call, const evi_operand *to, const evi_operand *sources, int count,
                 const void *reduction)
{
    evcl_reduce_op op = *(const evcl_reduce_op *)reduction;
    evcl_dtype dtype = evi_dtype_widened(to->view.dtype);
    const evcl_shape shape = evi_array_shape(&to->view);
    const evcl_array divisor = evcl_int(count);
    evi_operand so_far;
    if (count > EVI_MOST_TERMS && !evi_call_temporary(call, dtype, &shape, &so_far))
        return false;
    for (int next = 1, kernels = 0; kernels == 0 || next < count; kernels++) {
        evi_task task;
        evi_body *body = evi_task_begin(&task, call, &shape, 0);
        evi_ref value = evi_task_read(&task, kernels ? &so_far : sources, dtype);
        for (int terms = 1; terms < EVI_MOST_TERMS && next < count; terms++)
            value =
                evi_body_binary(body, operations[op], value, evi_task_read(&task, &sources[next++], dtype));
        if (next == count && op == EVCL_REDUCE_MEAN)
            value = evi_body_binary(body, EVI_OP_DIVIDE, value, evi_task_scalar(&task, &divisor, dtype));
        evi_task_write(&task, next == count ? to : &so_far, value);
        if (!evi_task_launch(&task))
            return false;
    }
    return true;
}
