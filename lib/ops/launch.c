/* From a task to commands: safe overlap, the stages of a long reduction, and the kernels' arguments. */
#include "ops/task.h"

#include "codegen/arguments.h"
#include "ops/copy.h"

#include <string.h>

/* Tells a recording where a replay can put other arrays and scalars into the next command. */
static bool note_for_replay(const evi_task *task, size_t first_word)
{
    evi_step *step = task->call->step;
    bool noted = evi_vector_push(&step->relocations, (evi_relocation){.command = task->call->commands.count,
                                                                      .structure = task->kernel});
    for (int word = 0; noted && word < task->kernel.form.scalar_words; word++) {
        evi_variable_use use = task->variables[word];
        use.word = first_word + evi_argument_scalar_word(&task->kernel, word);
        noted = !use.given || evi_vector_push(&step->variables, use);
    }
    return noted;
}

static bool add_kernel(evi_task *task, const evi_geometry *geometry)
{
    evi_call *call = task->call;
    const evi_device *device = &call->context->device;
    evi_kernel *kernel = &task->kernel;
    evi_schedule_access(&device->target, &task->loop, kernel);
    evi_command command = {.kind = EVI_COMMAND_KERNEL,
                           .first_word = call->words.count,
                           .word_count = evi_argument_words(kernel),
                           .groups = (size_t)geometry->groups,
                           .group_size = (size_t)evi_schedule_group_size(&device->target)};
    for (int s = 0; s < kernel->form.stream_count; s++)
        if (task->operands[s])
            command.buffers[command.buffer_count++] = task->operands[s]->buffer;
    if (kernel->body.overflowed ||
        (command.word_count + (size_t)command.buffer_count) * sizeof(uint64_t) > device->largest_arguments)
        return evi_fail(&call->error, EVCL_ERROR_UNSUPPORTED,
                        "the operation has too many operands, axes or steps for one kernel");
    if (!evi_vector_reserve(&call->words, command.word_count) ||
        (call->step && !note_for_replay(task, command.first_word)))
        return evi_fail_host_memory(&call->error);
    evi_arguments_pack(call->words.items + call->words.count, kernel, geometry, &task->loop, task->scalars);
    call->words.count += command.word_count;
    command.kernel = evi_programs_get(call->context, kernel, &call->error);
    return evi_call_add_command(call, &command);
}

static void follow_by_merging(evi_kernel *kernel)
{
    for (int f = 0; f < kernel->form.field_count; f++)
        kernel->fields[f].follow = kernel->fields[f].merge;
}

/* Drops the nodes that nothing uses, so that equal stages of different operations share a kernel. */
static void prune(evi_kernel *kernel)
{
    evi_ref *roots[EVI_MAX_STREAMS + 4 * EVI_MAX_FIELDS];
    int count = 0;
    for (int s = 0; s < kernel->form.stream_count; s++)
        if (kernel->streams[s].role == EVI_ROLE_WRITE)
            roots[count++] = &kernel->streams[s].value;
    for (evi_field *field = kernel->fields; field < kernel->fields + kernel->form.field_count; field++) {
        roots[count++] = &field->element;
        roots[count++] = &field->neutral;
        roots[count++] = &field->follow;
        roots[count++] = &field->merge;
    }
    evi_body_prune(&kernel->body, roots, count);
}

/* Makes `task` a copy of `whole` with only the streams that are written, or only the others. The others
 * keep their order, and the nodes that name them are renumbered. */
static void copy_task(evi_task *task, const evi_task *whole, bool written)
{
    *task = *whole;
    task->kernel.form.stream_count = 0;
    for (int s = 0; s < whole->kernel.form.stream_count; s++) {
        const evi_stream *stream = &whole->kernel.streams[s];
        if ((stream->role == EVI_ROLE_WRITE) != written)
            continue;
        int copy = evi_task_add_stream(task, stream->role, stream->dtype, whole->operands[s]);
        task->kernel.streams[copy] = *stream;
        task->loop.walks[copy] = whole->loop.walks[s];
        for (int n = 0; n < whole->kernel.body.count; n++) {
            const evi_expression *node = &whole->kernel.body.nodes[n];
            if ((node->op == EVI_OP_LOAD || node->op == EVI_OP_POSITION) && node->arguments[0] == s)
                task->kernel.body.nodes[n].arguments[0] = (evi_ref)copy;
        }
    }
}

/* Partial results lie so that the next stage reads them as this one read its input: parts innermost for rows,
 * and outermost for columns. */
static evi_walk partials_walk(const evi_task *task, int64_t parts)
{
    bool rows = task->kernel.form.skeleton == EVI_SKELETON_REDUCE_ROWS;
    evi_walk walk = {0};
    int64_t stride = rows ? parts : 1;
    for (int axis = task->loop.kept - 1; axis >= 0; axis--) {
        walk.strides[axis] = stride;
        stride *= task->loop.shape[axis];
    }
    walk.strides[task->loop.kept] = rows ? 1 : stride;
    return walk;
}

/* Launches the stage that leaves a state for each part in `partials`, and turns the task into the reduction
 * of those. Work-groups cannot wait for each other, so that takes another kernel. */
static bool split_off_stage(evi_task *task, const evi_geometry *geometry, evi_operand *partials)
{
    const evi_walk walk = partials_walk(task, geometry->parts);
    const evcl_shape size = EVCL_SHAPE(evi_loop_count(&task->loop, 0, task->loop.kept), geometry->parts);
    evi_task first, rest;
    copy_task(&first, task, false);
    copy_task(&rest, task, true);
    rest.loop.rank = rest.loop.kept + 1;
    rest.loop.shape[rest.loop.kept] = geometry->parts;
    for (int f = 0; f < task->kernel.form.field_count; f++) {
        evcl_dtype dtype = evi_body_dtype(&task->kernel.body, task->kernel.fields[f].element);
        if (!evi_call_temporary(task->call, dtype, &size, &partials[f]))
            return false;
        int written = evi_task_add_stream(&first, EVI_ROLE_WRITE, dtype, &partials[f]);
        first.loop.walks[written] = walk;
        first.kernel.streams[written].value =
            evi_body_add(&first.kernel.body, EVI_OP_LEFT, dtype, (evi_ref)f, 0, 0);
        int read = evi_task_add_stream(&rest, EVI_ROLE_READ, dtype, &partials[f]);
        rest.loop.walks[read] = walk;
        rest.kernel.fields[f].element =
            evi_body_add(&rest.kernel.body, EVI_OP_LOAD, dtype, (evi_ref)read, 0, 0);
    }
    follow_by_merging(&rest.kernel);
    prune(&first.kernel);
    prune(&rest.kernel);
    *task = rest;
    return add_kernel(&first, geometry);
}

static void simplify(evi_task *task)
{
    /* A map follows its output's order in memory, and a reduction its input's. */
    bool reducing = task->kernel.form.field_count > 0;
    const evi_role roles[] = {reducing ? EVI_ROLE_READ : EVI_ROLE_WRITE,
                              reducing ? EVI_ROLE_WRITE : EVI_ROLE_READ};
    int deciders[EVI_MAX_STREAMS], count = 0;
    for (size_t r = 0; r < EVI_COUNT(roles); r++)
        for (int s = 0; s < task->kernel.form.stream_count; s++)
            if (task->kernel.streams[s].role == roles[r])
                deciders[count++] = s;
    evi_loop_simplify(&task->loop, task->reduced, reducing, deciders, count);
    if (task->ordered_stream >= 0 && !evi_loop_ascends(&task->loop, &task->loop.walks[task->ordered_stream]))
        follow_by_merging(&task->kernel);
}

static bool launch_without_overlap(evi_task *task, bool may_stream)
{
    simplify(task);
    if (evi_loop_count(&task->loop, 0, task->loop.kept) == 0)
        return true;
    /* Only broadcasting gets this far. It would take years, and overflow the schedule's arithmetic. */
    if (evi_loop_count(&task->loop, 0, task->loop.rank) > INT64_C(1) << 56)
        return evi_fail(&task->call->error, EVCL_ERROR_SHAPE,
                        "an operation cannot cover more than 2^56 elements");
    /* A stage reads one set of partial results while it writes the other. */
    evi_operand partials[2][EVI_MAX_FIELDS];
    for (int stage = 0;; stage++) {
        evi_geometry geometry =
            evi_schedule_work(&task->call->context->device.target, &task->loop, may_stream, &task->kernel);
        if (geometry.parts == 1)
            return add_kernel(task, &geometry);
        if (!split_off_stage(task, &geometry, partials[stage % 2]))
            return false;
    }
}

/* A map loads an element before it stores to the same place, so that much overlap is harmless. */
static bool moves_in_step(const evi_task *task, int read, int written)
{
    const evi_walk *a = &task->loop.walks[read], *b = &task->loop.walks[written];
    return !task->kernel.form.field_count && a->offset == b->offset &&
           evi_dtype_size(task->kernel.streams[read].dtype) ==
               evi_dtype_size(task->kernel.streams[written].dtype) &&
           memcmp(a->strides, b->strides, (size_t)task->loop.rank * sizeof(int64_t)) == 0;
}

typedef enum sharing {
    SEPARATE_BUFFERS,
    HARMLESS,
    OVERWRITES_INPUT
} sharing;

static sharing sharing_with_inputs(const evi_task *task, int written)
{
    const evi_operand *output = task->operands[written];
    sharing found = SEPARATE_BUFFERS;
    for (int s = 0; s < task->kernel.form.stream_count; s++) {
        if (task->kernel.streams[s].role != EVI_ROLE_READ || task->operands[s]->buffer != output->buffer)
            continue;
        if (!moves_in_step(task, s, written) && evi_may_overlap(&task->operands[s]->view, &output->view))
            return OVERWRITES_INPUT;
        found = HARMLESS;
    }
    return found;
}

/* Writes the stream to a temporary array, which is then copied into place. */
static bool launch_with_detour(evi_task *task, int written) /* NOLINT(misc-no-recursion): once per output */
{
    const evi_operand *output = task->operands[written];
    const evcl_shape shape = evi_array_shape(&output->view);
    evi_operand temporary;
    if (!evi_call_temporary(task->call, output->view.dtype, &shape, &temporary))
        return false;
    task->operands[written] = &temporary;
    task->loop.walks[written].offset = 0;
    evi_broadcast_strides(&temporary.view, task->loop.rank, task->loop.walks[written].strides);
    bool launched = evi_task_launch(task) && evi_copy(task->call, output, &temporary);
    task->operands[written] = output;
    return launched;
}

bool evi_task_launch(evi_task *task) /* NOLINT(misc-no-recursion) */
{
    if (!evi_call_ok(task->call))
        return false;
    bool may_stream = true;
    for (int s = 0; s < task->kernel.form.stream_count; s++) {
        if (task->kernel.streams[s].role != EVI_ROLE_WRITE || task->operands[s]->buffer == EVI_NO_BUFFER)
            continue;
        sharing shared = sharing_with_inputs(task, s);
        if (shared == OVERWRITES_INPUT)
            return launch_with_detour(task, s);
        const evi_block *block = task->call->buffers.items[task->operands[s]->buffer].block;
        may_stream &= shared == SEPARATE_BUFFERS && !(block && block->wrapped);
    }
    return launch_without_overlap(task, may_stream);
}
