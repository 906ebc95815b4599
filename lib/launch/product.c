#include "launch/product_task.h"

enum {
    FEW_MULTIPLICATIONS = 512, /* in one pair of matrices */
    FEW_ELEMENTS = 16          /* in the result, or in one operand */
};

/* False where little is read twice, so that a reduction over products is better. */
static bool suits_tiles(int64_t m, int64_t n, int64_t k, int64_t batches)
{
    double narrow = (double)EVI_MIN(m, n), area = (double)m * (double)n;
    /* Work-groups are counted in 32 bits, and the smallest tile is 16 by 16. */
    double tiles = (double)batches * ((double)m / 16 + 1) * ((double)n / 16 + 1);
    return narrow > 1 && area > FEW_ELEMENTS && narrow * (double)k > FEW_ELEMENTS &&
           area * (double)k > FEW_MULTIPLICATIONS && tiles < INT32_MAX;
}

static bool write_zeros(const evi_product *product)
{
    const evcl_shape shape = evi_array_shape(&product->out.view);
    evi_task task;
    evi_body *body = evi_task_begin(&task, product->call, &shape, 0);
    evi_product_write(product, &task, evi_body_constant(body, product->dtype, EVI_ZERO));
    return evi_task_launch(&task);
}

/* Where the rows of a batch follow each other, its product with one matrix is that of a taller matrix. */
static int64_t rows_that_share_y(const evi_product *product)
{
    const evcl_array *y = &product->y.view, *out = &product->out.view;
    bool shared = out->ndim > 2 && (y->ndim == 2 || y->shape[y->ndim - 3] == 1 || !y->strides[y->ndim - 3]);
    int64_t rows = evi_rows(&product->out), x_strides[EVI_MAX_LOOP_AXES];
    evi_broadcast_strides(&product->x.view, out->ndim, x_strides);
    int axis = out->ndim - 3;
    return shared && (rows == 1 || (x_strides[axis] == rows * x_strides[axis + 1] &&
                                    out->strides[axis] == rows * out->strides[axis + 1]))
               ? rows * out->shape[axis]
               : rows;
}

bool evi_product_launch(evi_product *product)
{
    int64_t size = evi_array_size(&product->out.view), terms = evi_columns(&product->x);
    if (!size || !evi_call_ok(product->call))
        return evi_call_ok(product->call);
    /* Only broadcasting gets this far. */
    if ((double)size * (double)terms > 0x1p56)
        return evi_fail(&product->call->error, EVCL_ERROR_SHAPE,
                        "a product cannot have more than 2^56 terms in all");
    if (product->call->inferring)
        return true;
    if (!terms)
        return write_zeros(product);
    int64_t rows = rows_that_share_y(product), columns = evi_columns(&product->out);
    if (!suits_tiles(rows, columns, terms, size / rows / columns))
        return evi_product_by_sums(product);
    return evi_product_suits_reals(product) ? evi_product_by_reals(product) : evi_product_by_tiles(product);
}
