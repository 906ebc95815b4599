#include "runtime/compile/disk_cache.h"

#include "base/hash.h"
#include "base/vector.h"
#include "runtime/device/settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SUFFIX ".kernel"
#define ABANDONED_AFTER_NS (INT64_C(600) * 1000 * 1000 * 1000)

enum {
    DEFAULT_LIMIT_BYTES = 256 << 20,
    KEY_DIGITS = 32
};

typedef struct file_header {
    char magic[8];
    evi_cache_key key;
    uint64_t note_bytes, binary_bytes, checksum;
} file_header;

typedef struct file_name {
    char text[KEY_DIGITS + sizeof SUFFIX];
} file_name;

void evi_cache_key_add(evi_cache_key *key, const char *text)
{
    for (size_t i = 0; i < EVI_COUNT(key->words); i++)
        key->words[i] = evi_hash(text, strlen(text), key->words[i] + i);
}

static void choose_folder(evi_text *folder, const char *given)
{
    const char *own = given && *given ? given : evi_os_environment("EVCL_CACHE_DIR");
    if (own)
        evi_text_add(folder, own);
    else
        evi_os_add_cache_folder(folder);
}

bool evi_disk_cache_open(evi_disk_cache *cache, const evcl_context_params *params, evi_error *error)
{
    *cache = (evi_disk_cache){.limit_bytes = params->cache_bytes ? params->cache_bytes : DEFAULT_LIMIT_BYTES};
    if (!params->cache_bytes && !evi_setting_number(&cache->limit_bytes, "EVCL_CACHE_SIZE", error))
        return false;
    if (params->no_disk_cache || !cache->limit_bytes)
        return true;
    evi_text folder = {0};
    choose_folder(&folder, params->cache_dir);
    /* Binaries are code, so a folder that another user can write to is not used. */
    if (folder.data && !folder.failed && evi_os_make_private_folder(folder.data))
        cache->folder = folder.data;
    else
        evi_text_free(&folder);
    return true;
}

void evi_disk_cache_close(evi_disk_cache *cache)
{
    free(cache->folder);
}

static file_name name_of(const evi_disk_cache *cache, evi_cache_key key)
{
    file_name name;
    snprintf(name.text, sizeof name.text, "%016" PRIx64 "%016" PRIx64 "%s", key.words[0], key.words[1],
             cache->kept_suffix ? cache->kept_suffix : SUFFIX);
    return name;
}

/* To be freed; NULL without a cache or without memory. */
static char *path_of(const evi_disk_cache *cache, const char *name)
{
    evi_text path = {0};
    if (cache->folder)
        evi_text_printf(&path, "%s/%s", cache->folder, name);
    return path.data;
}

static file_header header_of(evi_cache_key key, evi_piece notes, evi_piece binary)
{
    uint64_t seed = notes.bytes ? evi_hash(notes.data, notes.bytes, 0) : 0;
    return (file_header){"evclbi2", key, notes.bytes, binary.bytes,
                         evi_hash(binary.data, binary.bytes, seed)};
}

static unsigned char *read_entry(int file, int64_t file_bytes, evi_cache_key key, size_t *note_bytes,
                                 size_t *binary_bytes)
{
    file_header header;
    int64_t bytes = file_bytes - (int64_t)sizeof header;
    if (bytes <= 0 || evi_os_read(file, &header, sizeof header) != (int64_t)sizeof header ||
        header.note_bytes >= (uint64_t)bytes)
        return NULL;
    *note_bytes = header.note_bytes;
    *binary_bytes = (size_t)bytes - *note_bytes;
    unsigned char *contents = *binary_bytes == header.binary_bytes ? malloc((size_t)bytes) : NULL;
    if (contents && evi_os_read(file, contents, (size_t)bytes) == bytes) {
        file_header expected = header_of(key, (evi_piece){contents, *note_bytes},
                                         (evi_piece){contents + *note_bytes, *binary_bytes});
        if (memcmp(&header, &expected, sizeof header) == 0)
            return contents;
    }
    free(contents);
    return NULL;
}

unsigned char *evi_disk_cache_load(const evi_disk_cache *cache, evi_cache_key key, size_t *note_bytes,
                                   size_t *binary_bytes)
{
    char *path = path_of(cache, name_of(cache, key).text);
    int64_t file_bytes = 0;
    int file = path ? evi_os_open(path, &file_bytes) : -1;
    unsigned char *contents = file >= 0 ? read_entry(file, file_bytes, key, note_bytes, binary_bytes) : NULL;
    if (file >= 0)
        evi_os_close(file);
    if (contents)
        evi_os_touch(path);
    free(path);
    return contents;
}

static void remove_file(const evi_disk_cache *cache, const char *name)
{
    char *path = path_of(cache, name);
    if (path)
        evi_os_remove(path);
    free(path);
}

typedef struct entry {
    file_name name;
    uint64_t bytes;
    int64_t age;
} entry;

typedef struct inventory {
    const evi_disk_cache *cache;
    EVI_VECTOR(entry) entries;
    uint64_t bytes;
} inventory;

/* The folder may hold other things, and only our own files are ever removed. */
static void note_file(const evi_file_entry *file, void *argument)
{
    inventory *found = argument;
    if (strncmp(file->name, EVI_OS_TEMPORARY_PREFIX, strlen(EVI_OS_TEMPORARY_PREFIX)) == 0 &&
        file->age_nanoseconds > ABANDONED_AFTER_NS)
        remove_file(found->cache, file->name);
    if (strspn(file->name, "0123456789abcdef") != KEY_DIGITS || strcmp(file->name + KEY_DIGITS, SUFFIX) != 0)
        return;
    entry noted = {.bytes = file->bytes, .age = file->age_nanoseconds};
    memcpy(noted.name.text, file->name, sizeof noted.name.text);
    if (evi_vector_push(&found->entries, noted))
        found->bytes += file->bytes;
}

static int oldest_first(const void *a, const void *b)
{
    int64_t first = ((const entry *)a)->age, second = ((const entry *)b)->age;
    return (first < second) - (first > second);
}

static void enforce_limit(const evi_disk_cache *cache)
{
    inventory found = {.cache = cache};
    evi_os_list_files(cache->folder, note_file, &found);
    if (found.bytes > cache->limit_bytes)
        qsort(found.entries.items, found.entries.count, sizeof(entry), oldest_first);
    for (size_t i = 0; i < found.entries.count && found.bytes > cache->limit_bytes; i++) {
        remove_file(cache, found.entries.items[i].name.text);
        found.bytes -= found.entries.items[i].bytes;
    }
    evi_vector_free(&found.entries);
}

bool evi_disk_cache_store(const evi_disk_cache *cache, evi_cache_key key, evi_piece notes, evi_piece binary)
{
    char *path = path_of(cache, name_of(cache, key).text);
    if (!path)
        return false;
    const file_header header = header_of(key, notes, binary);
    const evi_piece pieces[] = {{&header, sizeof header}, notes, binary};
    const bool stored = evi_os_replace_file(path, pieces, EVI_COUNT(pieces), false);
    enforce_limit(cache);
    free(path);
    return stored;
}
