#include "runtime/submit/swaps.h"

#include "base/params.h"
#include "base/scalar.h"
#include "codegen/arguments.h"
#include "codegen/emit.h"
#include "ir/promote.h"

#include <inttypes.h>

enum {
    VECTOR_BYTES = 16,          /* the most alignment that a kernel assumes of a position */
    SMALL_BLOCK_BYTES = 1 << 29 /* positions within one fit a 32-bit index */
};

static bool check_variable(evi_call *call, const evi_recording *recording, const evcl_swap *swap)
{
    const evcl_array *value = &swap->replacement;
    uint32_t id = evi_variable_id(&swap->recorded);
    bool used = false;
    if (!evi_is_scalar(value))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "variable %" PRIu32 " can only be replaced by a scalar", id);
    for (size_t i = 0; i < recording->variables.count; i++) {
        const evi_variable_use *use = &recording->variables.items[i];
        if (use->id != id)
            continue;
        if (evi_dtype_category(value->dtype) > evi_dtype_category(use->given))
            return evi_fail(&call->error, EVCL_ERROR_DTYPE,
                            "variable %" PRIu32 " was recorded as %s, and cannot become %s", id,
                            evcl_dtype_name(use->given), evcl_dtype_name(value->dtype));
        evcl_array weak = *value;
        weak.flags |= EVCL_ARRAY_WEAK;
        if (!evi_check_scalar_fits(&weak, use->dtype, &call->error))
            return false;
        used = true;
    }
    return used ||
           evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "the recording does not use variable %" PRIu32, id);
}

static bool bind_array(evi_swaps *swaps, evi_call *call, const evi_recording *recording,
                       const evcl_swap *swap)
{
    evi_error *error = &call->error;
    evi_block *from, *to;
    evi_range recorded, replacement;
    if (!evi_array_check(call->context, &swap->recorded, "a swap's recorded array", &from, &recorded,
                         error) ||
        !evi_array_check(call->context, &swap->replacement, "a swap's replacement", &to, &replacement, error))
        return false;
    if (evi_is_scalar(&swap->recorded) || evi_is_scalar(&swap->replacement))
        return evi_fail(error, EVCL_ERROR_ARGUMENT,
                        "a scalar can only be swapped in for one that was recorded as an evcl_variable");
    if (!evi_same_layout(&swap->recorded, &swap->replacement))
        return evi_fail(error,
                        swap->recorded.dtype == swap->replacement.dtype ? EVCL_ERROR_SHAPE : EVCL_ERROR_DTYPE,
                        "a replacement, of %s and shape %s, differs from the recorded array, of %s and shape "
                        "%s, in dtype, shape or strides",
                        evcl_dtype_name(swap->replacement.dtype), EVI_ARRAY_SHAPE_TEXT(&swap->replacement),
                        evcl_dtype_name(swap->recorded.dtype), EVI_ARRAY_SHAPE_TEXT(&swap->recorded));
    if (recorded.begin == recorded.end)
        return true;
    size_t index = evi_recording_find_buffer(recording, from);
    if (index == SIZE_MAX)
        return evi_fail(error, EVCL_ERROR_ARGUMENT,
                        "the recording does not use an array that is to be swapped");
    const evi_recorded_buffer *buffer = &recording->buffers.items[index];
    evi_binding *binding = &swaps->bindings.items[index];
    const char *fault = binding->swapped ? "is swapped twice"
                        : !evi_range_covers(recorded, buffer->used)
                            ? "does not span all that the recording uses of its buffer"
                        : from->host ? "is the host's own memory, from evcl_mirror"
                        : buffer->written && (swap->replacement.flags & EVCL_ARRAY_READ_ONLY)
                            ? "is written, but its replacement is read-only"
                            : NULL;
    if (fault)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "a swap's recorded array %s", fault);
    int64_t shift = replacement.begin - recorded.begin;
    to->owners++;
    evi_pool_disown(&call->context->pool, binding->block);
    *binding = (evi_binding){to, shift, true,
                             shift % VECTOR_BYTES != 0 || to->wrapped ||
                                 (shift != 0 && to->bytes > SMALL_BLOCK_BYTES)};
    return true;
}

/* The recorded edges and kernels took different buffers to be different memory. */
static bool check_apart(const evi_swaps *swaps, evi_call *call, const evi_recording *recording)
{
    const evi_binding *bindings = swaps->bindings.items;
    const evi_recorded_buffer *buffers = recording->buffers.items;
    for (size_t a = 0; a < recording->buffers.count; a++)
        for (size_t b = 0; bindings[a].swapped && b < recording->buffers.count; b++)
            if (a != b && bindings[a].block == bindings[b].block &&
                (buffers[a].written || buffers[b].written) &&
                evi_ranges_meet(evi_binding_shift(&bindings[a], buffers[a].used),
                                evi_binding_shift(&bindings[b], buffers[b].used)))
                return evi_fail(
                    &call->error, EVCL_ERROR_ARGUMENT,
                    "a replacement overlaps another array of the replay, and one of them is written");
    return true;
}

static const evi_binding *binding_of(const evi_swaps *swaps, const evi_step *step, int buffer)
{
    static const evi_binding unmoved = {0};
    return buffer >= 0 ? &swaps->bindings.items[step->buffers.items[buffer]] : &unmoved;
}

static bool prepare_kernel(const evi_swaps *swaps, evi_call *call, const evi_step *step,
                           evi_relocation *relocation)
{
    bool general = false;
    for (int i = 0; i < step->commands.items[relocation->command].buffer_count; i++) {
        const evi_buffer_argument *argument = &relocation->buffers[i];
        const evi_binding *binding = binding_of(swaps, step, argument->buffer);
        if (binding->shift % (int64_t)evi_dtype_size(argument->dtype) != 0)
            return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                            "a replacement is not aligned for the %s that the recording views it as",
                            evcl_dtype_name(argument->dtype));
        if (binding->shift % (INT64_C(1) << relocation->alignments[i]) != 0)
            return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                            "a replacement is not aligned for the type that a raw kernel points to");
        if (binding->shift && relocation->immovable)
            return evi_fail(&call->error, EVCL_ERROR_UNSUPPORTED,
                            "macros hide the head of a raw kernel, so a replacement must lie at the recorded "
                            "offset");
        general |= binding->needs_general_kernels;
    }
    if (!general || relocation->general || !relocation->generated)
        return true;
    evi_kernel relaxed;
    evi_kernel_key key;
    evi_kernel_from_key(&relaxed, relocation->generated->key, relocation->generated->key_length);
    evi_kernel_assume_nothing(&relaxed);
    const evi_recipe recipe = evi_kernel_recipe(&relaxed, &call->context->device.target, &key);
    const evi_program *program = evi_programs_get(call->context, &recipe, &call->error);
    relocation->general = program ? program->kernel : NULL;
    return program;
}

bool evi_swaps_resolve(evi_swaps *swaps, evi_call *call, evi_recording *recording,
                       const evcl_replay_params *params)
{
    if (!evi_params_read(&swaps->params, sizeof swaps->params, params, &call->error))
        return false;
    if (swaps->params.swap_count && !swaps->params.swaps)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "params.swaps is NULL, but its count is %zu",
                        swaps->params.swap_count);
    if (!evi_vector_reserve(&swaps->bindings, recording->buffers.count))
        return evi_fail_host_memory(&call->error);
    for (size_t i = 0; i < recording->buffers.count; i++) {
        swaps->bindings.items[swaps->bindings.count++] =
            (evi_binding){.block = recording->buffers.items[i].block};
        recording->buffers.items[i].block->owners++;
    }
    bool arrays = false;
    for (size_t i = 0; i < swaps->params.swap_count; i++) {
        const evcl_swap *swap = &swaps->params.swaps[i];
        bool variable = evi_is_variable(&swap->recorded);
        arrays |= !variable;
        if (!(variable ? evi_call_check_array(call, "a swap's replacement", &swap->replacement) &&
                             check_variable(call, recording, swap)
                       : bind_array(swaps, call, recording, swap)))
            return false;
    }
    if (arrays && !check_apart(swaps, call, recording))
        return false;
    for (size_t s = 0; arrays && s < recording->steps.count; s++)
        for (size_t i = 0; i < recording->steps.items[s]->relocations.count; i++)
            if (!prepare_kernel(swaps, call, recording->steps.items[s],
                                &recording->steps.items[s]->relocations.items[i]))
                return false;
    return true;
}

bool evi_swaps_load_accesses(const evi_swaps *swaps, const evi_recording *recording, const evi_step *step,
                             evi_call *call)
{
    int first = (int)call->buffers.count;
    if (!evi_vector_reserve(&call->buffers, step->buffers.count))
        return evi_fail_host_memory(&call->error);
    for (size_t i = 0; i < step->buffers.count; i++) {
        size_t index = step->buffers.items[i];
        evi_block *block = swaps->bindings.items[index].block;
        call->buffers.items[call->buffers.count++] =
            (evi_call_buffer){.block = block, .scratch = recording->buffers.items[index].scratch};
        block->owners++;
    }
    for (size_t i = 0; i < step->accesses.count; i++) {
        const evi_call_access *access = &step->accesses.items[i];
        evi_call_add_access(call, access->buffer + (access->buffer >= 0 ? first : 0),
                            evi_binding_shift(binding_of(swaps, step, access->buffer), access->range),
                            access->kind);
    }
    return evi_call_ok(call);
}

static void relocate(const evi_swaps *swaps, const evi_step *step, evi_call *call)
{
    for (evi_command *command = call->commands.items; command < call->commands.items + call->commands.count;
         command++)
        if (command->kind != EVI_COMMAND_KERNEL && command->kind != EVI_COMMAND_EXTERNAL &&
            command->buffer_count)
            command->offset += (size_t)binding_of(swaps, step, command->buffers[0])->shift;
    for (size_t i = 0; i < step->relocations.count; i++) {
        const evi_relocation *relocation = &step->relocations.items[i];
        evi_command *command = &call->commands.items[relocation->command];
        for (const evi_buffer_argument *argument = relocation->buffers;
             argument < relocation->buffers + command->buffer_count; argument++) {
            const evi_binding *binding = binding_of(swaps, step, argument->buffer);
            call->words.items[command->first_word + argument->offset_word] +=
                (uint64_t)(binding->shift / (int64_t)evi_dtype_size(argument->dtype));
            if (binding->needs_general_kernels && relocation->general)
                command->kernel = relocation->general;
        }
    }
}

static uint64_t word_of(const evcl_array *replacement, const evi_variable_use *use)
{
    /* An integer that stands in for a float saturates as that would, where it is converted to a narrow one.
     */
    bool as_float = evi_dtype_is_inexact(use->given) && !evi_dtype_is_inexact(replacement->dtype) &&
                    !evi_dtype_is_inexact(use->dtype);
    const evcl_array converted = as_float ? evcl_float(evi_scalar_real(replacement)) : *replacement,
                     *scalar = &converted;
    if (use->part != EVI_WHOLE_ELEMENT)
        return evi_argument_scalar(scalar, use->dtype, use->part);
    uint64_t element[2];
    evi_scalar_store(scalar, use->dtype, element);
    return element[0];
}

static void set_variables(const evi_swaps *swaps, const evi_step *step, evi_call *call)
{
    for (size_t i = 0; i < step->variables.count; i++)
        for (const evcl_swap *swap = swaps->params.swaps;
             swap < swaps->params.swaps + swaps->params.swap_count; swap++) {
            const evi_variable_use *use = &step->variables.items[i];
            if (evi_is_variable(&swap->recorded) && evi_variable_id(&swap->recorded) == use->id)
                call->words.items[use->word] = word_of(&swap->replacement, use);
        }
}

bool evi_swaps_load_step(const evi_swaps *swaps, const evi_recording *recording, const evi_step *step,
                         evi_call *call)
{
    if (!evi_vector_copy(&call->commands, &step->commands) || !evi_vector_copy(&call->words, &step->words))
        return evi_fail_host_memory(&call->error);
    if (call->context->trace)
        call->summary = step->summary;
    if (swaps->params.swap_count) {
        relocate(swaps, step, call);
        set_variables(swaps, step, call);
    }
    return evi_swaps_load_accesses(swaps, recording, step, call);
}

void evi_swaps_poison_outputs(const evi_swaps *swaps, const evi_recording *recording, const evi_queue *queue)
{
    for (size_t i = 0; i < recording->buffers.count; i++)
        if (recording->buffers.items[i].written)
            evi_queue_poison(queue, i < swaps->bindings.count ? swaps->bindings.items[i].block
                                                              : recording->buffers.items[i].block);
}

void evi_swaps_release(evi_swaps *swaps, evi_context *context)
{
    for (size_t i = 0; i < swaps->bindings.count; i++)
        evi_pool_disown(&context->pool, swaps->bindings.items[i].block);
    evi_vector_free(&swaps->bindings);
}
