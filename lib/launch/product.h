/* A product of two stacks of matrices, with maps fused in on the way in and on the way out. */
#ifndef EVI_PRODUCT_H
#define EVI_PRODUCT_H

#include "launch/task.h"

/* Shapes (..., m, k), (..., k, n) and (..., m, n), of any strides and dtypes. The inputs' leading axes
 * broadcast to those of `out`, which may overlap anything that is read.
 *
 * The maps are optional. Each may be called several times, on different tasks, and must add the same nodes
 * each time. The operands that they read must stay where they are until the launch returns. */
typedef struct evi_product {
    evi_call *call;
    evcl_dtype dtype; /* which the mapped elements are converted to, and the sums rounded to */
    bool allows_tf32;
    bool factors_apart; /* neither shares an element with `out`, though they may be blocks of one matrix */
    evi_operand x, y, out;

    /* Takes an element of x (0) or y (1), in that operand's dtype. It may only read scalars. */
    evi_ref (*map_input)(void *subject, int which, evi_task *task, evi_ref element);

    /* Takes a sum in `dtype`, and gives what is converted and written to `out`. The task has out's shape, and
     * it may read operands that broadcast to that: up to EVI_MAX_STREAMS - 4. It may not write any. */
    evi_ref (*map_output)(void *subject, evi_task *task, evi_ref sum);

    void *subject;
} evi_product;

static inline int64_t evi_rows(const evi_operand *matrix)
{
    return matrix->view.shape[matrix->view.ndim - 2];
}

static inline int64_t evi_columns(const evi_operand *matrix)
{
    return matrix->view.shape[matrix->view.ndim - 1];
}

/* Adds the product's commands to its call. Where little is read twice it is a reduction over products, with
 * the output's map as a second kernel. */
bool evi_product_launch(evi_product *product);

/* Whether one of evi_product_forms builds and is exact on the call's device, which is tried once. */
bool evi_form_passes_probe(evi_call *call, int form);

#endif
