/* Adding the commands that branch and loop. A count has two words: where it starts, and where it is. */
#include "runtime/submit/guesses.h"
#include "runtime/submit/host_step.h"

bool evi_call_add_test(evi_call *call, const evi_operand *flag)
{
    evi_range range;
    evi_array_extent(&flag->view, &range);
    return evi_call_add_command(call, &(evi_command){.kind = EVI_COMMAND_TEST,
                                                     .buffer_count = 1,
                                                     .buffers = {flag->buffer},
                                                     .kernel = evi_guess_kernel(call),
                                                     .offset = (size_t)range.begin,
                                                     .bytes = (size_t)(range.end - range.begin)});
}

bool evi_call_add_jump(evi_call *call)
{
    return evi_call_add_command(call, &(evi_command){.kind = EVI_COMMAND_JUMP});
}

bool evi_call_add_count(evi_call *call, uint64_t rounds)
{
    const evi_command count = {.kind = EVI_COMMAND_COUNT, .first_word = call->words.count};
    return ((evi_vector_push(&call->words, rounds) && evi_vector_push(&call->words, 0)) ||
            evi_fail_host_memory(&call->error)) &&
           evi_call_add_command(call, &count);
}

bool evi_call_add_counted(evi_call *call, evi_command_kind kind, size_t count)
{
    return evi_call_ok(call) &&
           evi_call_add_command(
               call, &(evi_command){.kind = kind, .first_word = call->commands.items[count].first_word});
}

void evi_call_aim(evi_call *call, size_t command, size_t target)
{
    if (evi_call_ok(call))
        call->commands.items[command].jump = (ptrdiff_t)target - (ptrdiff_t)command;
}

bool evi_call_has_control(const evi_call *call)
{
    for (size_t i = 0; i < call->commands.count; i++)
        if (call->commands.items[i].kind >= EVI_COMMAND_TEST || evi_is_host_step(&call->commands.items[i]))
            return true;
    return false;
}
