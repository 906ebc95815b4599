/* Products of vectors that are made of simpler operations. */
#include "ops/compose.h"
#include "ops/indexing/operands.h"

#include <evcl/building.h>
#include <inttypes.h>

/* `which` is 0 for x, 1 for y and 2 for the result. */
static bool choose_vector_axis(evi_call *call, const evcl_axes *axes, int which, int ndim, int *axis)
{
    const evcl_axes own = axes->count == 3 ? EVCL_AXES(axes->axis[which]) : *axes;
    return evi_call_ok(call) && evi_choose_axis(call, &own, -1, ndim, axis);
}

static bool take_components(evi_call *call, const evi_request *request, int which, evcl_array *components)
{
    const char *name = which ? "y" : "x";
    const evcl_array vectors = evi_input(call, name, request->in[which]);
    int axis;
    if (!choose_vector_axis(call, &((const evcl_cross_params *)request->params)->axes, which, vectors.ndim,
                            &axis))
        return false;
    for (int k = 0; k < 3; k++)
        components[k] = evcl_index(vectors, axis, k);
    return vectors.shape[axis] == 3 ||
           evi_fail(&call->error, EVCL_ERROR_SHAPE, "the vectors of %s have %" PRId64 " elements, not 3",
                    name, vectors.shape[axis]);
}

static bool plan_cross(evi_call *call, const evi_request *request)
{
    evcl_array x[3], y[3], z[3];
    if (!take_components(call, request, 0, x) || !take_components(call, request, 1, y))
        return false;
    for (int k = 0; k < 3; k++)
        z[k] = SUB(MUL(x[(k + 1) % 3], y[(k + 2) % 3]), MUL(x[(k + 2) % 3], y[(k + 1) % 3]));
    int axis;
    if (!choose_vector_axis(call, &((const evcl_cross_params *)request->params)->axes, 2, z->ndim + 1, &axis))
        return false;
    evcl_shape shape = evcl_shape_of(evcl_expand_dims(*z, axis));
    shape.dims[axis] = 3;
    const evcl_array result = evi_blank(call, z->dtype, shape);
    for (int k = 0; k < 3; k++)
        evi_store_into(call, evcl_index(result, axis, k), z[k]);
    return evi_give_result(call, request, result);
}

typedef struct numpy_cross_params {
    size_t size;
    evcl_axes a, b, c, all;
} numpy_cross_params;

static bool plan_numpy_cross(evi_call *call, const evi_request *request)
{
    const numpy_cross_params *given = request->params;
    evi_request general = *request;
    general.params = EVCL_PARAMS(
        cross,
        .axes = given->all.count ? given->all : EVCL_AXES(*given->a.axis, *given->b.axis, *given->c.axis));
    return plan_cross(call, &general);
}

#define PARAMS evcl_cross_params
EVI_OPERATION(cross, "linalg.cross", plan_cross, 0,
              TAKES(ARGUMENT(TYPED, "x1"), ARGUMENT(TYPED, "x2"), FIELD(AXIS, "*axis", axes)),
              "linalg.cross(first, v[3:6])", .lowers = true);
#undef PARAMS
#define PARAMS numpy_cross_params
EVI_OPERATION(numpy_cross, "cross", plan_numpy_cross, 0,
              TAKES(ARGUMENT(TYPED, "a"), ARGUMENT(TYPED, "b"), FIELD(AXIS, "?axisa=-1", a),
                    FIELD(AXIS, "axisb=-1", b), FIELD(AXIS, "axisc=-1", c), FIELD(AXIS, "axis", all)),
              "cross(first, v[3:6])", .lowers = true);

static bool plan_vdot(evi_call *call, const evi_request *request)
{
    const evcl_array x = evi_flat_input(call, "x", request->in[0]),
                     y = evi_flat_input(call, "y", request->in[1]);
    return evi_give_result(call, request, BINARY(vecdot, x, y));
}

EVI_OPERATION(vdot, "vdot", plan_vdot, 0, TAKES(ARGUMENT(TYPED, "a"), ARGUMENT(TYPED, "b")), "vdot(x, x)",
              .lowers = true);
