/* NumPy's shorthands for joining arrays. */
#include "ops/compose.h"

#include <evcl/building.h>
#include <evcl/shaping.h>

enum {
    HORIZONTAL,
    VERTICAL,
    DEPTHWISE,
    COLUMNS
};

static evcl_array with_enough_axes(evcl_array x, int direction)
{
    if (direction == COLUMNS)
        return evi_padded_back(x, 2);
    x = evi_padded_front(x, direction == HORIZONTAL ? 1 : 2);
    return direction == DEPTHWISE ? evi_padded_back(x, 3) : x;
}

static bool plan_stacking(evi_call *call, const evi_request *request)
{
    const int direction = request->operation->variant;
    evcl_array *arrays = evi_list_input(call, request->list);
    if (!arrays)
        return false;
    for (size_t i = 0; i < request->list->count; i++)
        arrays[i] = with_enough_axes(arrays[i], direction);
    const int axis = direction == VERTICAL ? 0 : direction == DEPTHWISE ? 2 : arrays->ndim > 1;
    return evi_give_view(call, request, evi_joined(call, arrays, request->list->count, axis));
}

static const evi_parameter plain[] = {ARGUMENT(LIST, "tup"), {0}};

EVI_OPERATION(hstack, "hstack", plan_stacking, HORIZONTAL, plain, "hstack((v, v))", .lowers = true);
EVI_OPERATION(vstack, "vstack", plan_stacking, VERTICAL, plain, "vstack((m, m))", .lowers = true);
EVI_OPERATION(dstack, "dstack", plan_stacking, DEPTHWISE, plain, "dstack((m, m))", .lowers = true);
EVI_OPERATION(column_stack, "column_stack", plan_stacking, COLUMNS, plain, "column_stack((v, v))",
              .lowers = true);

static bool plan_append(evi_call *call, const evi_request *request)
{
    const evcl_axes axes = ((const evcl_append_params *)request->params)->axes;
    const evcl_array both[] = {evi_array_input(call, "x", request->in[0]),
                               evi_array_input(call, "values", request->in[1])};
    const evcl_concat_params params = {sizeof params, .axes = axes, .flatten = !axes.count};
    return evi_give_view(call, request,
                         evi_do(call, concat, .list = &(evcl_arguments){2, both}, .params = &params));
}

#define PARAMS evcl_append_params
EVI_OPERATION(append, "append", plan_append, 0,
              TAKES(ARGUMENT(TYPED, "arr"), ARGUMENT(TYPED, "values"), FIELD(AXIS, "?axis", axes)),
              "append(v, v)", .lowers = true);

/* The whole copies of x, and then the start of another. */
static bool plan_resize(evi_call *call, const evi_request *request)
{
    const evcl_shape *shape = request->shapes[0];
    evcl_array x = evi_array_input(call, "x", request->in[0]);
    if (!evi_call_ok(call) || !evi_shape_check(shape, x.dtype, &call->error))
        return false;
    const int64_t given = evi_array_size(&x), wanted = evi_shape_count(shape);
    const int64_t copies = given ? wanted / given : 0, filled = copies * given;
    const evcl_array row = evi_blank(call, x.dtype, EVCL_SHAPE(wanted));
    x = evi_reshaped(call, x, EVCL_SHAPE(given));
    evi_store_into(call, evcl_reshape(evcl_slice(row, 0, 0, filled, 1), EVCL_SHAPE(copies, given)), x);
    evi_store_into(call, evcl_slice(row, 0, filled, wanted, 1),
                   given ? evcl_slice(x, 0, 0, wanted - filled, 1) : evcl_bool(false));
    return evi_give_result(call, request, evcl_reshape(row, *shape));
}

EVI_OPERATION(resize, "resize", plan_resize, 0, TAKES(ARGUMENT(TYPED, "a"), ARGUMENT(SHAPE, "new_shape")),
              "resize(v, (8, 16))", .lowers = true, .gives_arrays = true);
