#include "launch/task.h"

#include "base/scalar.h"
#include "codegen/arguments.h"
#include "ir/promote.h"
#include "launch/device_checks.h"

#include <string.h>

evi_body *evi_task_begin(evi_task *task, evi_call *call, const evcl_shape *shape, evi_axis_set reduced)
{
    task->call = call;
    task->reduced = reduced;
    task->scans = task->sweeps = false;
    task->ordered_stream = -1;
    task->loop.rank = shape->ndim;
    task->loop.walk_count = 0;
    memcpy(task->loop.shape, shape->dims, sizeof shape->dims);
    task->kernel.form = (evi_kernel_form){0};
    task->kernel.body.count = 0;
    task->kernel.body.overflowed = task->kernel.body.shares = false;
    return &task->kernel.body;
}

evi_body *evi_task_begin_scan(evi_task *task, evi_call *call, const evcl_shape *shape, evi_axis_set axes)
{
    evi_body *body = evi_task_begin(task, call, shape, axes);
    task->scans = true;
    return body;
}

/* Past a limit the last entry is used again, and the launch fails. */
static int take_entry(evi_task *task, uint8_t *count, int limit)
{
    if (*count == limit)
        task->kernel.body.overflowed = true;
    else
        ++*count;
    return *count - 1;
}

int evi_task_add_stream(evi_task *task, evi_role role, evcl_dtype dtype, const evi_operand *operand)
{
    int s = take_entry(task, &task->kernel.form.stream_count, EVI_MAX_STREAMS);
    task->loop.walk_count = s + 1;
    task->kernel.streams[s] = (evi_stream){.role = (uint16_t)role, .dtype = (uint16_t)dtype};
    task->operands[s] = operand;
    return s;
}

static int add_operand(evi_task *task, evi_role role, const evi_operand *operand)
{
    int s = evi_task_add_stream(task, role, operand->view.dtype, operand);
    evi_walk *walk = &task->loop.walks[s];
    /* The layout of an empty array is unchecked, and is never followed. */
    if (evi_array_size(&operand->view) == 0) {
        *walk = (evi_walk){0};
    } else {
        walk->offset = operand->view.offset;
        evi_broadcast_strides(&operand->view, task->loop.rank, walk->strides);
    }
    return s;
}

static evi_ref scalar_part(evi_task *task, const evcl_array *scalar, evcl_dtype dtype, int part)
{
    int word = take_entry(task, &task->kernel.form.scalar_words, EVI_MAX_SCALAR_WORDS);
    task->scalars[word] = evi_argument_scalar(scalar, dtype, part);
    task->variables[word] = (evi_variable_use){.id = evi_variable_id(scalar),
                                               .given = evi_is_variable(scalar) ? scalar->dtype : 0,
                                               .dtype = dtype,
                                               .part = part};
    return evi_body_add(&task->kernel.body, EVI_OP_SCALAR, evi_dtype_real(dtype), (evi_ref)word, 0, 0);
}

evi_ref evi_task_scalar(evi_task *task, const evcl_array *scalar, evcl_dtype dtype)
{
    evi_ref real = scalar_part(task, scalar, dtype, 0);
    if (!evi_dtype_is_complex(dtype))
        return real;
    return evi_body_add(&task->kernel.body, EVI_OP_COMPLEX, dtype, real, scalar_part(task, scalar, dtype, 1),
                        0);
}

evi_ref evi_task_integer(evi_task *task, int64_t value)
{
    const evcl_array scalar = evcl_int(value);
    return evi_task_scalar(task, &scalar, EVCL_INT64);
}

evi_ref evi_task_number_like(evi_task *task, evi_ref model, double value)
{
    const evcl_array scalar = evcl_float(value);
    return evi_task_scalar(task, &scalar, evi_body_dtype(&task->kernel.body, model));
}

/* NOLINTNEXTLINE(misc-no-recursion): the check's own read needs none */
evi_ref evi_task_read(evi_task *task, const evi_operand *operand, evcl_dtype dtype)
{
    if (evi_is_scalar(&operand->view))
        return evi_task_scalar(task, &operand->view, dtype);
    if (evi_is_weak_integer(&operand->view) && evi_may_not_fit(operand->view.dtype, dtype))
        evi_check_fits_on_device(task->call, operand, dtype);
    int s = add_operand(task, EVI_ROLE_READ, operand);
    evi_body *body = &task->kernel.body;
    return evi_body_cast(body, evi_body_add(body, EVI_OP_LOAD, operand->view.dtype, (evi_ref)s, 0, 0), dtype);
}

static evi_ref add_word(evi_task *task, int64_t value)
{
    const int word = take_entry(task, &task->kernel.form.scalar_words, EVI_MAX_SCALAR_WORDS);
    task->scalars[word] = (uint64_t)value;
    task->variables[word] = (evi_variable_use){0};
    return (evi_ref)word;
}

evi_ref evi_task_read_line(evi_task *task, const evi_operand *array, const evi_walk *walk, int64_t stride)
{
    const int s = evi_task_add_stream(task, EVI_ROLE_READ, array->view.dtype, array);
    task->loop.walks[s] = *walk;
    task->loop.walks[s].offset += array->view.offset;
    task->kernel.streams[s].inner = (uint8_t)(add_word(task, stride) + 1);
    return evi_body_add(&task->kernel.body, EVI_OP_LOAD, array->view.dtype, (evi_ref)s, 0, 0);
}

evi_ref evi_task_inner(evi_task *task, evi_op combiner, evi_ref element, int64_t length)
{
    evi_body *body = &task->kernel.body;
    task->kernel.form.nests = true;
    return evi_body_add(body, EVI_OP_INNER, evi_body_dtype(body, element), element, add_word(task, length),
                        (evi_ref)combiner);
}

evi_ref evi_task_position(evi_task *task, const evi_walk *walk, int64_t largest)
{
    evcl_dtype dtype = largest <= INT32_MAX ? EVCL_INT32 : EVCL_INT64;
    int s = evi_task_add_stream(task, EVI_ROLE_POSITION, dtype, NULL);
    task->loop.walks[s] = *walk;
    return evi_body_add(&task->kernel.body, EVI_OP_POSITION, dtype, (evi_ref)s, 0, 0);
}

static void add_output(evi_task *task, evi_role role, const evi_operand *operand, evi_ref value)
{
    int s = add_operand(task, role, operand);
    evi_body *body = &task->kernel.body;
    value = evi_body_cast(body, value, operand->view.dtype);
    task->kernel.streams[s].value =
        evi_dtype_is_short_float(operand->view.dtype) ? evi_body_unrounded(body, value) : value;
}

void evi_task_write(evi_task *task, const evi_operand *operand, evi_ref value)
{
    add_output(task, EVI_ROLE_WRITE, operand, value);
}

void evi_task_write_each(evi_task *task, const evi_operand *operand, evi_ref value)
{
    add_output(task, EVI_ROLE_WRITE_EACH, operand, value);
}

evi_ref evi_task_pointer(evi_task *task, const evi_operand *operand, bool write)
{
    int s = evi_task_add_stream(task, write ? EVI_ROLE_WRITE_ANYWHERE : EVI_ROLE_READ_ANYWHERE,
                                operand->view.dtype, operand);
    task->loop.walks[s] = (evi_walk){.offset = evi_array_size(&operand->view) ? operand->view.offset : 0};
    return evi_body_add(&task->kernel.body, EVI_OP_POINTER, operand->view.dtype, (evi_ref)s, 0, 0);
}

evi_ref evi_task_call(evi_task *task, const evi_function *function, evcl_dtype dtype,
                      const evi_ref *arguments, int count)
{
    evi_kernel *kernel = &task->kernel;
    evi_body *body = &kernel->body;
    int callee = 0;
    while (callee < kernel->form.callee_count &&
           (kernel->callees[callee].function != function || kernel->callees[callee].dtype != dtype))
        callee++;
    if (callee == kernel->form.callee_count)
        callee = take_entry(task, &kernel->form.callee_count, EVI_MAX_CALLEES);
    kernel->callees[callee] = (evi_callee){function, dtype};
    evi_ref list = evi_body_add(body, EVI_OP_NO_ARGUMENTS, dtype, 0, 0, 0);
    for (int i = 0; i < count; i++)
        list = evi_body_add(body, EVI_OP_ARGUMENT, evi_body_dtype(body, arguments[i]), list, arguments[i], 0);
    evi_ref call = evi_body_add(body, EVI_OP_CALL, dtype, list, (evi_ref)callee, 0);
    for (int i = 0; i < count; i++) {
        const evi_expression *argument = &body->nodes[arguments[i]];
        evi_stream *stream = argument->op == EVI_OP_POINTER ? &kernel->streams[argument->arguments[0]] : NULL;
        if (stream && evi_role_writes(stream->role)) /* a list keeps all the calls that write through it */
            stream->value =
                stream->value ? evi_body_add(body, EVI_OP_ARGUMENT, dtype, stream->value, call, 0) : call;
    }
    return call;
}

evi_ref evi_task_result(evi_task *task, evi_ref call, int argument)
{
    evi_body *body = &task->kernel.body;
    if (body->overflowed)
        return call;
    int count = 0;
    evi_ref at = body->nodes[call].arguments[0];
    for (evi_ref list = at; body->nodes[list].op == EVI_OP_ARGUMENT; list = body->nodes[list].arguments[0])
        count++;
    while (--count > argument)
        at = body->nodes[at].arguments[0];
    return evi_body_add(body, EVI_OP_RESULT, evi_body_dtype(body, at), call, (evi_ref)argument, 0);
}

evi_state evi_task_add_field(evi_task *task, evi_ref element, evi_constant neutral)
{
    evi_body *body = &task->kernel.body;
    evcl_dtype dtype = evi_body_dtype(body, element);
    int f = take_entry(task, &task->kernel.form.field_count, EVI_MAX_FIELDS);
    evi_state state = {.field = &task->kernel.fields[f]};
    *state.field = (evi_field){.element = element, .neutral = evi_body_constant(body, dtype, neutral)};
    state.left = evi_body_add(body, EVI_OP_LEFT, dtype, (evi_ref)f, 0, 0);
    state.right = evi_body_add(body, EVI_OP_RIGHT, dtype, (evi_ref)f, 0, 0);
    return state;
}
