#include "runtime/pool.h"

#include "base/os.h"
#include "runtime/context.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    SMALLEST_BLOCK = 256,
    LARGE_BLOCK = 1 << 20,
    CANDIDATES = 8,       /* cached blocks to look at from each end of a bin */
    SEARCH_BUDGET = 64,   /* nodes to visit when asking whether work already follows a block's uses */
    MOST_BUSY_BLOCKS = 64 /* in one bin, before a loop that frees its results starts to reuse them */
};

/* Sizes are rounded up so that similar requests share blocks: by under 25%, and under 1% for large ones. */
static uint64_t size_class(uint64_t bytes)
{
    if (bytes <= SMALLEST_BLOCK)
        return SMALLEST_BLOCK;
    int top_bit = 63 - __builtin_clzll(bytes);
    uint64_t granule = UINT64_C(1) << (top_bit - (bytes < LARGE_BLOCK ? 2 : 7));
    return (bytes + granule - 1) / granule * granule;
}

static evi_list *bin_of(evi_pool *pool, uint64_t bytes)
{
    return &pool->bins[bytes * UINT64_C(0x9e3779b97f4a7c15) >> 58];
}

static uint64_t held_bytes(const evi_pool *pool)
{
    return pool->stats.used_bytes + pool->stats.cached_bytes;
}

static void uncache(evi_pool *pool, evi_block *block)
{
    evi_list_remove(bin_of(pool, block->bytes), &block->in_bin);
    pool->stats.cached_bytes -= block->bytes;
    block->cached = false;
}

static void destroy(evi_pool *pool, evi_block *block)
{
    if (block->cached)
        uncache(pool, block);
    evi_list_remove(&pool->blocks, &block->in_pool);
    evi_attachments_move(&pool->due_attachments, &block->attachments);
    evi_hazards_release(&block->hazards);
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
        destroy(pool, block);
}

void evi_pool_disown(evi_pool *pool, evi_block *block)
{
    if (--block->owners == 0 && !block->wrapped) {
        pool->stats.used_bytes -= block->bytes;
        pool->stats.cached_bytes += block->bytes;
        block->cached = true;
        evi_list_append(bin_of(pool, block->bytes), &block->in_bin);
    }
    evi_pool_settle(pool, block);
}

static evi_block *reuse(evi_pool *pool, evi_block *block)
{
    uncache(pool, block);
    pool->stats.used_bytes += block->bytes;
    pool->stats.reuses++;
    block->owners = 1;
    block->spoiled_by = NULL;
    return block;
}

/* The first pending use of the block that `edges`, which may be NULL, do not already follow. With
 * `gated_only`, uses that are not behind a root are let off too. */
static const evi_node *first_obstacle(evi_context *context, const evi_block *block, const evi_tickets *edges,
                                      bool gated_only)
{
    const evi_uses *lists[] = {&block->hazards.reads, &block->hazards.writes};
    for (size_t list = 0; list < EVI_COUNT(lists) && block->holds; list++)
        for (size_t i = lists[list]->count; i-- > 0;) {
            evi_ticket ticket = lists[list]->items[i].ticket;
            if (evi_graph_poll(context, ticket, EVI_BY_LIBRARY))
                continue;
            const evi_node *node = evi_graph_find(&context->graph, ticket);
            if ((node->gated || !gated_only) &&
                !(edges && evi_graph_reaches(&context->graph, edges, ticket, SEARCH_BUDGET)))
                return node;
        }
    return NULL;
}

/* A block that adds no edge. The last freed are the likeliest to be followed already, and the first to be
 * idle. */
static evi_block *find_unobstructed(evi_context *context, uint64_t bytes, const evi_tickets *edges)
{
    evi_list *bin = bin_of(&context->pool, bytes);
    for (int from_last = 1; from_last >= 0; from_last--) {
        int tried = 0;
        for (evi_link *link = from_last ? bin->last : bin->first; link && tried < CANDIDATES;
             link = from_last ? link->previous : link->next) {
            evi_block *block = EVI_OWNER(link, evi_block, in_bin);
            tried += block->bytes == bytes;
            if (block->bytes == bytes && !first_obstacle(context, block, edges, false))
                return block;
        }
    }
    return NULL;
}

/* A host that runs ahead of the device would otherwise fill all memory with results that it has freed. */
static evi_block *find_when_hoarding(evi_context *context, uint64_t bytes, const evi_tickets *edges)
{
    evi_list *bin = bin_of(&context->pool, bytes);
    if (bin->count < MOST_BUSY_BLOCKS && context->pool.stats.cached_bytes < context->pool.stats.cap_bytes / 4)
        return NULL;
    evi_graph_refresh_gates(context);
    int tried = 0;
    EVI_LIST_EACH (block, bin, evi_block, in_bin) {
        if (block->bytes == bytes && !first_obstacle(context, block, edges, true))
            return block;
        if (++tried == MOST_BUSY_BLOCKS)
            break;
    }
    return NULL;
}

bool evi_pool_shrink(evi_context *context, uint64_t bytes)
{
    evi_pool *pool = &context->pool;
    for (evi_list *bin = pool->bins; bin < pool->bins + EVI_POOL_BINS && held_bytes(pool) > bytes; bin++)
        EVI_LIST_EACH (block, bin, evi_block, in_bin)
            if (held_bytes(pool) > bytes && !first_obstacle(context, block, NULL, false) && !block->holds)
                destroy(pool, block);
    return held_bytes(pool) <= bytes;
}

bool evi_pool_drop_unheld(evi_pool *pool)
{
    uint64_t before = pool->stats.cached_bytes;
    EVI_LIST_EACH (block, &pool->blocks, evi_block, in_pool)
        if (block->cached && !block->holds)
            destroy(pool, block);
    return pool->stats.cached_bytes < before;
}

/* At the cap, with only busy blocks cached. In order of preference: one of the right size that is not behind
 * a gate; a wait for any other that is not; the smallest that is large enough. */
static evi_block *find_at_cap(evi_context *context, uint64_t bytes, const evi_tickets *edges,
                              evi_ticket *in_the_way)
{
    evi_block *gated_fit = NULL;
    evi_graph_refresh_gates(context);
    for (evi_list *bin = context->pool.bins; bin < context->pool.bins + EVI_POOL_BINS; bin++)
        EVI_LIST_EACH (block, bin, evi_block, in_bin) {
            if (block->bytes >= bytes && block->bytes <= size_class(bytes) &&
                !first_obstacle(context, block, edges, true))
                return reuse(&context->pool, block);
            if (first_obstacle(context, block, NULL, true)) {
                if (block->bytes >= bytes && (!gated_fit || block->bytes < gated_fit->bytes))
                    gated_fit = block;
                continue;
            }
            const evi_node *use = first_obstacle(context, block, NULL, false);
            if (!use && !block->holds) /* it has just ended, and can go without a wait */
                *in_the_way = (evi_ticket){.serial = UINT64_MAX};
            else if (use && !in_the_way->serial)
                *in_the_way = use->ticket;
        }
    return gated_fit && !in_the_way->serial ? reuse(&context->pool, gated_fit) : NULL;
}

static void CL_CALLBACK free_pages(cl_mem buffer, void *pages)
{
    (void)buffer;
    free(pages);
}

cl_mem evi_pool_buffer_in_pages(cl_context context, size_t bytes, void **pages, cl_int *code)
{
    *pages = evi_os_allocate_pages(bytes);
    *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    cl_mem buffer =
        *pages ? clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, *pages, code) : NULL;
    if (buffer && (*code = clSetMemObjectDestructorCallback(buffer, free_pages, *pages)) == CL_SUCCESS)
        return buffer;
    if (buffer)
        clReleaseMemObject(buffer);
    free(*pages);
    return NULL;
}

static cl_mem create_buffer(const evi_context *context, size_t bytes, cl_int *code)
{
    void *pages;
    if (context->device.quirks.buffers_in_host_pages)
        return evi_pool_buffer_in_pages(context->cl, bytes, &pages, code);
    return clCreateBuffer(context->cl, CL_MEM_READ_WRITE, bytes, NULL, code);
}

static evi_block *adopt(evi_pool *pool, const evi_block *model, evi_error *error)
{
    evi_block *block = malloc(sizeof *block);
    if (!block) {
        if (model->buffer)
            clReleaseMemObject(model->buffer);
        else
            free(model->host);
        evi_error_set_host_memory(error);
        return NULL;
    }
    *block = *model;
    block->owners = 1;
    evi_list_append(&pool->blocks, &block->in_pool);
    return block;
}

evi_block *evi_pool_adopt_host(evi_pool *pool, cl_mem buffer, void *host, uint64_t bytes, evi_error *error)
{
    return adopt(pool, &(evi_block){.buffer = buffer, .host = host, .bytes = bytes, .wrapped = true}, error);
}

static evi_block *allocate(evi_context *context, uint64_t bytes, const evi_tickets *edges,
                           evi_ticket *in_the_way, evi_error *error)
{
    evi_pool *pool = &context->pool;
    cl_int code;
    cl_mem buffer = create_buffer(context, bytes, &code);
    if (!buffer) {
        evi_upload_cache_shrink(context, 0);
        evi_pool_shrink(context, 0);
        buffer = create_buffer(context, bytes, &code);
    }
    if (!buffer) { /* the device's own limit is a cap too */
        evi_block *busy = find_at_cap(context, bytes, edges, in_the_way);
        if (busy || in_the_way->serial)
            return busy;
        evi_error_set(error, EVCL_ERROR_OUT_OF_MEMORY,
                      "out of memory: the device refused %" PRIu64 " bytes with %s (%d)", bytes,
                      evi_cl_code_name(code), code);
        return NULL;
    }
    evi_block *block = adopt(pool, &(evi_block){.buffer = buffer, .bytes = bytes}, error);
    if (block) {
        pool->stats.allocations++;
        pool->stats.used_bytes += bytes;
        pool->stats.peak_bytes = EVI_MAX(pool->stats.peak_bytes, held_bytes(pool));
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

evi_block *evi_pool_take(evi_context *context, uint64_t bytes, const evi_tickets *edges,
                         evi_ticket *in_the_way, evi_error *error)
{
    evi_pool *pool = &context->pool;
    const evcl_pool_stats *stats = &pool->stats;
    uint64_t largest = context->device.info.largest_buffer_bytes;
    if (stats->used_bytes + bytes > stats->cap_bytes)
        evi_upload_cache_shrink(context, 0);
    uint64_t room = stats->cap_bytes - EVI_MIN(stats->used_bytes, stats->cap_bytes);
    *in_the_way = (evi_ticket){0};
    if (bytes <= room) {
        uint64_t rounded = EVI_MIN(size_class(bytes), EVI_MIN(largest, room));
        evi_block *block = find_unobstructed(context, rounded, edges);
        if (block || (block = find_when_hoarding(context, rounded, edges)))
            return reuse(pool, block);
        if (evi_pool_shrink(context, stats->cap_bytes - rounded))
            return allocate(context, rounded, edges, in_the_way, error);
        if ((block = find_at_cap(context, bytes, edges, in_the_way)) || in_the_way->serial)
            return block;
    }
    evi_error_set(error, EVCL_ERROR_OUT_OF_MEMORY,
                  "out of memory: %" PRIu64 " more bytes would pass the pool's cap of %" PRIu64
                  ", with %" PRIu64 " in use%s",
                  bytes, stats->cap_bytes, stats->used_bytes,
                  bytes <= room ? " and the rest waiting behind a gate" : "");
    return NULL;
}

evi_block *evi_pool_wrap(evi_pool *pool, cl_mem buffer, uint64_t bytes, evi_error *error)
{
    EVI_LIST_EACH (block, &pool->blocks, evi_block, in_pool) {
        if (block->buffer != buffer)
            continue;
        if (block->cached)
            return reuse(pool, block);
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
        destroy(pool, block);
}
