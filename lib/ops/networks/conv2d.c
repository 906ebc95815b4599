/* conv2d and its two gradients, each as correlations of views. */
#include "ops/networks/correlation.h"

#include "launch/copy.h"
#include "ops/operation.h"

#include <evcl/networks.h>
#include <evcl/view.h>

#include <inttypes.h>

/* The three arrays of a convolution. Each operation computes one of them from the other two. */
typedef enum role {
    X,
    WEIGHT,
    Y,
    ROLES
} role;

typedef struct convolution {
    int64_t stride[2], padding[2], dilation[2], groups;
    evcl_shape shapes[ROLES];
    evi_operand arrays[ROLES];
} convolution;

static const char *const names[ROLES] = {"x", "weight", "gradient"};

static bool read_params(evi_call *call, const evcl_conv2d_params *params, convolution *conv)
{
    *conv =
        (convolution){.stride = {1, 1}, .dilation = {1, 1}, .groups = params->groups ? params->groups : 1};
    return evi_layer_pair(call, "stride", &params->stride, 1, conv->stride) &&
           evi_layer_pair(call, "padding", &params->padding, 0, conv->padding) &&
           evi_layer_pair(call, "dilation", &params->dilation, 1, conv->dilation) &&
           (conv->groups > 0 || evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                                         "groups is %" PRId64 ", but must be positive", conv->groups));
}

static bool check_sides(evi_call *call, const char *name, const evcl_shape *shape)
{
    if (shape->ndim != 4)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "%s must have 4 axes, but has %d", name, shape->ndim);
    for (int axis = 0; axis < 4; axis++)
        if (shape->dims[axis] < 0 || shape->dims[axis] > EVI_LONGEST_SIDE)
            return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                            "%s has shape %s, but lengths must be from 0 to 2^30", name,
                            EVI_SHAPE_TEXT(shape));
    return true;
}

/* Sets the shape of Y from the other two. */
static bool find_shape(evi_call *call, convolution *conv)
{
    if (!check_sides(call, names[X], &conv->shapes[X]) ||
        !check_sides(call, names[WEIGHT], &conv->shapes[WEIGHT]))
        return false;
    const int64_t *x = conv->shapes[X].dims, *weight = conv->shapes[WEIGHT].dims;
    if (x[1] % conv->groups || weight[0] % conv->groups)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "%" PRId64 " groups must divide both the %" PRId64 " channels and the %" PRId64
                        " filters",
                        conv->groups, x[1], weight[0]);
    if (x[1] / conv->groups != weight[1])
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "x has %" PRId64 " channels in each group, but a weight of shape %s takes %" PRId64,
                        x[1] / conv->groups, EVI_SHAPE_TEXT(&conv->shapes[WEIGHT]), weight[1]);
    if (!weight[2] || !weight[3])
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "a weight of shape %s has no taps",
                        EVI_SHAPE_TEXT(&conv->shapes[WEIGHT]));
    conv->shapes[Y] = EVCL_SHAPE(x[0], weight[0], 0, 0);
    for (int axis = 0; axis < 2; axis++)
        if (!evi_layer_count_windows(call, x[2 + axis], (weight[2 + axis] - 1) * conv->dilation[axis] + 1,
                                     conv->stride[axis], conv->padding[axis],
                                     &conv->shapes[Y].dims[2 + axis]))
            return false;
    return true;
}

/* The array with the groups as a new first axis, and with its own first two axes swapped or not. */
static evi_operand by_groups(const convolution *conv, role which, bool swapped)
{
    evi_operand operand = conv->arrays[which];
    evcl_array *view = &operand.view;
    const int shared = which == WEIGHT ? 1 : 2;
    *view = evcl_expand_dims(*view, 0);
    view->shape[0] = conv->groups;
    view->shape[shared] /= conv->groups;
    view->strides[0] = view->shape[shared] * view->strides[shared];
    if (swapped)
        *view = evcl_permute_dims(*view, EVCL_AXES(0, 2, 1, 3, 4));
    return operand;
}

static bool fill_with_zeros(evi_call *call, const evi_operand *out)
{
    return evi_copy(call, out, &(evi_operand){evcl_bool(false), EVI_NO_BUFFER});
}

/* The weight's gradient is a convolution too: images and channels trade places, as do stride and dilation. */
static bool correlate_x(evi_call *call, const convolution *conv, role result)
{
    const bool swapped = result == WEIGHT;
    evi_correlation c = {by_groups(conv, X, swapped), by_groups(conv, swapped ? Y : WEIGHT, swapped),
                         by_groups(conv, result, swapped), .taps_innermost = swapped};
    for (int axis = 0; axis < 2; axis++) {
        c.start[axis] = -conv->padding[axis];
        c.step[axis] = swapped ? conv->dilation[axis] : conv->stride[axis];
        c.dilation[axis] = swapped ? conv->stride[axis] : conv->dilation[axis];
    }
    return evi_correlation_launch(call, c);
}

/* After how many taps one meets the same places of x again. */
static int64_t period_of(const convolution *conv, int axis)
{
    int64_t divisor = conv->stride[axis];
    for (int64_t rest = conv->dilation[axis]; rest;) {
        const int64_t next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    return conv->stride[axis] / divisor;
}

/* Narrows the correlation to the places of x that `tap` meets. False if there are none. */
static bool take_phase(evi_correlation *c, const convolution *conv, int axis, int64_t tap)
{
    const int64_t stride = conv->stride[axis], period = period_of(conv, axis);
    const int64_t reach = tap * conv->dilation[axis] - conv->padding[axis];
    const int64_t first = (reach % stride + stride) % stride;
    c->out.view = evcl_slice(c->out.view, 3 + axis, first, EVCL_NONE, stride);
    c->filter.view = evcl_slice(c->filter.view, 3 + axis, tap, EVCL_NONE, period);
    c->start[axis] = (first - reach) / stride;
    c->step[axis] = 1;
    c->dilation[axis] = -conv->dilation[axis] * period / stride;
    return c->out.view.shape[3 + axis] > 0;
}

/* Places of x that are a stride apart meet the same taps. Each such phase is a correlation of its own, so
 * that no zeros are multiplied. */
static bool correlate_phases(evi_call *call, const convolution *conv)
{
    int64_t phases[2];
    for (int axis = 0; axis < 2; axis++)
        phases[axis] = EVI_MIN(period_of(conv, axis), conv->shapes[WEIGHT].dims[2 + axis]);
    if ((phases[0] < conv->stride[0] || phases[1] < conv->stride[1]) &&
        !fill_with_zeros(call, &conv->arrays[X]))
        return false;
    for (int64_t phase = 0; phase < phases[0] * phases[1]; phase++) {
        evi_correlation c = {.in = by_groups(conv, Y, false),
                             .filter = by_groups(conv, WEIGHT, true),
                             .out = by_groups(conv, X, false)};
        if (take_phase(&c, conv, 0, phase / phases[1]) && take_phase(&c, conv, 1, phase % phases[1]) &&
            !evi_correlation_launch(call, c))
            return false;
    }
    return true;
}

static bool plan_convolution(evi_call *call, const evi_request *request)
{
    const role result = (role)request->operation->variant;
    const role given[2] = {result == Y ? X : Y, result == WEIGHT ? X : WEIGHT};
    convolution conv;
    evi_operand inputs[2], out;
    evcl_dtype dtype;
    if (!read_params(call, request->params, &conv))
        return false;
    for (int i = 0; i < 2; i++) {
        if (!evi_call_input(call, names[given[i]], request->in[i], &inputs[i]))
            return false;
        conv.shapes[given[i]] = evi_array_shape(request->in[i]);
    }
    if (result != Y)
        conv.shapes[result] = *request->shapes[0];
    if (!find_shape(call, &conv))
        return false;
    if (result != Y && !evi_array_has_shape(request->in[0], &conv.shapes[Y]))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "gradient has shape %s, but the convolution gives %s",
                        EVI_ARRAY_SHAPE_TEXT(request->in[0]), EVI_SHAPE_TEXT(&conv.shapes[Y]));
    if (!evi_layer_dtype(call, request->in, 2, &dtype) ||
        !evi_call_output(call, dtype, &conv.shapes[result], &out))
        return false;
    if (call->inferring)
        return true;
    if (!evi_array_size(&out.view) || !evi_array_size(request->in[0]) || !evi_array_size(request->in[1]))
        return fill_with_zeros(call, &out);
    for (int i = 0; i < 2; i++) {
        if (!evi_layer_convert(call, &inputs[i], dtype))
            return false;
        conv.arrays[given[i]] = inputs[i];
    }
    return evi_layer_result(call, &out, dtype, inputs, 2, &conv.arrays[result]) &&
           (result == X ? correlate_phases(call, &conv) : correlate_x(call, &conv, result)) &&
           evi_layer_deliver(call, &out, &conv.arrays[result]);
}

#define PARAMS evcl_conv2d_params
#define GEOMETRY                                                                                           \
    FIELD(SHAPE, "?stride", stride), FIELD(SHAPE, "padding", padding), FIELD(SHAPE, "dilation", dilation), \
        FIELD(COUNT, "groups", groups)

EVI_OPERATION(conv2d, "evcl.conv2d", plan_convolution, Y,
              TAKES(ARGUMENT(TYPED, "x"), ARGUMENT(TYPED, "weight"), GEOMETRY),
              .example = "evcl.conv2d(m.reshape(1, 4, 8, 8), m.reshape(16, 4, 2, 2), padding=1)");
EVI_OPERATION(conv2d_input_gradient, "evcl.conv2d_input_gradient", plan_convolution, X,
              TAKES(ARGUMENT(TYPED, "gradient"), ARGUMENT(TYPED, "weight"), ARGUMENT(SHAPE, "shape"),
                    GEOMETRY),
              .example = "evcl.conv2d_input_gradient(m.reshape(1, 16, 4, 4), m.reshape(16, 4, 2, 2), "
                         "(1, 4, 8, 8), stride=2)");
EVI_OPERATION(conv2d_weight_gradient, "evcl.conv2d_weight_gradient", plan_convolution, WEIGHT,
              TAKES(ARGUMENT(TYPED, "gradient"), ARGUMENT(TYPED, "x"), ARGUMENT(SHAPE, "shape"), GEOMETRY),
              .example = "evcl.conv2d_weight_gradient(m.reshape(1, 16, 4, 4), m.reshape(1, 4, 8, 8), "
                         "(16, 4, 2, 2), stride=2)");
