/* Adds a part of a snippet to a task. */
#include "user/snippets/binding.h"

#include "base/scalar.h"
#include "user/snippets/lower.h"

typedef struct application {
    const evi_bound *bound;
    evi_task *task;
    const evi_snippet_part *part;
    const evi_ref *locals;
} application;

static evi_ref read_argument(const application *use, const evi_slot *slot)
{
    const evi_operand *operand = &use->bound->operands[slot->index];
    if (slot->parameter->passing == EVI_PASS_POINTER)
        return evi_task_pointer(use->task, operand, slot->written);
    if (use->part->form->scope == EVI_SCOPE_SCALARS && !evi_is_scalar(&operand->view))
        evi_error_set(&use->bound->call->error, EVCL_ERROR_ARGUMENT,
                      "%s must be a scalar, because %s uses it", slot->parameter->name,
                      use->part->form->label);
    const evi_type_table *types = &use->bound->instance->types;
    evi_ref value = evi_task_read(use->task, operand, (evcl_dtype)types->of[slot->parameter->type]);
    return evi_body_cast(&use->task->kernel.body, value, evi_computed_dtype(types, slot->parameter->type));
}

static evi_ref value_of(const application *use, const evi_slot *slot)
{
    const evi_bound *bound = use->bound;
    evi_body *body = &use->task->kernel.body;
    if (!slot->read)
        return evi_body_constant(body, evi_computed_dtype(&bound->instance->types, slot->parameter->type),
                                 EVI_ZERO);
    if (slot->source == EVI_SLOT_I)
        return evi_body_cast(body, evi_task_position(use->task, &bound->i, bound->largest_i), EVCL_INT64);
    if (slot->source == EVI_SLOT_N) {
        const evcl_array n = evcl_int(bound->n);
        return evi_task_scalar(use->task, &n, EVCL_INT64);
    }
    return slot->source == EVI_SLOT_LOCAL ? use->locals[slot->index] : read_argument(use, slot);
}

static void splice(const application *use, const evi_lowered *lowered, evi_ref *results)
{
    evi_ref placed[EVI_MAX_EXPRESSIONS];
    for (int n = 0; n < lowered->count; n++) {
        evi_expression node = lowered->nodes[n];
        if (node.op == EVI_OP_LOAD) {
            placed[n] = value_of(use, &use->part->slots[node.arguments[0]]);
        } else if (node.op == EVI_OP_SCALAR) {
            const evcl_array literal = evcl_scalar(node.dtype, &lowered->literals[node.arguments[0]].bytes);
            placed[n] = evi_task_scalar(use->task, &literal, node.dtype);
        } else {
            for (int i = 0; i < evi_op_describe(node.op)->arity; i++)
                node.arguments[i] = placed[node.arguments[i]];
            placed[n] = evi_body_add(&use->task->kernel.body, node.op, node.dtype, node.arguments[0],
                                     node.arguments[1], node.arguments[2]);
        }
    }
    for (int s = 0; s < use->part->slot_count; s++)
        if (use->part->slots[s].written)
            results[s] = placed[lowered->results[s]];
}

static bool has_result(const evi_slot *slot)
{
    return slot->written && slot->parameter->passing != EVI_PASS_POINTER;
}

static void call_function(const application *use, const evi_function *function, evi_ref *results)
{
    const evi_snippet_part *part = use->part;
    evi_ref values[EVI_MAX_SLOTS] = {0};
    for (int s = 0; s < part->slot_count; s++)
        values[s] = value_of(use, &part->slots[s]);
    evi_ref call = evi_task_call(use->task, function, evi_body_dtype(&use->task->kernel.body, values[0]),
                                 values, part->slot_count);
    for (int s = 0; s < part->slot_count; s++)
        if (has_result(&part->slots[s]))
            results[s] = evi_task_result(use->task, call, s);
}

evi_ref evi_snippet_apply(const evi_bound *bound, evi_task *task, int part, const evi_ref *locals)
{
    const application use = {bound, task, &bound->snippet->parts[part], locals};
    const evi_part_code *code = &bound->instance->parts[part];
    evi_ref results[EVI_MAX_SLOTS] = {0}, value = 0;
    if (code->lowered)
        splice(&use, code->lowered, results);
    else
        call_function(&use, &code->function, results);
    for (int s = 0; s < use.part->slot_count; s++) {
        const evi_slot *slot = &use.part->slots[s];
        if (slot->source == EVI_SLOT_RESULT)
            value = results[s];
        else if (has_result(slot))
            (task->kernel.form.field_count ? evi_task_write_each
                                           : evi_task_write)(task, &bound->operands[slot->index], results[s]);
    }
    return value;
}

evi_ref evi_snippet_first_element(const evi_bound *bound, evi_task *task)
{
    evcl_dtype declared = (evcl_dtype)bound->instance->types.of[bound->snippet->arguments[0].type];
    return evi_task_read(task, &bound->operands[0], declared);
}
