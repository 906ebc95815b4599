#include "launch/product_task.h"

void evi_product_begin_task(evi_task *task, const evi_product *product)
{
    const evcl_shape shape = evi_array_shape(&product->out.view);
    evi_task_begin(task, product->call, &shape, 0);
    for (int s = 0; s < 2; s++) {
        const evi_operand *operand = s ? &product->y : &product->x;
        evi_walk *walk =
            &task->loop.walks[evi_task_add_stream(task, EVI_ROLE_READ, operand->view.dtype, operand)];
        walk->offset = operand->view.offset;
        evi_broadcast_strides(&operand->view, shape.ndim, walk->strides);
        walk->strides[shape.ndim - 1 - s] = 0; /* which is that of the terms */
    }
}

void evi_product_add_axis(evi_task *task, int64_t length, const int64_t *strides, int count)
{
    evi_loop *loop = &task->loop;
    int axis = loop->rank++;
    loop->shape[axis] = length;
    task->reduced = UINT32_C(1) << axis;
    for (int s = 0; s < loop->walk_count; s++)
        loop->walks[s].strides[axis] = s < count && length > 1 ? strides[s] : 0;
}

void evi_product_add_terms(evi_task *task, const evi_product *product)
{
    const evcl_array *x = &product->x.view, *y = &product->y.view;
    const int64_t strides[] = {x->strides[x->ndim - 1], y->strides[y->ndim - 2]};
    evi_product_add_axis(task, evi_columns(&product->x), strides, 2);
}

evi_ref evi_product_map_input(const evi_product *product, int which, evi_task *task, evi_ref element)
{
    return product->map_input ? product->map_input(product->subject, which, task, element) : element;
}

void evi_product_write(const evi_product *product, evi_task *task, evi_ref sum)
{
    sum = evi_body_cast(&task->kernel.body, sum, product->dtype);
    evi_task_write(task, &product->out,
                   product->map_output ? product->map_output(product->subject, task, sum) : sum);
}
