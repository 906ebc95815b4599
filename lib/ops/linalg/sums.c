/* A product as a reduction: each row of x against each column of y, by broadcasting. It suits vectors, and
 * few results of many terms. */
#include "ops/linalg/product.h"

#include "launch/reducer.h"

#include <evcl/view.h>

static bool sum_products(const evi_product *product)
{
    const evi_operand rows = {evcl_expand_dims(product->x.view, -2), product->x.buffer};
    const evi_operand columns = {evcl_expand_dims(evcl_matrix_transpose(product->y.view), -3),
                                 product->y.buffer};
    const evi_operand out = {evcl_expand_dims(product->out.view, -1), product->out.buffer};
    const evi_reducer reducer = {.kind = EVI_REDUCE_DOT, .element = product->dtype, .result = product->dtype};
    evcl_shape shape = evi_array_shape(&out.view);
    shape.dims[shape.ndim - 1] = evi_columns(&product->x);
    if (!evi_shape_check(&shape, product->dtype, &product->call->error))
        return false;
    evi_task task;
    evi_task_begin(&task, product->call, &shape, UINT32_C(1) << (shape.ndim - 1));
    evi_ref left = evi_task_read(&task, &rows, product->dtype);
    evi_ref right = evi_task_read(&task, &columns, product->dtype);
    evi_task_write(&task, &out, evi_reducer_build(&reducer, &task, (const evi_ref[]){left, right}, 2));
    return evi_task_launch(&task);
}

const evi_product_method evi_by_sums = {.batch_axes = EVCL_MAX_DIMS - 3, .run = sum_products};
