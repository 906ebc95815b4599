/* The views of programs. In C, <evcl/view.h> makes them without a call. */
#include "layout/view_failure.h"
#include "ops/operation.h"

#include <evcl/view.h>

typedef struct view_params {
    size_t size;
    evcl_axes first, second;
    int64_t copy; /* or EVCL_NONE */
} view_params;

#define X (*request->in[0])
#define GIVEN ((const view_params *)request->params)

static bool give(evi_call *call, const evi_request *request, evcl_array view)
{
    *request->out[0] = view;
    if (view.flags & EVCL_ARRAY_FAILED)
        evi_view_explain(&view, NULL, &call->error);
    return evi_call_ok(call);
}

#define PLAN(name, view)                                                \
    static bool plan_##name(evi_call *call, const evi_request *request) \
    {                                                                   \
        return give(call, request, view);                               \
    }
PLAN(permute_dims, evcl_permute_dims(X, GIVEN->first))
PLAN(matrix_transpose, evcl_matrix_transpose(X))
PLAN(flip, evcl_flip(X, GIVEN->first))
PLAN(broadcast_to, evcl_broadcast_to(X, *request->shapes[0]))
PLAN(reinterpret, evcl_reinterpret(X, request->dtype))
PLAN(diagonal,
     evcl_read_only(evcl_diagonal(X, request->integers[0], *GIVEN->first.axis, *GIVEN->second.axis)))
PLAN(last_diagonal, evcl_read_only(evcl_diagonal(X, request->integers[0], -2, -1)))

static bool plan_squeeze(evi_call *call, const evi_request *request)
{
    call->graph->lengths_decide_form |= !GIVEN->first.count;
    return give(call, request, evcl_squeeze(X, GIVEN->first));
}

static bool plan_expand_dims(evi_call *call, const evi_request *request)
{
    evcl_array view = X;
    evi_axis_set added;
    int ndim = view.ndim + EVI_MAX(GIVEN->first.count, 0);
    if (ndim > EVCL_MAX_DIMS)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "an array has at most %d axes", EVCL_MAX_DIMS);
    if (!evi_axes_check(&GIVEN->first, ndim, &added, &call->error))
        return false;
    for (int axis = 0; axis < ndim; axis++)
        view = evi_has_axis(added, axis) ? evcl_expand_dims(view, axis) : view;
    return give(call, request, view);
}

/* It stays within x, since what lies around x in memory is not the program's. */
static bool plan_as_strided(evi_call *call, const evi_request *request)
{
    const evcl_shape *shape = request->shapes[0], *strides = request->shapes[1];
    evi_range whole, part;
    if (!evi_array_is_dense(&X) || strides->ndim != shape->ndim)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "it takes a contiguous array, and a stride for each axis of the shape");
    return evi_array_extent(&X, &whole) &&
           give(call, request, evcl_read_only(evcl_as_strided(X, *shape, strides->dims))) &&
           ((evi_array_extent(request->out[0], &part) &&
             (part.begin == part.end || evi_range_covers(whole, part))) ||
            evi_fail(&call->error, EVCL_ERROR_BOUNDS, "the view reaches outside x"));
}

static bool move_axes(evi_call *call, const evi_request *request, const evcl_axes *from, const evcl_axes *to)
{
    evcl_axes order = {.count = X.ndim};
    evi_axis_set moved, taken;
    if (!evi_axes_check(from, X.ndim, &moved, &call->error) ||
        !evi_axes_check(to, X.ndim, &taken, &call->error))
        return false;
    if (from->count != to->count)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "source and destination differ in length");
    for (int i = 0; i < from->count; i++)
        order.axis[evi_axis_normalise(to->axis[i], order.count)] = from->axis[i];
    for (int axis = 0, next = 0; axis < order.count; axis++) {
        while (evi_has_axis(moved, next))
            next++;
        order.axis[axis] = evi_has_axis(taken, axis) ? order.axis[axis] : next++;
    }
    return give(call, request, evcl_permute_dims(X, order));
}

/* Unstacking moves its axis to the front. */
static bool plan_moveaxis(evi_call *call, const evi_request *request)
{
    call->graph->lengths_decide_form |= request->operation->unstacks;
    return move_axes(call, request, &GIVEN->first,
                     request->operation->unstacks ? &EVCL_AXES(0) : &GIVEN->second);
}

static bool plan_swapaxes(evi_call *call, const evi_request *request)
{
    int a = *GIVEN->first.axis, b = *GIVEN->second.axis;
    int count = evi_axis_normalise(a, X.ndim) == evi_axis_normalise(b, X.ndim) ? 1 : 2;
    return move_axes(call, request, &(evcl_axes){count, {a, b}}, &(evcl_axes){count, {b, a}});
}

static bool reshape(evi_call *call, const evi_request *request, const evcl_shape *shape, bool copies)
{
    evcl_array x = copies ? (evcl_array){0} : X;
    return (!copies || evi_give(call, &x, X)) && give(call, request, evcl_reshape(x, *shape));
}

static bool plan_reshape(evi_call *call, const evi_request *request)
{
    bool has_view = !(evcl_reshape(X, *request->shapes[0]).flags & EVCL_ARRAY_FAILED);
    return reshape(call, request, request->shapes[0],
                   GIVEN->copy == EVCL_NONE ? !has_view : GIVEN->copy != 0);
}

/* Unlike reshape(), ravel() copies whatever is not contiguous. The variant says to copy always. */
static bool plan_ravel(evi_call *call, const evi_request *request)
{
    return reshape(call, request, &EVCL_SHAPE(-1), request->operation->variant || !evi_array_is_dense(&X));
}

#define PARAMS view_params
#define OF(...) TAKES(ARGUMENT(VIEWED, "x|a|array"), __VA_ARGS__)
#define VIEWS .lowers = true, .gives_arrays = true
#define COPY FIELD(INTEGER, "*copy=None", copy)
static const evi_parameter alone[] = {ARGUMENT(VIEWED, "x|a"), {0}};

EVI_OPERATION(permute_dims, "permute_dims|transpose", plan_permute_dims, 0, OF(FIELD(AXES, "?axes", first)),
              "transpose(m)", VIEWS);
EVI_OPERATION(transpose, ".transpose", plan_permute_dims, 0, OF(FIELD(AXES, "?axes...", first)),
              "m.transpose(1, 0)", VIEWS);
EVI_OPERATION(matrix_transpose, "matrix_transpose|linalg.matrix_transpose", plan_matrix_transpose, 0, alone,
              "matrix_transpose(m)", VIEWS);
/* NumPy flips by indexing, which gives a scalar where there are no axes. */
EVI_OPERATION(flip, "flip", plan_flip, 0, OF(FIELD(AXES, "?axis", first)), "flip(m, 0)", .lowers = true);
EVI_OPERATION(squeeze, "squeeze|.squeeze", plan_squeeze, 0, OF(FIELD(AXES, "?axis", first)), "squeeze(m[:1])",
              VIEWS);
EVI_OPERATION(expand_dims, "expand_dims", plan_expand_dims, 0, OF(FIELD(AXES, "?axis=0", first)),
              "expand_dims(v)", VIEWS);
EVI_OPERATION(broadcast_to, "broadcast_to", plan_broadcast_to, 0, OF(ARGUMENT(SHAPE, "shape")),
              "broadcast_to(first, (2, 3))", VIEWS);
EVI_OPERATION(diagonal, "diagonal|.diagonal", plan_diagonal, 0,
              OF(ARGUMENT(INTEGER, "?offset"), FIELD(AXIS, "axis1=0", first), FIELD(AXIS, "axis2=1", second)),
              "diagonal(m)", VIEWS);
EVI_OPERATION(last_diagonal, "linalg.diagonal", plan_last_diagonal, 0, OF(ARGUMENT(INTEGER, "*offset")),
              "linalg.diagonal(m)", VIEWS);
EVI_OPERATION(reinterpret, ".view", plan_reinterpret, 0, OF(ARGUMENT(DTYPE, "dtype")), "v.view(int32)",
              VIEWS);
EVI_OPERATION(as_strided, "evcl.as_strided", plan_as_strided, 0,
              OF(ARGUMENT(SHAPE, "shape"), ARGUMENT(SHAPE, "strides")), "evcl.as_strided(v, (4, 3), (1, 1))",
              VIEWS);
EVI_OPERATION(moveaxis, "moveaxis", plan_moveaxis, 0,
              OF(FIELD(AXES, "source", first), FIELD(AXES, "destination", second)), "moveaxis(m, 0, 1)",
              VIEWS);
EVI_OPERATION(swapaxes, "swapaxes|.swapaxes", plan_swapaxes, 0,
              OF(FIELD(AXIS, "axis1", first), FIELD(AXIS, "axis2", second)), "swapaxes(m, 0, 1)", VIEWS);
EVI_OPERATION(unstack, "unstack", plan_moveaxis, 0, OF(FIELD(AXIS, "*axis=0", first)), "unstack(m[:2])",
              VIEWS, .unstacks = true);
EVI_OPERATION(reshape, "reshape", plan_reshape, 0, OF(ARGUMENT(SHAPE, "shape"), COPY), "reshape(v, (2, -1))",
              VIEWS);
EVI_OPERATION(reshape_method, ".reshape", plan_reshape, 0, OF(ARGUMENT(SHAPE, "shape..."), COPY),
              "v.reshape(2, -1)", VIEWS);
EVI_OPERATION(ravel, "ravel|.ravel", plan_ravel, false, alone, "ravel(m)", VIEWS);
EVI_OPERATION(flatten, ".flatten", plan_ravel, true, alone, "m.flatten()", VIEWS);
