#include "ops/linalg/linalg.h"

#include "base/scalar.h"
#include "ops/indexing/operands.h"
#include "ops/linalg/product.h"
#include "ops/operation.h"

#include <evcl/view.h>

/* A scalar stays one, so that a replay can swap it. */
static bool lay_along(evi_call *call, evi_operand *operand, int axis)
{
    if (evi_is_scalar(&operand->view))
        return true;
    if (!evi_flatten(call, operand))
        return false;
    operand->view = evcl_expand_dims(operand->view, 1 - axis);
    return true;
}

static bool plan_outer(evi_call *call, const evi_request *request)
{
    const evcl_array *x = request->in[0], *y = request->in[1];
    const evcl_outer_params *params = request->params;
    evi_product product;
    if (!evi_product_begin(&product, call, x, y, params->dtype))
        return false;
    const evcl_shape shape = EVCL_SHAPE(evi_array_size(x), evi_array_size(y));
    if (!evi_call_output(call, product.dtype, &shape, &product.out) || !lay_along(call, &product.x, 0) ||
        !lay_along(call, &product.y, 1))
        return false;
    evi_task task;
    evi_body *body = evi_task_begin(&task, call, &shape, 0);
    evi_ref left = evi_task_read(&task, &product.x, product.dtype);
    evi_ref right = evi_task_read(&task, &product.y, product.dtype);
    evi_task_write(&task, &product.out, evi_body_binary(body, EVI_OP_MULTIPLY, left, right));
    return evi_task_launch(&task);
}

EVI_OPERATION(outer, "outer|linalg.outer", plan_outer, 0,
              TAKES(ARGUMENT(TYPED, "x1|a"), ARGUMENT(TYPED, "x2|b")), .example = "outer(v, first)");
