/* A context's plans. Those that have gone unused longest make way for new ones, unless they are in use. */
#include "ops/fft/plan.h"

#include "graph/plan_cache.h"
#include "runtime/memory/pool_policy.h"

#include <stdlib.h>

enum {
    MOST_PLANS = 64,
    MOST_TABLE_BYTES = 256 << 20,
    LEAST_PLANS = 4 /* however large, or a long transform and its inverse would keep displacing each other */
};

typedef struct entry {
    evi_link link;
    evi_fft_plan plan;

    /* A block without memory, which each call that uses the plan takes among its buffers. So its counts say
     * whether a call, work in flight or a recording still needs the plan. */
    evi_block *anchor;
} entry;

typedef struct cache {
    evi_object object;
    evi_list entries; /* by their last use */
} cache;

static uint64_t table_bytes(const evi_fft_plan *plan)
{
    uint64_t bytes = 0;
    for (int i = 0; i < plan->launch_count; i++)
        bytes += plan->launches[i].table_bytes;
    return bytes;
}

static void destroy(evi_context *context, entry *gone)
{
    if (gone->anchor)
        evi_pool_disown(&context->pool, gone->anchor);
    evi_fft_plan_empty(&gone->plan);
    free(gone);
}

static void release(evi_context *context, evi_object *object)
{
    EVI_LIST_EACH (kept, &((cache *)object)->entries, entry, link)
        destroy(context, kept);
    free(object);
}

static cache *cache_of(evi_context *context, evi_error *error)
{
    static const evi_object_kind kind = {"the FFT plans", release};
    cache *plans = evi_object_of_kind(context, &kind);
    if (plans)
        return plans;
    plans = calloc(1, sizeof *plans);
    if (!plans)
        evi_error_set_host_memory(error);
    return plans && evi_object_add(context, &plans->object, &kind, error) ? plans : NULL;
}

static entry *find(cache *plans, const evi_fft_form *form)
{
    for (evi_link *link = plans->entries.last; link; link = link->previous) {
        entry *found = EVI_OWNER(link, entry, link);
        if (memcmp(&found->plan.form, form, sizeof *form) == 0) {
            evi_list_remove(&plans->entries, link);
            evi_list_append(&plans->entries, link);
            return found;
        }
    }
    return NULL;
}

static void make_room(evi_context *context, cache *plans, const evi_fft_plan *newcomer)
{
    uint64_t bytes = table_bytes(newcomer);
    EVI_LIST_EACH (kept, &plans->entries, entry, link)
        bytes += table_bytes(&kept->plan);
    EVI_LIST_EACH (kept, &plans->entries, entry, link) {
        if (plans->entries.count < (bytes > MOST_TABLE_BYTES ? LEAST_PLANS : MOST_PLANS))
            return;
        evi_plan_cache_let_go(context, kept->anchor);
        if (kept->anchor->owners == 1 && !kept->anchor->holds) {
            bytes -= table_bytes(&kept->plan);
            evi_list_remove(&plans->entries, &kept->link);
            destroy(context, kept);
        }
    }
}

/* Needs both locks, and drops the context's meanwhile. */
static entry *create(evi_context *context, cache *plans, const evi_fft_form *form, evi_error *error)
{
    entry *made = calloc(1, sizeof *made);
    if (!made) {
        evi_error_set_host_memory(error);
        return NULL;
    }
    made->plan.form = *form;
    evi_context_unlock(context);
    bool planned = evi_fft_plan_make(&made->plan, context, error);
    evi_context_lock(context);
    if (!planned || !(made->anchor = evi_pool_adopt_host(&context->pool, NULL, NULL, 0, error))) {
        destroy(context, made);
        return NULL;
    }
    for (int i = 0; i < made->plan.launch_count; i++)
        ++*(made->plan.launches[i].from_disk ? &context->counters.cache_loads : &context->counters.compiles);
    make_room(context, plans, &made->plan);
    evi_list_append(&plans->entries, &made->link);
    return made;
}

const evi_fft_plan *evi_fft_plan_for(evi_call *call, const evi_fft_form *form)
{
    evi_context *context = call->context;
    cache *plans = evi_call_ok(call) ? cache_of(context, &call->error) : NULL;
    entry *found = plans ? find(plans, form) : NULL;
    if (plans && !found) {
        evi_pools_leave_room(context, EVI_COMPILER_BYTES);
        evi_context_unlock(context);
        evi_mutex_lock(&context->programs.compiling);
        evi_context_lock(context);
        if (!(found = find(plans, form)))
            found = create(context, plans, form, &call->error);
        evi_mutex_unlock(&context->programs.compiling);
    }
    return found && evi_call_add_block(call, found->anchor) >= 0 ? &found->plan : NULL;
}
