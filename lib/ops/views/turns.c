/* Views that NumPy names for the way they turn an array or slide over it. */
#include "ops/compose.h"

#include <inttypes.h>

typedef struct turn_params {
    size_t size;
    evcl_axes axes;
} turn_params;

/* The variant is the axis. */
static bool plan_flip(evi_call *call, const evi_request *request)
{
    return evi_give_view(call, request, evcl_flip(*request->in[0], EVCL_AXES(request->operation->variant)));
}

static bool plan_rot90(evi_call *call, const evi_request *request)
{
    const evcl_axes *given = &((const turn_params *)request->params)->axes;
    const evcl_axes plane = given->count ? *given : EVCL_AXES(0, 1);
    const int turns = (int)(request->integers[0] & 3);
    evcl_array x = *request->in[0];
    evi_axis_set set;
    if (plane.count != 2)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "axes must name two axes");
    if (!evi_axes_check(&plane, x.ndim, &set, &call->error))
        return false;
    if (turns)
        x = evcl_flip(x, turns == 2 ? plane : EVCL_AXES(plane.axis[turns == 1]));
    evcl_axes order = {.count = x.ndim};
    for (int axis = 0; axis < x.ndim; axis++)
        order.axis[axis] = turns % 2 && evi_has_axis(set, axis) ? __builtin_ctz(set & ~(1U << axis)) : axis;
    return evi_give_view(call, request, evcl_permute_dims(x, order));
}

static bool plan_rollaxis(evi_call *call, const evi_request *request)
{
    const evcl_array *x = request->in[0];
    const int64_t start = request->integers[0] + (request->integers[0] < 0 ? x->ndim : 0);
    evi_axis_set set;
    if (!evi_axes_check(&((const turn_params *)request->params)->axes, x->ndim, &set, &call->error))
        return false;
    if (start < 0 || start > x->ndim)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "start must be from %d to %d", -x->ndim, x->ndim);
    const int axis = __builtin_ctz(set);
    return evi_give_view(call, request, evi_axis_moved(*x, axis, (int)start - (axis < start)));
}

/* An axis may be named twice, so each window shortens what the last has left. */
static bool plan_sliding_windows(evi_call *call, const evi_request *request)
{
    const evcl_axes *axes = &((const turn_params *)request->params)->axes;
    const evcl_shape *window = request->shapes[0];
    evcl_array view = *request->in[0];
    const int ndim = view.ndim, count = axes->count ? EVI_MAX(axes->count, 0) : ndim;
    if (window->ndim != count)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "window_shape has %d lengths for %d axes",
                        window->ndim, count);
    if (ndim + count > EVCL_MAX_DIMS)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "an array has at most %d axes", EVCL_MAX_DIMS);
    for (int i = 0; i < count; i++) {
        evi_axis_set set;
        if (!evi_axes_check(&EVCL_AXES(axes->count ? axes->axis[i] : i), ndim, &set, &call->error))
            return false;
        const int axis = __builtin_ctz(set);
        if (window->dims[i] < 0 || window->dims[i] > view.shape[axis])
            return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                            "a window of %" PRId64 " does not fit an axis of length %" PRId64,
                            window->dims[i], view.shape[axis]);
        view.shape[axis] -= window->dims[i] - 1;
        view.shape[view.ndim] = window->dims[i];
        view.strides[view.ndim++] = view.strides[axis];
    }
    const evcl_shape shape = evi_array_shape(&view);
    return evi_shape_check(&shape, view.dtype, &call->error) &&
           evi_give_view(call, request, request->integers[0] ? view : evcl_read_only(view));
}

#define PARAMS turn_params
#define VIEWS .lowers = true, .gives_arrays = true
EVI_OPERATION(flipud, "flipud", plan_flip, 0, TAKES(ARGUMENT(VIEWED, "m")), "flipud(m)", VIEWS);
EVI_OPERATION(fliplr, "fliplr", plan_flip, 1, TAKES(ARGUMENT(VIEWED, "m")), "fliplr(m)", VIEWS);
EVI_OPERATION(rot90, "rot90", plan_rot90, 0,
              TAKES(ARGUMENT(VIEWED, "m"), ARGUMENT(INTEGER, "?k=1"), FIELD(AXES, "axes", axes)), "rot90(m)",
              VIEWS);
EVI_OPERATION(rollaxis, "rollaxis", plan_rollaxis, 0,
              TAKES(ARGUMENT(VIEWED, "a"), FIELD(AXIS, "axis", axes), ARGUMENT(INTEGER, "?start")),
              "rollaxis(m, 1)", VIEWS);
EVI_OPERATION(sliding_windows, "lib.stride_tricks.sliding_window_view|sliding_window_view",
              plan_sliding_windows, 0,
              TAKES(ARGUMENT(VIEWED, "x"), ARGUMENT(SHAPE, "window_shape"), FIELD(AXES, "?axis", axes),
                    ARGUMENT(FLAG, "*writeable")),
              "sliding_window_view(v, 16)", VIEWS);
