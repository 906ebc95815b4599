/* The matrix products of expressions. */
#include "lang/functions.h"

#include "ops/linalg/linalg.h"

#include <evcl/view.h>

enum {
    LARGEST_FUSED = 512 /* multiplications in one pair of matrices */
};

typedef struct factors {
    evcl_array x, y;
} factors;

/* As in NumPy, a number counts as an array here, and is not weak. */
static bool take_factors(evi_machine *m, evi_value *x, evi_value *y, factors *taken)
{
    x = evi_as_array_value(m, x, "x1", 0);
    y = evi_as_array_value(m, y, "x2", 0);
    return x && y && evi_as_array(m, x, "x1", &taken->x) && evi_as_array(m, y, "x2", &taken->y);
}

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

static evi_value *multiply_matrices(evi_machine *m, evi_value *x, evi_value *y, evcl_dtype dtype)
{
    evcl_shape shape;
    evcl_array out = {0};
    factors taken;
    x = evi_as_array_value(m, x, "an operand", 0);
    y = evi_as_array_value(m, y, "an operand", 0);
    if (!x || !y || !evi_matmul_shape(&x->view, &y->view, &shape, &m->call->error))
        return NULL;
    if (!dtype && is_better_fused(&x->view, &y->view))
        return fuse_product(m, x, y);
    return take_factors(m, x, y, &taken) && evi_plan_matmul(evi_begin_step(m, &out), &taken.x, &taken.y,
                                                            EVCL_PARAMS(matmul, .dtype = dtype))
               ? evi_step_result(m, &out)
               : NULL;
}

evi_value *evi_matmul(evi_machine *m, evi_value *x, evi_value *y)
{
    m->subject = "matmul";
    return multiply_matrices(m, x, y, 0);
}

static evi_value *matmul(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_dtype dtype = 0;
    (void)self;
    return evi_as_dtype(m, arguments[2], "dtype", &dtype)
               ? multiply_matrices(m, arguments[0], arguments[1], dtype)
               : NULL;
}

static evi_value *outer(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *x = evi_as_array_value(m, arguments[0], "x1", 0),
              *y = evi_as_array_value(m, arguments[1], "x2", 0);
    evcl_array out = {0};
    factors taken;
    (void)self;
    if (x && y && x->view.ndim == 1 && y->view.ndim == 1) { /* a map, which fuses */
        evi_value *column = evi_view(m, x, evcl_expand_dims(x->view, 1));
        return column ? evi_apply(m, EVI_OP_MULTIPLY, (evi_value *const[]){column, y}) : NULL;
    }
    return take_factors(m, x, y, &taken) && evi_plan_outer(evi_begin_step(m, &out), &taken.x, &taken.y, NULL)
               ? evi_step_result(m, &out)
               : NULL;
}

/* A count of axes, or a pair of lists of them. */
static bool take_summed_axes(evi_machine *m, const evi_value *axes, evcl_tensordot_params *params)
{
    if (axes && evi_value_is_sequence(axes))
        return (axes->count == 2 ||
                evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT, "axes has %d items, not 2", axes->count)) &&
               evi_as_axes(m, axes->items[0], "axes", &params->x_axes) &&
               evi_as_axes(m, axes->items[1], "axes", &params->y_axes);
    int64_t count = 2;
    if (!evi_as_integer(m, axes, "axes", &count))
        return false;
    if (count < 0 || count > EVCL_MAX_DIMS)
        return evi_fail(&m->call->error, EVCL_ERROR_SHAPE, "axes must be from 0 to %d", EVCL_MAX_DIMS);
    params->y_axes = count ? (evcl_axes){.count = (int)count} : EVCL_NO_AXES;
    for (int axis = 0; axis < count; axis++)
        params->y_axes.axis[axis] = axis;
    return true;
}

static evi_value *tensordot(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_tensordot_params params = {.size = sizeof params};
    evcl_array out = {0};
    factors taken;
    (void)self;
    return take_summed_axes(m, arguments[2], &params) &&
                   take_factors(m, arguments[0], arguments[1], &taken) &&
                   evi_plan_tensordot(evi_begin_step(m, &out), &taken.x, &taken.y, &params)
               ? evi_step_result(m, &out)
               : NULL;
}

const evi_builtin evi_linalg_builtins[] = {
    {"matmul|linalg.matmul", "x1 x2 ? * dtype", matmul, 0},
    {"outer|linalg.outer", "x1|a x2|b", outer, 0},
    {"tensordot|linalg.tensordot", "x1|a x2|b ? axes", tensordot, 0},
    {0},
};
