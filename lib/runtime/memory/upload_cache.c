#include "runtime/memory/upload_cache.h"

#include "runtime/device/context.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_LIMIT_BYTES = 64 << 20,
    MOST_ENTRIES = 4096 /* bounds the search, and the overhead of tiny arrays */
};

void evi_upload_cache_configure(evi_upload_cache *cache, const evcl_context_params *params)
{
    cache->limit_bytes = params->upload_cache_bytes ? params->upload_cache_bytes : DEFAULT_LIMIT_BYTES;
}

static void drop(evi_context *context, evi_cached_upload *entry)
{
    context->upload_cache.bytes -= entry->content->bytes;
    evi_list_remove(&context->upload_cache.entries, &entry->link);
    evi_pool_disown(&context->pool, entry->content);
    evi_pool_disown(&context->pool, entry->device);
    free(entry);
}

const evi_cached_upload *evi_upload_cache_find(evi_context *context, uint64_t hash, const void *host,
                                               size_t bytes)
{
    evi_list *entries = &context->upload_cache.entries;
    EVI_LIST_EACH (entry, entries, evi_cached_upload, link) {
        if (entry->hash != hash || entry->content->bytes != bytes ||
            memcmp(entry->content->host, host, bytes) != 0)
            continue;
        /* On an in-order queue, an upload can be behind a gate that has nothing to do with this caller. */
        if (evi_dag_failure(&context->graph, entry->ticket.serial) ||
            evi_dag_is_gated(&context->graph, entry->ticket)) {
            drop(context, entry);
            return NULL;
        }
        evi_list_remove(entries, &entry->link);
        evi_list_append(entries, &entry->link);
        return entry;
    }
    return NULL;
}

void evi_upload_cache_shrink(evi_context *context, uint64_t bytes)
{
    evi_upload_cache *cache = &context->upload_cache;
    EVI_LIST_EACH (entry, &cache->entries, evi_cached_upload, link) {
        if (cache->bytes <= bytes && cache->entries.count < MOST_ENTRIES)
            break;
        drop(context, entry);
    }
}

void evi_upload_cache_add(evi_context *context, const evi_cached_upload *upload)
{
    evi_upload_cache *cache = &context->upload_cache;
    evi_cached_upload *entry = upload->content->bytes <= cache->limit_bytes ? malloc(sizeof *entry) : NULL;
    if (!entry)
        return;
    evi_upload_cache_shrink(context, cache->limit_bytes - upload->content->bytes);
    *entry = *upload;
    entry->content->owners++;
    entry->device->owners++;
    cache->bytes += entry->content->bytes;
    evi_list_append(&cache->entries, &entry->link);
}
