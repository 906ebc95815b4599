/* A product of two stacks of matrices, and the methods that compute it. */
#ifndef EVI_PRODUCT_H
#define EVI_PRODUCT_H

#include "runtime/submit/call.h"

/* Shapes (..., m, k), (..., k, n) and (..., m, n). The leading axes are the batch. */
typedef struct evi_product {
    evi_call *call;
    evcl_dtype dtype; /* of the result, which `out` need not have */
    evi_operand x, y, out;
} evi_product;

static inline int64_t evi_rows(const evi_operand *matrix)
{
    return matrix->view.shape[matrix->view.ndim - 2];
}

static inline int64_t evi_columns(const evi_operand *matrix)
{
    return matrix->view.shape[matrix->view.ndim - 1];
}

/* Checks the two inputs and sets all but `out`. `dtype` is that of params. */
bool evi_product_begin(evi_product *product, evi_call *call, const evcl_array *x, const evcl_array *y,
                       evcl_dtype dtype);

/* Adds the product's commands to its call. The inputs' batches broadcast to that of `out`, which may overlap
 * them. */
bool evi_product_compute(evi_product *product);

/* A method gets operands with one batch shape, and an output that has elements and is apart from the inputs.
 */
typedef struct evi_product_method {
    int batch_axes; /* the most that it takes at once */

    /* Whether it can use an operand as it lies, once that has the dtype to compute in. NULL for a method that
     * takes any layout and converts by itself. */
    bool (*takes)(const evi_call *call, const evi_operand *operand);

    bool (*run)(const evi_product *product);
} evi_product_method;

extern const evi_product_method evi_by_sums, evi_by_tiles, evi_by_clblast;

/* Whether the device and the operands are within CLBlast's limits. It need not be installed. */
bool evi_clblast_could_run(const evi_product *product);

#endif
