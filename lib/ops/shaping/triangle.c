/* The lower and the upper triangle of matrices. */
#include "ops/indexing/operands.h"
#include "ops/operation.h"
#include "ops/shaping/shaping.h"

static bool plan_triangle(evi_call *call, const evi_request *request)
{
    const evcl_array *x = request->in[0];
    const evcl_tril_params *params = request->params;
    evi_operand source, output;
    if (!evi_call_input(call, "x", x, &source) || !evi_keep_in_memory(call, &source))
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
    int64_t rows = shape.dims[shape.ndim - 2], columns = shape.dims[shape.ndim - 1],
            side = request->operation->variant;
    evi_walk into_triangle = {.offset = -side * EVI_MAX(-rows, EVI_MIN(params->diagonal, columns))};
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

#define PARAMS evcl_tril_params
static const evi_parameter parameters[] = {ARGUMENT(ARRAY, "x|m"), FIELD(INTEGER, "?k", diagonal), {0}};

EVI_OPERATION(tril, "tril", plan_triangle, -1, parameters, .example = "tril(m)");
EVI_OPERATION(triu, "triu", plan_triangle, 1, parameters, .example = "triu(m, 1)");
