/* No matrix unit takes complex64, but its product is also a real one. The parts of x and of the output stay
 * where they are, as twice the terms and twice the columns. Each row of y is followed by itself times i. */
#include "launch/product_task.h"

#include <evcl/view.h>

enum {
    LEAST_ROWS = 256, /* that pay for the copy of y */
    LEAST_MULTIPLICATIONS = 1 << 27
};

static int64_t distinct_elements(const evcl_array *view)
{
    int64_t count = 1;
    for (int axis = 0; axis < view->ndim; axis++)
        count *= view->strides[axis] ? view->shape[axis] : 1;
    return count;
}

static bool has_pairs_in_rows(const evcl_array *view)
{
    return view->dtype == EVCL_COMPLEX64 && view->strides[view->ndim - 1] == 1;
}

bool evi_product_suits_reals(const evi_product *product)
{
    const evcl_array *x = &product->x.view, *y = &product->y.view;
    if (product->dtype != EVCL_COMPLEX64 || product->map_input || product->map_output)
        return false;
    const evi_target *target = &product->call->context->device.target;
    int64_t steps = x->offset;
    for (int axis = 0; axis < x->ndim - 1; axis++)
        steps |= x->shape[axis] > 1 ? x->strides[axis] : 0;
    /* x must need no copy, since y's has the room of both. */
    return target->gpu_schedule && target->matrix_units == EVI_UNITS_HOPPER && has_pairs_in_rows(x) &&
           steps % 2 == 0 && has_pairs_in_rows(&product->out.view) && y->ndim < EVCL_MAX_DIMS &&
           evi_array_size(y) <= distinct_elements(x) && evi_rows(&product->x) >= LEAST_ROWS &&
           evi_array_size(&product->out.view) * evi_columns(&product->x) >= LEAST_MULTIPLICATIONS;
}

static evi_operand as_reals(evi_operand pairs)
{
    evcl_array *view = &pairs.view;
    view->dtype = EVCL_FLOAT32;
    view->offset *= 2;
    view->shape[view->ndim - 1] *= 2;
    for (int axis = 0; axis < view->ndim - 1; axis++)
        view->strides[axis] *= 2;
    return pairs;
}

static bool double_rows(const evi_product *product, evi_operand *doubled)
{
    const evcl_shape shape = evi_array_shape(&product->y.view);
    const int rows = shape.ndim - 2, columns = rows + 1;
    evcl_shape padded = shape;
    padded.dims[rows] *= 2;
    padded.dims[columns] += shape.dims[columns] % 2;
    if (!evi_call_temporary(product->call, EVCL_COMPLEX64, &padded, doubled))
        return false;
    doubled->view.shape[columns] = shape.dims[columns];
    const evi_operand even = {evcl_slice(doubled->view, rows, 0, EVCL_NONE, 2), doubled->buffer};
    const evi_operand odd = {evcl_slice(doubled->view, rows, 1, EVCL_NONE, 2), doubled->buffer};
    evi_task task;
    evi_body *body = evi_task_begin(&task, product->call, &shape, 0);
    evi_ref y = evi_task_read(&task, &product->y, EVCL_COMPLEX64);
    evi_ref real = evi_body_unary(body, EVI_OP_NEGATIVE, evi_body_unary(body, EVI_OP_IMAG, y));
    evi_ref imag = evi_body_unary(body, EVI_OP_REAL, y);
    evi_task_write(&task, &even, y);
    evi_task_write(&task, &odd, evi_body_add(body, EVI_OP_COMPLEX, EVCL_COMPLEX64, real, imag, 0));
    return evi_task_launch(&task);
}

bool evi_product_by_reals(const evi_product *product)
{
    evi_operand doubled;
    if (!double_rows(product, &doubled))
        return false;
    const evi_product reals = {.call = product->call,
                               .dtype = EVCL_FLOAT32,
                               .allows_tf32 = product->allows_tf32,
                               .x = as_reals(product->x),
                               .y = as_reals(doubled),
                               .out = as_reals(product->out)};
    bool added = evi_product_by_tiles(&reals);
    evi_call_discard(product->call, doubled.buffer);
    return added;
}
