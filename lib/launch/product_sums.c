/* The reductions among products: one that suits no tiles, and the sum of a product's parts. */
#include "launch/product_task.h"

#include "launch/reducer.h"

/* A reduction's result cannot meet other operands, so a map takes the sums from a temporary. */
static bool choose_target(const evi_product *product, evi_operand *target)
{
    const evcl_shape shape = evi_array_shape(&product->out.view);
    *target = product->out;
    return !product->map_output || evi_call_temporary(product->call, product->dtype, &shape, target);
}

static bool map_sums(const evi_product *product, const evi_operand *sums)
{
    if (!product->map_output)
        return true;
    const evcl_shape shape = evi_array_shape(&sums->view);
    evi_task task;
    evi_task_begin(&task, product->call, &shape, 0);
    evi_product_write(product, &task, evi_task_read(&task, sums, product->dtype));
    bool launched = evi_task_launch(&task);
    evi_call_discard(product->call, sums->buffer);
    return launched;
}

bool evi_product_by_sums(const evi_product *product)
{
    const evi_reducer reducer = {.kind = EVI_REDUCE_DOT, .element = product->dtype, .result = product->dtype};
    evi_operand target;
    evi_task task;
    evi_body *body = &task.kernel.body;
    evi_ref factors[2];
    if (!choose_target(product, &target))
        return false;
    evi_product_begin_task(&task, product);
    for (int s = 0; s < 2; s++) {
        evi_ref element = evi_body_add(body, EVI_OP_LOAD, task.kernel.streams[s].dtype, (evi_ref)s, 0, 0);
        factors[s] = evi_body_cast(body, evi_product_map_input(product, s, &task, element), product->dtype);
    }
    evi_task_write(&task, &target, evi_reducer_build(&reducer, &task, factors, 2));
    evi_product_add_terms(&task, product);
    return evi_task_launch(&task) && map_sums(product, &target);
}

bool evi_product_join_parts(const evi_product *product, const evi_operand *first, int64_t parts,
                            int64_t stride)
{
    const evcl_dtype dtype = first->view.dtype;
    const evi_reducer reducer = {.kind = EVI_REDUCE_SUM, .element = dtype, .result = dtype};
    const evcl_shape shape = evi_array_shape(&first->view);
    evi_operand target;
    evi_task task;
    if (!choose_target(product, &target))
        return false;
    evi_body *body = evi_task_begin(&task, product->call, &shape, 0);
    evi_ref part = evi_task_read(&task, first, dtype);
    evi_task_write(&task, &target,
                   evi_body_cast(body, evi_reducer_build(&reducer, &task, &part, 1), product->dtype));
    evi_product_add_axis(&task, parts, &stride, 1);
    return evi_task_launch(&task) && map_sums(product, &target);
}
