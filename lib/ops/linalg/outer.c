#include "ops/linalg/linalg.h"

#include "base/params.h"
#include "base/scalar.h"
#include "ops/indexing/operands.h"
#include "ops/linalg/product.h"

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

bool evi_plan_outer(evi_call *call, const evcl_array *x, const evcl_array *y, const evcl_outer_params *params)
{
    evcl_outer_params settings;
    evi_product product;
    if (!evi_params_read(&settings, sizeof settings, params, &call->error) ||
        !evi_product_begin(&product, call, x, y, settings.dtype, settings.reserved))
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

evcl_event evcl_outer(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                      const evcl_outer_params *params, const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        evi_plan_outer(&call, &x, &y, params);
    return evi_call_end(&call);
}
