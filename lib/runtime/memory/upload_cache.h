/* The uploads that evcl_upload_cached() keeps, by their content. It needs the context's lock. */
#ifndef EVI_UPLOAD_CACHE_H
#define EVI_UPLOAD_CACHE_H

#include "runtime/buffers/pool.h"

typedef struct evi_cached_upload {
    evi_link link;
    uint64_t hash;
    evi_block *content, *device; /* the bytes on the host, which settle a match, and their upload */
    evi_ticket ticket;
} evi_cached_upload;

typedef struct evi_upload_cache {
    evi_list entries; /* the least recently used first */
    uint64_t bytes, limit_bytes;
} evi_upload_cache;

void evi_upload_cache_configure(evi_upload_cache *cache, const evcl_context_params *params);

/* The entry for exactly these bytes, or NULL. */
const evi_cached_upload *evi_upload_cache_find(evi_context *context, uint64_t hash, const void *host,
                                               size_t bytes);

/* Keeps the upload, if it fits at all, at the expense of the least recently used. */
void evi_upload_cache_add(evi_context *context, const evi_cached_upload *upload);

void evi_upload_cache_shrink(evi_context *context, uint64_t bytes);

#endif
