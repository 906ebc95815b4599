/* Repeating each element its own number of times: a scan of the numbers, a search and a gather. */
#include "base/scalar.h"
#include "launch/device_checks.h"
#include "ops/indexing/lengths.h"
#include "ops/indexing/operands.h"
#include "ops/indexing/picks.h"
#include "ops/operation.h"
#include "ops/scan/scan.h"
#include "ops/shaping/assembly.h"
#include "ops/shaping/shaping.h"

typedef struct repetition {
    evcl_repeat_params params;
    evi_operand x, repeats;
    int axis;
    evi_operand ends;  /* of each element's run in the result */
    evi_operand total; /* 0-d */
} repetition;

static bool lower_to_row(evi_call *call, evi_operand *x)
{
    const evcl_array whole = evi_nested_array(x), row = evi_as_row(call, &whole);
    *x = evi_nested_operand(&row);
    return evi_call_ok(call);
}

static bool take_operands(repetition *work, evi_call *call, const evi_request *request, bool lowering)
{
    const evcl_array *x = request->in[0], *repeats = request->in[1];
    work->params = *(const evcl_repeat_params *)request->params;
    if (!evi_call_input(call, "x", x, &work->x) ||
        !evi_call_input(call, "repeats", repeats, &work->repeats) ||
        !(work->params.axes.count && x->ndim ? lowering || evi_keep_in_memory(call, &work->x)
                                             : (lowering ? lower_to_row : evi_flatten)(call, &work->x)) ||
        !evi_choose_axis(call, &work->params.axes, 0, work->x.view.ndim, &work->axis))
        return false;
    if (evi_dtype_is_inexact(repeats->dtype))
        return evi_fail(&call->error, EVCL_ERROR_DTYPE, "repeats must be integers, but are %s",
                        evcl_dtype_name(repeats->dtype));
    const evcl_shape row = EVCL_SHAPE(work->x.view.shape[work->axis]);
    return evi_broadcasts_to(repeats, &row) ||
           evi_fail(&call->error, EVCL_ERROR_SHAPE, "repeats, of shape %s, does not broadcast to shape %s",
                    EVI_ARRAY_SHAPE_TEXT(repeats), EVI_SHAPE_TEXT(&row));
}

static bool find_ends(repetition *work, evi_call *call, bool reports)
{
    int64_t runs = work->x.view.shape[work->axis];
    if (!evi_call_temporary(call, EVCL_INT64, &EVCL_SHAPE(runs), &work->ends))
        return false;
    evi_task task;
    evi_body *body = evi_task_begin(&task, call, &EVCL_SHAPE(runs), 0);
    evi_ref times = evi_task_read(&task, &work->repeats, EVCL_INT64);
    if (reports)
        evi_task_report_if(&task, evi_body_unary(&task.kernel.body, EVI_OP_SIGNBIT, times),
                           EVI_FAULT_NEGATIVE, times, 0);
    /* No memory holds a result that the upper bound cuts short, and under it the sum cannot wrap. */
    times =
        evi_body_binary(body, EVI_OP_MINIMUM, times, evi_task_integer(&task, INT64_MAX / EVI_MAX(runs, 1)));
    evi_task_write(
        &task, &work->ends,
        evi_body_binary(body, EVI_OP_MAXIMUM, times, evi_body_constant(body, EVCL_INT64, EVI_ZERO)));
    return evi_task_launch(&task) && evi_fold_all(call, &work->ends, EVCL_INT64, EVI_OP_ADD, &work->total) &&
           evi_accumulate(call, &work->ends, &work->ends,
                          &(evi_scan){.op = EVI_OP_ADD, .dtype = EVCL_INT64, .axes = 1});
}

static bool gather_runs(const repetition *work, evi_call *call, int64_t length, evi_operand *output)
{
    static const evi_function find_run = {.name = "find_run", .file = "item/runs.cl"};
    evi_operand sources;
    evi_picks picks;
    if (!evi_call_temporary(call, EVCL_INT64, &EVCL_SHAPE(length), &sources) ||
        !evi_picks_on_axes(&picks, call, &work->x, UINT32_C(1) << work->axis, &sources, work->axis) ||
        !evi_call_output(call, work->x.view.dtype, &picks.shape, output))
        return false;
    evi_task task;
    evi_task_begin(&task, call, &EVCL_SHAPE(length), 0);
    const evi_ref arguments[] = {evi_task_position(&task, &(evi_walk){.strides = {1}}, INT64_MAX),
                                 evi_task_pointer(&task, &work->ends, false),
                                 evi_task_integer(&task, work->ends.view.shape[0])};
    evi_ref search = evi_task_call(&task, &find_run, EVCL_INT64, arguments, EVI_COUNT(arguments));
    evi_task_write(&task, &sources, evi_task_result(&task, search, 0));
    picks.silent = true; /* places to spare lie past the last run */
    return evi_task_launch(&task) && evi_gather(call, output, &picks);
}

static bool repeat_evenly(const repetition *work, evi_call *call)
{
    if (evi_is_variable(&work->repeats.view))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "repeats decides the shape, so it cannot be a variable; use evcl_repeat_bounded");
    evi_wide_integer given = evi_scalar_integer(&work->repeats.view);
    int64_t times[EVCL_MAX_DIMS];
    for (int axis = 0; axis < EVCL_MAX_DIMS; axis++)
        times[axis] = axis == work->axis ? (int64_t)given : 1;
    return given > INT64_MAX ? evi_fail_too_long(call) : evi_replicate(call, &work->x, times, true);
}

static bool check_unbounded(evi_call *call, const repetition *work)
{
    return !work->params.capacity ||
           evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "params.capacity is only for evcl_repeat_bounded");
}

static bool plan_repeat(evi_call *call, const evi_request *request)
{
    repetition work;
    evi_operand output;
    int64_t length;
    return take_operands(&work, call, request, false) && check_unbounded(call, &work) &&
           evi_call_check_not_recording(call) && find_ends(&work, call, false) &&
           evi_fetch_unless_negative(call, &work.total, &work.repeats, &length) &&
           gather_runs(&work, call, length, &output);
}

static bool lower_repeat(evi_call *call, const evi_request *request)
{
    repetition work;
    if (!evi_is_scalar(request->in[1]))
        return evi_perform_whole(call, request, plan_repeat);
    return take_operands(&work, call, request, true) && check_unbounded(call, &work) &&
           repeat_evenly(&work, call);
}

static bool plan_repeat_bounded(evi_call *call, const evi_request *request)
{
    repetition work;
    evi_operand output;
    int64_t capacity;
    return take_operands(&work, call, request, false) &&
           evi_choose_capacity(call, work.params.capacity, work.axis, &capacity) &&
           find_ends(&work, call, true) && gather_runs(&work, call, capacity, &output) &&
           evi_give_count(call, request->out[1], &work.total, &output);
}

#define PARAMS evcl_repeat_params
EVI_OPERATION(repeat, "repeat|.repeat", lower_repeat, 0,
              TAKES(ARGUMENT(ARRAY, "x|a"), ARGUMENT(ARRAY, "repeats"), FIELD(AXIS, "?axis", axes)),
              .example = "repeat(v, n)", .lowers = true);
EVI_OPERATION(repeat_bounded, "evcl.repeat_bounded", plan_repeat_bounded, 0,
              TAKES(ARGUMENT(ARRAY, "x"), ARGUMENT(ARRAY, "repeats"), FIELD(COUNT, "capacity", capacity),
                    FIELD(AXIS, "?axis", axes)),
              "evcl.repeat_bounded(v, n, 256)", .results = "values|count");
