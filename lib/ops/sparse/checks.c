#include "ops/sparse/sparse.h"

#include "launch/device_checks.h"

#include <inttypes.h>

bool evi_csr_check_shape(evi_call *call, const evcl_shape *shape)
{
    if (shape->ndim != 2)
        return evi_fail_for_any_lengths(&call->error, EVCL_ERROR_SHAPE, "a sparse matrix has 2 axes, not %d",
                                        shape->ndim);
    if (shape->dims[0] < 0 || shape->dims[1] < 0)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "shape %s has a negative length",
                        EVI_SHAPE_TEXT(shape));
    /* So a position in C order fits an int64, with room to spare. */
    const int64_t most = INT64_MAX / 2;
    if (EVI_MAX(shape->dims[0], 1) > most / EVI_MAX(shape->dims[1], 1))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "shape %s is too large: a sparse matrix has under 2^62 elements, zeros included",
                        EVI_SHAPE_TEXT(shape));
    return evi_call_ok(call);
}

bool evi_csr_check_form(evi_call *call, const char *name, const evcl_csr *a)
{
    evi_error *error = &call->error;
    const evcl_dtype dtype = a->indices.dtype;
    if (!evi_csr_check_shape(call, &EVCL_SHAPE(a->shape[0], a->shape[1])))
        return false;
    if ((dtype != EVCL_INT32 && dtype != EVCL_INT64) || a->indptr.dtype != dtype)
        return evi_fail(error, EVCL_ERROR_DTYPE,
                        "the indices and indptr of %.100s must both be int32 or both int64, not %s and %s",
                        name, evcl_dtype_name(dtype), evcl_dtype_name(a->indptr.dtype));
    if (a->data.ndim != 1 || !evi_array_has_shape(&a->indices, &EVCL_SHAPE(evi_csr_capacity(a))))
        return evi_fail(
            error, EVCL_ERROR_SHAPE,
            "the data and indices of %.100s must be vectors of one length, not of shapes %s and %s", name,
            EVI_ARRAY_SHAPE_TEXT(&a->data), EVI_ARRAY_SHAPE_TEXT(&a->indices));
    if (!evi_array_has_shape(&a->indptr, &EVCL_SHAPE(a->shape[0] + 1)))
        return evi_fail(error, EVCL_ERROR_SHAPE,
                        "the indptr of %.100s has shape %s, but needs one element more than the %" PRId64
                        " rows",
                        name, EVI_ARRAY_SHAPE_TEXT(&a->indptr), a->shape[0]);
    return evi_csr_index_dtype(call, &EVCL_SHAPE(a->shape[0], a->shape[1]), evi_csr_capacity(a), dtype);
}

/* in[1] is NULL, or the number of the indices that count. */
static bool plan_check_below(evi_call *call, const evi_request *request)
{
    const evi_operand indices = evi_nested_operand(request->in[0]),
                      count = request->in[1] ? evi_nested_operand(request->in[1]) : indices;
    const evcl_shape shape = evi_array_shape(&indices.view);
    evi_task task;
    evi_body *body = evi_task_begin(&task, call, &shape, 0);
    const evi_ref index = evi_task_read(&task, &indices, EVCL_INT64);
    evi_ref is_bad =
        evi_body_binary(body, EVI_OP_GREATER_EQUAL, evi_body_cast(body, index, EVCL_UINT64),
                        evi_task_scalar(&task, (evcl_array[]){evcl_int(request->integers[0])}, EVCL_UINT64));
    if (request->in[1]) {
        const evi_ref position = evi_task_position(&task, &(evi_walk){.strides = {1}}, INT64_MAX);
        is_bad = evi_body_binary(
            body, EVI_OP_LOGICAL_AND, is_bad,
            evi_body_binary(body, EVI_OP_LESS, position, evi_task_read(&task, &count, EVCL_INT64)));
    }
    evi_task_report_if(&task, is_bad,
                       indices.view.dtype == EVCL_UINT64 ? EVI_FAULT_UNSIGNED_INDEX : EVI_FAULT_INDEX, index,
                       request->integers[0]);
    return evi_task_launch(&task);
}

/* Of the starts and the ends of the rows. */
static bool plan_check_rows(evi_call *call, const evi_request *request)
{
    const evi_operand starts = evi_nested_operand(request->in[0]), ends = evi_nested_operand(request->in[1]);
    const int64_t capacity = request->integers[0];
    evi_task task;
    evi_body *body = evi_task_begin(&task, call, &EVCL_SHAPE(starts.view.shape[0]), 0);
    const evi_ref start = evi_task_read(&task, &starts, EVCL_INT64),
                  end = evi_task_read(&task, &ends, EVCL_INT64);
    const evi_ref row = evi_task_position(&task, &(evi_walk){.strides = {1}}, INT64_MAX),
                  zero = evi_body_constant(body, EVCL_INT64, EVI_ZERO);
    const evi_ref latest = evi_body_where(body, evi_body_binary(body, EVI_OP_EQUAL, row, zero), zero, end);
    const evi_ref bad_start = evi_body_binary(
        body, EVI_OP_LOGICAL_OR, evi_body_binary(body, EVI_OP_LESS, start, zero),
        evi_body_binary(body, EVI_OP_GREATER, start, evi_body_binary(body, EVI_OP_MINIMUM, latest, end)));
    const evi_ref bad_end = evi_body_binary(body, EVI_OP_GREATER, end, evi_task_integer(&task, capacity));
    evi_task_report_if(&task, evi_body_binary(body, EVI_OP_LOGICAL_OR, bad_start, bad_end),
                       EVI_FAULT_ROW_POINTERS, row, capacity);
    return evi_task_launch(&task);
}

static const evi_operation check_below = {"index check", plan_check_below, .parameters = evi_any_operands};
static const evi_operation check_rows = {"indptr check", plan_check_rows, .parameters = evi_any_operands};

bool evi_check_below(evi_call *call, evcl_array indices, int64_t length)
{
    return evi_perform(call, &(evi_request){&check_below, .in = {&indices}, .integers = {length}});
}

bool evi_csr_check_indices(evi_call *call, const evcl_csr *a)
{
    /* Without rows, the one element stands for an empty one. */
    const int64_t rows = EVI_MAX(a->shape[0], 1);
    const evcl_array starts = evi_range_of(a->indptr, 0, rows),
                     ends = evi_range_of(a->indptr, a->shape[0] > 0, rows), count = evi_csr_count(a);
    return evi_perform(call, &(evi_request){&check_rows, .in = {&starts, &ends},
                                            .integers = {evi_csr_capacity(a)}}) &&
           evi_perform(call,
                       &(evi_request){&check_below, .in = {&a->indices, &count}, .integers = {a->shape[1]}});
}
