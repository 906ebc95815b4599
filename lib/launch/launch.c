/* From a task to commands: safe overlap, the stages of a long reduction, and the kernels' arguments. */
#include "launch/task.h"

#include "codegen/arguments.h"
#include "codegen/emit.h"
#include "codegen/row_schedule.h"
#include "launch/copy.h"
#include "launch/kernel_command.h"

#include <string.h>

enum {
    MOST_BRIEF_ELEMENTS = 1 << 18
};

/* A callee or an inner axis may take any time for an element. */
static bool is_brief(const evi_task *task)
{
    return !task->kernel.form.callee_count && !task->kernel.form.nests &&
           evi_loop_count(&task->loop, 0, task->loop.rank) <= MOST_BRIEF_ELEMENTS;
}

bool evi_task_add_recipe(const evi_task *task, const evi_recipe *recipe, bool generated,
                         const evi_geometry *geometry)
{
    evi_call *call = task->call;
    const evi_kernel *kernel = &task->kernel;
    evi_buffer_argument buffers[EVI_MAX_STREAMS];
    for (int s = 0, count = 0; s < kernel->form.stream_count; s++)
        if (task->operands[s])
            buffers[count++] = (evi_buffer_argument){task->operands[s]->buffer,
                                                     (uint16_t)evi_argument_offset_word(kernel, s),
                                                     kernel->streams[s].dtype};
    uint64_t *words = evi_call_add_kernel(call, recipe, generated, buffers, (size_t)geometry->groups);
    if (!words)
        return false;
    call->commands.items[call->commands.count - 1].brief = generated && is_brief(task);
    evi_arguments_pack(words, kernel, geometry, &task->loop, task->scalars);
    evi_variable_uses *uses = call->step ? &call->step->variables : call->tape_uses;
    for (int word = 0; uses && word < kernel->form.scalar_words; word++) {
        evi_variable_use use = task->variables[word];
        use.word = (size_t)(words - call->words.items) + evi_argument_scalar_word(kernel, word);
        if (use.given && !evi_vector_push(uses, use))
            return evi_fail_host_memory(&call->error);
    }
    return true;
}

/* The loop knows nothing of the inner axis. */
static void allow_for_lines(evi_task *task)
{
    evi_kernel *kernel = &task->kernel;
    for (int s = 0; s < kernel->form.stream_count; s++) {
        evi_stream *stream = &kernel->streams[s];
        if (stream->inner && stream->access == EVI_ACCESS_ALIGNED &&
            task->scalars[stream->inner - 1] % kernel->form.width)
            stream->access = EVI_ACCESS_CONTIGUOUS;
        evi_range extent;
        if (stream->inner && evi_array_extent(&task->operands[s]->view, &extent))
            kernel->form.wide_index |= extent.end > INT32_MAX / 2;
    }
}

bool evi_task_add_kernel(evi_task *task, const evi_geometry *geometry)
{
    const evi_target *target = &task->call->context->device.target;
    if (task->kernel.body.overflowed)
        return evi_fail_too_large(task->call);
    evi_schedule_access(target, &task->loop, &task->kernel);
    if (task->kernel.form.nests)
        allow_for_lines(task);
    evi_kernel_key key;
    const evi_recipe recipe = evi_kernel_recipe(&task->kernel, target, &key);
    return evi_task_add_recipe(task, &recipe, true, geometry);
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
        if (evi_role_writes(kernel->streams[s].role))
            roots[count++] = &kernel->streams[s].value;
    for (evi_field *field = kernel->fields; field < kernel->fields + kernel->form.field_count; field++) {
        roots[count++] = &field->element;
        roots[count++] = &field->neutral;
        roots[count++] = &field->follow;
        roots[count++] = &field->merge;
    }
    evi_body_prune(&kernel->body, roots, count);
}

/* As `*to = *from`, without the room that is unused, which is nearly all of a task. */
static void assign_task(evi_task *to, const evi_task *from)
{
    const evi_kernel *kernel = &from->kernel;
    memcpy(to, from, offsetof(evi_task, variables) + kernel->form.scalar_words * sizeof *from->variables);
    memcpy(&to->loop, &from->loop,
           offsetof(evi_loop, walks) + (size_t)from->loop.walk_count * sizeof(evi_walk));
    memcpy(&to->kernel, kernel,
           offsetof(evi_kernel, body.nodes) + (size_t)kernel->body.count * sizeof(evi_expression));
}

/* Makes `task` a copy of `whole` with only the streams that get its result, or only the others. The others
 * keep their order, and the nodes that name them are renumbered. */
static void copy_task(evi_task *task, const evi_task *whole, bool written)
{
    assign_task(task, whole);
    task->kernel.form.stream_count = 0;
    for (int s = 0; s < whole->kernel.form.stream_count; s++) {
        const evi_stream *stream = &whole->kernel.streams[s];
        if ((stream->role == EVI_ROLE_WRITE) != written)
            continue;
        int copy = evi_task_add_stream(task, stream->role, stream->dtype, whole->operands[s]);
        task->kernel.streams[copy] = *stream;
        task->loop.walks[copy] = whole->loop.walks[s];
        if (s == whole->kernel.form.leading_stream)
            task->kernel.form.leading_stream = (int16_t)copy;
        for (int n = 0; n < whole->kernel.body.count; n++) {
            const evi_expression *node = &whole->kernel.body.nodes[n];
            if ((node->op == EVI_OP_LOAD || node->op == EVI_OP_POSITION || node->op == EVI_OP_POINTER) &&
                node->arguments[0] == s)
                task->kernel.body.nodes[n].arguments[0] = (evi_ref)copy;
        }
    }
}

/* Partial results lie so that the next stage reads them as this one read its input: parts innermost for rows,
 * and outermost for columns. */
static evi_walk partials_walk(const evi_task *task, int64_t parts)
{
    bool rows = task->kernel.form.skeleton != EVI_SKELETON_REDUCE_COLUMNS;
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
    rest.kernel.form.nests = false;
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
    assign_task(task, &rest);
    return evi_task_add_kernel(&first, geometry);
}

/* Adds a scan's last stream. Until it gets its memory, it has the deciding walk: one that keeps the scanned
 * axes in their order and direction. */
static int add_scratch_stream(evi_task *task)
{
    int s = evi_task_add_stream(task, EVI_ROLE_SCRATCH, EVCL_UINT64, NULL);
    evi_walk *walk = &task->loop.walks[s];
    *walk = (evi_walk){0};
    for (int64_t axis = task->loop.rank - 1, stride = 1; axis >= 0; axis--)
        if (evi_has_axis(task->reduced, (int)axis)) {
            walk->strides[axis] = stride;
            stride *= EVI_MAX(task->loop.shape[axis], 1);
        }
    return s;
}

static void simplify(evi_task *task)
{
    /* A map follows its output's order in memory, and a reduction its input's. */
    bool reducing = task->kernel.form.field_count > 0;
    const evi_role roles[] = {reducing ? EVI_ROLE_READ : EVI_ROLE_WRITE,
                              reducing ? EVI_ROLE_WRITE : EVI_ROLE_READ};
    int deciders[EVI_MAX_STREAMS], count = 0;
    if (task->scans)
        deciders[count++] = add_scratch_stream(task);
    for (size_t r = 0; r < EVI_COUNT(roles); r++)
        for (int s = 0; s < task->kernel.form.stream_count; s++)
            if (task->kernel.streams[s].role == roles[r])
                deciders[count++] = s;
    evi_loop_simplify(&task->loop, task->reduced, reducing, deciders, count);
    if (task->ordered_stream >= 0 && !evi_loop_ascends(&task->loop, &task->loop.walks[task->ordered_stream]))
        follow_by_merging(&task->kernel);
}

/* Tells a map's schedule which inputs may be one another's neighbours. */
static void name_buffers(evi_task *task)
{
    evi_stream *streams = task->kernel.streams;
    for (int s = 0; s < task->kernel.form.stream_count; s++)
        for (int first = 0; streams[s].role == EVI_ROLE_READ && !streams[s].twin; first++)
            if (streams[first].role == EVI_ROLE_READ &&
                task->operands[first]->buffer == task->operands[s]->buffer)
                streams[s].twin = (uint8_t)(first + 1);
}

/* `staged` keeps the stage that reads a reduction's elements apart from the one that writes its results. */
static bool launch_without_overlap(evi_task *task, bool may_stream, bool staged)
{
    simplify(task);
    if (evi_loop_count(&task->loop, 0, task->loop.kept) == 0)
        return true;
    /* Only broadcasting gets this far. It would take years, and overflow the schedule's arithmetic. */
    if (evi_loop_count(&task->loop, 0, task->loop.rank) > INT64_C(1) << 56)
        return evi_fail(&task->call->error, EVCL_ERROR_SHAPE,
                        "an operation cannot cover more than 2^56 elements");
    if (task->scans)
        return evi_task_add_scan(task, may_stream);
    if (task->sweeps) {
        const evi_geometry geometry =
            evi_row_schedule(&task->call->context->device.target, &task->loop, may_stream, &task->kernel);
        return evi_task_add_kernel(task, &geometry);
    }
    if (!task->kernel.form.field_count && task->loop.rank > 1)
        name_buffers(task);
    /* A stage reads one set of partial results while it writes the other. */
    evi_operand partials[2][EVI_MAX_FIELDS];
    for (int stage = 0;; stage++) {
        evi_geometry geometry =
            evi_schedule_work(&task->call->context->device.target, &task->loop, may_stream, &task->kernel);
        if (geometry.parts == 1 && !(staged && stage == 0))
            return evi_task_add_kernel(task, &geometry);
        if (!split_off_stage(task, &geometry, partials[stage % 2]))
            return false;
    }
}

static bool is_result(const evi_task *task, int stream)
{
    return task->kernel.form.field_count && task->kernel.streams[stream].role == EVI_ROLE_WRITE;
}

/* A kernel loads an element before it stores to the same place, so that much overlap is harmless. */
static bool moves_in_step(const evi_task *task, int read, int written)
{
    const evi_walk *a = &task->loop.walks[read], *b = &task->loop.walks[written];
    return task->kernel.streams[read].role == EVI_ROLE_READ && !task->kernel.streams[read].inner &&
           !is_result(task, written) && a->offset == b->offset &&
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
        evi_role role = task->kernel.streams[s].role;
        if ((role != EVI_ROLE_READ && role != EVI_ROLE_READ_ANYWHERE) ||
            task->operands[s]->buffer != output->buffer)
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
    if (task->kernel.body.overflowed)
        return evi_fail_too_large(task->call);
    for (int s = 0; task->call->inferring && s < task->kernel.form.stream_count; s++)
        task->call->can_fail |= task->operands[s] && task->operands[s]->buffer == EVI_FAULT_BUFFER;
    if (task->call->inferring)
        return true;

    bool may_stream = true, staged = false;
    for (int s = 0; s < task->kernel.form.stream_count; s++) {
        evi_role role = task->kernel.streams[s].role;
        if ((role != EVI_ROLE_WRITE && role != EVI_ROLE_WRITE_EACH) ||
            task->operands[s]->buffer == EVI_NO_BUFFER)
            continue;
        sharing shared = sharing_with_inputs(task, s);
        if (shared == OVERWRITES_INPUT && (task->scans || task->sweeps || !is_result(task, s)))
            return launch_with_detour(task, s);
        staged |= shared == OVERWRITES_INPUT;
        const evi_block *block = task->call->buffers.items[task->operands[s]->buffer].block;
        may_stream &= shared == SEPARATE_BUFFERS && !(block && block->wrapped);
    }
    return launch_without_overlap(task, may_stream, staged);
}
