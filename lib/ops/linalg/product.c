/* Chooses a product's method, and brings the operands into the form that it takes. */
#include "ops/linalg/product.h"

#include "base/params.h"
#include "launch/copy.h"
#include "launch/reducer.h"
#include "ops/indexing/operands.h"

#include <evcl/view.h>

enum {
    NARROWEST_TILED = 4,
    LONGEST_FLOAT_RUN = 1 << 16, /* terms that tiles may add, in two levels */
    NARROWEST_FOR_CLBLAST = 16,
    LEAST_FOR_CLBLAST = 1 << 20,   /* multiplications in one pair of matrices */
    LEAST_TO_FILL_A_GPU = 1 << 28, /* below it, a batch needs all its matrices at once */
};

bool evi_product_begin(evi_product *product, evi_call *call, const evcl_array *x, const evcl_array *y,
                       evcl_dtype dtype)
{
    evi_reducer reducer = {.kind = EVI_REDUCE_DOT};
    if (!evi_call_input(call, "x", x, &product->x) || !evi_call_input(call, "y", y, &product->y) ||
        !evi_reducer_resolve(&reducer, call, x, y, dtype, 0))
        return false;
    product->call = call;
    product->dtype = reducer.result;
    return true;
}

/* Gives the view the loop's axes in place of its batch. */
static void follow_walk(evcl_array *view, const evi_loop *loop, const evi_walk *walk)
{
    const evcl_array old = *view;
    view->ndim = 0;
    view->offset = walk->offset;
    for (int axis = 0; axis < loop->rank && loop->shape[axis] > 1; axis++, view->ndim++) {
        view->shape[axis] = loop->shape[axis];
        view->strides[axis] = walk->strides[axis];
    }
    for (int axis = old.ndim - 2; axis < old.ndim; axis++, view->ndim++) {
        view->shape[view->ndim] = old.shape[axis];
        view->strides[view->ndim] = old.strides[axis];
    }
}

static void merge_batch_axes(evi_product *product)
{
    evcl_array *const views[] = {&product->out.view, &product->x.view, &product->y.view};
    int ndim = views[0]->ndim;
    evi_loop loop;
    loop.rank = ndim - 2;
    loop.walk_count = 3;
    memcpy(loop.shape, views[0]->shape, sizeof views[0]->shape);
    for (int i = 0; i < 3; i++) {
        loop.walks[i].offset = views[i]->offset;
        evi_broadcast_strides(views[i], ndim, loop.walks[i].strides);
    }
    evi_loop_simplify(&loop, 0, false, (const int[]){0, 1, 2}, 3);
    for (int i = 0; i < 3; i++)
        follow_walk(views[i], &loop, &loop.walks[i]);
}

static bool rows_continue(const evcl_array *view, int axis)
{
    return view->shape[axis + 1] == 1 ||
           view->strides[axis] == view->shape[axis + 1] * view->strides[axis + 1];
}

static void join_rows(evcl_array *view, int axis)
{
    int64_t count = view->shape[axis];
    if (view->shape[axis + 1] == 1)
        view->strides[axis + 1] = view->strides[axis];
    *view = evcl_index(*view, axis, 0);
    view->shape[axis] *= count;
}

/* Many matrices times the same one are one taller matrix times it. */
static void fold_batch_into_rows(evi_product *product)
{
    int axis = product->out.view.ndim - 3;
    if (axis < 0 || product->y.view.strides[axis] || !rows_continue(&product->x.view, axis) ||
        !rows_continue(&product->out.view, axis))
        return;
    join_rows(&product->x.view, axis);
    join_rows(&product->out.view, axis);
    product->y.view = evcl_index(product->y.view, axis, 0);
}

static const evi_product_method *choose_method(const evi_product *product)
{
    int64_t m = evi_rows(&product->out), n = evi_columns(&product->out), k = evi_columns(&product->x);
    int batch_axes = product->out.view.ndim - 2;
    bool inexact = evi_dtype_is_inexact(product->dtype);
    bool one_at_a_time = !batch_axes || product->call->context->device.info.type == EVCL_DEVICE_CPU;
    /* Only sums can share one long row of terms among many work-items. */
    if (m == 1 || n < NARROWEST_TILED || k / 4 >= m * n)
        return &evi_by_sums;
    if (inexact && EVI_MIN(EVI_MIN(m, n), k) >= NARROWEST_FOR_CLBLAST &&
        (double)(m * n) * (double)k >= (one_at_a_time ? LEAST_FOR_CLBLAST : LEAST_TO_FILL_A_GPU) &&
        evi_clblast_could_run(product))
        return &evi_by_clblast;
    return batch_axes > evi_by_tiles.batch_axes || (inexact && k > LONGEST_FLOAT_RUN) ? &evi_by_sums
                                                                                      : &evi_by_tiles;
}

/* Copies an input that the method cannot take. A matrix that the batch repeats is copied once. */
static bool adapt_input(const evi_product *product, const evi_product_method *method, evi_operand *input)
{
    evi_call *call = product->call;
    evcl_dtype computed = evi_accumulator_for(product->dtype);
    if (!method->takes)
        return true;
    /* A float16 product rounds wider inputs first. */
    bool rounds = computed != product->dtype && input->view.dtype != product->dtype;
    if (!rounds && input->view.dtype == computed && method->takes(call, input))
        return true;
    const evcl_shape shape = evi_array_shape(&input->view);
    for (int axis = 0; axis < shape.ndim - 2; axis++)
        if (!input->view.strides[axis])
            input->view.shape[axis] = 1;
    if ((rounds && !evi_set_aside(call, input, product->dtype)) || !evi_set_aside(call, input, computed))
        return false;
    input->view = evcl_broadcast_to(input->view, shape);
    return true;
}

static bool writes_in_place(const evi_product *product, const evi_product_method *method)
{
    const evi_operand *out = &product->out;
    if (evi_operands_overlap(out, &product->x) || evi_operands_overlap(out, &product->y))
        return false;
    return !method->takes || (out->view.dtype == product->dtype && product->dtype != EVCL_FLOAT16 &&
                              method->takes(product->call, out));
}

/* NOLINTNEXTLINE(misc-no-recursion): once for each batch axis */
static bool run_in_parts(const evi_product *product, const evi_product_method *method)
{
    if (product->out.view.ndim - 2 <= method->batch_axes)
        return method->run(product);
    for (int64_t i = 0; i < product->out.view.shape[0]; i++) {
        evi_product part = *product;
        part.x.view = evcl_index(part.x.view, 0, i);
        part.y.view = evcl_index(part.y.view, 0, i);
        part.out.view = evcl_index(part.out.view, 0, i);
        if (!run_in_parts(&part, method))
            return false;
    }
    return true;
}

static bool run_by_way_of_a_temporary(evi_product *product, const evi_product_method *method)
{
    evi_call *call = product->call;
    const evi_operand out = product->out;
    const evcl_shape shape = evi_array_shape(&out.view);
    evcl_dtype computed = method->takes ? evi_accumulator_for(product->dtype) : product->dtype;
    if (!evi_call_temporary(call, computed, &shape, &product->out) || !run_in_parts(product, method))
        return false;
    evi_task task;
    evi_task_begin(&task, call, &shape, 0);
    evi_task_write(&task, &out, evi_task_read(&task, &product->out, product->dtype));
    return evi_task_launch(&task);
}

/* CLBlast's work may go to a side queue. A join on either side ties it to the application's own out-of-order
 * queue, for its barriers and its clFinish(). A recording may be replayed on such a queue. */
static bool tie_to_queue(evi_call *call, const evi_product_method *method)
{
    const bool wrapped = call->queue->wrapped && !call->queue->lanes_in_order;
    return method != &evi_by_clblast || !(wrapped || call->step) ||
           evi_call_add_command(call, &(evi_command){.kind = EVI_COMMAND_JOIN});
}

bool evi_product_compute(evi_product *product)
{
    if (!evi_array_size(&product->out.view) || product->call->inferring)
        return evi_call_ok(product->call);
    if (!evi_columns(&product->x))
        return evi_copy(product->call, &product->out, &(evi_operand){evcl_bool(false), EVI_NO_BUFFER});
    merge_batch_axes(product);
    fold_batch_into_rows(product);
    const evi_product_method *method = choose_method(product);
    if (!adapt_input(product, method, &product->x) || !adapt_input(product, method, &product->y) ||
        (!product->call->commands.count && !tie_to_queue(product->call, method)))
        return false;
    return writes_in_place(product, method)
               ? run_in_parts(product, method) && tie_to_queue(product->call, method)
               : run_by_way_of_a_temporary(product, method);
}
