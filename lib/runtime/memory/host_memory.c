#include "runtime/memory/host_memory.h"

#include "runtime/device/context.h"
#include "runtime/device/pinned.h"
#include "runtime/memory/pool_policy.h"

#include <evcl/host_memory.h>

enum {
    CACHE_LINE_BYTES = 64
};

evi_block *evi_host_memory_find(const evi_host_memory *memory, const void *host, size_t bytes)
{
    const evi_interval *found = evi_intervals_first(&memory->blocks, evi_range_at(host, 1));
    return found && bytes <= (uint64_t)found->range.end - (uintptr_t)host ? found->value.pointer : NULL;
}

void evi_host_memory_release(evi_host_memory *memory)
{
    if (memory->mapping_queue) {
        evi_cl_finish(memory->mapping_queue);
        clReleaseCommandQueue(memory->mapping_queue);
    }
    evi_intervals_release(&memory->blocks);
}

static cl_mem create_buffer(evi_context *context, size_t bytes, void **host, cl_int *code)
{
    /* Intel's GPU driver works on a copy of memory that ends within a cache line. */
    const size_t whole_lines = (bytes + CACHE_LINE_BYTES - 1) / CACHE_LINE_BYTES * CACHE_LINE_BYTES;
    if (context->device.info.shares_host_memory && !context->device.quirks.lacks_destructors)
        return evi_pool_buffer_in_pages(
            context, EVI_MIN(whole_lines, context->device.info.largest_buffer_bytes), host, code);
    cl_command_queue *queue = &context->host_memory.mapping_queue;
    if (!*queue && !(*queue = clCreateCommandQueue(context->cl, context->device.id, 0, code)))
        return NULL;
    evi_context_unlock(context);
    cl_mem buffer = evi_pinned_create(context, *queue, bytes, host, code);
    evi_context_lock(context);
    return buffer;
}

evi_block *evi_host_block_create(evi_context *context, size_t bytes, evi_error *error)
{
    void *host = NULL;
    cl_int code = CL_SUCCESS;
    if (!evi_pool_check_size(context, bytes, error))
        return NULL;
    cl_mem buffer = create_buffer(context, bytes, &host, &code);
    if (!buffer && evi_pools_give_way(context))
        buffer = create_buffer(context, bytes, &host, &code);
    evi_block *block = evi_cl_check(error, "allocating host memory", code)
                           ? evi_pool_adopt_host(&context->pool, buffer, host, bytes, error)
                           : NULL;
    if (block)
        block->mapped_on = context->host_memory.mapping_queue;
    return block;
}

static void *allocate(evi_context *context, size_t bytes, evi_error *error)
{
    evi_block *block = evi_host_block_create(context, bytes, error);
    if (!block)
        return NULL;
    if (evi_intervals_reserve(&context->host_memory.blocks, 1)) {
        evi_intervals_insert(&context->host_memory.blocks, evi_range_at(block->host, bytes),
                             (evi_interval_value){.pointer = block});
        return block->host;
    }
    evi_pool_disown(&context->pool, block);
    evi_error_set_host_memory(error);
    return NULL;
}

evcl_status evcl_host_alloc(void **host, evcl_context *ctx, size_t bytes)
{
    evi_error error = {.operation = __func__};
    if (!host) {
        evi_error_set(&error, EVCL_ERROR_ARGUMENT, "host is NULL");
        return evi_error_report(&error);
    }
    evi_context *context = evi_context_enter(evi_id_of(ctx), &error);
    *host = context ? allocate(context, EVI_MAX(bytes, 1), &error) : NULL;
    if (context)
        evi_context_leave(context);
    return evi_error_report(&error);
}

evcl_status evcl_host_free(evcl_context *ctx, void *host)
{
    evi_error error = {.operation = __func__};
    evi_context *context = host ? evi_context_enter(evi_id_of(ctx), &error) : NULL;
    if (context) {
        evi_host_memory *memory = &context->host_memory;
        evi_interval *found = evi_intervals_first(&memory->blocks, evi_range_at(host, 1));
        if (found && ((evi_block *)found->value.pointer)->host == host) {
            evi_pool_disown(&context->pool, found->value.pointer);
            evi_intervals_remove(&memory->blocks, found);
        } else {
            evi_error_set(&error, EVCL_ERROR_HANDLE,
                          "the pointer is not from evcl_host_alloc for this context, or was freed");
        }
        evi_context_leave(context);
    }
    return evi_error_report(&error);
}
