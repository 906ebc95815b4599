/* The kernels of a task that scans. */
#include "launch/task.h"

#include "codegen/scan_schedule.h"
#include "launch/copy.h"
#include "launch/kernel_command.h"

static bool add_phases(evi_task *task, evi_geometry geometry, const evi_operand *scratch)
{
    bool once = task->kernel.form.skeleton == EVI_SKELETON_SCAN_ONCE;
    if (once && !evi_copy(task->call, scratch, &(evi_operand){evcl_uint(0), EVI_NO_BUFFER}))
        return false;
    geometry.phase = 0;
    const uint8_t skeleton = task->kernel.form.skeleton;
    task->kernel.form.skeleton =
        (uint8_t)evi_scan_first_skeleton(&task->call->context->device.target, &task->kernel);
    if (geometry.parts > 1 && !evi_task_add_kernel(task, &geometry))
        return false;
    task->kernel.form.skeleton = skeleton;
    geometry.phase = 1;
    if (once) /* which only takes up what the first launch has left undone */
        geometry.groups = 1;
    return evi_task_add_kernel(task, &geometry);
}

bool evi_task_add_scan(evi_task *task, bool may_stream)
{
    evi_call *call = task->call;
    evi_kernel *kernel = &task->kernel;
    const evi_target *target = &call->context->device.target;
    if (kernel->body.overflowed || evi_kernel_padded_state_bytes(kernel) > EVI_MAX_SCAN_STATE_BYTES)
        return evi_fail_too_large(call);
    int last = kernel->form.stream_count - 1;
    task->loop.walks[last] = (evi_walk){0};
    const evi_geometry geometry = evi_scan_schedule(target, &task->loop, may_stream, kernel);
    evi_operand scratch;
    if (!evi_call_temporary(call, EVCL_UINT64, &EVCL_SHAPE(evi_scan_scratch_words(target, kernel, &geometry)),
                            &scratch))
        return false;
    task->operands[last] = &scratch;
    bool added = add_phases(task, geometry, &scratch);
    task->operands[last] = NULL;
    evi_call_discard(call, scratch.buffer);
    return added;
}
