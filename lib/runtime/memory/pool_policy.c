#include "runtime/memory/pool_policy.h"

#include "runtime/device/context.h"

#include <inttypes.h>

enum {
    CANDIDATES = 8,     /* cached blocks to look at from each end of a bin */
    SEARCH_BUDGET = 64, /* nodes to visit when asking whether work already follows a block's uses */
    MOST_PASSED = 256,  /* busy blocks to pass over in one walk of the cache */

    /* A loop that frees its results reuses busy ones once a bin has this many, or the fewest in these bytes.
     */
    MOST_BUSY_BLOCKS = 64,
    FEWEST_BUSY_BLOCKS = 3,
    MOST_BUSY_BYTES = 96 << 20,

    SLACK_BYTES = 128 << 20 /* that the pool may hold beyond twice the peak of its live bytes */
};

/* Which of a block's pending uses keep it from a request. */
typedef enum obstacles {
    ANY_USE,
    UNFOLLOWED_USE, /* that the request's edges do not follow already */
    USE_BEHIND_OTHER_GATE,
    GATED_USE
} obstacles;

typedef struct request {
    evi_context *context;
    uint64_t bytes, rounded;
    const evi_tickets *edges;
} request;

typedef struct search {
    const request *wanted;
    obstacles kind;
    evi_ticket found;
} search;

static bool is_obstacle(evi_ticket use, void *subject)
{
    search *s = subject;
    evi_dag *graph = &s->wanted->context->graph;
    const evi_tickets *edges = s->wanted->edges;
    s->found = use;
    if (s->kind == GATED_USE)
        return evi_dag_is_gated(graph, use);
    if (s->kind == ANY_USE)
        return !evi_dag_poll(s->wanted->context, use, EVI_BY_LIBRARY);
    /* The driver is asked last, since that costs the most. */
    return evi_dag_find(graph, use) &&
           !(s->kind == USE_BEHIND_OTHER_GATE && evi_dag_has_all_roots(graph, edges, use)) &&
           !evi_dag_reaches(graph, edges, use, SEARCH_BUDGET) &&
           !evi_dag_poll(s->wanted->context, use, EVI_IN_PASSING);
}

/* Serial 0 if there is none. */
static evi_ticket first_obstacle(const request *wanted, const evi_block *block, obstacles kind)
{
    search s = {wanted, kind, {0}};
    return block->holds && evi_hazards_any(&block->hazards, is_obstacle, &s) ? s.found : (evi_ticket){0};
}

/* The last freed are the likeliest to be followed already, and the first to be idle. */
static evi_block *find_in_bin(const request *wanted, const evi_list *bin, obstacles kind)
{
    for (int from_last = kind == UNFOLLOWED_USE; from_last >= 0; from_last--) {
        evi_link *link = from_last ? bin->last : bin->first;
        int most = kind == UNFOLLOWED_USE ? CANDIDATES : MOST_BUSY_BLOCKS;
        for (int tried = 0; link && tried < most; tried++, link = from_last ? link->previous : link->next) {
            evi_block *block = EVI_OWNER(link, evi_block, in_bin);
            if (block->bytes >= wanted->bytes && !first_obstacle(wanted, block, kind).serial)
                return block;
        }
    }
    return NULL;
}

/* A host that runs ahead of the device would otherwise fill all memory with results that it has freed. */
static bool is_hoarding(const request *wanted, const evi_list *bin)
{
    const evcl_pool_stats *stats = &wanted->context->pool.stats;
    return bin->count >= MOST_BUSY_BLOCKS || stats->cached_bytes >= stats->cap_bytes / 4 ||
           (bin->count >= FEWEST_BUSY_BLOCKS && bin->count * wanted->rounded >= MOST_BUSY_BYTES);
}

/* The smallest block up to `largest` bytes. */
static evi_block *find_larger(const request *wanted, uint64_t largest, obstacles kind)
{
    evi_pool *pool = &wanted->context->pool;
    evi_block *block = NULL;
    for (const evi_list *bin = evi_pool_bin(pool, wanted->bytes), *last = evi_pool_bin(pool, largest);
         !block && bin <= last; bin++)
        block = find_in_bin(wanted, bin, kind);
    return block && block->bytes <= largest ? block : NULL;
}

/* Also gives the first busy block's use that can be waited for. */
static bool shrink(const request *wanted, uint64_t bytes, size_t most_passed, evi_ticket *in_the_way)
{
    evi_pool *pool = &wanted->context->pool;
    *in_the_way = (evi_ticket){0};
    EVI_LIST_EACH (block, &pool->cache, evi_block, in_cache) {
        if (evi_pool_held_bytes(pool) <= bytes || !most_passed)
            break;
        evi_ticket use = first_obstacle(wanted, block, ANY_USE);
        if (!block->holds) {
            evi_pool_destroy_block(pool, block);
            continue;
        }
        most_passed--;
        if (!in_the_way->serial && !first_obstacle(wanted, block, GATED_USE).serial)
            *in_the_way = use;
    }
    return evi_pool_held_bytes(pool) <= bytes;
}

bool evi_pool_shrink(evi_context *context, uint64_t bytes)
{
    evi_ticket unused;
    return shrink(&(request){.context = context}, bytes, SIZE_MAX, &unused);
}

/* At the cap, with only gated blocks cached. Under a cap that the application has set, work waits for
 * another's gate rather than fail. */
static evi_block *find_at_cap(const request *wanted)
{
    const evi_context *context = wanted->context;
    evi_pool *pool = &wanted->context->pool;
    evi_block *best = find_larger(wanted, UINT64_MAX / 2, USE_BEHIND_OTHER_GATE);
    if (best || pool->stats.cap_bytes == context->device.info.memory_bytes)
        return best;
    EVI_LIST_EACH (block, &pool->cache, evi_block, in_cache)
        if (block->bytes >= wanted->bytes && (!best || block->bytes < best->bytes))
            best = block;
    return best;
}

/* For when the pool cannot grow. */
static evi_block *make_do(const request *wanted, evi_ticket *in_the_way)
{
    evi_pool *pool = &wanted->context->pool;
    evi_block *block = find_in_bin(wanted, evi_pool_bin(pool, wanted->bytes), USE_BEHIND_OTHER_GATE);
    if (!block && !in_the_way->serial)
        block = find_at_cap(wanted);
    return block ? evi_pool_reuse(pool, block, wanted->bytes) : NULL;
}

static evi_block *allocate(const request *wanted, evi_ticket *in_the_way, evi_error *error)
{
    evi_context *context = wanted->context;
    cl_int code;
    evi_block *block = evi_pool_allocate(context, wanted->rounded, wanted->bytes, &code);
    if (block)
        return block;
    evi_upload_cache_shrink(context, 0);
    shrink(wanted, 0, SIZE_MAX, in_the_way);
    if ((block = evi_pool_allocate(context, wanted->rounded, wanted->bytes, &code)) ||
        (block = make_do(wanted, in_the_way)) || in_the_way->serial)
        return block;
    if (evi_pools_give_way(context)) /* the lock was dropped, so the caller starts again */
        in_the_way->serial = UINT64_MAX;
    else
        evi_error_set(error, EVCL_ERROR_OUT_OF_MEMORY,
                      "out of memory: the device refused %" PRIu64 " bytes with %s (%d)", wanted->rounded,
                      evi_cl_code_name(code), code);
    return NULL;
}

/* A cached block, if one should serve. Past the budget, that is any of up to twice the size. */
static evi_block *find_cached(const request *wanted, uint64_t budget)
{
    evi_pool *pool = &wanted->context->pool;
    const evi_list *bin = evi_pool_bin(pool, wanted->bytes);
    evi_block *block = find_in_bin(wanted, bin, UNFOLLOWED_USE);
    if (!block && is_hoarding(wanted, bin))
        block = find_in_bin(wanted, bin, USE_BEHIND_OTHER_GATE);
    if (!block && evi_pool_held_bytes(pool) + wanted->rounded > budget &&
        !(block = find_larger(wanted, 2 * wanted->bytes, UNFOLLOWED_USE)))
        block = find_larger(wanted, 2 * wanted->bytes, USE_BEHIND_OTHER_GATE);
    return block;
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
        const request wanted = {context, bytes, EVI_MIN(evi_size_class(bytes), EVI_MIN(largest, room)),
                                edges};
        uint64_t budget = 2 * EVI_MAX(pool->peak_live_bytes, pool->live_bytes + bytes) + SLACK_BYTES;
        evi_block *block = find_cached(&wanted, budget);
        if (block)
            return evi_pool_reuse(pool, block, bytes);
        /* The budget is not worth a hang: the application may be holding up a queue that it shares with us.
         */
        if (budget < stats->cap_bytes && !shrink(&wanted, budget - wanted.rounded, MOST_PASSED, in_the_way) &&
            in_the_way->serial && !context->graph.pinned_count)
            return NULL;
        if (shrink(&wanted, stats->cap_bytes - wanted.rounded, SIZE_MAX, in_the_way))
            return allocate(&wanted, in_the_way, error);
        if ((block = make_do(&wanted, in_the_way)) || in_the_way->serial)
            return block;
    }
    evi_error_set(error, EVCL_ERROR_OUT_OF_MEMORY,
                  "out of memory: %" PRIu64 " more bytes would pass the pool's cap of %" PRIu64
                  ", with %" PRIu64 " in use%s",
                  bytes, stats->cap_bytes, stats->used_bytes,
                  bytes <= room ? " and the rest waiting behind a gate" : "");
    return NULL;
}

static void empty_cache(evi_context *context, void *released)
{
    evi_upload_cache_shrink(context, 0);
    uint64_t before = evi_pool_held_bytes(&context->pool);
    evi_ticket in_the_way;
    while (!shrink(&(request){.context = context}, 0, SIZE_MAX, &in_the_way) && in_the_way.serial &&
           !evi_on_a_helper_thread())
        evi_dag_wait(context, in_the_way);
    *(bool *)released |= evi_pool_held_bytes(&context->pool) < before;
}

bool evi_pools_give_way(evi_context *context)
{
    bool released = false;
    evi_context_unlock(context); /* no thread holds the locks of two contexts */
    evi_registry_each_context(empty_cache, &released);
    evi_context_lock(context);
    return released;
}

void evi_pools_leave_room(evi_context *context, size_t bytes)
{
    if (!evi_os_has_room_for(bytes))
        evi_pools_give_way(context);
}
