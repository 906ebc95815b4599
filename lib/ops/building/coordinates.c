/* Between the coordinates of elements and their positions. */
#include "launch/copy.h"
#include "ops/compose.h"
#include "ops/indexing/picks.h"

#include <evcl/building.h>

static bool check_lengths(evi_call *call, const evcl_shape *shape)
{
    return evi_call_ok(call) && evi_shape_check(shape, EVCL_BOOL, &call->error);
}

/* A blank array with one of that shape for each of `count` axes. */
static evcl_array blank_stack(evi_call *call, evcl_dtype dtype, int count, const evcl_shape *shape)
{
    evcl_shape stacked = {shape->ndim + 1, {count}};
    if (shape->ndim == EVCL_MAX_DIMS) {
        evi_error_set(&call->error, EVCL_ERROR_SHAPE, "an array has at most %d axes", EVCL_MAX_DIMS);
        return (evcl_array){0};
    }
    memcpy(stacked.dims + 1, shape->dims, (size_t)shape->ndim * sizeof *shape->dims);
    return evi_blank(call, dtype, stacked);
}

static evcl_array along_axis(evcl_array vector, int axis, int ndim)
{
    return evi_padded_front(evi_padded_back(vector, ndim - axis), ndim);
}

static bool plan_indices(evi_call *call, const evi_request *request)
{
    const evcl_shape *shape = request->shapes[0];
    evcl_dtype dtype = evi_creation_dtype(call, request->dtype, &(evcl_array){.dtype = EVCL_INT64});
    if (!check_lengths(call, shape))
        return false;
    /* With one axis, the one row of the dense form unpacks and indexes as the sparse form's tuple does. */
    bool sparse = request->integers[0] && shape->ndim > 1;
    const evcl_array all = sparse ? (evcl_array){0} : blank_stack(call, dtype, shape->ndim, shape);
    for (int axis = 0; axis < shape->ndim; axis++) {
        const evcl_array counts =
            along_axis(evi_count_from(call, 0, shape->dims[axis], dtype), axis, shape->ndim);
        if (sparse)
            evi_give(call, request->out[axis], counts);
        else
            evi_store_into(call, evcl_index(all, 0, axis), counts);
    }
    return sparse ? evi_call_ok(call) : evi_give_result(call, request, all);
}

EVI_OPERATION(indices, "indices", plan_indices, 0,
              TAKES(ARGUMENT(SHAPE, "dimensions"), ARGUMENT(DTYPE, "?dtype"), ARGUMENT(FLAG, "sparse")),
              "indices((256,))", .lowers = true, .gives_arrays = true);

static bool plan_open_mesh(evi_call *call, const evi_request *request)
{
    const int count = (int)EVI_MIN(request->list->count, EVCL_MAX_DIMS + 1);
    if (count > EVCL_MAX_DIMS)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "an array has at most %d axes", EVCL_MAX_DIMS);
    for (int axis = 0; axis < count && evi_call_ok(call); axis++) {
        evcl_array vector = request->list->values[axis];
        if (vector.ndim != 1)
            return evi_fail(&call->error, EVCL_ERROR_SHAPE, "array %d has shape %s, but must be a vector",
                            axis, EVI_ARRAY_SHAPE_TEXT(&vector));
        vector = !vector.shape[0] && evi_dtype_is_inexact(vector.dtype) ? evi_cast(call, vector, EVCL_INT64)
                 : vector.dtype == EVCL_BOOL                            ? UNARY(flatnonzero, vector)
                                                                        : vector;
        evi_give(call, request->out[axis], along_axis(vector, axis, count));
    }
    return evi_call_ok(call);
}

EVI_OPERATION(open_mesh, "ix_", plan_open_mesh, 0, TAKES(ARGUMENT(LIST, "vectors...")), "ix_(n, n)",
              .results = "...", .lowers = true);

static bool plan_diag_indices(evi_call *call, const evi_request *request)
{
    const int64_t length = EVI_MAX(request->integers[0], 0), count = EVI_MAX(request->integers[1], 0);
    return evi_give_result(
        call, request,
        evcl_broadcast_to(evi_count_from(call, 0, length, EVCL_INT64), EVCL_SHAPE(count, length)));
}

EVI_OPERATION(diag_indices, "diag_indices", plan_diag_indices, 0,
              TAKES(ARGUMENT(INTEGER, "n"), ARGUMENT(INTEGER, "?ndim=2")), "diag_indices(256, 1)",
              .lowers = true, .unstacks = true);

static bool plan_unravel_index(evi_call *call, const evi_request *request)
{
    const evcl_unravel_index_params *params = request->params;
    const evcl_shape *shape = request->shapes[0];
    evcl_array rest = evi_input(call, "positions", request->in[0]);
    if (params->mode != EVCL_INDEX_CHECK)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "params.mode is only for evcl_ravel_multi_index");
    if (!check_lengths(call, shape) || !evi_check_integers(call, "positions", &rest) ||
        !evi_require_within(call, rest, evi_shape_count(shape)))
        return false;
    const evcl_shape each = evi_array_shape(&rest);
    const evcl_array all = blank_stack(call, EVCL_INT64, shape->ndim, &each);
    rest = evi_cast(call, rest, EVCL_INT64);
    for (int left = shape->ndim - 1; left >= 0; left--) {
        const int axis = params->fortran_order ? shape->ndim - 1 - left : left;
        const evcl_array length = evcl_int(shape->dims[axis]);
        const evcl_array quotient = left ? BINARY(floor_divide, rest, length) : rest;
        evi_store_into(call, evcl_index(all, 0, axis), left ? SUB(rest, MUL(quotient, length)) : rest);
        rest = quotient;
    }
    return evi_give_result(call, request, all);
}

static bool plan_ravel_multi_index(evi_call *call, const evi_request *request)
{
    const evcl_ravel_multi_index_params *params = request->params;
    const evcl_shape *shape = request->shapes[0];
    const evcl_array *coordinates = evi_list_input(call, request->list);
    if (!coordinates || !check_lengths(call, shape))
        return false;
    if (request->list->count != (size_t)shape->ndim)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "there are %zu arrays of coordinates for %d axes",
                        request->list->count, shape->ndim);
    evcl_array position = evcl_int(0);
    for (int i = 0; i < shape->ndim; i++) {
        const int axis = params->fortran_order ? shape->ndim - 1 - i : i;
        position = ADD(MUL(position, evcl_int(shape->dims[axis])),
                       evi_index_by_mode(call, coordinates[axis], shape->dims[axis], params->mode));
    }
    return evi_give_result(call, request, position);
}

#define PARAMS evcl_ravel_multi_index_params
#define ORDER(keyword)                                                                 \
    {                                                                                  \
        keyword, EVI_TAKES_FLAG, EVI_IN_PARAMS, offsetof(PARAMS, fortran_order), "C|F" \
    }
EVI_OPERATION(unravel_index, "unravel_index", plan_unravel_index, 0,
              TAKES(ARGUMENT(INDICES, "indices"), ARGUMENT(SHAPE, "shape"), ORDER("?order")),
              "unravel_index(n, (4, 4))", .lowers = true, .unstacks = true);
EVI_OPERATION(ravel_multi_index, "ravel_multi_index", plan_ravel_multi_index, 0,
              TAKES(ARGUMENT(LIST, "multi_index"), ARGUMENT(SHAPE, "dims"),
                    CHOICE("?mode", mode, EVI_INDEX_MODES), ORDER("order")),
              "ravel_multi_index((n, n), (16, 16))", .lowers = true);
