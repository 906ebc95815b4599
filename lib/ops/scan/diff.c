#include "base/scalar.h"
#include "ir/promote.h"
#include "operations.h"
#include "ops/indexing/operands.h"

#include <evcl/scan.h>
#include <evcl/shaping.h>
#include <evcl/view.h>

enum {
    HIGHEST_ORDER = 1 << 16
};

/* NumPy makes arrays of the ends, so scalars are not weak here. One without axes fills a slice of x. */
static bool take_end(evi_call *call, const char *argument, const evcl_array *given, const evcl_array *x,
                     int axis, evcl_array *end)
{
    *end = evi_input(call, argument, given);
    evcl_shape expected = evi_array_shape(x);
    expected.dims[axis] = end->ndim ? end->shape[axis] : 1;
    if (end->ndim && !evi_array_has_shape(end, &expected))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "%s has shape %s, which differs from x's on another axis than %d", argument,
                        EVI_ARRAY_SHAPE_TEXT(end), axis);
    if (end->flags & EVCL_ARRAY_WEAK)
        *end = evi_do(call, astype, .in = {end});
    *end = evcl_broadcast_to(*end, expected);
    return evi_call_ok(call);
}

static evcl_array with_ends(evi_call *call, const evcl_array *x, int axis, const evcl_diff_params *params)
{
    evcl_array pieces[3];
    size_t count = 0;
    if (!evi_array_is_zeroed(&params->prepend))
        take_end(call, "params.prepend", &params->prepend, x, axis, &pieces[count++]);
    pieces[count++] = *x;
    if (!evi_array_is_zeroed(&params->append))
        take_end(call, "params.append", &params->append, x, axis, &pieces[count++]);
    return count == 1 ? *x
                      : evi_do(call, concat, .list = &(evcl_arguments){count, pieces},
                               .params = EVCL_PARAMS(concat, .axes = EVCL_AXES(axis)));
}

static bool plan_diff(evi_call *call, const evi_request *request)
{
    const evcl_diff_params *params = request->params;
    const evcl_array n = evi_array_is_zeroed(&params->n) ? evcl_int(1) : params->n;
    evcl_array x = evi_input(call, "x", request->in[0]);
    int axis;
    if (!evi_is_scalar(&n) || evi_is_variable(&n) || !evi_dtype_is_integer(n.dtype) ||
        evi_scalar_integer(&n) < 0)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "params.n must be an integer scalar, and not negative or a variable");
    if (!x.ndim)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "x is 0-d, and needs an axis");
    if (!evi_choose_axis(call, &params->axes, -1, x.ndim, &axis))
        return false;

    evi_wide_integer order = evi_scalar_integer(&n);
    x = order ? with_ends(call, &x, axis, params) : x;
    if (order >= x.shape[axis] || !evi_array_size(&x))
        return evi_give(call, request->out[0],
                        evcl_slice(x, axis, (int64_t)EVI_MIN(order, INT64_MAX), EVCL_NONE, 1));
    if (order > HIGHEST_ORDER)
        return evi_fail(&call->error, EVCL_ERROR_UNSUPPORTED, "params.n is above %d", HIGHEST_ORDER);
    for (; order && evi_call_ok(call); order--) {
        const evcl_array later = evcl_slice(x, axis, 1, EVCL_NONE, 1),
                         earlier = evcl_slice(x, axis, 0, -1, 1);
        x = evi_result_of(call, x.dtype == EVCL_BOOL ? &evi_operation_not_equal : &evi_operation_subtract,
                          (evi_request){.in = {&later, &earlier}});
    }
    return evi_give(call, request->out[0], x);
}

#define PARAMS evcl_diff_params
EVI_OPERATION(diff, "diff", plan_diff, 0,
              TAKES(ARGUMENT(ARRAY, "x|a"), FIELD(SCALAR, "?n", n), FIELD(AXIS, "axis", axes),
                    FIELD(ARRAY, "prepend", prepend), FIELD(ARRAY, "append", append)),
              "diff(x, 2)", .lowers = true);
