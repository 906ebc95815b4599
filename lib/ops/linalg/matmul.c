#include "ops/linalg/linalg.h"

#include "base/scalar.h"
#include "operations.h"
#include "ops/networks/attention.h"
#include "ops/operation.h"

#include <evcl/view.h>

#include <evcl/reduction.h>
#include <inttypes.h>

static evcl_array batch_of(const evcl_array *operand)
{
    evcl_array batch = *operand;
    batch.ndim = EVI_MAX(batch.ndim - 2, 0);
    return batch;
}

bool evi_matmul_shape(const evcl_array *x, const evcl_array *y, evcl_shape *shape, evi_error *error)
{
    if (!x->ndim || !y->ndim)
        return evi_fail(error, EVCL_ERROR_SHAPE, "%s has no axes; multiply by it instead",
                        x->ndim ? "y" : "x");
    int64_t ours = x->shape[x->ndim - 1], theirs = y->shape[EVI_MAX(y->ndim - 2, 0)];
    if (ours != theirs)
        return evi_fail(error, EVCL_ERROR_SHAPE,
                        "in shapes %s and %s, the summed axes have lengths %" PRId64 " and %" PRId64,
                        EVI_ARRAY_SHAPE_TEXT(x), EVI_ARRAY_SHAPE_TEXT(y), ours, theirs);
    const evcl_array x_batch = batch_of(x), y_batch = batch_of(y);
    evi_error unreported;
    evi_error_init(&unreported, NULL);
    *shape = evi_array_shape(&x_batch);
    if (!evi_broadcast_with(shape, &y_batch, &unreported))
        return evi_fail(error, EVCL_ERROR_SHAPE, "the leading axes of shapes %s and %s do not broadcast",
                        EVI_ARRAY_SHAPE_TEXT(x), EVI_ARRAY_SHAPE_TEXT(y));
    if (x->ndim > 1)
        shape->dims[shape->ndim++] = x->shape[x->ndim - 2];
    if (y->ndim > 1)
        shape->dims[shape->ndim++] = y->shape[y->ndim - 1];
    return true;
}

bool evi_product_inputs(evi_call *call, const evi_request *request, evi_operand factors[2], evcl_dtype *dtype)
{
    evi_reducer reducer = {.kind = EVI_REDUCE_DOT};
    if (!evi_call_input(call, "x", request->in[0], &factors[0]) ||
        !evi_call_input(call, "y", request->in[1], &factors[1]) ||
        !evi_reducer_resolve(&reducer, call, request->in[0], request->in[1], *dtype, 0))
        return false;
    *dtype = reducer.result;
    return true;
}

static bool add_product(evi_call *call, const evi_request *request)
{
    const evcl_matmul_params *params = request->params;
    evi_operand factors[2], out;
    evcl_array *x = &factors[0].view, *y = &factors[1].view;
    evcl_dtype dtype = params->dtype;
    evcl_shape shape;
    if (!evi_product_inputs(call, request, factors, &dtype) ||
        !evi_matmul_shape(x, y, &shape, &call->error) || !evi_call_output(call, dtype, &shape, &out))
        return false;
    for (evi_operand *factor = factors; factor < factors + 2; factor++) {
        const evi_operand given = *factor;
        if (evi_is_scalar(&given.view) && evi_call_temporary(call, dtype, &EVCL_SHAPE_0D, factor) &&
            evi_graph_store(call->graph, factor, evi_graph_read(call->graph, &given, dtype)))
            factor->view = evcl_broadcast_to(factor->view, evi_array_shape(&given.view));
    }
    if (!evi_call_ok(call))
        return false;
    if (y->ndim == 1) {
        *y = evcl_expand_dims(*y, -1);
        out.view = evcl_expand_dims(out.view, -1);
    }
    if (x->ndim == 1) {
        *x = evcl_expand_dims(*x, -2);
        out.view = evcl_expand_dims(out.view, -2);
    }
    return evi_graph_store(
        call->graph, &out,
        evi_term_product(call->graph, &factors[0], &factors[1], dtype, params->allow_tf32, evi_attend));
}

enum {
    LARGEST_FUSED = 512 /* multiplications in one pair of matrices */
};

/* With a vector or tiny matrices, little is read twice, so it pays more to fuse with the maps around. */
static bool is_better_fused(const evcl_array *x, const evcl_array *y)
{
    if (x->ndim == 1 || y->ndim == 1)
        return true;
    const int64_t *sides = x->shape + x->ndim - 2;
    const bool is_column = y->ndim == 2 && y->shape[1] == 1;
    return EVI_MAX(x->ndim, y->ndim) < EVCL_MAX_DIMS &&
           (is_column ||
            (double)sides[0] * (double)sides[1] * (double)y->shape[y->ndim - 1] <= LARGEST_FUSED);
}

/* Each row of x against each column of y, by broadcasting. */
static bool lower_matmul(evi_call *call, const evi_request *request)
{
    const evcl_array *x = request->in[0], *y = request->in[1];
    evcl_shape shape;
    if (!call->nested || !evi_matmul_shape(x, y, &shape, &call->error) || !is_better_fused(x, y))
        return evi_call_ok(call) && add_product(call, request);
    evcl_array rows = *x, columns = y->ndim > 1 ? evcl_matrix_transpose(*y) : *y;
    if (x->ndim > 1 && y->ndim > 1) {
        rows = evcl_expand_dims(rows, -2);
        columns = evcl_expand_dims(columns, -3);
    }
    if (evi_dtype_is_complex(rows.dtype)) /* which vecdot undoes */
        rows = evi_do(call, conj, .in = {&rows});
    evcl_dtype dtype = ((const evcl_matmul_params *)request->params)->dtype;
    return evi_give(
        call, request->out[0],
        evi_do(call, vecdot, .in = {&rows, &columns}, .params = EVCL_PARAMS(vecdot, .dtype = dtype)));
}

#define PARAMS evcl_matmul_params
EVI_OPERATION(matmul, "matmul|linalg.matmul", lower_matmul, 0,
              TAKES(ARGUMENT(TYPED, "x1"), ARGUMENT(TYPED, "x2"), FIELD(DTYPE, "*dtype", dtype),
                    FIELD(FLAG, "allow_tf32", allow_tf32)),
              .example = "matmul(m, m)", .lowers = true);
