/* Products of several matrices, and systems whose matrix is a tensor. */
#include "ops/dense/step.h"

#include "operations.h"
#include "ops/linalg/contraction.h"

#include <evcl/dense.h>
#include <evcl/view.h>
#include <inttypes.h>

static bool plan_matrix_power(evi_call *call, const evi_request *request)
{
    const int64_t n = request->integers[0];
    evcl_array square, power = {0};
    evcl_dtype unused = 0;
    if (!evi_take_matrices(call, "a", request->in[0], true, &square, &unused))
        return false;
    if (!n) {
        const int64_t side = evi_height(&square);
        power = evi_do(call, eye, .dtype = square.dtype, .integers = {side, side, 0});
        return evi_give(call, request->out[0], evcl_broadcast_to(power, evi_array_shape(&square)));
    }
    if (n < 0)
        square = evi_do(call, inv, .in = {&square});
    for (uint64_t bits = n < 0 ? -(uint64_t)n : (uint64_t)n; bits && evi_call_ok(call); bits >>= 1) {
        if (bits & 1)
            power = power.dtype ? evi_do(call, matmul, .in = {&power, &square}) : square;
        if (bits > 1)
            square = evi_do(call, matmul, .in = {&square, &square});
    }
    return evi_give(call, request->out[0], power);
}

EVI_OPERATION(matrix_power, "linalg.matrix_power", plan_matrix_power, 0,
              TAKES(ARGUMENT(TYPED, "a|x"), ARGUMENT(INTEGER, "n")), "linalg.matrix_power(m[:2, :2], 2)",
              .lowers = true);

/* Matrix i has the labels i and i + 1. */
static bool plan_multi_dot(evi_call *call, const evi_request *request)
{
    const evcl_arguments *list = request->list;
    if (!list || !list->values || list->count < 2 || list->count >= EVI_MAX_LABELS)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "it takes from 2 to %d arrays",
                        EVI_MAX_LABELS - 1);
    evi_factor *factors = evi_graph_allocate(call->graph, list->count * sizeof *factors);
    evi_contraction chain = {.count = (int)list->count, .factors = factors};
    for (int i = 0; factors && i < chain.count; i++) {
        const evcl_array *x = &factors[i].array, *before = i ? &factors[i - 1].array : NULL;
        const bool is_end = !i || i == chain.count - 1;
        factors[i].array = evi_input(call, "an array", &list->values[i]);
        if (!evi_call_ok(call))
            return false;
        if (x->ndim != 2 && !(x->ndim == 1 && is_end))
            return evi_fail(&call->error, EVCL_ERROR_SHAPE, "array %d has shape %s, but must be a matrix%s",
                            i, EVI_ARRAY_SHAPE_TEXT(x), is_end ? " or a vector" : "");
        if (before && evi_width(before) != x->shape[0])
            return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                            "arrays %d and %d have shapes %s and %s, which do not fit", i - 1, i,
                            EVI_ARRAY_SHAPE_TEXT(before), EVI_ARRAY_SHAPE_TEXT(x));
        factors[i].labels = (evi_labels){x->ndim, {(uint8_t)(!i && x->ndim == 1 ? 1 : i), (uint8_t)(i + 1)}};
        if (is_end && x->ndim == 2)
            chain.result.of_axis[chain.result.count++] = (uint8_t)(i ? i + 1 : 0);
    }
    return factors && evi_contract(call, &chain);
}

EVI_OPERATION(multi_dot, "linalg.multi_dot", plan_multi_dot, 0, TAKES(ARGUMENT(LIST, "arrays")),
              "linalg.multi_dot([m, m, m[0]])", .lowers = true);

/* The tensor as a square matrix, whose rows are its first `split` axes. `order` gets the shape of its other
 * axes, and then of those. */
static evcl_array as_square(evi_call *call, const evcl_array *tensor, int64_t split, evcl_shape *order)
{
    if (!evi_call_ok(call))
        return (evcl_array){0};
    const int axes = (int)evi_clamp(split, 0, tensor->ndim);
    const int64_t rows = evi_dims_count(axes, tensor->shape, 1);
    if (axes != split || rows != evi_dims_count(tensor->ndim - axes, tensor->shape + axes, 1)) {
        evi_error_set(&call->error, EVCL_ERROR_SHAPE,
                      "the first %" PRId64 " axes of shape %s must have as many elements as the others",
                      split, EVI_ARRAY_SHAPE_TEXT(tensor));
        return (evcl_array){0};
    }
    order->ndim = tensor->ndim;
    for (int axis = 0; axis < tensor->ndim; axis++)
        order->dims[axis] = tensor->shape[(axis + axes) % tensor->ndim];
    return evcl_reshape(evi_as_row(call, tensor), EVCL_SHAPE(rows, rows));
}

static bool plan_tensorinv(evi_call *call, const evi_request *request)
{
    const evcl_array a = evi_input(call, "a", request->in[0]);
    evcl_shape shape = {0};
    const evcl_array square = as_square(call, &a, request->integers[0], &shape);
    return evi_give(call, request->out[0], evcl_reshape(evi_do(call, inv, .in = {&square}), shape));
}

typedef struct tensorsolve_params {
    size_t size;
    evcl_axes axes; /* of a, which are moved to its end */
} tensorsolve_params;

static bool plan_tensorsolve(evi_call *call, const evi_request *request)
{
    const evcl_axes *moved = &((const tensorsolve_params *)request->params)->axes;
    evcl_array a = evi_input(call, "a", request->in[0]);
    const evcl_array b = evi_input(call, "b", request->in[1]);
    if (moved->count > 0)
        a = evi_with_axes_last(call, &a, moved);
    evcl_shape shape = {0};
    const evcl_array square = as_square(call, &a, b.ndim, &shape),
                     row = evi_call_ok(call) ? evi_as_row(call, &b) : b;
    shape.ndim -= b.ndim;
    const evcl_array x = evi_do(call, solve, .in = {&square, &row});
    return evi_call_ok(call) && evi_give(call, request->out[0], evcl_reshape(x, shape));
}

#define PARAMS tensorsolve_params
EVI_OPERATION(tensorinv, "linalg.tensorinv", plan_tensorinv, 0,
              TAKES(ARGUMENT(TYPED, "a"), ARGUMENT(COUNT, "?ind=2")), "linalg.tensorinv(m[:2, :2], 1)",
              .lowers = true);
EVI_OPERATION(tensorsolve, "linalg.tensorsolve", plan_tensorsolve, 0,
              TAKES(ARGUMENT(TYPED, "a"), ARGUMENT(TYPED, "b"), FIELD(AXES, "?axes", axes)),
              "linalg.tensorsolve(m[:2, :2], v[:2])", .lowers = true);
