#include "ops/networks/attention.h"

#include "launch/copy.h"
#include "ops/indexing/operands.h"
#include "ops/operation.h"

#include <evcl/networks.h>
#include <evcl/view.h>

#include <float.h>
#include <math.h>

static const char *const names[] = {"query", "key", "value"};

static int64_t from_end(const evcl_array *array, int place)
{
    return array->shape[array->ndim - place];
}

static bool find_shape(evi_call *call, const evcl_array *const *in, evcl_shape *shape)
{
    *shape = EVCL_SHAPE_0D;
    for (int i = 0; i < EVI_ATTENDED; i++) {
        evcl_array heads = *in[i];
        evi_error unreported;
        evi_error_init(&unreported, NULL);
        if ((heads.ndim -= 2) < 0)
            return evi_fail(&call->error, EVCL_ERROR_SHAPE, "%s has shape %s, but needs at least two axes",
                            names[i], EVI_ARRAY_SHAPE_TEXT(in[i]));
        if (!evi_broadcast_with(shape, &heads, &unreported))
            return evi_fail(
                &call->error, EVCL_ERROR_SHAPE, "the leading axes of shapes %s, %s and %s do not broadcast",
                EVI_ARRAY_SHAPE_TEXT(in[0]), EVI_ARRAY_SHAPE_TEXT(in[1]), EVI_ARRAY_SHAPE_TEXT(in[2]));
    }
    if (from_end(in[EVI_QUERY], 1) != from_end(in[EVI_KEY], 1))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "query and key have shapes %s and %s, whose last axes differ",
                        EVI_ARRAY_SHAPE_TEXT(in[EVI_QUERY]), EVI_ARRAY_SHAPE_TEXT(in[EVI_KEY]));
    if (from_end(in[EVI_KEY], 2) != from_end(in[EVI_VALUE], 2))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "key and value have shapes %s and %s, whose numbers of rows differ",
                        EVI_ARRAY_SHAPE_TEXT(in[EVI_KEY]), EVI_ARRAY_SHAPE_TEXT(in[EVI_VALUE]));
    shape->dims[shape->ndim++] = from_end(in[EVI_QUERY], 2);
    shape->dims[shape->ndim++] = from_end(in[EVI_VALUE], 1);
    return true;
}

static void merge_heads(const evi_attention *attention, evi_loop *loop)
{
    const evcl_array *out = &attention->arrays[EVI_ATTENDED].view;
    loop->rank = out->ndim - 2;
    loop->walk_count = EVI_ATTENTION_ARRAYS;
    memcpy(loop->shape, out->shape, sizeof out->shape);
    for (int i = 0; i < EVI_ATTENTION_ARRAYS; i++) {
        loop->walks[i].offset = attention->arrays[i].view.offset;
        evi_broadcast_strides(&attention->arrays[i].view, out->ndim, loop->walks[i].strides);
    }
    evi_loop_simplify(loop, 0, false, (const int[]){EVI_ATTENDED, EVI_KEY}, 2);
}

/* Gives the view the last axes of the loop in place of its leading ones, at one place of any others. */
static void follow_heads(evcl_array *view, const evi_loop *loop, const evi_walk *walk, int64_t place)
{
    const evcl_array old = *view;
    view->ndim = EVI_HEAD_AXES + 2;
    view->offset = walk->offset;
    for (int axis = 0; axis < view->ndim; axis++) {
        int from = axis - EVI_HEAD_AXES + (axis < EVI_HEAD_AXES ? loop->rank : old.ndim - 2);
        view->shape[axis] = axis >= EVI_HEAD_AXES ? old.shape[from] : from < 0 ? 1 : loop->shape[from];
        view->strides[axis] = axis >= EVI_HEAD_AXES ? old.strides[from] : from < 0 ? 0 : walk->strides[from];
    }
    for (int axis = loop->rank - EVI_HEAD_AXES - 1; axis >= 0; place /= loop->shape[axis--])
        view->offset += place % loop->shape[axis] * walk->strides[axis];
}

/* Heads with one query each that share their keys and values are one head with many, which reads those once.
 */
static void gather_lone_queries(evi_attention *attention)
{
    evcl_array *query = &attention->arrays[EVI_QUERY].view, *out = &attention->arrays[EVI_ATTENDED].view;
    for (int axis = 0; axis < EVI_HEAD_AXES && !attention->causal; axis++) {
        if (out->shape[EVI_ROWS] > 1 || attention->arrays[EVI_KEY].view.strides[axis] ||
            attention->arrays[EVI_VALUE].view.strides[axis])
            continue;
        query->shape[EVI_ROWS] = out->shape[EVI_ROWS] = out->shape[axis];
        query->strides[EVI_ROWS] = query->strides[axis];
        out->strides[EVI_ROWS] = out->strides[axis];
        for (int i = 0; i < EVI_ATTENTION_ARRAYS; i++)
            attention->arrays[i].view.shape[axis] = 1;
    }
}

static bool attend(evi_call *call, const evi_attention *attention)
{
    evi_loop loop;
    merge_heads(attention, &loop);
    const int64_t launches = evi_loop_count(&loop, 0, EVI_MAX(loop.rank - EVI_HEAD_AXES, 0));
    for (int64_t place = 0; place < launches; place++) {
        evi_attention part = *attention;
        for (int i = 0; i < EVI_ATTENTION_ARRAYS; i++)
            follow_heads(&part.arrays[i].view, &loop, &loop.walks[i], place);
        gather_lone_queries(&part);
        if (!evi_attention_launch(call, &part))
            return false;
    }
    return true;
}

static bool plan_attention(evi_call *call, const evi_request *request)
{
    const evcl_attention_params *params = request->params;
    evi_attention attention = {.scale = params->scale, .causal = params->causal};
    evi_operand *arrays = attention.arrays, out;
    evcl_shape shape;
    evcl_dtype dtype = request->dtype; /* only evi_attend() names one */
    for (int i = 0; i < EVI_ATTENDED; i++)
        if (!evi_call_input(call, names[i], request->in[i], &arrays[i]))
            return false;
    if (!find_shape(call, request->in, &shape) ||
        (!dtype && !evi_layer_dtype(call, request->in, EVI_ATTENDED, &dtype)) ||
        !evi_call_output(call, dtype, &shape, &out))
        return false;
    if (!(fabs(params->scale) <= (dtype == EVCL_FLOAT64 ? DBL_MAX : FLT_MAX)))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "scale must be finite in the dtype of the sums");
    if (!evi_array_size(&out.view) || call->inferring)
        return true;
    if (!from_end(request->in[EVI_KEY], 2))
        return evi_copy(call, &out, &(evi_operand){evcl_bool(false), EVI_NO_BUFFER});
    if (attention.scale == 0)
        attention.scale = 1 / sqrt((double)EVI_MAX(from_end(request->in[EVI_KEY], 1), 1));
    for (int i = 0; i < EVI_ATTENDED; i++)
        if (!evi_layer_convert(call, &arrays[i], dtype))
            return false;
    return evi_layer_result(call, &out, dtype, arrays, EVI_ATTENDED, &arrays[EVI_ATTENDED]) &&
           attend(call, &attention) && evi_layer_deliver(call, &out, &arrays[EVI_ATTENDED]);
}

bool evi_attend(evi_call *call, const evcl_array *arrays, evcl_dtype dtype, double scale)
{
    const evcl_attention_params params = {.size = sizeof params, .scale = scale};
    return plan_attention(call,
                          &(evi_request){.in = {&arrays[EVI_QUERY], &arrays[EVI_KEY], &arrays[EVI_VALUE]},
                                         .dtype = dtype,
                                         .params = &params});
}

#define PARAMS evcl_attention_params
EVI_OPERATION(attention, "evcl.attention", plan_attention, 0,
              TAKES(ARGUMENT(TYPED, "query"), ARGUMENT(TYPED, "key"), ARGUMENT(TYPED, "value"),
                    FIELD(NONZERO, "*scale", scale), FIELD(FLAG, "causal|is_causal", causal)),
              .example = "evcl.attention(m, m, m, causal=True)");
