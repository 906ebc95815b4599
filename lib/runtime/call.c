#include "runtime/call.h"

#include "base/scalar.h"
#include "runtime/event.h"
#include "runtime/recording.h"
#include "runtime/submit.h"

#include <stdlib.h>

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
    call->allocates_output = call->must_enqueue = call->ends_loan = false;
    call->lane = -1;
    call->summary.dtype = EVCL_DTYPE_DEFAULT;
    call->summary.bytes = 0;
    call->step = NULL;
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

static void refuse(evi_call *call)
{
    if (!call->queue) {
        evi_error_report(&call->error);
        return;
    }
    evi_queue_keep_error(call->queue, &call->error);
    const evi_handle *handle = call->out ? evi_handles_find(call->context, call->out) : NULL;
    if (handle)
        evi_queue_spoil(call->queue, handle->block);
}

static void publish_output(evi_call *call)
{
    const evi_operand *output = &call->new_output;
    const evi_call_buffer none = {0},
                          *buffer = output->buffer >= 0 ? &call->buffers.items[output->buffer] : &none;
    *call->out = output->view;
    evi_handles_attach(call->context, call->out, buffer->block, call->output_bounds);
}

void evi_call_release(evi_call *call)
{
    for (size_t i = 0; i < call->buffers.count; i++)
        if (call->buffers.items[i].block)
            evi_pool_disown(&call->context->pool, call->buffers.items[i].block);
    evi_step_destroy(call->step);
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
    else if (call->allocates_output)
        publish_output(call);
    if (evi_call_ok(call) && ticket.serial)
        event = evi_event_of(call->context, ticket);
    evi_call_release(call);
    if (call->queue)
        evi_queue_leave(call->queue);
    return event;
}

evcl_event evi_call_end(evi_call *call)
{
    if (!evi_call_ok(call))
        return evi_call_conclude(call, (evi_ticket){0});
    return evi_call_conclude(call, call->step ? evi_record(call) : evi_submit(call));
}

bool evi_call_check_dtype(evi_call *call, evcl_dtype dtype)
{
    return evi_call_ok(call) && evi_context_check_dtype(call->context, dtype, &call->error);
}

static bool check(evi_call *call, const char *argument, const evcl_array *array, evi_block **block,
                  evi_range *extent)
{
    return evi_call_ok(call) &&
           evi_array_check(call->context, array, argument, block, extent, &call->error) &&
           ((array->flags & EVCL_ARRAY_WEAK) || evi_call_check_dtype(call, array->dtype));
}

bool evi_call_check_array(evi_call *call, const char *argument, const evcl_array *array)
{
    evi_block *block;
    evi_range extent;
    return check(call, argument, array, &block, &extent);
}

bool evi_call_add_access(evi_call *call, int buffer, evi_range range, bool write)
{
    return range.begin == range.end ||
           evi_vector_push(&call->accesses, (evi_call_access){buffer, write, range}) ||
           evi_fail_host_memory(&call->error);
}

int evi_call_add_block(evi_call *call, evi_block *block)
{
    for (size_t index = 0; index < call->buffers.count; index++)
        if (call->buffers.items[index].block == block)
            return (int)index;
    if (!evi_vector_push(&call->buffers, (evi_call_buffer){.block = block})) {
        evi_error_set(&call->error, EVCL_ERROR_OUT_OF_MEMORY, "out of host memory");
        return -1;
    }
    block->owners++; /* another thread may free the array while this one compiles */
    return (int)call->buffers.count - 1;
}

bool evi_call_check_available(evi_call *call, const char *argument, const evi_block *block, bool write)
{
    if (block->writers_outside || (write && block->readers_outside))
        return evi_fail(&call->error, EVCL_ERROR_DEPENDENCY,
                        "%s is mapped or in foreign use; call evcl_unmap or evcl_foreign_end first",
                        argument);
    return write || !block->spoiled_by ||
           evi_fail(&call->error, block->spoiled_by->error.status,
                    "%s was not written, because of an error on another queue: %s", argument,
                    block->spoiled_by->error.message);
}

static void summarise(evi_call *call, const evcl_array *array, evi_range extent)
{
    if (call->context->trace || call->step)
        evi_summary_add(&call->summary, array, extent);
}

static bool use_existing(evi_call *call, const char *argument, const evcl_array *array, bool write,
                         evi_operand *operand)
{
    evi_block *block;
    evi_range extent;
    if (!check(call, argument, array, &block, &extent))
        return false;
    if (write && (evi_is_scalar(array) || (array->flags & EVCL_ARRAY_READ_ONLY)))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "%s is %s", argument,
                        evi_is_scalar(array) ? "a scalar" : "read-only");
    operand->view = *array;
    operand->buffer = EVI_NO_BUFFER;
    if (!block)
        return true;
    summarise(call, array, extent);
    if (!evi_call_check_available(call, argument, block, write))
        return false;
    /* An empty view holds no block, because the pool finds a block's users through their accesses. */
    if (extent.begin == extent.end)
        return true;
    return (operand->buffer = evi_call_add_block(call, block)) >= 0 &&
           evi_call_add_access(call, operand->buffer, extent, write);
}

bool evi_call_writable(evi_call *call, const char *argument, const evcl_array *array, evi_operand *operand)
{
    return use_existing(call, argument, array, true, operand);
}

bool evi_call_input(evi_call *call, const char *argument, const evcl_array *array, evi_operand *operand)
{
    return use_existing(call, argument, array, false, operand);
}

const evcl_array *evi_call_existing_output(evi_call *call)
{
    if (!call->out)
        evi_error_set(&call->error, EVCL_ERROR_ARGUMENT, "out is NULL");
    return call->out && !evi_array_is_zeroed(call->out) && evi_call_check_array(call, "out", call->out)
               ? call->out
               : NULL;
}

static bool check_can_take(evi_call *call, const evcl_array *out, evcl_dtype dtype, const evcl_shape *shape)
{
    evi_error *error = &call->error;

    if (!evi_array_has_shape(out, shape))
        return evi_fail(error, EVCL_ERROR_SHAPE, "out has shape %s, but the result has shape %s",
                        EVI_ARRAY_SHAPE_TEXT(out), EVI_SHAPE_TEXT(shape));
    if (!evi_casts_same_kind(dtype, out->dtype))
        return evi_fail(
            error, EVCL_ERROR_DTYPE,
            "a result of dtype %s cannot go into out, of dtype %s, under same_kind casting; use evcl_astype",
            evcl_dtype_name(dtype), evcl_dtype_name(out->dtype));
    return !evi_may_overlap_itself(out) ||
           evi_fail(error, EVCL_ERROR_ARGUMENT, "the elements of out may overlap each other");
}

bool evi_call_output(evi_call *call, evcl_dtype dtype, const evcl_shape *shape, evi_operand *operand)
{
    if (!evi_call_check_dtype(call, dtype) || !evi_shape_check(shape, dtype, &call->error))
        return false;
    if (!call->out)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "out is NULL");
    if (!evi_array_is_zeroed(call->out))
        return use_existing(call, "out", call->out, true, operand) &&
               check_can_take(call, call->out, dtype, shape);
    call->allocates_output = evi_call_temporary(call, dtype, shape, operand);
    if (call->allocates_output) {
        call->new_output = *operand;
        call->output_bounds = (evi_range){0, evi_array_size(&operand->view) * (int64_t)evi_dtype_size(dtype)};
        summarise(call, &operand->view, call->output_bounds);
    }
    return call->allocates_output;
}

bool evi_call_output_over(evi_call *call, const evcl_array *layout, evi_block *block)
{
    call->new_output = (evi_operand){*layout, evi_call_add_block(call, block)};
    call->allocates_output = evi_array_extent(layout, &call->output_bounds) && evi_call_ok(call);
    return call->allocates_output;
}

bool evi_call_temporary(evi_call *call, evcl_dtype dtype, const evcl_shape *shape, evi_operand *operand)
{
    if (!evi_call_ok(call) || !evi_shape_check(shape, dtype, &call->error))
        return false;
    operand->view = evi_dense_layout(dtype, shape);
    uint64_t bytes = (uint64_t)evi_array_size(&operand->view) * evi_dtype_size(dtype);
    operand->buffer =
        bytes ? (int)call->buffers.count : EVI_NO_BUFFER; /* drivers refuse buffers of no bytes */
    return !bytes || (evi_pool_check_size(call->context, bytes, &call->error) &&
                      (evi_vector_push(&call->buffers, (evi_call_buffer){.new_bytes = bytes}) ||
                       evi_fail_host_memory(&call->error)));
}

bool evi_call_add_command(evi_call *call, const evi_command *command)
{
    return evi_call_ok(call) &&
           (evi_vector_push(&call->commands, *command) || evi_fail_host_memory(&call->error));
}
