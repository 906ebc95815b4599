#include "ops/scan/scan.h"

#include "base/scalar.h"
#include "ir/promote.h"
#include "launch/copy.h"
#include "ops/indexing/operands.h"
#include "ops/operation.h"

/* What is joined along the axis: x, and the ends that are given. */
typedef struct pieces {
    int axis, count;
    evi_operand operands[3];
    evcl_shape shape; /* of the whole */
    evcl_dtype dtype;
} pieces;

static bool read_order(evi_call *call, const evcl_array *n, evi_wide_integer *order)
{
    *order = 1;
    if (evi_array_is_zeroed(n))
        return true;
    if (!evi_is_scalar(n) || evi_is_variable(n) || !evi_dtype_is_integer(n->dtype) ||
        evi_scalar_integer(n) < 0)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "params.n must be an integer scalar, and not negative or a variable");
    *order = evi_scalar_integer(n);
    return true;
}

static int64_t length_of(const evcl_array *piece, int axis)
{
    return piece->ndim ? piece->shape[axis] : 1;
}

static bool add_end(evi_call *call, pieces *whole, const char *argument, const evcl_array *end)
{
    if (evi_array_is_zeroed(end))
        return true;
    if (!evi_call_input(call, argument, end, &whole->operands[whole->count++]))
        return false;
    evcl_shape expected = whole->shape;
    expected.dims[whole->axis] = length_of(end, whole->axis);
    if (end->ndim && !evi_array_has_shape(end, &expected))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "%s has shape %s, which differs from x's on another axis than %d", argument,
                        EVI_ARRAY_SHAPE_TEXT(end), whole->axis);
    int64_t *length = &whole->shape.dims[whole->axis];
    return !__builtin_add_overflow(*length, expected.dims[whole->axis], length) ||
           evi_fail(&call->error, EVCL_ERROR_SHAPE, "the length with %s overflows", argument);
}

/* NumPy makes arrays of the ends, so scalars are not weak here. */
static evcl_dtype common_dtype(const evi_call *call, const pieces *whole)
{
    evcl_array arrays[3];
    const evcl_array *const pointers[] = {arrays, arrays + 1, arrays + 2};
    for (int i = 0; i < whole->count; i++)
        arrays[i] = (evcl_array){.dtype = evi_own_dtype(call, &whole->operands[i].view)};
    return evi_promote(EVI_PROMOTE_COMMON, pointers, whole->count, call->context->default_float);
}

static bool take_pieces(evi_call *call, pieces *whole, const evcl_array *x, const evcl_diff_params *params,
                        bool with_ends)
{
    evi_operand input;
    if (!evi_call_input(call, "x", x, &input))
        return false;
    if (!x->ndim)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "x is 0-d, and needs an axis");
    *whole = (pieces){.shape = evi_array_shape(x)};
    if (!evi_choose_axis(call, &params->axes, -1, x->ndim, &whole->axis) ||
        (with_ends && !add_end(call, whole, "params.prepend", &params->prepend)))
        return false;
    whole->operands[whole->count++] = input;
    if (with_ends && !add_end(call, whole, "params.append", &params->append))
        return false;
    whole->dtype = common_dtype(call, whole);
    for (int i = 0; i < whole->count; i++)
        if (!evi_check_scalar_fits(&whole->operands[i].view, whole->dtype, &call->error))
            return false;
    return true;
}

static bool join(evi_call *call, const pieces *whole, evi_operand *joined)
{
    if (!evi_call_temporary(call, whole->dtype, &whole->shape, joined))
        return false;
    int64_t start = 0;
    for (const evi_operand *piece = whole->operands; piece < whole->operands + whole->count; piece++) {
        const evi_operand place =
            evi_part_of(joined, whole->axis, start, length_of(&piece->view, whole->axis));
        start += place.view.shape[whole->axis];
        if (!evi_copy(call, &place, piece))
            return false;
    }
    return true;
}

static bool subtract_neighbours(evi_call *call, const evi_operand *out, const evi_operand *x, int axis)
{
    evcl_dtype dtype = x->view.dtype;
    const evcl_shape shape = evi_array_shape(&out->view);
    const evi_operand later = evi_part_of(x, axis, 1, shape.dims[axis]),
                      earlier = evi_part_of(x, axis, 0, shape.dims[axis]);
    evi_task task;
    evi_body *body = evi_task_begin(&task, call, &shape, 0);
    evi_ref first = evi_task_read(&task, &later, dtype);
    evi_op op = dtype == EVCL_BOOL ? EVI_OP_NOT_EQUAL : EVI_OP_SUBTRACT;
    evi_task_write(&task, out, evi_body_binary(body, op, first, evi_task_read(&task, &earlier, dtype)));
    return evi_task_launch(&task);
}

/* The orders before the last go back and forth between two temporaries. */
static bool take_differences(evi_call *call, const evi_operand *out, evi_operand x, int axis, int64_t order)
{
    const evcl_shape shape = evi_array_shape(&x.view);
    evi_operand spares[2];
    int spare_count = (int)EVI_MIN(order - 1, 2);
    for (int i = 0; i < spare_count; i++)
        if (!evi_call_temporary(call, x.view.dtype, &shape, &spares[i]))
            return false;
    for (int64_t done = 0; done < order - 1; done++) {
        const evi_operand next = evi_part_of(&spares[done % 2], axis, 0, shape.dims[axis] - done - 1);
        if (!subtract_neighbours(call, &next, &x, axis))
            return false;
        x = next;
    }
    bool added = subtract_neighbours(call, out, &x, axis);
    for (int i = 0; i < spare_count; i++)
        evi_call_discard(call, spares[i].buffer);
    return added;
}

static bool plan_diff(evi_call *call, const evi_request *request)
{
    enum {
        HIGHEST_ORDER = 1 << 16 /* each takes a launch */
    };
    const evcl_diff_params *params = request->params;
    evi_wide_integer order;
    pieces whole;
    if (!read_order(call, &params->n, &order) ||
        !take_pieces(call, &whole, request->in[0], params, order > 0))
        return false;
    evcl_shape shape = whole.shape;
    shape.dims[whole.axis] = (int64_t)EVI_MAX(shape.dims[whole.axis] - order, 0);
    evi_operand output, source = whole.operands[0];
    if (!evi_call_output(call, whole.dtype, &shape, &output))
        return false;
    if (order == 0 || evi_array_size(&output.view) == 0)
        return order > 0 || evi_copy(call, &output, &source);
    if (order > HIGHEST_ORDER)
        return evi_fail(&call->error, EVCL_ERROR_UNSUPPORTED, "params.n is above %d", HIGHEST_ORDER);
    bool added = (whole.count == 1 || join(call, &whole, &source)) &&
                 take_differences(call, &output, source, whole.axis, (int64_t)order);
    if (whole.count > 1)
        evi_call_discard(call, added ? source.buffer : EVI_NO_BUFFER);
    return added;
}

#define PARAMS evcl_diff_params
EVI_OPERATION(diff, "diff", plan_diff, 0,
              TAKES(ARGUMENT(ARRAY, "x|a"), FIELD(SCALAR, "?n", n), FIELD(AXIS, "axis", axes),
                    FIELD(ARRAY, "prepend", prepend), FIELD(ARRAY, "append", append)),
              .example = "diff(x, 2)");
