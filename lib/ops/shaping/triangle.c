/* The lower and the upper triangle of matrices. */
#include "base/params.h"
#include "ops/indexing/operands.h"
#include "ops/shaping/shaping.h"

bool evi_plan_triangle(evi_call *call, const evcl_array *x, bool upper, const evcl_tril_params *params)
{
    evcl_tril_params ours;
    evi_operand source, output;
    if (!evi_params_read(&ours, sizeof ours, params, &call->error) ||
        !evi_call_input(call, "x", x, &source) || !evi_keep_in_memory(call, &source))
        return false;
    if (x->ndim == 0)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "x has no axes, and so no diagonal");
    const evcl_shape shape = x->ndim == 1 ? EVCL_SHAPE(x->shape[0], x->shape[0]) : evi_array_shape(x);
    if (!evi_call_output(call, source.view.dtype, &shape, &output) || evi_array_size(&output.view) == 0)
        return evi_call_ok(call);
    if (output.view.dtype == source.view.dtype) {
        source = evi_as_bits(&source);
        output = evi_as_bits(&output);
    }
    int64_t rows = shape.dims[shape.ndim - 2], columns = shape.dims[shape.ndim - 1], side = upper ? 1 : -1;
    evi_walk into_triangle = {.offset = -side * EVI_MAX(-rows, EVI_MIN(ours.diagonal, columns))};
    into_triangle.strides[shape.ndim - 2] = -side;
    into_triangle.strides[shape.ndim - 1] = side;

    evi_task task;
    evi_body *body = evi_task_begin(&task, call, &shape, 0);
    evi_ref outside =
        evi_body_unary(body, EVI_OP_SIGNBIT, evi_task_position(&task, &into_triangle, rows + columns));
    evi_ref element = evi_task_read(&task, &source, source.view.dtype);
    evi_task_write(
        &task, &output,
        evi_body_where(body, outside, evi_body_constant(body, source.view.dtype, EVI_ZERO), element));
    return evi_task_launch(&task);
}

evcl_event evcl_tril(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_tril_params *params,
                     const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        evi_plan_triangle(&call, &x, false, params);
    return evi_call_end(&call);
}

evcl_event evcl_triu(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_triu_params *params,
                     const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        evi_plan_triangle(&call, &x, true, params);
    return evi_call_end(&call);
}
