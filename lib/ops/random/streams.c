/* Making streams. */
#include "launch/copy.h"
#include "ops/indexing/operands.h"
#include "ops/operation.h"
#include "ops/random/draw.h"
#include <evcl/view.h>

static bool take_new_streams(evi_call *call, const evcl_shape *shape, evi_operand *streams)
{
    if (!evi_call_output(call, EVCL_UINT64, shape, streams))
        return false;
    evi_order_stream(call, streams);
    return streams->view.dtype == EVCL_UINT64 ||
           evi_fail(&call->error, EVCL_ERROR_DTYPE, "out is %s, but a stream is uint64",
                    evcl_dtype_name(streams->view.dtype));
}

static bool plan_seed(evi_call *call, const evi_request *request)
{
    const evcl_array *seed = request->in[0];
    evi_operand key, stream;
    if (!evi_call_input(call, "seed", seed, &key))
        return false;
    if (!evi_dtype_is_integer(seed->dtype) || seed->ndim)
        return evi_fail(&call->error, seed->ndim ? EVCL_ERROR_SHAPE : EVCL_ERROR_DTYPE,
                        "seed must be one integer, but is %s of shape %s", evcl_dtype_name(seed->dtype),
                        EVI_ARRAY_SHAPE_TEXT(seed));
    const evcl_shape shape = EVCL_SHAPE(EVI_STREAM_LENGTH);
    if (!take_new_streams(call, &shape, &stream))
        return false;
    evi_task task;
    evi_body *body = evi_task_begin(&task, call, &shape, 0);
    evi_ref place = evi_task_position(&task, &(evi_walk){.strides = {1}}, EVI_STREAM_LENGTH);
    evi_ref value = evi_body_cast(body, evi_task_read(&task, &key, seed->dtype), EVCL_UINT64);
    evi_task_write(&task, &stream,
                   evi_body_where(body, evi_body_cast(body, place, EVCL_BOOL),
                                  evi_body_constant(body, EVCL_UINT64, EVI_ZERO), value));
    return evi_task_launch(&task);
}

static bool plan_split(evi_call *call, const evi_request *request)
{
    evi_operand parent, children;
    if (!evi_take_stream(call, request->in[0], &parent) ||
        !take_new_streams(call, &EVCL_SHAPE(request->integers[0], EVI_STREAM_LENGTH), &children) ||
        !evi_check_stream_apart(call, &parent, &children))
        return false;
    const evi_operand positions = evi_part_of(&children, 1, EVI_STREAM_POSITION, 1);
    const evi_operand others = {evcl_slice(children.view, 1, EVI_STREAM_KEY, EVCL_NONE, 2), children.buffer};
    return evi_draw_into(call, &others, &parent,
                         &(evi_draw){.distribution = EVI_INTEGERS, .dtype = EVCL_UINT64}) &&
           evi_copy(call, &positions, &(evi_operand){evcl_int(0), EVI_NO_BUFFER});
}

EVI_OPERATION(random_seed, "evcl.random_seed", plan_seed, 0, TAKES(ARGUMENT(ARRAY, "seed")),
              .example = "evcl.random_seed(7)");
EVI_OPERATION(random_split, "evcl.random_split|.spawn", plan_split, 0,
              TAKES(ARGUMENT(STREAM, "stream"), ARGUMENT(INTEGER, "count|n_children")),
              .example = "evcl.random_split(stream, 16)");
