#include "runtime/loans.h"

#include "base/scalar.h"
#include "runtime/submit.h"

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

evi_loan *evi_loan_begin(evi_call *call)
{
    size_t most = call->accesses.count + call->buffers.count; /* submitting adds those of new buffers */
    evi_loan *loan = calloc(1, sizeof *loan + most * sizeof(evi_lent_range));
    if (!loan) {
        evi_error_set_host_memory(&call->error);
        return NULL;
    }
    call->must_enqueue = true;
    loan->begun = evi_submit_now(call);
    if (!evi_call_ok(call)) {
        free(loan);
        return NULL;
    }
    for (; loan->count < call->accesses.count; loan->count++) {
        const evi_call_access *access = &call->accesses.items[loan->count];
        evi_lent_range *lent = &loan->ranges[loan->count];
        *lent = (evi_lent_range){call->buffers.items[access->buffer].block, access->range,
                                 evi_access_writes(access)};
        lent->block->owners++;
        ++*outsiders(lent);
    }
    evi_list_append(&call->context->loans, &loan->link);
    return loan;
}

void evi_loan_release(evi_context *context, evi_loan *loan)
{
    for (const evi_lent_range *lent = loan->ranges; lent < loan->ranges + loan->count; lent++) {
        --*outsiders(lent);
        evi_pool_disown(&context->pool, lent->block);
    }
    if (loan->queue)
        loan->queue->lanes.items[loan->lane].lent = false;
    if (loan->ready)
        clReleaseEvent(loan->ready);
    evi_list_remove(&context->loans, &loan->link);
    free(loan);
}

evi_ticket evi_loan_end(evi_call *call, evi_loan *loan)
{
    /* A call of its own, which the caller's error does not stop: the outside work happens regardless. */
    evi_call end;
    evi_call_init(&end, call->error.operation, call->queue);
    end.must_enqueue = end.inherits_failure = end.cleans_up = true;
    end.lane = loan->queue ? loan->lane : -1;
    if (end.dependencies == EVCL_DEPENDENCIES_CHECKED) /* the beginning was checked */
        end.dependencies = EVCL_DEPENDENCIES_EXPLICIT;
    bool ready = evi_vector_push(&end.edges, loan->begun);
    for (size_t i = 0; ready && i < call->edges.count; i++)
        ready = evi_vector_push(&end.edges, call->edges.items[i]);
    for (const evi_lent_range *lent = loan->ranges; ready && lent < loan->ranges + loan->count; lent++) {
        int buffer = evi_call_add_block(&end, lent->block);
        ready = buffer >= 0 && evi_call_add_access(&end, buffer, lent->range, evi_access_of(lent->write));
    }
    if (ready && loan->mapping)
        ready = evi_call_add_command(
            &end, &(evi_command){.kind = EVI_COMMAND_UNMAP, .buffer_count = 1, .host = loan->mapping});
    evi_ticket ticket = ready || evi_fail_host_memory(&end.error) ? evi_submit_now(&end) : (evi_ticket){0};
    if (evi_call_ok(call) && !evi_call_ok(&end))
        call->error = end.error;
    evi_call_release(&end);
    if (ticket.serial)
        evi_loan_release(call->context, loan);
    return ticket;
}

void evi_loans_end_foreign(evi_queue *queue)
{
    EVI_LIST_EACH (loan, &queue->context->loans, evi_loan, link)
        if (loan->queue == queue) {
            evi_call call;
            evi_call_init(&call, "evcl_foreign_end", queue);
            if (!evi_loan_end(&call, loan).serial) { /* and nobody could try again */
                evi_cl_finish(queue->lanes.items[loan->lane].cl);
                evi_loan_release(queue->context, loan);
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
static void unmap_at_last(const evi_context *context, const evi_loan *loan)
{
    cl_command_queue lane = idle_lane(context), own = NULL;
    cl_int code;
    if (!lane)
        EVI_CL_INSIST(code,
                      (lane = own = clCreateCommandQueue(context->cl, context->device.id, 0, &code), code));
    if (lane) {
        evi_cl_unmap(lane, loan->ranges[0].block->buffer, loan->mapping);
        evi_cl_finish(lane);
    }
    if (own)
        clReleaseCommandQueue(own);
}

void evi_loans_release(evi_context *context)
{
    EVI_LIST_EACH (loan, &context->loans, evi_loan, link) {
        if (loan->queue)
            evi_cl_finish(loan->queue->lanes.items[loan->lane].cl);
        if (loan->mapping)
            unmap_at_last(context, loan);
        evi_loan_release(context, loan);
    }
}
