#include "files/handles.h"

#include "base/params.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct open_file {
    evi_file file;
    evi_link link;
    uint32_t id;
    bool in_use, closed;
    char path[];
} open_file;

/* The lock is only ever held for a walk of the list. */
static atomic_flag locked = ATOMIC_FLAG_INIT;
static evi_list open_files;
static uint32_t last_id;

static void lock(void)
{
    while (atomic_flag_test_and_set(&locked))
        continue;
}

static void unlock(void)
{
    atomic_flag_clear(&locked);
}

static open_file *find(const evcl_file *token)
{
    EVI_LIST_EACH (entry, &open_files, open_file, link)
        if (entry->id == evi_id_of(token))
            return entry;
    return NULL;
}

static void release(open_file *entry)
{
    evi_file_close(&entry->file);
    free(entry);
}

evi_file *evi_file_enter(const evcl_file *token, evi_error *error)
{
    lock();
    open_file *entry = find(token);
    bool entered = entry && !entry->in_use;
    if (entered)
        entry->in_use = true;
    unlock();
    if (!entered)
        evi_error_set(error, token && !entry ? EVCL_ERROR_HANDLE : EVCL_ERROR_ARGUMENT, "%s",
                      entry   ? "another thread is using the file; open it once for each"
                      : token ? "the file was closed"
                              : "file is NULL");
    return entered ? &entry->file : NULL;
}

void evi_file_leave(evi_file *file)
{
    open_file *entry = (open_file *)file;
    if (!entry)
        return;
    lock();
    bool closed = entry->closed;
    entry->in_use = false;
    unlock();
    if (closed)
        release(entry);
}

evcl_status evcl_file_open(evcl_file **file, const char *path, const evcl_file_params *params)
{
    evi_error error;
    evi_error_init(&error, __func__);
    size_t bytes = path ? strlen(path) + 1 : 0;
    open_file *entry = file ? calloc(1, sizeof *entry + bytes) : NULL;
    if (file)
        *file = NULL;
    if (!entry) {
        evi_error_set(&error, file ? EVCL_ERROR_OUT_OF_MEMORY : EVCL_ERROR_ARGUMENT,
                      file ? "out of host memory" : "file is NULL");
    } else if (!evi_file_open(&entry->file, path ? memcpy(entry->path, path, bytes) : NULL, params, &error)) {
        release(entry);
    } else {
        lock();
        entry->id = last_id = last_id % (UINT32_MAX - 1) + 1;
        *file = evi_token_of(entry->id);
        evi_list_append(&open_files, &entry->link);
        unlock();
    }
    return evi_error_report(&error);
}

void evcl_file_close(evcl_file *file)
{
    lock();
    open_file *entry = find(file);
    bool is_idle = entry && !entry->in_use;
    if (entry) {
        entry->closed = true;
        evi_list_remove(&open_files, &entry->link);
    }
    unlock();
    if (is_idle)
        release(entry);
}

size_t evcl_file_count(const evcl_file *file)
{
    lock();
    const open_file *entry = find(file);
    size_t count = entry ? entry->file.members.count : 0;
    unlock();
    return count;
}

evcl_status evcl_file_describe(const evcl_file *file, size_t index, evcl_file_entry *entry)
{
    evi_error error;
    evi_error_init(&error, __func__);
    evi_file *entered = evi_file_enter(file, &error);
    if (entered && index >= entered->members.count) {
        evi_error_set(&error, EVCL_ERROR_ARGUMENT, "index is %zu, but the file has %zu entries", index,
                      entered->members.count);
    } else if (entered) {
        const evi_member *member = &entered->members.items[index];
        const evcl_file_entry facts = {sizeof facts,
                                       member->name,
                                       member->problem,
                                       evi_member_shape(member),
                                       member->dtype,
                                       entered->format,
                                       member->is_sparse ? member->entries : -1};
        evi_params_write(entry, &facts, sizeof facts, &error);
    }
    evi_file_leave(entered);
    return evi_error_report(&error);
}
