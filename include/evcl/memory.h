/* The memory pool. On a failure, evcl_message(NULL) has the cause.
 *
 * A freed buffer stays in the pool with its pending uses. While busy it goes only to work that already
 * follows those uses, unless several like it are busy too, so the pool does not tie independent chains
 * together. The pool holds at most twice the peak of its live bytes plus 128 MiB, besides what waits behind
 * gates, and gives way when memory is short. */
#ifndef EVCL_MEMORY_H
#define EVCL_MEMORY_H

#include <evcl/base.h>

/* Set `size` before asking. Wrapped buffers are not counted. */
typedef struct evcl_pool_stats {
    size_t size;
    uint64_t cap_bytes;
    uint64_t used_bytes;   /* behind live arrays */
    uint64_t cached_bytes; /* freed, and kept for reuse */
    uint64_t peak_bytes;   /* the highest sum of those two */
    uint64_t allocations;  /* requests that went to the driver */
    uint64_t reuses;       /* requests served from the cache */
} evcl_pool_stats;

EVCL_API evcl_status evcl_pool_describe(const evcl_context *ctx, evcl_pool_stats *stats);

/* Changes the cap; 0 restores the default. Arrays that exist stay, even above it. */
EVCL_API evcl_status evcl_pool_set_cap(evcl_context *ctx, uint64_t bytes);

/* Empties the upload cache, and returns the idle cached buffers, and the host memory of copies between
 * contexts, to the driver. It never blocks. */
EVCL_API evcl_status evcl_pool_trim(evcl_context *ctx);

#endif
