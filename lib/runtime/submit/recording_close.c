/* The buffers of a recording that has ended, while its steps are being replaced. */
#include "runtime/submit/recording.h"

#include "runtime/submit/submit.h"

enum {
    /* Steps that share a temporary run one after the other. So they only do once there are this many of its
     * size, or a few that are large. */
    MOST_ALIKE = 32,
    FEWEST_ALIKE = 2,
    LARGE_BYTES = 8 << 20,
    CANDIDATES = 128
};

void evi_recording_close(evi_recording *recording)
{
    for (evi_recorded_buffer *buffer = recording->buffers.items;
         buffer < recording->buffers.items + recording->buffers.count; buffer++) {
        buffer->freed = buffer->allocated && buffer->block->owners == 1;
        buffer->scratch |= buffer->freed;
        evi_hazards_release(&buffer->hazards);
    }
    recording->recorded_buffers = recording->buffers.count;
}

/* The one that has been unused for longest, or NULL. */
static evi_recorded_buffer *find_shared_temporary(const evi_recording *recording, uint64_t bytes)
{
    evi_recorded_buffer *oldest = NULL;
    size_t alike = 0, count = recording->buffers.count;
    for (size_t i = count - EVI_MIN(count - recording->recorded_buffers, CANDIDATES); i < count; i++) {
        evi_recorded_buffer *buffer = &recording->buffers.items[i];
        if (buffer->block->owners > 1 || buffer->block->bytes < bytes)
            continue;
        alike++;
        oldest = !oldest || buffer->last_step < oldest->last_step ? buffer : oldest;
    }
    return alike >= MOST_ALIKE || (alike >= FEWEST_ALIKE && alike * bytes >= LARGE_BYTES) ? oldest : NULL;
}

static bool allocate_temporaries(evi_recording *recording, evi_call *call)
{
    for (size_t i = 0; i < call->buffers.count; i++) {
        evi_call_buffer *wanted = &call->buffers.items[i];
        if (!wanted->new_bytes)
            continue;
        const evi_recorded_buffer *shared = find_shared_temporary(recording, wanted->new_bytes);
        if (shared) {
            wanted->block = shared->block;
            wanted->block->owners++;
        }
        wanted->scratch = true;
        evi_call_add_access(call, (int)i, (evi_range){0, (int64_t)wanted->new_bytes}, EVI_CLAIMS);
    }
    return evi_submit_allocate(call) && evi_recording_enrol_buffers(recording, call);
}

static void move_buffer(evi_step *step, int from, int to)
{
    step->buffers.items[to] = step->buffers.items[from];
    for (size_t i = 0; i < step->accesses.count; i++)
        if (step->accesses.items[i].buffer == from)
            step->accesses.items[i].buffer = to;
    for (evi_command *command = step->commands.items; command < step->commands.items + step->commands.count;
         command++)
        for (int b = 0; b < command->buffer_count; b++)
            command->buffers[b] = command->buffers[b] == from ? to : command->buffers[b];
    for (evi_relocation *kernel = step->relocations.items;
         kernel < step->relocations.items + step->relocations.count; kernel++)
        for (int b = 0; b < step->commands.items[kernel->command].buffer_count; b++)
            kernel->buffers[b].buffer = step->commands.items[kernel->command].buffers[b];
}

static bool is_accessed(const evi_step *step, int buffer)
{
    for (size_t i = 0; i < step->accesses.count; i++)
        if (step->accesses.items[i].buffer == buffer)
            return true;
    return false;
}

bool evi_recording_keep_plan(evi_recording *recording, evi_call *call)
{
    evi_step *step = call->step;
    if (!allocate_temporaries(recording, call))
        return false;
    if (!evi_vector_copy(&step->accesses, &call->accesses) ||
        !evi_vector_copy(&step->commands, &call->commands) || !evi_vector_copy(&step->words, &call->words))
        return evi_fail_host_memory(&call->error);
    for (int i = 0; i < (int)call->buffers.count; i++)
        if (is_accessed(step, i)) {
            recording->buffers.items[step->buffers.items[i]].last_step = recording->steps.count;
            move_buffer(step, i, (int)step->buffers.count++);
        }
    return true;
}

void evi_recording_release_unused(evi_context *context, evi_recording *recording)
{
    evi_recorded_buffer *buffers = recording->buffers.items;
    evi_step *const *steps = recording->steps.items;
    size_t kept = 0;
    for (size_t i = 0; i < recording->buffers.count; i++)
        buffers[i].new_index = buffers[i].freed ? SIZE_MAX : 0;
    for (size_t s = 0; s < recording->steps.count; s++)
        for (size_t i = 0; i < steps[s]->buffers.count; i++)
            buffers[steps[s]->buffers.items[i]].new_index = 0;
    for (size_t i = 0; i < recording->buffers.count; i++)
        buffers[i].new_index = buffers[i].new_index ? SIZE_MAX : kept++;
    for (size_t s = 0; s < recording->steps.count; s++) {
        for (size_t i = 0; i < steps[s]->buffers.count; i++)
            steps[s]->buffers.items[i] = buffers[steps[s]->buffers.items[i]].new_index;
        evi_arena_release(&steps[s]->memory);
        steps[s]->graph = NULL;
    }
    EVI_INTERVALS_EACH (entry, &recording->buffer_of_block, EVI_EVERYWHERE)
        if ((entry->value.number = buffers[entry->value.number].new_index) == SIZE_MAX)
            evi_intervals_remove(&recording->buffer_of_block, entry);
    for (size_t i = 0; i < recording->buffers.count; i++)
        if (buffers[i].new_index == SIZE_MAX)
            evi_pool_disown(&context->pool, buffers[i].block);
        else
            buffers[buffers[i].new_index] = buffers[i];
    recording->buffers.count = kept;
}
