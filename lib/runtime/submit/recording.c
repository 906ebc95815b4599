#include "runtime/submit/recording.h"

#include "runtime/order/event.h"
#include "runtime/submit/edges.h"
#include "runtime/submit/submit.h"

#include <evcl/replay.h>

#include <stdlib.h>

enum {
    REUSE_CANDIDATES = 64, /* of the latest buffers */
    SEARCH_BUDGET = 256
};

evi_step *evi_step_create(void)
{
    return calloc(1, sizeof(evi_step));
}

void evi_step_destroy(evi_step *step)
{
    if (!step)
        return;
    evi_vector_free(&step->buffers);
    evi_vector_free(&step->accesses);
    evi_vector_free(&step->commands);
    evi_vector_free(&step->words);
    evi_vector_free(&step->variables);
    evi_vector_free(&step->relocations);
    evi_arena_release(&step->memory);
    free(step->node);
    free(step);
}

bool evi_recording_owns(const evi_recording *recording, evcl_event event, evi_ticket *ticket)
{
    *ticket = evi_ticket_of(event);
    return event.private_.context == recording->context_id &&
           ticket->serial == (EVI_RECORDED_SERIAL | recording->id) && ticket->slot < recording->steps.count;
}

/* Leaves the call with the edges to earlier steps. The others become the recording's. */
static bool separate_edges(evi_call *call, evi_recording *recording)
{
    size_t kept = 0;
    for (size_t i = 0; i < call->edges.count; i++) {
        evi_ticket ticket = call->edges.items[i];
        if (ticket.serial & EVI_RECORDED_SERIAL)
            call->edges.items[kept++] = recording->steps.items[ticket.slot]->node->ticket;
        else if (evi_dag_find(&call->context->graph, ticket) && !evi_vector_push(&recording->outside, ticket))
            return evi_fail_host_memory(&call->error);
    }
    call->edges.count = kept;
    return true;
}

size_t evi_recording_find_buffer(const evi_recording *recording, const evi_block *block)
{
    const evi_interval *found = evi_intervals_first(&recording->buffer_of_block, evi_range_at(block, 1));
    return found ? found->value.number : SIZE_MAX;
}

/* Notes which of the recording's buffers each of the call's is, as far as they have blocks yet. */
static bool enrol_buffers(evi_call *call, evi_recording *recording)
{
    evi_step *step = call->step;
    if (!evi_vector_reserve(&step->buffers, call->buffers.count) ||
        !evi_vector_reserve(&recording->buffers, call->buffers.count) ||
        !evi_intervals_reserve(&recording->buffer_of_block, call->buffers.count))
        return evi_fail_host_memory(&call->error);
    for (size_t i = 0; i < call->buffers.count; i++) {
        evi_block *block = call->buffers.items[i].block;
        if (!block)
            continue;
        size_t index = evi_recording_find_buffer(recording, block);
        if (index == SIZE_MAX) {
            block->owners++;
            index = recording->buffers.count++;
            recording->buffers.items[index] =
                (evi_recorded_buffer){.block = block, .allocated = call->buffers.items[i].new_bytes > 0};
            evi_intervals_insert(&recording->buffer_of_block, evi_range_at(block, 1),
                                 (evi_interval_value){.number = index});
        }
        step->buffers.items[i] = index;
        recording->buffers.items[index].scratch |= call->buffers.items[i].scratch;
    }
    return true;
}

static evi_hazards *recorded_hazards(void *owner, int buffer)
{
    const evi_call *call = owner;
    evi_recording *recording = call->queue->recording;
    return buffer == EVI_HOST_MEMORY ? &recording->host_hazards
                                     : &recording->buffers.items[call->step->buffers.items[buffer]].hazards;
}

static bool is_not_followed(evi_ticket use, void *subject)
{
    const evi_call *call = subject;
    return !evi_dag_reaches(&call->queue->recording->graph, &call->edges, use, SEARCH_BUDGET);
}

/* As the pool would: a long recorded loop that frees its temporaries needs only a few. */
static void reuse_freed_buffers(evi_call *call, evi_recording *recording)
{
    size_t count = recording->buffers.count;
    for (evi_call_buffer *wanted = call->buffers.items; wanted < call->buffers.items + call->buffers.count;
         wanted++)
        for (size_t i = count - EVI_MIN(count, REUSE_CANDIDATES); i < count && !wanted->block; i++) {
            const evi_recorded_buffer *freed = &recording->buffers.items[i];
            uint64_t bytes = freed->block->bytes;
            if (freed->allocated && freed->block->owners == 1 && bytes >= wanted->new_bytes &&
                (uint64_t)freed->used.end <= wanted->new_bytes && /* or the new array could not be swapped */
                !evi_hazards_any(&freed->hazards, is_not_followed, call)) {
                wanted->block = freed->block;
                wanted->block->owners++;
            }
        }
}

/* A block from the pool may still be busy with its earlier life. */
static bool follow_busy_blocks(evi_call *call, evi_recording *recording)
{
    evi_tickets pending;
    evi_small_vector_init(&pending);
    bool noted = true;
    for (const evi_call_buffer *buffer = call->buffers.items;
         noted && buffer < call->buffers.items + call->buffers.count; buffer++)
        if (buffer->new_bytes)
            noted = evi_hazards_collect(&buffer->block->hazards, &call->context->graph,
                                        (evi_range){0, INT64_MAX}, true, &pending);
    for (size_t i = 0; noted && i < pending.count; i++) {
        pending.items[i].orders_only = true;
        noted = evi_vector_push(&recording->outside, pending.items[i]);
    }
    evi_vector_free(&pending);
    return noted || evi_fail_host_memory(&call->error);
}

bool evi_recording_enrol_buffers(evi_recording *recording, evi_call *call)
{
    return follow_busy_blocks(call, recording) && enrol_buffers(call, recording);
}

/* The pool asks which live work the call follows, and must not take steps for that. */
static bool allocate(evi_call *call, evi_recording *recording)
{
    reuse_freed_buffers(call, recording);
    size_t steps_followed = call->edges.count;
    call->edges.count = 0;
    bool allocated = evi_submit_allocate(call);
    call->edges.count = steps_followed;
    if (allocated && call->queue->recording != recording)
        return evi_fail(&call->error, EVCL_ERROR_HANDLE, "another thread ended the recording");
    return allocated && evi_recording_enrol_buffers(recording, call);
}

static void note_uses(evi_recording *recording, const evi_step *step)
{
    for (size_t i = 0; i < step->accesses.count; i++) {
        const evi_call_access *access = &step->accesses.items[i];
        if (access->buffer == EVI_HOST_MEMORY)
            continue;
        evi_recorded_buffer *buffer = &recording->buffers.items[step->buffers.items[access->buffer]];
        buffer->used = evi_range_span(buffer->used, access->range);
        buffer->written |= evi_access_writes(access);
        buffer->read |= !evi_access_writes(access);
    }
}

evi_ticket evi_record(evi_call *call)
{
    evi_recording *recording = call->queue->recording;
    evi_step *step = call->step;
    if (!recording) {
        evi_error_set(&call->error, EVCL_ERROR_HANDLE, "another thread ended the recording");
        return (evi_ticket){0};
    }
    size_t index = recording->steps.count;
    const evi_history history = {&recording->graph, recorded_hazards, call,
                                 index ? recording->steps.items[index - 1]->node->ticket : (evi_ticket){0}};
    if (!separate_edges(call, recording) || !enrol_buffers(call, recording) ||
        !evi_edges_infer(call, &history) || !allocate(call, recording) ||
        !evi_edges_follow_new_buffers(call, &history))
        return (evi_ticket){0};
    /* A new buffer was ordered whole, but a swap only has to stand in for what the array has of it. */
    for (size_t i = 0; i < call->accesses.count; i++) {
        evi_call_access access = call->accesses.items[i];
        if (access.buffer >= 0 && call->buffers.items[access.buffer].new_bytes)
            access = (evi_call_access){
                access.buffer,
                EVI_CLAIMS,
                {access.range.begin, (int64_t)call->buffers.items[access.buffer].new_bytes}};
        if (!evi_vector_push(&step->accesses, access))
            evi_error_set_host_memory(&call->error);
    }
    for (size_t i = 0; i < step->variables.count; i++)
        if (!evi_vector_push(&recording->variables, step->variables.items[i]))
            evi_error_set_host_memory(&call->error);
    if (!evi_vector_copy(&step->commands, &call->commands) || !evi_vector_copy(&step->words, &call->words) ||
        !evi_vector_reserve(&recording->steps, 1))
        evi_error_set_host_memory(&call->error);
    if (!evi_call_ok(call) || !(step->node = evi_edges_create_node(call, &history, 0, 0)))
        return (evi_ticket){0};
    step->buffers.count = call->buffers.count;
    step->summary = call->summary;
    evi_edges_add_node(call, &history, step->node);
    recording->steps.items[recording->steps.count++] = step;
    call->step = NULL;
    note_uses(recording, step);
    return (evi_ticket){.serial = EVI_RECORDED_SERIAL | recording->id, .slot = (uint32_t)index};
}

static void release(evi_context *context, evi_object *object)
{
    evi_recording *recording = (evi_recording *)object;
    for (size_t i = 0; i < recording->steps.count; i++)
        evi_step_destroy(recording->steps.items[i]);
    for (size_t i = 0; i < recording->buffers.count; i++) {
        evi_hazards_release(&recording->buffers.items[i].hazards);
        evi_pool_disown(&context->pool, recording->buffers.items[i].block);
    }
    evi_dag_release(&recording->graph);
    evi_hazards_release(&recording->host_hazards);
    evi_vector_free(&recording->steps);
    evi_vector_free(&recording->buffers);
    evi_intervals_release(&recording->buffer_of_block);
    evi_vector_free(&recording->outside);
    evi_vector_free(&recording->variables);
    free(recording);
}

const evi_object_kind evi_recording_kind = {"the recording", release};

evcl_status evcl_record_begin(evcl_queue *q)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, NULL, NULL) && evi_call_check_not_recording(&call)) {
        evi_recording *recording = call.queue->recording = malloc(sizeof *recording);
        if (recording)
            *recording = (evi_recording){.object = {.kind = &evi_recording_kind, .users = 1},
                                         .id = ++call.context->last_id,
                                         .context_id = call.context->id};
        else
            evi_error_set_host_memory(&call.error);
    }
    evi_call_conclude(&call, (evi_ticket){0});
    return evi_error_report(&call.error);
}

void evcl_recording_destroy(evcl_recording *recording)
{
    evi_object_destroy(recording, &evi_recording_kind);
}
