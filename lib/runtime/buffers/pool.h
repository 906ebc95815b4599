/* Device buffers, and the cache of freed ones. Everything here needs the context's lock. */
#ifndef EVI_POOL_H
#define EVI_POOL_H

#include "runtime/buffers/attachments.h"
#include "runtime/order/hazards.h"

#include <evcl/memory.h>

struct evi_block {
    cl_mem buffer;
    uint64_t bytes;
    uint64_t asked_bytes; /* what its owners need of those */
    uint64_t life;        /* counts its reuses */
    uint64_t number;      /* from when a kernel first takes it; see kernel_arguments.h */
    bool wrapped; /* the application's, or host memory: released rather than cached, and not counted */
    void *host;   /* of a block that is host memory; if it has no buffer, it is only for transfers to read */
    cl_command_queue mapped_on;              /* where pinned host memory is to be unmapped */
    size_t readers_outside, writers_outside; /* mappings and foreign accesses that are open */
    bool cached;
    size_t owners;        /* handles, and calls that are being put together */
    size_t holds;         /* nodes in flight */
    size_t arrays;        /* the handles among the owners */
    evi_list attachments; /* of freed arrays, until nothing but other arrays has the block */
    evi_hazards hazards;
    const evi_queue *poisoned_by; /* a queue that should have written it, and has an error not yet taken */
    evi_intervals poison;         /* with the serial of each failed node; see poison.h */
    evi_link in_pool, in_bin, in_cache;
};

enum {
    EVI_POOL_BINS = 3200 /* one for each size class, up to 16 TiB */
};

typedef struct evi_pool {
    evi_list blocks;
    evi_intervals by_buffer; /* the blocks that have one, by its address */

    /* The cached blocks, in the order that they were freed. */
    evi_list cache, bins[EVI_POOL_BINS];

    uint64_t live_bytes, peak_live_bytes; /* as they were asked for */
    evcl_pool_stats stats;
    evi_list due_attachments; /* for the next thread that leaves the context to drop */
} evi_pool;

/* Refuses a size that no buffer of the device can have. */
bool evi_pool_check_size(const evi_context *context, uint64_t bytes, evi_error *error);

/* A new block with one owner, or NULL with the driver's code. */
evi_block *evi_pool_allocate(evi_context *context, uint64_t bytes, uint64_t asked_bytes, cl_int *code);

/* Takes a block out of the cache, with one owner. */
evi_block *evi_pool_reuse(evi_pool *pool, evi_block *block, uint64_t asked_bytes);

/* Sizes are rounded up so that similar requests share blocks: by under 25%, and under 1% from 1 MiB on. */
uint64_t evi_size_class(uint64_t bytes);
evi_list *evi_pool_bin(evi_pool *pool, uint64_t bytes);

static inline uint64_t evi_pool_held_bytes(const evi_pool *pool)
{
    return pool->stats.used_bytes + pool->stats.cached_bytes;
}

/* The block over the application's buffer, with one more owner. */
evi_block *evi_pool_wrap(evi_pool *pool, cl_mem buffer, uint64_t bytes, evi_error *error);

/* A block with one owner that takes over `buffer` and `host`, either of which may be NULL. Host memory
 * without a buffer is released by free(). */
evi_block *evi_pool_adopt_host(evi_pool *pool, cl_mem buffer, void *host, uint64_t bytes, evi_error *error);

/* A buffer over pages of our own, which go when it does. */
cl_mem evi_pool_buffer_in_pages(const evi_context *context, size_t bytes, void **pages, cl_int *code);

void evi_pool_disown(evi_pool *pool, evi_block *block);

/* Call it after lowering a block's holds. */
void evi_pool_settle(evi_pool *pool, evi_block *block);

/* For a block that nothing owns or holds. */
void evi_pool_destroy_block(evi_pool *pool, evi_block *block);

/* Releases the cached blocks that no node holds, without polling any. True if there were some. */
bool evi_pool_drop_unheld(evi_pool *pool);

/* No work may be in flight. */
void evi_pool_release(evi_pool *pool);

#endif
