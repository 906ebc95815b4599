/* The maximum and the mean of windows over the last two axes. */
#include "ops/networks/layer.h"

#include "codegen/schedule.h"
#include "ops/indexing/operands.h"
#include "ops/operation.h"

#include <evcl/networks.h>
#include <evcl/view.h>

#include <inttypes.h>

enum {
    MAXIMUM,
    MEAN
};

typedef struct pooling {
    int64_t window[2], stride[2], padding[2];
    bool mean;
} pooling;

static bool read_params(evi_call *call, const evi_request *request, pooling *pool)
{
    const evcl_pool2d_params *params = request->params;
    *pool = (pooling){.mean = request->operation->variant == MEAN};
    if (!request->shapes[0]->ndim)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "window must be one number or two, but has 0");
    if (!evi_layer_pair(call, "window", request->shapes[0], 1, pool->window))
        return false;
    memcpy(pool->stride, pool->window, sizeof pool->stride);
    return evi_layer_pair(call, "stride", &params->stride, 1, pool->stride) &&
           evi_layer_pair(call, "padding", &params->padding, 0, pool->padding);
}

static bool find_shape(evi_call *call, const pooling *pool, const evcl_array *x, evcl_shape *shape)
{
    *shape = evi_array_shape(x);
    if (x->ndim < 2 || !x->shape[x->ndim - 2] || !x->shape[x->ndim - 1])
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "x has shape %s, but needs two last axes that are not empty",
                        EVI_ARRAY_SHAPE_TEXT(x));
    for (int axis = 0; axis < 2; axis++) {
        int64_t *length = &shape->dims[x->ndim - 2 + axis];
        if (pool->padding[axis] > pool->window[axis] / 2)
            return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                            "padding %" PRId64 " is more than half of a window of %" PRId64,
                            pool->padding[axis], pool->window[axis]);
        if (!evi_layer_count_windows(call, *length, pool->window[axis], pool->stride[axis],
                                     pool->padding[axis], length))
            return false;
    }
    return true;
}

/* The same elements in four axes, or a failed array if the first ones do not merge. */
static evcl_array as_images(const evcl_array *view)
{
    const int64_t *sides = view->shape + view->ndim - 2, planes = view->ndim > 2 ? sides[-1] : 1;
    return evcl_reshape(
        *view, EVCL_SHAPE(evi_array_size(view) / planes / sides[0] / sides[1], planes, sides[0], sides[1]));
}

static bool merges(const evi_operand *operand)
{
    return !(as_images(&operand->view).flags & EVCL_ARRAY_FAILED);
}

static bool launch(evi_call *call, const pooling *pool, evi_operand in, evi_operand out)
{
    static const char *const strides[][4] = {
        {"in_image_stride", "in_plane_stride", "in_y_stride", "in_x_stride"},
        {"out_image_stride", "out_plane_stride", "out_y_stride", "out_x_stride"}};
    static const char *const names[][5] = {{"height", "out_height", "window_y", "step_y", "padding_y"},
                                           {"width", "out_width", "window_x", "step_x", "padding_x"}};
    const evi_target *target = &call->context->device.target;
    in.view = as_images(&in.view);
    out.view = as_images(&out.view);
    const int64_t *shape = out.view.shape, stretches = target->gpu_schedule ? shape[3] : 1;
    const int64_t items = shape[0] * shape[1] * shape[2] * stretches;
    const int group_size = evi_schedule_group_size(target);
    evi_routine routine;
    evi_routine_begin(&routine, call, "networks/pool.cl", group_size);
    evi_routine_dtype(&routine, "element", in.view.dtype, 1);
    evi_routine_constant(&routine, "MEAN", pool->mean);
    evi_routine_input(&routine, "in", &in);
    evi_routine_output(&routine, "out", &out);
    evi_layer_strides(&routine, strides[0], &in);
    evi_layer_strides(&routine, strides[1], &out);
    for (int axis = 0; axis < 2; axis++) {
        const int64_t values[] = {in.view.shape[2 + axis], shape[2 + axis], pool->window[axis],
                                  pool->stride[axis], pool->padding[axis]};
        for (size_t i = 0; i < EVI_COUNT(values); i++)
            evi_routine_number(&routine, names[axis][i], values[i]);
    }
    evi_routine_number(&routine, "planes", shape[1]);
    evi_routine_number(&routine, "stretches", stretches);
    evi_routine_number(&routine, "stretch", shape[3] / stretches);
    evi_routine_number(&routine, "items", items);
    return evi_routine_launch(&routine, evi_blocks_of(items, group_size));
}

static bool plan_pool(evi_call *call, const evi_request *request)
{
    pooling pool;
    evi_operand x, out, result;
    evcl_shape shape;
    evcl_dtype dtype;
    if (!evi_call_input(call, "x", request->in[0], &x) || !read_params(call, request, &pool) ||
        !find_shape(call, &pool, &x.view, &shape) || !evi_layer_dtype(call, request->in, 1, &dtype))
        return false;
    dtype = pool.mean ? dtype : x.view.dtype;
    if (!evi_call_output(call, dtype, &shape, &out))
        return false;
    if (!evi_array_size(&out.view) || call->inferring)
        return true;
    return ((x.view.dtype == dtype && merges(&x)) || evi_set_aside(call, &x, dtype)) &&
           (merges(&out) ? evi_layer_result(call, &out, dtype, &x, 1, &result)
                         : evi_call_temporary(call, dtype, &shape, &result)) &&
           launch(call, &pool, x, result) && evi_layer_deliver(call, &out, &result);
}

#define PARAMS evcl_pool2d_params
#define WINDOWS                                                                                         \
    TAKES(ARGUMENT(TYPED, "x"), ARGUMENT(SHAPE, "window|kernel_size"), FIELD(SHAPE, "?stride", stride), \
          FIELD(SHAPE, "padding", padding))

EVI_OPERATION(max_pool2d, "evcl.max_pool2d", plan_pool, MAXIMUM, WINDOWS,
              .example = "evcl.max_pool2d(m, 3, stride=2, padding=1)");
EVI_OPERATION(mean_pool2d, "evcl.mean_pool2d", plan_pool, MEAN, WINDOWS, .example = "evcl.mean_pool2d(m, 2)");
