#include "runtime/submit/external_access.h"

#include "base/scalar.h"
#include "runtime/submit/submit.h"

#include <stdlib.h>

static size_t *outsiders(const evi_lent_range *lent)
{
    return lent->write ? &lent->block->writers_outside : &lent->block->readers_outside;
}

bool evi_call_lend(evi_call *call, const char *argument, const evcl_array *array, bool write,
                   evi_operand *operand)
{
    return (write ? evi_call_writable : evi_call_input)(call, argument, array, operand) &&
           (!evi_is_scalar(array) ||
            evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "%s is a scalar, which has no buffer", argument));
}

evi_external_access *evi_external_access_begin(evi_call *call)
{
    size_t most = call->accesses.count + call->buffers.count; /* submitting adds those of new buffers */
    evi_external_access *external_access = calloc(1, sizeof *external_access + most * sizeof(evi_lent_range));
    if (!external_access) {
        evi_error_set_host_memory(&call->error);
        return NULL;
    }
    external_access->begun = evi_submit_now(call);
    if (!evi_call_ok(call)) {
        free(external_access);
        return NULL;
    }
    for (; external_access->count < call->accesses.count; external_access->count++) {
        const evi_call_access *access = &call->accesses.items[external_access->count];
        evi_lent_range *lent = &external_access->ranges[external_access->count];
        *lent = (evi_lent_range){call->buffers.items[access->buffer].block, access->range,
                                 evi_access_writes(access)};
        lent->block->owners++;
        ++*outsiders(lent);
    }
    evi_list_append(&call->context->external_accesses, &external_access->link);
    return external_access;
}

void evi_external_access_release(evi_context *context, evi_external_access *external_access)
{
    for (const evi_lent_range *lent = external_access->ranges;
         lent < external_access->ranges + external_access->count; lent++) {
        --*outsiders(lent);
        evi_pool_disown(&context->pool, lent->block);
    }
    if (external_access->queue)
        external_access->queue->lanes.items[external_access->lane].lent = false;
    if (external_access->ready)
        clReleaseEvent(external_access->ready);
    evi_list_remove(&context->external_accesses, &external_access->link);
    free(external_access);
}

evi_ticket evi_external_access_end(evi_call *call, evi_external_access *external_access)
{
    /* A call of its own, which the caller's error does not stop: the outside work happens regardless. */
    evi_call end;
    evi_call_init(&end, call->error.operation, call->queue);
    end.must_enqueue = end.inherits_failure = end.cleans_up = true;
    end.lane = external_access->queue ? external_access->lane : -1;
    if (end.dependencies == EVCL_DEPENDENCIES_CHECKED) /* the beginning was checked */
        end.dependencies = EVCL_DEPENDENCIES_EXPLICIT;
    bool ready = evi_vector_push(&end.edges, external_access->begun);
    for (size_t i = 0; ready && i < call->edges.count; i++)
        ready = evi_vector_push(&end.edges, call->edges.items[i]);
    for (const evi_lent_range *lent = external_access->ranges;
         ready && lent < external_access->ranges + external_access->count; lent++) {
        int buffer = evi_call_add_block(&end, lent->block);
        ready = buffer >= 0 && evi_call_add_access(&end, buffer, lent->range, evi_access_of(lent->write));
    }
    if (ready && external_access->mapping)
        ready = evi_call_add_command(
            &end,
            &(evi_command){.kind = EVI_COMMAND_UNMAP, .buffer_count = 1, .host = external_access->mapping});
    evi_ticket ticket = ready || evi_fail_host_memory(&end.error) ? evi_submit_now(&end) : (evi_ticket){0};
    if (evi_call_ok(call) && !evi_call_ok(&end))
        call->error = end.error;
    evi_call_release(&end);
    if (ticket.serial)
        evi_external_access_release(call->context, external_access);
    return ticket;
}

void evi_external_accesses_end_foreign(evi_queue *queue)
{
    EVI_LIST_EACH (external_access, &queue->context->external_accesses, evi_external_access, link)
        if (external_access->queue == queue) {
            evi_call call;
            evi_call_init(&call, "evcl_foreign_end", queue);
            if (!evi_external_access_end(&call, external_access).serial) { /* and nobody could try again */
                evi_cl_finish(queue->lanes.items[external_access->lane].cl);
                evi_external_access_release(queue->context, external_access);
            }
            evi_call_release(&call);
        }
}

/* Any but the application's, which may have work of its own behind a gate. NULL if there is none. */
static cl_command_queue idle_lane(const evi_context *context)
{
    EVI_LIST_EACH (queue, &context->queues, evi_queue, in_context)
        if (!queue->wrapped && queue->lane_count)
            return queue->lanes.items[0].cl;
    return NULL;
}

/* A driver keeps a mapped buffer for ever. */
static void unmap_at_last(const evi_context *context, const evi_external_access *external_access)
{
    cl_command_queue lane = idle_lane(context), own = NULL;
    cl_int code;
    if (!lane)
        EVI_CL_INSIST(code,
                      (lane = own = clCreateCommandQueue(context->cl, context->device.id, 0, &code), code));
    if (lane) {
        evi_cl_unmap(lane, external_access->ranges[0].block->buffer, external_access->mapping);
        evi_cl_finish(lane);
    }
    if (own)
        clReleaseCommandQueue(own);
}

void evi_external_accesses_release(evi_context *context)
{
    EVI_LIST_EACH (external_access, &context->external_accesses, evi_external_access, link) {
        if (external_access->queue)
            evi_cl_finish(external_access->queue->lanes.items[external_access->lane].cl);
        if (external_access->mapping)
            unmap_at_last(context, external_access);
        evi_external_access_release(context, external_access);
    }
}
