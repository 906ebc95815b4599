/* The Kronecker product: an outer product, into a view of the result with each axis split in two. */
#include "ops/operation.h"

#include "base/scalar.h"

#include <evcl/linalg.h>

/* Of `ndim` axes that the array broadcasts to. */
static int64_t length_at(const evcl_array *array, int axis, int ndim)
{
    const int own = axis - ndim + array->ndim;
    return own < 0 ? 1 : array->shape[own];
}

static void append_axis(evcl_array *view, int64_t length, int64_t stride)
{
    if (evi_is_scalar(view))
        return;
    view->shape[view->ndim] = length;
    view->strides[view->ndim++] = stride;
}

/* Gives all three an axis for each of the factors' axes that is longer than 1. */
static bool split_axes(evi_call *call, evi_operand *factors, evi_operand *out)
{
    const evcl_array whole = out->view, given[2] = {factors[0].view, factors[1].view};
    out->view.ndim = factors[0].view.ndim = factors[1].view.ndim = 0;
    for (int axis = 0; axis < whole.ndim; axis++)
        for (int i = 0; i < 2; i++) {
            const int64_t length = length_at(&given[i], axis, whole.ndim);
            if (length == 1)
                continue;
            if (out->view.ndim == EVCL_MAX_DIMS)
                return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                                "x and y together have more than %d axes that are longer than 1",
                                EVCL_MAX_DIMS);
            append_axis(&out->view, length,
                        whole.strides[axis] * (i ? 1 : length_at(&given[1], axis, whole.ndim)));
            append_axis(&factors[i].view, length, given[i].strides[axis - whole.ndim + given[i].ndim]);
            append_axis(&factors[!i].view, 1, 0);
        }
    return true;
}

static bool plan_kron(evi_call *call, const evi_request *request)
{
    const evcl_array *x = request->in[0], *y = request->in[1];
    evi_reducer product = {.kind = EVI_REDUCE_DOT}; /* whose rules for dtypes hold here too */
    evi_operand factors[2], out;
    if (!evi_call_input(call, "x", x, &factors[0]) || !evi_call_input(call, "y", y, &factors[1]) ||
        !evi_reducer_resolve(&product, call, x, y, ((const evcl_kron_params *)request->params)->dtype, 0))
        return false;
    evcl_shape shape = {.ndim = EVI_MAX(x->ndim, y->ndim)};
    for (int axis = 0; axis < shape.ndim; axis++) {
        const int64_t lengths[2] = {length_at(x, axis, shape.ndim), length_at(y, axis, shape.ndim)};
        if ((shape.dims[axis] = evi_dims_count(2, lengths, 1)) < 0)
            return evi_fail(&call->error, EVCL_ERROR_SHAPE, "the product of shapes %s and %s is too large",
                            EVI_ARRAY_SHAPE_TEXT(x), EVI_ARRAY_SHAPE_TEXT(y));
    }
    if (!evi_call_output(call, product.result, &shape, &out) || !split_axes(call, factors, &out))
        return false;
    const evi_term *terms[2] = {evi_graph_read(call->graph, &factors[0], product.result)};
    terms[1] = evi_graph_read(call->graph, &factors[1], product.result);
    return evi_graph_store(call->graph, &out, evi_term_map(call->graph, EVI_OP_MULTIPLY, terms));
}

EVI_OPERATION(kron, "kron", plan_kron, 0, TAKES(ARGUMENT(TYPED, "a"), ARGUMENT(TYPED, "b")), "kron(m, first)",
              .lowers = true);
