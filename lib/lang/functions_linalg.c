/* The matrix products of expressions. */
#include "lang/functions.h"

#include "operations.h"
#include "ops/linalg/linalg.h"

#include <evcl/view.h>

enum {
    LARGEST_FUSED = 512 /* multiplications in one pair of matrices */
};

/* With a vector or tiny matrices, little is read twice, so it pays more to fuse with the maps around. */
static bool is_better_fused(const evcl_array *x, const evcl_array *y)
{
    if (x->ndim == 1 || y->ndim == 1)
        return true;
    const int64_t *sides = x->shape + x->ndim - 2;
    return EVI_MAX(x->ndim, y->ndim) < EVCL_MAX_DIMS &&
           (double)sides[0] * (double)sides[1] * (double)y->shape[y->ndim - 1] <= LARGEST_FUSED;
}

/* Each row of x against each column of y, by broadcasting. */
static evi_value *fuse_product(evi_machine *m, const evi_value *x, const evi_value *y)
{
    evcl_array rows = x->view, columns = y->view.ndim > 1 ? evcl_matrix_transpose(y->view) : y->view;
    if (x->view.ndim > 1 && y->view.ndim > 1) {
        rows = evcl_expand_dims(rows, -2);
        columns = evcl_expand_dims(columns, -3);
    }
    x = evi_view(m, x, rows);
    return evi_sum_of_products(m, x, evi_view(m, y, columns));
}

static evi_value *multiply_matrices(evi_machine *m, evi_value *x, evi_value *y)
{
    evcl_shape shape;
    x = evi_as_array_value(m, x, "an operand", 0);
    y = evi_as_array_value(m, y, "an operand", 0);
    if (!x || !y || !evi_matmul_shape(&x->view, &y->view, &shape, &m->call->error))
        return NULL;
    return is_better_fused(&x->view, &y->view)
               ? fuse_product(m, x, y)
               : evi_call_operation(m, &evi_operation_matmul, (evi_value *[EVI_MAX_PARAMETERS]){x, y});
}

evi_value *evi_matmul(evi_machine *m, evi_value *x, evi_value *y)
{
    m->subject = "matmul";
    return multiply_matrices(m, x, y);
}

const evi_builtin evi_linalg_builtins[] = {{0}};
