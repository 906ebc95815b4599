#include "ops/linalg/linalg.h"

#include "base/params.h"
#include "ops/linalg/product.h"

#include <evcl/view.h>

#include <inttypes.h>

static evcl_array batch_of(const evcl_array *operand)
{
    evcl_array batch = *operand;
    batch.ndim = EVI_MAX(batch.ndim - 2, 0);
    return batch;
}

bool evi_matmul_shape(const evcl_array *x, const evcl_array *y, evcl_shape *shape, evi_error *error)
{
    if (!x->ndim || !y->ndim)
        return evi_fail(error, EVCL_ERROR_SHAPE, "%s has no axes; multiply by it instead",
                        x->ndim ? "y" : "x");
    int64_t ours = x->shape[x->ndim - 1], theirs = y->shape[EVI_MAX(y->ndim - 2, 0)];
    if (ours != theirs)
        return evi_fail(error, EVCL_ERROR_SHAPE,
                        "in shapes %s and %s, the summed axes have lengths %" PRId64 " and %" PRId64,
                        EVI_ARRAY_SHAPE_TEXT(x), EVI_ARRAY_SHAPE_TEXT(y), ours, theirs);
    const evcl_array x_batch = batch_of(x), y_batch = batch_of(y);
    evi_error unreported;
    evi_error_init(&unreported, NULL);
    *shape = evi_array_shape(&x_batch);
    if (!evi_broadcast_with(shape, &y_batch, &unreported))
        return evi_fail(error, EVCL_ERROR_SHAPE, "the leading axes of shapes %s and %s do not broadcast",
                        EVI_ARRAY_SHAPE_TEXT(x), EVI_ARRAY_SHAPE_TEXT(y));
    if (x->ndim > 1)
        shape->dims[shape->ndim++] = x->shape[x->ndim - 2];
    if (y->ndim > 1)
        shape->dims[shape->ndim++] = y->shape[y->ndim - 1];
    return true;
}

bool evi_plan_matmul(evi_call *call, const evcl_array *x, const evcl_array *y,
                     const evcl_matmul_params *params)
{
    evcl_matmul_params settings;
    evi_product product;
    evcl_shape shape;
    if (!evi_params_read(&settings, sizeof settings, params, &call->error) ||
        !evi_product_begin(&product, call, x, y, settings.dtype, settings.reserved) ||
        !evi_matmul_shape(x, y, &shape, &call->error) ||
        !evi_call_output(call, product.dtype, &shape, &product.out))
        return false;
    if (product.y.view.ndim == 1) {
        product.y.view = evcl_expand_dims(product.y.view, -1);
        product.out.view = evcl_expand_dims(product.out.view, -1);
    }
    if (product.x.view.ndim == 1) {
        product.x.view = evcl_expand_dims(product.x.view, -2);
        product.out.view = evcl_expand_dims(product.out.view, -2);
    }
    return evi_product_compute(&product);
}

evcl_event evcl_matmul(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                       const evcl_matmul_params *params, const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        evi_plan_matmul(&call, &x, &y, params);
    return evi_call_end(&call);
}
