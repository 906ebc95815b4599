#include "runtime/device/driver_cache.h"

#ifdef _WIN32 /* where PoCL's cache has other files, in another place, and is left alone */

void evi_driver_cache_prepare(void)
{
}

bool evi_driver_cache_check_room(evi_error *error)
{
    return (void)error, true;
}

bool evi_driver_cache_check(evi_error *error)
{
    return (void)error, true;
}

bool evi_driver_cache_check_binary(const unsigned char *binary, size_t bytes, evi_error *error)
{
    return (void)binary, (void)bytes, (void)error, true;
}

#else

#include "base/os.h"
#include "base/os_draft.h"
#include "base/os_thread.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum {
    ROOM_TO_COMPILE = 8 << 20,
    DEEPEST_FOLDER = 4 /* two for the program's hash, the kernel, and its local size */
};

typedef struct path {
    char text[PATH_MAX];
} path;

/* Where PoCL makes its default folder. */
static path default_parent(void)
{
    const char *caches = evi_os_environment("XDG_CACHE_HOME"), *home = evi_os_environment("HOME");
    path parent;
    snprintf(parent.text, sizeof parent.text, "%s%s",
             caches ? caches
             : home ? home
                    : "/tmp",
             !caches && home ? "/.cache" : "");
    return parent;
}

static path cache_folder(void)
{
    const char *chosen = evi_os_environment("POCL_CACHE_DIR"),
               *caching = evi_os_environment("POCL_KERNEL_CACHE");
    path folder;
    if (chosen)
        snprintf(folder.text, sizeof folder.text, "%s", chosen);
    else
        snprintf(folder.text, sizeof folder.text, "%.4000s/pocl/%s", default_parent().text,
                 caching && *caching != '1' ? "uncached" : "kcache");
    return folder;
}

static void prepare(void)
{
    if (evi_os_environment("POCL_CACHE_DIR") || evi_os_can_write_in(cache_folder().text))
        return;
    const path parent = default_parent();
    evi_os_make_folder(parent.text);
    if (!evi_os_exists(cache_folder().text) && evi_os_can_write_in(parent.text))
        return;
    const char *temporary = evi_os_environment("TMPDIR");
    path spare;
    snprintf(spare.text, sizeof spare.text, "%s/evcl-pocl-%u", temporary ? temporary : "/tmp", evi_os_user());
    if (evi_os_make_private_folder(spare.text))
        evi_os_default_environment("POCL_CACHE_DIR", spare.text);
}

void evi_driver_cache_prepare(void)
{
    static evi_once once = EVI_ONCE_INITIALIZER;
    evi_run_once(&once, prepare);
}

static bool fail(const char *problem, evi_error *error)
{
    return evi_fail(error, EVCL_ERROR_IO,
                    "PoCL's cache '%.600s' %s: %s; mend that, or set POCL_CACHE_DIR to another folder",
                    cache_folder().text, problem, evi_os_error_text());
}

bool evi_driver_cache_check_room(evi_error *error)
{
    const path folder = cache_folder();
    path probe;
    snprintf(probe.text, sizeof probe.text, "%.4000s/probe", folder.text);
    evi_os_make_folder(folder.text);
    evi_draft draft; /* only a write shows a quota */
    bool writable = evi_draft_open(&draft, probe.text, false) &&
                    evi_os_has_disk_space(folder.text, ROOM_TO_COMPILE) &&
                    evi_draft_write(&draft, &(evi_piece){probe.text, strlen(probe.text)}, 1);
    evi_draft_close(&draft);
    return writable || fail("cannot be written", error);
}

/* An ELF file ends with its table of sections. */
static bool is_whole_library(int file, uint64_t bytes)
{
    struct {
        unsigned char identity[40];
        uint64_t table;
        uint16_t others[5], entry_bytes, entries, names;
    } header;
    return evi_os_read_at(file, &header, sizeof header, 0) && memcmp(header.identity, "\177ELF", 4) == 0 &&
           header.table + (uint64_t)header.entry_bytes * header.entries <= bytes;
}

/* LLVM's bitcode is a row of blocks that state their lengths, and a table of strings follows the module. */
static bool is_whole_bitcode(int file, uint64_t bytes)
{
    enum {
        STRING_TABLE = 23
    };
    uint32_t words[2];
    uint64_t at = sizeof *words;
    bool has_strings = false;
    if (!evi_os_read_at(file, words, sizeof words, 0) || memcmp(words, "BC\xc0\xde", 4) != 0)
        return false;
    for (; at < bytes && evi_os_read_at(file, words, sizeof words, at) && (words[0] & 3) == 1;
         at += sizeof words + 4 * (uint64_t)words[1])
        has_strings |= (words[0] >> 2 & 0xff) == STRING_TABLE;
    return has_strings && at == bytes;
}

static bool has_suffix(const char *name, const char *suffix)
{
    return strlen(name) >= strlen(suffix) && strcmp(name + strlen(name) - strlen(suffix), suffix) == 0;
}

/* The folder may hold other things. PoCL's own are under two letters and the rest of a hash. */
static size_t hash_length(const char *text)
{
    static const char letters[] = "ABCDEFGHIJKLMNOP";
    return strspn(text, letters) == 2 && text[2] == '/' && strspn(text + 3, letters) >= 32
               ? 3 + strspn(text + 3, letters)
               : 0;
}

typedef struct sweep {
    size_t folder_length;
    size_t whole_files;
    evi_error *error;
} sweep;

static void remove_if_damaged(const char *name, void *argument)
{
    sweep *s = argument;
    bool library = has_suffix(name, ".so");
    if ((!library && !has_suffix(name, "/program.bc")) || !hash_length(name + s->folder_length + 1))
        return;
    int64_t bytes;
    int file = evi_os_open(name, &bytes);
    if (file < 0)
        return;
    bool whole = (library ? is_whole_library : is_whole_bitcode)(file, (uint64_t)bytes);
    evi_os_close(file);
    s->whole_files += whole;
    if (!whole && !evi_os_remove(name))
        fail("has a damaged file that cannot be removed", s->error);
}

bool evi_driver_cache_check(evi_error *error)
{
    static atomic_bool swept;
    if (!evi_driver_cache_check_room(error))
        return false;
    const path folder = cache_folder();
    if (!swept)
        evi_os_walk(folder.text, DEEPEST_FOLDER, remove_if_damaged,
                    &(sweep){.folder_length = strlen(folder.text), .error = error});
    swept = error->status == EVCL_OK;
    return error->status == EVCL_OK;
}

bool evi_driver_cache_check_binary(const unsigned char *binary, size_t bytes, evi_error *error)
{
    char header[128] = ""; /* which has the hash */
    memcpy(header, binary, bytes < sizeof header ? bytes : sizeof header - 1);
    const char *hash = header;
    while (hash < header + sizeof header - 1 && !hash_length(hash))
        hash++;
    if (!*hash)
        return evi_driver_cache_check(error);
    const path folder = cache_folder();
    path program;
    snprintf(program.text, sizeof program.text, "%.3900s/%.*s", folder.text, (int)hash_length(hash), hash);
    sweep s = {.folder_length = strlen(folder.text), .error = error};
    evi_os_walk(program.text, DEEPEST_FOLDER - 2, remove_if_damaged, &s);
    /* With its bitcode, a library for any local size and one for its own, it has nothing to unpack. */
    return error->status == EVCL_OK && (s.whole_files >= 3 || evi_driver_cache_check_room(error));
}

#endif
