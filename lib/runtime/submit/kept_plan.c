#include "runtime/submit/kept_plan.h"

bool evi_kept_plan_take(evi_kept_plan *plan, const evi_call *planned)
{
    plan->arrays.count = plan->buffers.count = plan->accesses.count = 0;
    plan->commands.count = plan->words.count = 0;
    bool kept = evi_vector_copy(&plan->buffers, &planned->buffers) &&
                evi_vector_copy(&plan->accesses, &planned->accesses) &&
                evi_vector_copy(&plan->commands, &planned->commands) &&
                evi_vector_copy(&plan->words, &planned->words);
    for (size_t b = 0; b < plan->buffers.count; b++)
        plan->buffers.items[b].block = NULL;
    return kept;
}

bool evi_kept_plan_add_array(evi_kept_plan *plan, const evi_call *planned, int argument,
                             const evcl_array *array, bool read, bool written)
{
    const evi_block *block = evi_handles_find(planned->context, array)->block;
    evi_kept_array kept = {argument, EVI_NO_BUFFER, read, written, block && block->wrapped, {0, 0}};
    evi_array_extent(array, &kept.extent);
    for (size_t b = 0; block && b < planned->buffers.count; b++)
        if (planned->buffers.items[b].block == block)
            kept.buffer = (int)b;
    return evi_vector_push(&plan->arrays, kept);
}

static bool fits(const evi_kept_array *kept, const evi_handle *handle)
{
    const evi_block *block = handle->block;
    if (kept->extent.begin != kept->extent.end && !evi_range_covers(handle->bounds, kept->extent))
        return false;
    return block ? block->wrapped == kept->wrapped && evi_block_is_available(block, kept->read, kept->written)
                 : kept->buffer == EVI_NO_BUFFER;
}

static bool find_blocks(const evi_kept_plan *plan, evi_context *context, const evcl_array *const *arguments,
                        evi_block **blocks)
{
    const evi_kept_array *arrays = plan->arrays.items;
    for (size_t i = 0; i < plan->arrays.count; i++) {
        const evi_handle *handle = evi_handles_find(context, arguments[arrays[i].argument]);
        if (!handle || !fits(&arrays[i], handle))
            return false;
        blocks[i] = handle->block;
        for (size_t k = 0; k < i; k++)
            if (arrays[k].buffer == arrays[i].buffer ? arrays[i].buffer >= 0 && blocks[k] != blocks[i]
                                                     : blocks[k] == blocks[i])
                return false;
    }
    return true;
}

bool evi_kept_plan_load(const evi_kept_plan *plan, evi_call *call, const evcl_array *const *arguments)
{
    evi_block *blocks[EVI_MOST_KEPT_ARRAYS];
    if (!find_blocks(plan, call->context, arguments, blocks))
        return false;
    if (!evi_vector_copy(&call->accesses, &plan->accesses) ||
        !evi_vector_copy(&call->commands, &plan->commands) || !evi_vector_copy(&call->words, &plan->words) ||
        !evi_vector_copy(&call->buffers, &plan->buffers)) {
        evi_error_set_host_memory(&call->error);
        return true;
    }
    for (size_t i = 0; i < plan->arrays.count; i++) {
        int buffer = plan->arrays.items[i].buffer;
        if (buffer >= 0 && !call->buffers.items[buffer].block) {
            call->buffers.items[buffer].block = blocks[i];
            blocks[i]->owners++;
        }
    }
    return true;
}

void evi_kept_plan_release(evi_kept_plan *plan)
{
    evi_vector_free(&plan->arrays);
    evi_vector_free(&plan->buffers);
    evi_vector_free(&plan->accesses);
    evi_vector_free(&plan->commands);
    evi_vector_free(&plan->words);
}
