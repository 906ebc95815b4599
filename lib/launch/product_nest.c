#include "launch/product_nest.h"

#include <stdlib.h>

enum {
    MATRIX_AXES = 3
};

#define SWAP(type, a, b)       \
    do {                       \
        const type kept = (a); \
        (a) = (b);             \
        (b) = kept;            \
    } while (0)

static void merge_batch_axes(evi_loop *loop)
{
    int64_t shape[MATRIX_AXES], strides[EVI_MAX_STREAMS][MATRIX_AXES];
    loop->rank -= MATRIX_AXES;
    memcpy(shape, loop->shape + loop->rank, sizeof shape);
    for (int s = 0; s < loop->walk_count; s++)
        memcpy(strides[s], loop->walks[s].strides + loop->rank, sizeof strides[s]);
    evi_loop_simplify(loop, 0, false, (const int[]){loop->walk_count - 2, 0, 1}, 3);
    memcpy(loop->shape + loop->rank, shape, sizeof shape);
    for (int s = 0; s < loop->walk_count; s++)
        memcpy(loop->walks[s].strides + loop->rank, strides[s], sizeof strides[s]);
    loop->rank += MATRIX_AXES;
    loop->kept = loop->rank - 1;
}

/* Many matrices times the same one are one taller matrix times it. */
static void fold_batch_into_rows(evi_loop *loop)
{
    const int rows = loop->rank - MATRIX_AXES, batch = rows - 1;
    bool single = loop->shape[rows] == 1, folds = loop->shape[batch] > 1 && !loop->walks[1].strides[batch];
    for (int s = 0; s < loop->walk_count; s++)
        folds &= single || loop->walks[s].strides[batch] == loop->shape[rows] * loop->walks[s].strides[rows];
    if (!folds)
        return;
    for (int s = 0; single && s < loop->walk_count; s++)
        loop->walks[s].strides[rows] = loop->walks[s].strides[batch];
    loop->shape[rows] *= loop->shape[batch];
    loop->shape[batch] = 1;
}

static bool lies_in_columns(const int64_t *strides)
{
    return strides[0] && llabs(strides[1]) > llabs(strides[0]);
}

static void transpose(evi_loop *loop)
{
    const int rows = loop->rank - MATRIX_AXES, columns = rows + 1;
    SWAP(int64_t, loop->shape[rows], loop->shape[columns]);
    for (int s = 0; s < loop->walk_count; s++)
        SWAP(int64_t, loop->walks[s].strides[rows], loop->walks[s].strides[columns]);
    SWAP(evi_walk, loop->walks[0], loop->walks[1]);
}

static evcl_array dense_like(const evcl_array *out, bool in_columns)
{
    evcl_array dense = *out;
    int64_t stride = 1;
    dense.offset = 0;
    for (int i = dense.ndim - 1; i >= 0; i--) {
        const int axis = in_columns && i >= dense.ndim - 2 ? 2 * dense.ndim - 3 - i : i;
        dense.strides[axis] = stride;
        stride *= dense.shape[axis];
    }
    return dense;
}

void evi_product_arrange(evi_product_nest *nest, const evi_task *task, const evi_product *product)
{
    evi_loop *loop = &nest->loop;
    const int out = task->loop.walk_count - 1, ndim = product->out.view.ndim;
    memcpy(loop, &task->loop, offsetof(evi_loop, walks) + (size_t)task->loop.walk_count * sizeof(evi_walk));
    nest->transposed = lies_in_columns(loop->walks[out].strides + ndim - 2);
    nest->dense = dense_like(&product->out.view, nest->transposed);
    evi_walk *dense = &loop->walks[loop->walk_count++];
    *dense = (evi_walk){0};
    evi_broadcast_strides(&nest->dense, ndim, dense->strides);
    merge_batch_axes(loop);
    fold_batch_into_rows(loop);
    if (nest->transposed)
        transpose(loop);
}

static evi_product_side describe_side(const evi_product_nest *nest, const evi_product *product, int s)
{
    const evi_loop *loop = &nest->loop;
    const evi_walk *walk = &loop->walks[s];
    const int terms = loop->rank - 1, sides = loop->rank - MATRIX_AXES + s;
    evi_product_side side = {.dtype = evi_product_operand(nest, product, s)->view.dtype};
    int64_t along = walk->strides[terms], across = walk->strides[sides];
    side.along_terms = along == 1 || (across != 1 && llabs(along) <= llabs(across));
    side.contiguous = (side.along_terms ? along : across) == 1;
    int64_t steps = walk->offset;
    for (int axis = 0; axis < loop->rank; axis++)
        steps |=
            axis == (side.along_terms ? terms : sides) || loop->shape[axis] == 1 ? 0 : walk->strides[axis];
    side.aligned = (uint64_t)steps * evi_dtype_size(side.dtype) % 16 == 0;
    return side;
}

evi_product_problem evi_product_describe(const evi_product_nest *nest, const evi_product *product)
{
    const evi_loop *loop = &nest->loop;
    const int rows = loop->rank - MATRIX_AXES;
    return (evi_product_problem){.batches = evi_loop_count(loop, 0, rows),
                                 .rows = loop->shape[rows],
                                 .columns = loop->shape[rows + 1],
                                 .terms = loop->shape[rows + 2],
                                 .dtype = product->dtype,
                                 .allows_tf32 = product->allows_tf32,
                                 .mapped_output = product->map_output != NULL,
                                 .sides = {describe_side(nest, product, 0), describe_side(nest, product, 1)}};
}
