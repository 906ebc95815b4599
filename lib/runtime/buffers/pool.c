#include "runtime/buffers/pool.h"

#include "runtime/device/context.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    SMALLEST_BLOCK = 256,
    LARGE_BLOCK = 1 << 20,
    SMALL_CLASSES = 4 * 12 /* four for each doubling between those two */
};

/* log2 of the distance between the size classes around `bytes`. */
static int granule_bit(uint64_t bytes)
{
    return 63 - __builtin_clzll(bytes) - (bytes < LARGE_BLOCK ? 2 : 7);
}

uint64_t evi_size_class(uint64_t bytes)
{
    if (bytes <= SMALLEST_BLOCK)
        return SMALLEST_BLOCK;
    int bit = granule_bit(bytes);
    return (((bytes - 1) >> bit) + 1) << bit;
}

evi_list *evi_pool_bin(evi_pool *pool, uint64_t bytes)
{
    bytes = evi_size_class(bytes);
    int bit = granule_bit(bytes);
    uint64_t index =
        bytes < LARGE_BLOCK
            ? 4 * (uint64_t)(bit - granule_bit(SMALLEST_BLOCK)) + (bytes >> bit) - 4
            : SMALL_CLASSES + 128 * (uint64_t)(bit - granule_bit(LARGE_BLOCK)) + (bytes >> bit) - 128;
    return &pool->bins[EVI_MIN(index, EVI_POOL_BINS - 1)];
}

static void uncache(evi_pool *pool, evi_block *block)
{
    assert(block->cached && !block->owners && pool->stats.cached_bytes >= block->bytes);
    evi_list_remove(evi_pool_bin(pool, block->bytes), &block->in_bin);
    evi_list_remove(&pool->cache, &block->in_cache);
    pool->stats.cached_bytes -= block->bytes;
    block->cached = false;
}

static evi_interval *find_by_buffer(const evi_pool *pool, cl_mem buffer)
{
    return evi_intervals_first(&pool->by_buffer, evi_range_at(buffer, 1));
}

void evi_pool_destroy_block(evi_pool *pool, evi_block *block)
{
    if (block->cached)
        uncache(pool, block);
    evi_list_remove(&pool->blocks, &block->in_pool);
    evi_attachments_move(&pool->due_attachments, &block->attachments);
    evi_hazards_release(&block->hazards);
    evi_intervals_release(&block->poison);
    if (block->buffer)
        evi_intervals_remove(&pool->by_buffer, find_by_buffer(pool, block->buffer));
    if (block->mapped_on) {
        evi_cl_unmap(block->mapped_on, block->buffer, block->host);
        evi_cl_flush(block->mapped_on);
    }
    if (block->buffer)
        clReleaseMemObject(block->buffer);
    else
        free(block->host);
    free(block);
}

void evi_pool_settle(evi_pool *pool, evi_block *block)
{
    if (block->attachments.first && !block->holds && block->owners == block->arrays)
        evi_attachments_move(&pool->due_attachments, &block->attachments);
    if (block->wrapped && !block->owners && !block->holds)
        evi_pool_destroy_block(pool, block);
}

void evi_pool_disown(evi_pool *pool, evi_block *block)
{
    assert(block->owners > 0 && !block->cached);
    if (--block->owners == 0 && !block->wrapped) {
        pool->stats.used_bytes -= block->bytes;
        pool->stats.cached_bytes += block->bytes;
        pool->live_bytes -= block->asked_bytes;
        block->cached = true;
        evi_list_append(evi_pool_bin(pool, block->bytes), &block->in_bin);
        evi_list_append(&pool->cache, &block->in_cache);
    }
    evi_pool_settle(pool, block);
}

static void count_as_used(evi_pool *pool, evi_block *block, uint64_t asked_bytes)
{
    block->asked_bytes = asked_bytes;
    pool->live_bytes += asked_bytes;
    pool->peak_live_bytes = EVI_MAX(pool->peak_live_bytes, pool->live_bytes);
    pool->stats.used_bytes += block->bytes;
    pool->stats.peak_bytes = EVI_MAX(pool->stats.peak_bytes, evi_pool_held_bytes(pool));
}

evi_block *evi_pool_reuse(evi_pool *pool, evi_block *block, uint64_t asked_bytes)
{
    uncache(pool, block);
    count_as_used(pool, block, asked_bytes);
    pool->stats.reuses++;
    block->owners = 1;
    block->life++;
    block->poisoned_by = NULL;
    if (block->poison.count)
        evi_intervals_release(&block->poison);
    return block;
}

bool evi_pool_drop_unheld(evi_pool *pool)
{
    uint64_t before = pool->stats.cached_bytes;
    EVI_LIST_EACH (block, &pool->cache, evi_block, in_cache)
        if (!block->holds)
            evi_pool_destroy_block(pool, block);
    return pool->stats.cached_bytes < before;
}

static void CL_CALLBACK free_pages(cl_mem buffer, void *pages)
{
    (void)buffer;
    evi_os_free_pages(pages);
}

cl_mem evi_pool_buffer_in_pages(const evi_context *context, size_t bytes, void **pages, cl_int *code)
{
    *pages = evi_os_allocate_pages(bytes);
    *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    const cl_mem_flags flags = evi_device_buffer_flags(&context->device, bytes) | CL_MEM_USE_HOST_PTR;
    cl_mem buffer = *pages ? clCreateBuffer(context->cl, flags, bytes, *pages, code) : NULL;
    if (buffer && (*code = clSetMemObjectDestructorCallback(buffer, free_pages, *pages)) == CL_SUCCESS)
        return buffer;
    if (buffer)
        clReleaseMemObject(buffer);
    evi_os_free_pages(*pages);
    return NULL;
}

static cl_mem create_buffer(const evi_context *context, size_t bytes, cl_int *code)
{
    void *pages;
    if (context->device.quirks.buffers_in_host_pages)
        return evi_pool_buffer_in_pages(context, bytes, &pages, code);
    return clCreateBuffer(context->cl, evi_device_buffer_flags(&context->device, bytes), bytes, NULL, code);
}

static evi_block *adopt(evi_pool *pool, const evi_block *model)
{
    evi_block *block = evi_intervals_reserve(&pool->by_buffer, 1) ? malloc(sizeof *block) : NULL;
    if (!block) {
        if (model->buffer)
            clReleaseMemObject(model->buffer);
        else
            free(model->host);
        return NULL;
    }
    *block = *model;
    block->owners = 1;
    evi_list_append(&pool->blocks, &block->in_pool);
    if (block->buffer)
        evi_intervals_insert(&pool->by_buffer, evi_range_at(block->buffer, 1),
                             (evi_interval_value){.pointer = block});
    return block;
}

evi_block *evi_pool_adopt_host(evi_pool *pool, cl_mem buffer, void *host, uint64_t bytes, evi_error *error)
{
    evi_block *block =
        adopt(pool, &(evi_block){.buffer = buffer, .host = host, .bytes = bytes, .wrapped = true});
    if (!block)
        evi_error_set_host_memory(error);
    return block;
}

evi_block *evi_pool_allocate(evi_context *context, uint64_t bytes, uint64_t asked_bytes, cl_int *code)
{
    cl_mem buffer = create_buffer(context, bytes, code);
    evi_block *block = buffer ? adopt(&context->pool, &(evi_block){.buffer = buffer, .bytes = bytes}) : NULL;
    if (block) {
        context->pool.stats.allocations++;
        count_as_used(&context->pool, block, asked_bytes);
    } else if (buffer) {
        *code = CL_OUT_OF_HOST_MEMORY;
    }
    return block;
}

bool evi_pool_check_size(const evi_context *context, uint64_t bytes, evi_error *error)
{
    uint64_t largest = context->device.info.largest_buffer_bytes;
    return bytes <= largest ||
           evi_fail(error, EVCL_ERROR_OUT_OF_MEMORY,
                    "out of memory: %" PRIu64 " bytes are more than the device's largest buffer, of %" PRIu64,
                    bytes, largest);
}

evi_block *evi_pool_wrap(evi_pool *pool, cl_mem buffer, uint64_t bytes, evi_error *error)
{
    const evi_interval *known = find_by_buffer(pool, buffer);
    if (known) {
        evi_block *block = known->value.pointer;
        if (block->cached)
            return evi_pool_reuse(pool, block, block->bytes);
        block->owners++;
        return block;
    }
    if (!evi_cl_check(error, "clRetainMemObject", clRetainMemObject(buffer)))
        return NULL;
    return evi_pool_adopt_host(pool, buffer, NULL, bytes, error);
}

void evi_pool_release(evi_pool *pool)
{
    EVI_LIST_EACH (block, &pool->blocks, evi_block, in_pool)
        evi_pool_destroy_block(pool, block);
    evi_intervals_release(&pool->by_buffer);
}
