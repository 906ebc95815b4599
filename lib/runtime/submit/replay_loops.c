/* Replays in a loop. The steps become the commands of one call, one after the other; see control.h. */
#include "runtime/submit/replay_loops.h"

#include "runtime/submit/control.h"
#include "runtime/submit/swaps.h"

#include "base/scalar.h"

/* The recording's buffers are the call's from `first` on, in their order. */
static int recorded_buffer(const evi_step *step, int first, int buffer)
{
    return buffer >= 0 ? first + (int)step->buffers.items[buffer] : buffer;
}

static bool take_buffers(evi_call *call, const evi_recording *recording, const evi_swaps *swaps)
{
    const char *name = "an array of the recording";
    for (size_t i = 0; i < recording->outside.count; i++)
        if (!evi_vector_push(&call->edges, recording->outside.items[i]))
            return evi_fail_host_memory(&call->error);
    for (size_t i = 0; i < recording->buffers.count; i++) {
        const evi_recorded_buffer *buffer = &recording->buffers.items[i];
        evi_block *block = swaps->bindings.items[i].block;
        if ((buffer->read && !evi_call_check_available(call, name, block, false)) ||
            (buffer->written && !evi_call_check_available(call, name, block, true)))
            return false;
        if (!evi_vector_push(&call->buffers, (evi_call_buffer){.block = block, .scratch = buffer->scratch}))
            return evi_fail_host_memory(&call->error);
        block->owners++;
    }
    return true;
}

static bool is_swapped(const evi_swaps *swaps, uint32_t id)
{
    for (size_t i = 0; i < swaps->params.swap_count; i++)
        if (evi_is_variable(&swaps->params.swaps[i].recorded) &&
            evi_variable_id(&swaps->params.swaps[i].recorded) == id)
            return true;
    return false;
}

/* A recording that has this loop in it can swap its arrays, and the variables that are left. */
static bool pass_on_swaps(evi_call *call, const evi_swaps *swaps, const evi_step *step, int first)
{
    bool passed = true;
    for (size_t i = 0; passed && i < step->relocations.count; i++) {
        evi_relocation relocation = step->relocations.items[i];
        for (int b = 0; b < step->commands.items[relocation.command].buffer_count; b++)
            relocation.buffers[b].buffer = recorded_buffer(step, first, relocation.buffers[b].buffer);
        relocation.command += call->commands.count;
        passed = evi_vector_push(&call->step->relocations, relocation);
    }
    for (size_t i = 0; passed && i < step->variables.count; i++) {
        evi_variable_use use = step->variables.items[i];
        use.word += call->words.count;
        passed = is_swapped(swaps, use.id) || evi_vector_push(&call->step->variables, use);
    }
    return passed || evi_fail_host_memory(&call->error);
}

/* `loaded` has the step, under the swaps. A loop that may have no round may keep all old values. */
static void append(evi_call *call, const evi_step *step, int first, const evi_call *loaded, bool surely_runs)
{
    for (size_t i = 0; i < loaded->accesses.count; i++) {
        evi_call_access access = loaded->accesses.items[i];
        int buffer = recorded_buffer(step, first, access.buffer);
        if (evi_access_overwrites(&access))
            access.kind = surely_runs ? EVI_OVERWRITES : EVI_UPDATES;
        evi_call_add_access(call, buffer, access.range, access.kind);
    }
    for (size_t i = 0; i < loaded->commands.count; i++) {
        evi_command command = loaded->commands.items[i];
        for (int b = 0; b < command.buffer_count; b++)
            command.buffers[b] = recorded_buffer(step, first, command.buffers[b]);
        command.first_word += call->words.count;
        evi_call_add_command(call, &command);
    }
    for (size_t i = 0; i < loaded->words.count; i++)
        if (!evi_vector_push(&call->words, loaded->words.items[i]))
            evi_error_set_host_memory(&call->error);
}

static bool add_round(evi_call *call, const evi_recording *recording, const evi_swaps *swaps, int first,
                      bool surely_runs)
{
    for (size_t i = 0; i < recording->steps.count && evi_call_ok(call); i++) {
        const evi_step *step = recording->steps.items[i];
        evi_call loaded;
        evi_call_init(&loaded, call->error.operation, call->queue);
        if (!evi_swaps_load_step(swaps, recording, step, &loaded))
            call->error = loaded.error;
        else if (!call->step || pass_on_swaps(call, swaps, step, first))
            append(call, step, first, &loaded, surely_runs);
        evi_call_release(&loaded);
    }
    return evi_call_ok(call);
}

bool evi_call_add_replay(evi_call *call, const evcl_recording *recording)
{
    evi_recording *found = evi_call_ok(call)
                               ? evi_object_use(call->context, recording, &evi_recording_kind, &call->error)
                               : NULL;
    if (!found)
        return false;
    const int first = (int)call->buffers.count;
    evi_swaps swaps;
    evi_small_vector_init(&swaps.bindings);
    if (evi_swaps_resolve(&swaps, call, found, NULL) && take_buffers(call, found, &swaps))
        add_round(call, found, &swaps, first, false);
    evi_swaps_release(&swaps, call->context);
    evi_object_drop(call->context, found);
    return evi_call_ok(call);
}

static void plan_times(evi_call *call, const evi_recording *recording, const evi_swaps *swaps,
                       uint64_t rounds)
{
    if (!rounds || !take_buffers(call, recording, swaps) || !evi_call_add_count(call, rounds) ||
        !add_round(call, recording, swaps, 0, true) || !evi_call_add_counted(call, EVI_COMMAND_REPEAT, 0))
        return;
    evi_call_aim(call, call->commands.count - 1, 1);
}

static bool take_flag(evi_call *call, const evcl_array *given, evi_operand *flag)
{
    if (!evi_call_input(call, "flag", given, flag))
        return false;
    if (evi_is_scalar(given))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "flag is a scalar, which no round can change");
    if (evi_dtype_is_inexact(given->dtype))
        return evi_fail(&call->error, EVCL_ERROR_DTYPE, "flag is of %s, not of bool or an integer dtype",
                        evcl_dtype_name(given->dtype));
    return evi_array_size(given) == 1 ||
           evi_fail(&call->error, EVCL_ERROR_SHAPE, "flag has shape %s, but must have one element",
                    EVI_ARRAY_SHAPE_TEXT(given));
}

static void plan_while(evi_call *call, const evi_recording *recording, const evi_swaps *swaps,
                       const evcl_array *given)
{
    uint64_t limit = swaps->params.max_rounds ? swaps->params.max_rounds : UINT64_MAX;
    evi_operand flag;
    if (!take_buffers(call, recording, swaps) || !take_flag(call, given, &flag) ||
        !evi_call_add_count(call, limit) || !evi_call_add_test(call, &flag) ||
        !evi_call_add_counted(call, EVI_COMMAND_LIMIT, 0) || !add_round(call, recording, swaps, 0, false) ||
        !evi_call_add_jump(call))
        return;
    evi_call_aim(call, call->commands.count - 1, 1);
    evi_call_aim(call, 1, call->commands.count);
}

static evcl_event replay_loop(const char *name, evcl_queue *q, const evcl_recording *recording,
                              uint64_t rounds, const evcl_array *flag, const evcl_replay_params *params,
                              const evcl_wait_list *wait_for)
{
    evi_call call;
    evi_call_begin(&call, name, q, NULL, wait_for);
    evi_recording *found =
        call.context ? evi_object_use(call.context, recording, &evi_recording_kind, &call.error) : NULL;
    if (!found)
        return evi_call_end(&call);
    evi_swaps swaps;
    evi_small_vector_init(&swaps.bindings);
    bool resolved = evi_call_ok(&call) && evi_swaps_resolve(&swaps, &call, found, params);
    if (resolved && flag)
        plan_while(&call, found, &swaps, flag);
    else if (resolved)
        plan_times(&call, found, &swaps, rounds);
    evi_ticket ticket = evi_call_send(&call);
    if (!evi_call_ok(&call))
        evi_swaps_poison_outputs(&swaps, found, call.queue);
    evi_swaps_release(&swaps, call.context);
    evi_object_drop(call.context, found);
    return evi_call_conclude(&call, ticket);
}

evcl_event evcl_replay_times(evcl_queue *q, const evcl_recording *recording, uint64_t rounds,
                             const evcl_replay_params *params, const evcl_wait_list *wait_for)
{
    return replay_loop(__func__, q, recording, rounds, NULL, params, wait_for);
}

evcl_event evcl_replay_while(evcl_queue *q, const evcl_recording *recording, evcl_array flag,
                             const evcl_replay_params *params, const evcl_wait_list *wait_for)
{
    return replay_loop(__func__, q, recording, 0, &flag, params, wait_for);
}
