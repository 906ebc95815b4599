/* Arrays whose values follow from their positions. The arithmetic is NumPy's, step for step, so that the
 * roundings are too. */
#include "base/scalar.h"
#include "ir/promote.h"
#include "launch/copy.h"
#include "ops/indexing/operands.h"
#include "ops/operation.h"
#include "ops/shaping/triangle.h"

#include <evcl/view.h>
#include <inttypes.h>
#include <math.h>

static bool check_scalar(evi_call *call, const char *argument, const evcl_array *value)
{
    return evi_call_check_array(call, argument, value) &&
           ((evi_is_scalar(value) && !evi_is_variable(value) && value->ndim == 0) ||
            evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                     "%s must be a scalar, such as evcl_int(1), and not a variable", argument));
}

/* first + position * step */
static evi_ref progression(evi_task *task, evi_ref position, evi_ref first, evi_ref step)
{
    evi_body *body = &task->kernel.body;
    evi_ref count = evi_body_cast(body, position, evi_body_dtype(body, first));
    return evi_body_binary(body, EVI_OP_ADD, first, evi_body_binary(body, EVI_OP_MULTIPLY, count, step));
}

typedef struct range {
    int64_t length;
    evcl_array first, second;
} range;

static bool measure_integers(const evcl_array *start, const evcl_array *stop, const evcl_array *step,
                             range *result)
{
    evi_wide_integer first = evi_scalar_integer(start), stride = evi_scalar_integer(step);
    evi_wide_integer span = evi_scalar_integer(stop) - first, second = first + stride;
    evi_wide_integer length =
        span != 0 && (span > 0) == (stride > 0) ? (span - (stride > 0 ? 1 : -1)) / stride + 1 : 0;
    *result = (range){(int64_t)length, *start,
                      second < 0 ? evcl_int((int64_t)second) : evcl_uint((uint64_t)second)};
    return length <= INT64_MAX;
}

static bool measure_floats(const evcl_array *start, const evcl_array *stop, const evcl_array *step,
                           range *result)
{
    double first = evi_scalar_real(start), stride = evi_scalar_real(step),
           span = evi_scalar_real(stop) - first;
    double steps = span / stride;
    /* A quotient that underflows still leaves room for the first value. */
    double length = steps == 0 && span != 0 && !signbit(steps) ? 1 : ceil(steps);
    bool valid = fabs(length) < 0x1p63;
    *result = (range){valid && length > 0 ? (int64_t)length : 0, *start, evcl_float(first + stride)};
    return valid;
}

static bool plan_arange(evi_call *call, const evi_request *request)
{
    const evcl_array zero = evcl_int(0), one = evcl_int(1);
    bool from_zero = request->in[1]->flags == EVCL_ARRAY_NONE;
    const evcl_array *start = from_zero ? &zero : request->in[0], *stop = request->in[!from_zero];
    const evcl_array *step = request->in[2]->flags == EVCL_ARRAY_NONE ? &one : request->in[2];
    evcl_dtype dtype = request->dtype;
    if (!check_scalar(call, "start", start) || !check_scalar(call, "stop", stop) ||
        !check_scalar(call, "step", step))
        return false;
    evcl_dtype widest = evi_promote_pair(start->dtype, evi_promote_pair(stop->dtype, step->dtype));
    bool exact = !evi_dtype_is_inexact(start->dtype) && !evi_dtype_is_inexact(stop->dtype) &&
                 !evi_dtype_is_inexact(step->dtype);
    if (evi_dtype_is_complex(widest))
        return evi_fail(&call->error, EVCL_ERROR_DTYPE, "start, stop and step must be real");
    if (evi_scalar_real(step) == 0)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "step is zero");
    range values;
    if (!(exact ? measure_integers : measure_floats)(start, stop, step, &values))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "the length is not a number, or overflows 64 bits");
    const evcl_array model = exact ? evcl_int(0) : evcl_float(0);
    dtype = evi_creation_dtype(call, dtype, &model);
    if (dtype == EVCL_BOOL)
        return evi_fail(&call->error, EVCL_ERROR_DTYPE, "not defined for bool");
    evi_operand output;
    const evcl_shape shape = EVCL_SHAPE(values.length);
    if (!evi_call_output(call, dtype, &shape, &output) ||
        (values.length > 0 && !evi_check_scalar_fits(&values.first, dtype, &call->error)) ||
        (values.length > 1 && !evi_check_scalar_fits(&values.second, dtype, &call->error)))
        return false;

    /* The step is the distance between the first two values once they have the result's dtype. */
    evi_graph *graph = call->graph;
    evcl_dtype working = evi_dtype_widened(evi_dtype_real(dtype));
    const evi_term *ends[2];
    for (int i = 0; i < 2; i++) {
        const evcl_array rounded =
            evi_scalar_cast(i && values.length > 1 ? &values.second : &values.first, dtype);
        ends[i] = evi_graph_read(graph, &(evi_operand){rounded, EVI_NO_BUFFER}, working);
    }
    const evi_term *count = evi_term_positions(graph, &shape, &(evi_walk){.strides = {1}},
                                               values.length <= INT32_MAX ? EVCL_INT32 : EVCL_INT64);
    const evi_term *distance = evi_term_of(graph, EVI_OP_MULTIPLY, evi_term_cast(graph, count, working),
                                           evi_term_of(graph, EVI_OP_SUBTRACT, ends[1], ends[0]));
    return evi_graph_store(graph, &output,
                           evi_term_cast(graph, evi_term_of(graph, EVI_OP_ADD, ends[0], distance), dtype));
}

static bool is_known(const evcl_array *value)
{
    return evi_is_scalar(value) && !evi_is_variable(value) && value->ndim == 0;
}

static evi_ref step_between(evi_task *task, const evi_operand *ends, int64_t gaps, evcl_dtype dtype)
{
    const evcl_array *start = &ends[0].view, *stop = &ends[1].view, count = evcl_int(gaps);
    evi_body *body = &task->kernel.body;
    if (is_known(start) && is_known(stop)) {
        const evcl_array step = evcl_complex((evi_scalar_real(stop) - evi_scalar_real(start)) / (double)gaps,
                                             (evi_scalar_imag(stop) - evi_scalar_imag(start)) / (double)gaps);
        return evi_task_scalar(task, &step, dtype);
    }
    const evi_ref span = evi_body_binary(body, EVI_OP_SUBTRACT, evi_task_read(task, &ends[1], dtype),
                                         evi_task_read(task, &ends[0], dtype));
    return evi_body_binary(body, EVI_OP_DIVIDE, span, evi_task_scalar(task, &count, dtype));
}

static bool plan_linspace(evi_call *call, const evi_request *request)
{
    const int64_t count = request->integers[0], endpoint = request->integers[1];
    evi_operand ends[2], output;
    evcl_shape each = EVCL_SHAPE_0D, shape = EVCL_SHAPE(count);
    for (int i = 0; i < 2; i++)
        if (!evi_call_input(call, i ? "stop" : "start", request->in[i], &ends[i]) ||
            !evi_broadcast_with(&each, request->in[i], &call->error))
            return false;
    if (count < 0)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "count is %" PRId64 ", but cannot be negative",
                        count);
    if (each.ndim == EVCL_MAX_DIMS)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "an array has at most %d axes", EVCL_MAX_DIMS);
    for (int axis = 0; axis < each.ndim; axis++)
        shape.dims[shape.ndim++] = each.dims[axis];
    const evcl_array model = {
        .dtype = evi_promote(EVI_PROMOTE_TO_QUOTIENT, request->in, 2, call->context->default_float)};
    const evcl_dtype dtype = evi_creation_dtype(call, request->dtype, &model);
    if (!evi_call_output(call, dtype, &shape, &output) || !evi_keep_apart(call, &ends[0], &output) ||
        !evi_keep_apart(call, &ends[1], &output))
        return false;

    bool doubles = call->context->default_float == EVCL_FLOAT64 || evi_dtype_needs_doubles(dtype);
    evcl_dtype working = evi_dtype_is_complex(model.dtype) ? (doubles ? EVCL_COMPLEX128 : EVCL_COMPLEX64)
                         : doubles                         ? EVCL_FLOAT64
                                                           : EVCL_FLOAT32;
    const evcl_array last = evcl_int(endpoint && count > 1 ? count - 1 : -1);

    evi_task task;
    evi_body *body = evi_task_begin(&task, call, &shape, 0);
    evi_ref position = evi_task_position(&task, &(evi_walk){.strides = {1}}, count);
    evi_ref first = evi_task_read(&task, &ends[0], working);
    evi_ref value =
        progression(&task, position, first, step_between(&task, ends, EVI_MAX(count - endpoint, 1), working));
    evi_ref is_last = evi_body_binary(body, EVI_OP_EQUAL, position,
                                      evi_task_scalar(&task, &last, evi_body_dtype(body, position)));
    value = evi_body_where(body, is_last, evi_task_read(&task, &ends[1], working), value);
    if (evi_dtype_is_integer(dtype))
        value = evi_body_unary(body, EVI_OP_FLOOR, evi_body_unary(body, EVI_OP_REAL, value));
    evi_task_write(&task, &output, evi_body_cast(body, value, dtype));
    return evi_task_launch(&task);
}

static bool plan_eye(evi_call *call, const evi_request *request)
{
    const int64_t rows = request->integers[0], diagonal = request->integers[2];
    const int64_t columns = call->nested && request->integers[1] == EVCL_NONE ? rows : request->integers[1];
    evi_operand output;
    const evcl_shape shape = EVCL_SHAPE(rows, columns);
    if (!evi_call_output(call, evi_creation_dtype(call, request->dtype, NULL), &shape, &output) || !rows ||
        !columns)
        return evi_call_ok(call);
    return evi_graph_store(call->graph, &output,
                           evi_against_diagonal(call->graph, EVI_OP_EQUAL, &shape, diagonal));
}

EVI_OPERATION(arange, "arange", plan_arange, 0,
              TAKES(ARGUMENT(SCALAR, "start"), ARGUMENT(SCALAR, "?stop"), ARGUMENT(SCALAR, "step"),
                    ARGUMENT(DTYPE, "dtype")),
              .example = "arange(0, 100, 2)", .lowers = true);
EVI_OPERATION(linspace, "linspace", plan_linspace, 0,
              TAKES(ARGUMENT(ARRAY, "start"), ARGUMENT(ARRAY, "stop"), ARGUMENT(INTEGER, "?num=50"),
                    ARGUMENT(FLAG, "endpoint=True"), ARGUMENT(DTYPE, "*dtype")),
              .example = "linspace(0, 8, 5)");
EVI_OPERATION(eye, "eye", plan_eye, 0,
              TAKES(ARGUMENT(INTEGER, "n_rows|N"), ARGUMENT(INTEGER, "?n_cols|M=None"),
                    ARGUMENT(INTEGER, "k"), ARGUMENT(DTYPE, "dtype")),
              .example = "eye(3, 4)", .lowers = true);
