#include "ops/random/sampler.h"

#include "launch/task.h"
#include "ops/random/draw.h"

#include <evcl/view.h>

#define SAMPLER(suffix)                                                                         \
    {                                                                                           \
        .name = "sample_" suffix, .file = "item/samplers.cl", .needs_math = true, .heavy = true \
    }

static const evi_function functions[] = {
    [EVI_SAMPLE_GAMMA] = SAMPLER("gamma"),       [EVI_SAMPLE_LOG_GAMMA] = SAMPLER("log_gamma"),
    [EVI_SAMPLE_BETA] = SAMPLER("beta"),         [EVI_SAMPLE_STUDENT] = SAMPLER("student"),
    [EVI_SAMPLE_POISSON] = SAMPLER("poisson"),   [EVI_SAMPLE_GEOMETRIC] = SAMPLER("geometric"),
    [EVI_SAMPLE_BINOMIAL] = SAMPLER("binomial"), [EVI_SAMPLE_BELOW] = SAMPLER("below")};

/* Element i of the draw starts at block i. */
static evi_ref own_position(evi_task *task, const evcl_shape *shape, const evi_operand *start)
{
    evi_body *body = &task->kernel.body;
    evi_walk walk = {0};
    memcpy(walk.strides, evi_dense_layout(EVCL_BOOL, shape).strides, sizeof walk.strides);
    const evi_ref element =
        evi_body_cast(body, evi_task_position(task, &walk, evi_shape_count(shape)), EVCL_UINT64);
    return evi_body_binary(body, EVI_OP_ADD, evi_task_read(task, start, EVCL_UINT64), element);
}

static bool plan_sample(evi_call *call, const evi_request *request)
{
    const evi_sampler_kind sampler = (evi_sampler_kind)request->integers[0];
    const evcl_dtype dtype = request->dtype, result = sampler >= EVI_SAMPLE_POISSON ? EVCL_INT64 : dtype;
    const evcl_shape *shape = request->shapes[0];
    evi_operand stream, first, second, output, words[EVI_STREAM_LENGTH];
    if (!evi_take_stream(call, request->in[0], &stream) ||
        !evi_call_input(call, "a parameter", request->in[1], &first) ||
        !evi_call_input(call, "a parameter", request->in[2], &second) ||
        !evi_call_output(call, result, shape, &output) || !evi_check_stream_apart(call, &stream, &output))
        return false;
    if (!evi_shape_count(shape))
        return true;
    for (int i = 0; i < EVI_STREAM_LENGTH; i++)
        words[i] = (evi_operand){evcl_index(stream.view, 0, i), stream.buffer};

    evi_task task;
    evi_body *body = evi_task_begin(&task, call, shape, 0);
    evi_ref arguments[6] = {evi_body_constant(body, result, EVI_ZERO)};
    arguments[1] = evi_task_read(&task, &first, sampler >= EVI_SAMPLE_BINOMIAL ? EVCL_INT64 : dtype);
    arguments[2] = evi_task_read(&task, &second, dtype);
    arguments[3] = evi_task_read(&task, &words[EVI_STREAM_KEY], EVCL_UINT64);
    arguments[4] = own_position(&task, shape, &words[EVI_STREAM_POSITION]);
    arguments[5] = evi_task_read(&task, &words[EVI_STREAM_SUBSTREAM], EVCL_UINT64);
    const evi_ref sampled = evi_task_call(&task, &functions[sampler], dtype, arguments, EVI_COUNT(arguments));
    evi_task_write(&task, &output, evi_task_result(&task, sampled, 0));
    return evi_task_launch(&task) && evi_advance_stream(call, &stream, evi_shape_count(shape));
}

static const evi_operation sample = {
    .names = "a random draw", .plan = plan_sample, .parameters = TAKES(ARGUMENT(STREAM, "stream"))};

evcl_array evi_sample(evi_call *call, evi_sampler_kind sampler, evcl_array stream, const evcl_shape *shape,
                      evcl_dtype dtype, evcl_array first, evcl_array second)
{
    return evi_result_of(
        call, &sample,
        (evi_request){
            .in = {&stream, &first, &second}, .shapes = {shape}, .integers = {sampler}, .dtype = dtype});
}
