#include "runtime/submit/external.h"

bool evi_call_add_external(evi_call *call, const evi_external *external, const evi_operand *const *operands,
                           int operand_count, const int64_t *numbers, int number_count)
{
    /* The command's event only has the times of its last kernel, so a join shows when the first began. */
    bool may_be_timed = call->step || call->queue->timing || call->context->trace;
    if (may_be_timed && !call->commands.count &&
        !evi_call_add_command(call, &(evi_command){.kind = EVI_COMMAND_JOIN}))
        return false;
    evi_command command = {.kind = EVI_COMMAND_EXTERNAL,
                           .external = external,
                           .buffer_count = operand_count,
                           .first_word = call->words.count,
                           .word_count = (size_t)operand_count + (size_t)number_count};
    evi_relocation relocation = {.command = call->commands.count};
    if (!evi_vector_reserve(&call->words, command.word_count))
        return evi_fail_host_memory(&call->error);
    for (int i = 0; i < operand_count; i++) {
        command.buffers[i] = operands[i]->buffer;
        relocation.buffers[i] =
            (evi_buffer_argument){operands[i]->buffer, (uint16_t)i, (uint16_t)operands[i]->view.dtype};
        call->words.items[call->words.count++] = (uint64_t)operands[i]->view.offset;
    }
    for (int i = 0; i < number_count; i++)
        call->words.items[call->words.count++] = (uint64_t)numbers[i];
    return (!call->step || evi_vector_push(&call->step->relocations, relocation) ||
            evi_fail_host_memory(&call->error)) &&
           evi_call_add_command(call, &command);
}
