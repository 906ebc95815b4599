#include "runtime/order/poison.h"

static bool is_earlier(const void *listed, const void *serial)
{
    return *(const uint64_t *)listed < *(const uint64_t *)serial;
}

static bool has_reported(const evi_queue *queue, const evi_failure *failure)
{
    size_t at = evi_vector_bisect(&queue->reported_failures, is_earlier, &failure->first_serial);
    return at < queue->reported_failures.count && queue->reported_failures.items[at] == failure->first_serial;
}

/* The queue refuses work until its error is taken, so no call can get in before the report. Without memory,
 * it reports the failure again. */
static void note_reported(evi_queue *queue, const evi_failure *failure)
{
    if (has_reported(queue, failure) || !evi_vector_reserve(&queue->reported_failures, 1))
        return;
    size_t at = evi_vector_bisect(&queue->reported_failures, is_earlier, &failure->first_serial);
    evi_vector_splice(&queue->reported_failures, at, 0, 1);
    queue->reported_failures.items[at] = failure->first_serial;
}

bool evi_call_meet_failure(evi_call *call, const evi_failure *failure, const char *subject)
{
    if (call->inherits_failure) {
        call->inherited = *failure;
        return true;
    }
    evi_failure_explain(failure, subject, &call->error);
    note_reported(call->queue, failure);
    return false;
}

static evi_intervals *poison_of(const evi_call *call, const evi_call_access *access)
{
    evi_block *block = access->buffer >= 0 ? call->buffers.items[access->buffer].block : NULL;
    return block && block->poison.count ? &block->poison : NULL;
}

bool evi_poison_check(evi_call *call)
{
    for (const evi_call_access *access = call->accesses.items;
         access < call->accesses.items + call->accesses.count; access++) {
        evi_intervals *poison = poison_of(call, access);
        if (poison && evi_access_overwrites(access) && !evi_intervals_reserve(poison, call->accesses.count))
            return evi_fail_host_memory(&call->error);
        if (!poison || evi_access_overwrites(access))
            continue;
        EVI_INTERVALS_EACH (poisoned, poison, access->range) {
            const evi_failure *failure = evi_dag_failure(&call->context->graph, poisoned->value.number);
            if ((call->needs_clean_data || !has_reported(call->queue, failure)) &&
                !evi_call_meet_failure(call, failure, "the operation that wrote one of its arrays"))
                return false;
            call->poisoned_by = poisoned->value.number;
        }
    }
    return true;
}

static void poison_range(evi_queue *queue, evi_block *block, evi_range range, uint64_t failed_serial)
{
    if (block->host && !block->arrays) /* the application rewrites host memory unseen */
        return;
    if (failed_serial && evi_intervals_reserve(&block->poison, 2))
        evi_intervals_assign(&block->poison, range, (evi_interval_value){.number = failed_serial});
    else
        evi_queue_poison(queue, block);
}

void evi_poison_outputs(const evi_node *node)
{
    bool kept = evi_dag_failure(&node->queue->context->graph, node->ticket.serial);
    note_reported(node->queue, &node->failure);
    for (const evi_block_use *use = node->blocks; use < node->blocks + node->block_count; use++)
        /* What a later operation has written since is good, or fails with that one. */
        EVI_INTERVALS_EACH (write, &use->block->hazards.writes, use->written)
            if (write->value.number == node->ticket.serial && use->life == use->block->life)
                poison_range(node->queue, use->block, write->range, kept ? node->ticket.serial : 0);
}

void evi_poison_update(const evi_call *call)
{
    for (const evi_call_access *access = call->accesses.items;
         access < call->accesses.items + call->accesses.count; access++)
        if (call->poisoned_by && access->buffer >= 0 && evi_access_writes(access))
            poison_range(call->queue, call->buffers.items[access->buffer].block, access->range,
                         call->poisoned_by);
        else if (evi_access_overwrites(access) && poison_of(call, access))
            evi_intervals_erase(poison_of(call, access), access->range);
}
