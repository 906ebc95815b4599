#include "runtime/submit/call.h"

#include "runtime/order/event.h"
#include "runtime/order/scopes.h"
#include "runtime/submit/recording.h"
#include "runtime/submit/submit.h"

bool evi_call_take_wait_list(evi_call *call, const evcl_wait_list *wait_for)
{
    if (!evi_wait_list_check(wait_for, &call->error))
        return false;
    for (size_t i = 0; wait_for && i < wait_for->count; i++) {
        evi_ticket ticket;
        evi_recording *recording = call->queue->recording;
        if (!(recording && evi_recording_owns(recording, wait_for->events[i], &ticket)) &&
            !evi_event_resolve(call->context, wait_for->events[i], "an event in the wait list", &ticket,
                               &call->error))
            return false;
        if (ticket.serial && !evi_vector_push(&call->edges, ticket))
            return evi_fail_host_memory(&call->error);
    }
    return true;
}

void evi_call_init(evi_call *call, const char *name, evi_queue *queue)
{
    /* Field by field: zeroing the inline storage would cost more than the rest of a small call. */
    evi_error_init(&call->error, name);
    call->queue = queue;
    call->context = queue ? queue->context : NULL;
    call->dependencies = queue ? queue->dependencies : EVCL_DEPENDENCIES_DEFAULT;
    call->out = NULL;
    call->nested = call->must_enqueue = false;
    call->inherits_failure = call->cleans_up = call->needs_clean_data = false;
    call->inherited.code = CL_SUCCESS;
    call->poisoned_by = 0;
    call->may_narrow = call->inferring = call->can_fail = false;
    call->graph = NULL;
    call->virtual_buffers = NULL;
    call->places = NULL;
    call->spare_buffers = call->guesses = 0;
    call->explanation = NULL;
    evi_small_vector_init(&call->new_outputs);
    call->lane = -1;
    call->summary.dtype = EVCL_DTYPE_DEFAULT;
    call->summary.bytes = 0;
    call->step = NULL;
    call->tape_uses = NULL;
    evi_small_vector_init(&call->edges);
    evi_small_vector_init(&call->buffers);
    evi_small_vector_init(&call->accesses);
    evi_small_vector_init(&call->commands);
    evi_small_vector_init(&call->words);
}

bool evi_call_begin(evi_call *call, const char *name, evcl_queue *q, evcl_array *out,
                    const evcl_wait_list *wait_for)
{
    evi_error absent;
    evi_error_init(&absent, name);
    evi_queue *queue = evi_queue_enter(evi_id_of(q), &absent);
    evi_call_init(call, name, queue);
    call->out = out;
    if (!queue) {
        call->error = absent;
        return false;
    }
    if (queue->error.status != EVCL_OK)
        return evi_fail(&call->error, queue->error.status, "the queue has an error that was not taken yet");
    if (queue->recording && !(call->step = evi_step_create()))
        return evi_fail_host_memory(&call->error);
    return evi_call_take_wait_list(call, wait_for);
}

bool evi_call_check_not_recording(evi_call *call)
{
    return evi_call_ok(call) &&
           (!call->step || evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                                    "this call cannot be made while the queue is recording"));
}

void evi_call_poison(evi_call *call, const evcl_array *output)
{
    const evi_handle *handle = call->queue && output ? evi_handles_find(call->context, output) : NULL;
    if (handle)
        evi_queue_poison(call->queue, handle->block);
}

static void refuse(evi_call *call)
{
    if (!call->queue) {
        evi_error_report(&call->error);
        return;
    }
    evi_queue_keep_error(call->queue, &call->error);
    evi_call_poison(call, call->out);
}

static void publish_outputs(evi_call *call)
{
    for (const evi_new_output *output = call->new_outputs.items;
         output < call->new_outputs.items + call->new_outputs.count; output++) {
        if (output->exists) {
            output->out->flags = output->operand.view.flags;
            continue;
        }
        int buffer = output->operand.buffer;
        evi_range bounds;
        evi_array_extent(&output->operand.view, &bounds);
        *output->out = output->operand.view;
        evi_handles_attach(call->context, output->out, buffer >= 0 ? call->buffers.items[buffer].block : NULL,
                           bounds);
        evi_scopes_adopt(call->queue, output->out);
    }
}

static void disown_buffers(evi_call *call)
{
    for (size_t i = 0; i < call->buffers.count; i++)
        if (call->buffers.items[i].block)
            evi_pool_disown(&call->context->pool, call->buffers.items[i].block);
}

void evi_call_restart(evi_call *call)
{
    disown_buffers(call);
    call->new_outputs.count = call->buffers.count = call->accesses.count = 0;
    call->commands.count = call->words.count = call->spare_buffers = call->guesses = 0;
    call->summary.dtype = EVCL_DTYPE_DEFAULT;
    call->summary.bytes = 0;
    if (call->step)
        call->step->variables.count = call->step->relocations.count = 0;
}

void evi_call_release(evi_call *call)
{
    disown_buffers(call);
    evi_step_destroy(call->step);
    evi_vector_free(&call->new_outputs);
    evi_vector_free(&call->edges);
    evi_vector_free(&call->buffers);
    evi_vector_free(&call->accesses);
    evi_vector_free(&call->commands);
    evi_vector_free(&call->words);
}

evcl_event evi_call_conclude(evi_call *call, evi_ticket ticket)
{
    evcl_event event = evi_failed_event(call->error.status);
    if (!evi_call_ok(call))
        refuse(call);
    else
        publish_outputs(call);
    if (evi_call_ok(call) && ticket.serial)
        event = evi_event_of(call->context, ticket);
    evi_call_release(call);
    if (call->queue)
        evi_queue_leave(call->queue);
    return event;
}

evi_ticket evi_call_send(evi_call *call)
{
    if (!evi_call_ok(call))
        return (evi_ticket){0};
    return call->step ? evi_record(call) : evi_submit(call);
}

evcl_event evi_call_end(evi_call *call)
{
    return evi_call_conclude(call, evi_call_send(call));
}

evcl_event evi_call_end_attaching(evi_call *call, evi_attachment *attachment)
{
    evcl_event event = evi_call_end(call);
    if (evi_call_ok(call))
        evi_attachment_give(attachment, call->out);
    else
        evi_attachment_drop(attachment);
    return event;
}

bool evi_call_add_command(evi_call *call, const evi_command *command)
{
    return evi_call_ok(call) && (call->inferring || evi_vector_push(&call->commands, *command) ||
                                 evi_fail_host_memory(&call->error));
}

/* The temporaries that are still in use keep their memory. The others give it back. */
static void carry_buffers_over(evi_call *call)
{
    size_t kept = 0;
    for (size_t i = 0; i < call->accesses.count; i++) {
        int buffer = call->accesses.items[i].buffer;
        if (buffer != EVI_HOST_MEMORY && !call->buffers.items[buffer].spare)
            call->accesses.items[kept++] = call->accesses.items[i];
    }
    call->accesses.count = kept;
    for (evi_call_buffer *buffer = call->buffers.items; buffer < call->buffers.items + call->buffers.count;
         buffer++)
        if (buffer->spare) {
            evi_pool_disown(&call->context->pool, buffer->block);
            *buffer = (evi_call_buffer){.new_bytes = 1, .temporary = true, .spare = true};
        } else if (buffer->new_bytes) {
            *buffer = (evi_call_buffer){
                .block = buffer->block, .scratch = true, .temporary = true, .held = buffer->held};
        }
}

bool evi_call_pause(evi_call *call)
{
    if (!evi_call_check_not_recording(call))
        return false;
    evi_ticket ticket = evi_submit(call);
    if (!evi_call_ok(call))
        return false;
    call->context->counters.host_waits++;
    evi_dag_wait(call->context, ticket);
    const evi_failure *failure = evi_dag_failure(&call->context->graph, ticket.serial);
    if (failure)
        evi_failure_explain(failure, "the work that it waited for", &call->error);
    call->edges.count = call->commands.count = call->words.count = 0;
    carry_buffers_over(call);
    return evi_call_ok(call);
}
