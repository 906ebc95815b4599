#include "graph/plan_cache.h"

#include "base/hash.h"

#include <stdlib.h>

enum {
    BUCKETS = 1024,
    MOST_PLANS = 2048,
    MOST_ALIKE = 16 /* with one key, and other numbers */
};

typedef struct kept_output {
    int argument;
    evi_new_output output;
} kept_output;

/* Memory that the plan itself brings, such as that of a list of numbers. */
typedef struct own_block {
    size_t buffer;
    evi_block *block;
} own_block;

typedef struct cached_plan {
    evi_link link;
    struct cached_plan *next; /* in its bucket, the last used first */
    const void *owner;
    uint64_t hash;
    EVI_VECTOR(uint64_t) key;
    evi_kept_plan plan;
    evi_tape tape;
    EVI_VECTOR(kept_output) outputs;
    EVI_VECTOR(own_block) blocks;
    evi_number *values; /* room to evaluate the tape */
} cached_plan;

typedef struct evi_plan_cache {
    evi_object object;
    evi_list plans; /* by their last use */
    cached_plan *buckets[BUCKETS];
    uint64_t last_missed[BUCKETS];
} plan_cache;

bool evi_plan_key_begin(evi_plan_key *key, const evi_call *call, const void *owner, bool tapes)
{
    const evi_queue *queue = call->queue;
    evi_small_vector_init(&key->words);
    key->owner = owner;
    key->tapes = tapes;
    key->count = 0;
    key->words.items[key->words.count++] = (uintptr_t)owner;
    key->words.items[key->words.count++] = queue->timing + 2U * (queue->wrapped && !queue->lanes_in_order);
    return !call->step && !call->context->trace; /* which want more than a plan keeps */
}

bool evi_plan_key_add_bytes(evi_plan_key *key, const void *data, size_t bytes)
{
    size_t words = 2 + bytes / sizeof(uint64_t);
    if (!evi_vector_reserve(&key->words, words))
        return false;
    uint64_t *start = key->words.items + key->words.count;
    start[0] = bytes;
    start[words - 1] = 0;
    memcpy(start + 1, data, bytes);
    key->words.count += words;
    return true;
}

bool evi_plan_key_add_array(evi_plan_key *key, const evcl_array *array, evcl_array *output)
{
    bool is_taped = key->tapes && (array->flags & EVCL_ARRAY_WEAK) && array->ndim == 0;
    if (key->count == EVI_MOST_KEPT_ARRAYS || array->ndim < 0 || array->ndim > EVCL_MAX_DIMS ||
        evi_is_variable(array) || !evi_vector_reserve(&key->words, 4 + 2 * (size_t)array->ndim + 2))
        return false;
    uint64_t same_handle = 0, same_variable = 0;
    for (int k = 0; k < key->count; k++) {
        const evcl_array *other = key->arguments[k];
        same_handle |= (uint64_t)(array->private_.context && other->private_.context &&
                                  other->private_.slot == array->private_.slot)
                       << k;
        same_variable |= (uint64_t)(other == array) << k;
    }
    key->outputs[key->count] = output;
    key->arguments[key->count++] = array;
    uint64_t *words = key->words.items + key->words.count;
    *words++ = (uint64_t)array->flags << 32 | (uint64_t)array->ndim << 16 |
               (uint64_t)(array->private_.context != 0) << 15 |
               (uint64_t)(evi_dtype_is_valid(array->dtype) ? array->dtype : 0xff * (array->dtype != 0));
    *words++ = same_handle;
    *words++ = same_variable;
    *words++ = (uint64_t)array->offset;
    for (int axis = 0; axis < array->ndim; axis++) {
        *words++ = (uint64_t)array->shape[axis];
        *words++ = (uint64_t)array->strides[axis];
    }
    for (int i = 0; i < 2 && evi_is_scalar(array) && !is_taped; i++)
        *words++ = array->private_.payload[i];
    key->words.count = (size_t)(words - key->words.items);
    return true;
}

static bool has_key(const cached_plan *kept, const evi_plan_key *key)
{
    return kept->hash == key->hash && kept->key.count == key->words.count &&
           memcmp(kept->key.items, key->words.items, key->words.count * sizeof(uint64_t)) == 0;
}

static void unlink_plan(plan_cache *cache, cached_plan *kept)
{
    cached_plan **place = &cache->buckets[kept->hash % BUCKETS];
    while (*place != kept)
        place = &(*place)->next;
    *place = kept->next;
    evi_list_remove(&cache->plans, &kept->link);
}

static void link_plan(plan_cache *cache, cached_plan *kept)
{
    kept->next = cache->buckets[kept->hash % BUCKETS];
    cache->buckets[kept->hash % BUCKETS] = kept;
    evi_list_append(&cache->plans, &kept->link);
}

static void complete(const cached_plan *kept, evi_call *call, const evi_plan_key *key)
{
    evi_tape_patch(&kept->tape, kept->values, call->words.items);
    for (size_t i = 0; i < kept->blocks.count; i++) {
        call->buffers.items[kept->blocks.items[i].buffer].block = kept->blocks.items[i].block;
        kept->blocks.items[i].block->owners++;
    }
    for (size_t i = 0; i < kept->outputs.count; i++) {
        evi_new_output output = kept->outputs.items[i].output;
        output.out = key->outputs[kept->outputs.items[i].argument];
        if (!evi_vector_push(&call->new_outputs, output))
            evi_error_set_host_memory(&call->error);
    }
}

bool evi_plan_cache_load(evi_call *call, evi_plan_key *key)
{
    plan_cache *cache = call->context->plans;
    key->hash = evi_hash(key->words.items, key->words.count * sizeof(uint64_t), 0);
    for (cached_plan *kept = cache ? cache->buckets[key->hash % BUCKETS] : NULL; kept; kept = kept->next) {
        if (!has_key(kept, key) ||
            (key->tapes && !evi_tape_evaluate(&kept->tape, key->arguments, kept->values)) ||
            !evi_kept_plan_load(&kept->plan, call, key->arguments))
            continue;
        if (evi_call_ok(call))
            complete(kept, call, key);
        unlink_plan(cache, kept);
        link_plan(cache, kept);
        return true;
    }
    return false;
}

static int place_of(const evi_plan_key *key, const evcl_array *array)
{
    for (int i = 0; i < key->count; i++)
        if (key->arguments[i] == array)
            return i;
    return -1;
}

static bool keep_array(cached_plan *kept, const evi_call *call, int argument, const evcl_array *array)
{
    const evi_handle *handle = evi_handles_find(call->context, array);
    bool written = false;
    for (size_t i = 0; handle && i < call->accesses.count; i++) {
        const evi_call_access *access = &call->accesses.items[i];
        written |= access->buffer >= 0 && evi_access_writes(access) &&
                   call->buffers.items[access->buffer].block == handle->block;
    }
    /* Another thread may have freed it while this one compiled. */
    return handle && evi_kept_plan_add_array(&kept->plan, call, argument, array, true, written);
}

static bool keep_own_block(cached_plan *kept, size_t buffer, evi_block *block)
{
    for (size_t i = 0; i < kept->plan.arrays.count; i++)
        if (kept->plan.arrays.items[i].buffer == (int)buffer)
            return true;
    if (!evi_vector_push(&kept->blocks, (own_block){buffer, block}))
        return false;
    block->owners++;
    return true;
}

static bool fill(cached_plan *kept, const evi_call *call, const evi_plan_key *key)
{
    bool ok = evi_vector_copy(&kept->key, &key->words) && evi_kept_plan_take(&kept->plan, call) &&
              (kept->values = calloc(kept->tape.entries.count + 1, sizeof *kept->values));
    for (int i = 0; ok && i < key->count; i++)
        ok = evi_is_scalar(key->arguments[i]) || evi_array_is_zeroed(key->arguments[i]) ||
             keep_array(kept, call, i, key->arguments[i]);
    for (size_t i = 0; ok && i < call->buffers.count; i++)
        ok = !call->buffers.items[i].block || keep_own_block(kept, i, call->buffers.items[i].block);
    for (size_t i = 0; ok && i < call->new_outputs.count; i++) {
        const evi_new_output *output = &call->new_outputs.items[i];
        ok = evi_vector_push(&kept->outputs, (kept_output){place_of(key, output->out), *output});
    }
    for (size_t i = 0; i < kept->tape.entries.count; i++)
        kept->tape.entries.items[i].argument = place_of(key, kept->tape.entries.items[i].bound);
    return ok;
}

static void destroy(cached_plan *kept, evi_context *context)
{
    for (size_t i = 0; i < kept->blocks.count; i++)
        evi_pool_disown(&context->pool, kept->blocks.items[i].block);
    evi_vector_free(&kept->key);
    evi_kept_plan_release(&kept->plan);
    evi_tape_release(&kept->tape);
    evi_vector_free(&kept->outputs);
    evi_vector_free(&kept->blocks);
    free(kept->values);
    free(kept);
}

static void evict(evi_context *context, cached_plan *kept)
{
    unlink_plan(context->plans, kept);
    destroy(kept, context);
}

void evi_plan_cache_forget(evi_context *context, const void *owner)
{
    if (context->plans)
        EVI_LIST_EACH (kept, &context->plans->plans, cached_plan, link)
            if (!owner || kept->owner == owner)
                evict(context, kept);
}

void evi_plan_cache_let_go(evi_context *context, const evi_block *block)
{
    if (context->plans)
        EVI_LIST_EACH (kept, &context->plans->plans, cached_plan, link)
            for (size_t i = 0; i < kept->blocks.count; i++)
                if (kept->blocks.items[i].block == block) {
                    evict(context, kept);
                    break;
                }
}

static void release(evi_context *context, evi_object *object)
{
    evi_plan_cache_forget(context, NULL);
    context->plans = NULL;
    free(object);
}

static plan_cache *cache_of(evi_context *context)
{
    static const evi_object_kind kind = {"the plans", release};
    evi_error ignored;
    evi_error_init(&ignored, NULL);
    plan_cache *created = context->plans ? NULL : calloc(1, sizeof *created);
    if (created && evi_object_add(context, &created->object, &kind, &ignored))
        context->plans = created;
    return context->plans;
}

/* A builtin's plan is kept at the second sight of its call, so calls that never recur cost little. */
static bool is_worth_keeping(plan_cache *cache, const evi_plan_key *key)
{
    bool seen = cache->last_missed[key->hash % BUCKETS] == key->hash;
    cache->last_missed[key->hash % BUCKETS] = key->hash;
    return seen || key->tapes;
}

void evi_plan_cache_keep(const evi_call *call, const evi_plan_key *key, evi_tape *tape)
{
    plan_cache *cache = tape->unusable ? NULL : cache_of(call->context);
    cached_plan *kept = cache && is_worth_keeping(cache, key) ? calloc(1, sizeof *kept) : NULL;
    if (!kept)
        return;
    *kept = (cached_plan){.owner = key->owner, .hash = key->hash, .tape = *tape};
    *tape = (evi_tape){0};
    if (!fill(kept, call, key)) {
        destroy(kept, call->context);
        return;
    }
    link_plan(cache, kept);
    int alike = 0;
    while (kept && (!has_key(kept, key) || ++alike <= MOST_ALIKE))
        kept = kept->next;
    if (kept || cache->plans.count > MOST_PLANS)
        evict(call->context, kept ? kept : EVI_OWNER(cache->plans.first, cached_plan, link));
}
