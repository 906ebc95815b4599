#include "base/params.h"
#include "runtime/submit/recording.h"
#include "runtime/submit/submit.h"
#include "user/raw/grid.h"
#include "user/raw/priming.h"
#include "user/raw/stand_ins.h"

#include <inttypes.h>

static bool add_offsets(evi_call *call, const evi_raw_arguments *bound)
{
    uint64_t *words = evi_raw_arguments_add_value(call, bound->pointer_count * sizeof(uint64_t));
    for (size_t i = 0; words && i < bound->pointer_count; i++) {
        const evi_operand *operand = &bound->pointers[i].operand;
        if (operand->buffer != EVI_NO_BUFFER)
            words[i] = (uint64_t)operand->view.offset * evi_dtype_size(operand->view.dtype);
    }
    return words;
}

/* Tells a recording where a replay can put other arrays into the command, whose last words are the offsets.
 */
static bool note_for_replay(evi_call *call, const evi_command *command, const evi_raw_arguments *bound,
                            bool takes_offsets)
{
    evi_relocation relocation = {.command = call->commands.count, .immovable = !takes_offsets};
    for (size_t i = 0; i < bound->pointer_count; i++) {
        const evi_raw_pointer *pointer = &bound->pointers[i];
        size_t word = takes_offsets ? command->word_count - bound->pointer_count + i : 0;
        relocation.buffers[i] = (evi_buffer_argument){command->buffers[i], (uint16_t)word, EVCL_UINT8};
        size_t item = command->buffers[i] == EVI_NO_BUFFER ? 1 : evi_dtype_size(pointer->operand.view.dtype);
        relocation.alignments[i] =
            (uint8_t)__builtin_ctzll(EVI_MAX(pointer->parameter->facts.alignment, item));
    }
    return evi_vector_push(&call->step->relocations, relocation) || evi_fail_host_memory(&call->error);
}

/* The call's words so far are the command's. */
static bool add_commands(evi_call *call, evi_raw_kernel *kernel, evi_raw_arguments *bound)
{
    const bool takes_offsets = evi_signature_of(kernel->program)->takes_offsets;
    if (takes_offsets && !add_offsets(call, bound))
        return false;
    if (call->words.count > UINT16_MAX)
        return evi_fail(&call->error, EVCL_ERROR_UNSUPPORTED, "the arguments are too large for one kernel");
    evi_command command = {.kind = EVI_COMMAND_KERNEL,
                           .buffer_count = (int)bound->pointer_count,
                           .kernel = evi_raw_kernel_prime(call->context, kernel, call->words.items,
                                                          call->words.count, &call->error),
                           .word_count = call->words.count};
    for (size_t i = 0; i < bound->pointer_count; i++)
        command.buffers[i] = bound->pointers[i].operand.buffer;
    return command.kernel && evi_raw_images_fill(call, bound->images, bound->image_count) &&
           (takes_offsets || evi_stand_ins_fill(call, bound, command.buffers)) &&
           (!call->step || note_for_replay(call, &command, bound, takes_offsets)) &&
           evi_call_add_command(call, &command) &&
           evi_raw_images_return(call, bound->images, bound->image_count) &&
           (takes_offsets || evi_stand_ins_return(call, bound, command.buffers));
}

static bool plan(evi_call *call, evi_raw_kernel *kernel, const evcl_arguments *arguments,
                 const evcl_raw_run_params *params)
{
    evcl_raw_run_params own;
    evi_raw_arguments bound;
    evi_grid grid;
    call->words.count = EVI_WORDS_FOR(sizeof grid); /* which fits the inline storage */
    if (!evi_params_read(&own, sizeof own, params, &call->error) ||
        !evi_raw_arguments_bind(&bound, call, evi_signature_of(kernel->program), arguments) ||
        !evi_grid_resolve(&grid, call->context, kernel, &own, bound.first_array_size, &call->error))
        return false;
    if (bound.local_bytes > (uint64_t)kernel->info.local_memory_bytes)
        return evi_fail(&call->error, EVCL_ERROR_UNSUPPORTED,
                        "the arguments ask for %" PRIu64 " bytes of local memory, and the device has %" PRId64
                        " left for them",
                        bound.local_bytes, kernel->info.local_memory_bytes);
    memcpy(call->words.items, &grid, sizeof grid);
    return evi_grid_is_empty(&grid) || add_commands(call, kernel, &bound);
}

static void poison_outputs(evi_call *call, const evi_signature *signature, const evcl_arguments *arguments)
{
    for (size_t i = 0; arguments && arguments->values && i < EVI_MIN(arguments->count, signature->count); i++)
        if (signature->parameters[i].written)
            evi_call_poison(call, &arguments->values[i]);
}

evcl_event evcl_raw_run(evcl_queue *q, const evcl_raw_kernel *kernel, const evcl_arguments *arguments,
                        const evcl_raw_run_params *params, const evcl_wait_list *wait_for)
{
    evi_call call;
    evi_call_begin(&call, __func__, q, NULL, wait_for);
    evi_raw_kernel *found =
        call.context ? evi_object_use(call.context, kernel, &evi_raw_kernel_kind, &call.error) : NULL;
    if (!found)
        return evi_call_end(&call);
    const evi_signature *signature = evi_signature_of(found->program);
    call.error.operation = signature->operation;
    evi_ticket ticket = {0};
    if (evi_call_ok(&call) && plan(&call, found, arguments, params))
        ticket = call.step ? evi_record(&call) : evi_submit(&call);
    if (!evi_call_ok(&call))
        poison_outputs(&call, signature, arguments);
    evi_object_drop(call.context, found);
    return evi_call_conclude(&call, ticket);
}
