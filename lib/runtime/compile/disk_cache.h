/* Compiled kernels on disk, one file each. There are no locks: files appear by an atomic rename, and carry
 * their own length and checksum, because a truncated binary can crash a driver. Any failure is just a miss.
 */
#ifndef EVI_DISK_CACHE_H
#define EVI_DISK_CACHE_H

#include "base/error.h"
#include "base/os.h"
#include "base/os_draft.h"

#include <evcl/context.h>

typedef struct evi_disk_cache {
    char *folder; /* NULL if there is no cache */
    uint64_t limit_bytes;
    const char *kept_suffix; /* NULL for kernels; otherwise as long as theirs, and of entries that are never
                                removed */
} evi_disk_cache;

/* 128 bits of hash over everything that a binary depends on. Start it zeroed. */
typedef struct evi_cache_key {
    uint64_t words[2];
} evi_cache_key;

void evi_cache_key_add(evi_cache_key *key, const char *text);

bool evi_disk_cache_open(evi_disk_cache *cache, const evcl_context_params *params, evi_error *error);
void evi_disk_cache_close(evi_disk_cache *cache);

/* The notes followed by the binary, to be freed; or NULL. */
unsigned char *evi_disk_cache_load(const evi_disk_cache *cache, evi_cache_key key, size_t *note_bytes,
                                   size_t *binary_bytes);

/* Also removes the entries that have gone unused longest, if the folder is over its limit. */
bool evi_disk_cache_store(const evi_disk_cache *cache, evi_cache_key key, evi_piece notes, evi_piece binary);

#endif
