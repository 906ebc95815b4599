/* Calls to the operating system. Failures leave their cause in errno.
 * Paths and variables are UTF-8 on Windows, and a file's number there is the system's handle. */
#ifndef EVI_OS_H
#define EVI_OS_H

#include "base/text.h"

/* The variable's value, or NULL if it is unset or empty. */
const char *evi_os_environment(const char *name);

/* Sets the variable, unless it has a value. */
bool evi_os_default_environment(const char *name, const char *value);

/* Adds the path of evcl's folder among the user's caches, or nothing if the user has none. */
void evi_os_add_cache_folder(evi_text *path);

bool evi_os_is_wine(void);

/* The processors that are online; at least 1. */
unsigned evi_os_processors(void);

/* 64 bits of the system's entropy. */
bool evi_os_random(uint64_t *bits);

/* The text for errno, valid until this thread asks again. */
const char *evi_os_error_text(void);

/* Whether that failure was the system's, and says nothing about the path. */
bool evi_os_error_is_passing(void);

/* Aligned memory, on huge pages if it is large and the system has them. */
void *evi_os_allocate_pages(size_t bytes);
void evi_os_free_pages(void *pages);

/* The same for memory that is released with free(). On Windows it is only aligned as by malloc(). */
void *evi_os_allocate_large(size_t bytes);

/* Whether the process could have that much more memory under its limits. */
bool evi_os_has_room_for(size_t bytes);

/* Has exit() call `run` while the other threads still live. It must be the same function each time. */
void evi_os_at_exit(void (*run)(void));

void evi_os_in_forked_child(void (*run)(void));

/* What follows the last separator of folders. */
const char *evi_os_last_part(const char *path);

/* Whether the path does not depend on a folder that it is joined to. */
bool evi_os_is_absolute(const char *path);

/* Opens a file or a pipe for reading, or returns -1. *bytes is -1 where the size is not known. */
int evi_os_open(const char *path, int64_t *bytes);

/* Reads up to `bytes`, fewer only at the end of the file. Returns the count, or -1. */
int64_t evi_os_read(int file, void *data, size_t bytes);

/* Where the file stands, or -1; and moving it. */
int64_t evi_os_position(int file);
bool evi_os_seek(int file, int64_t position);

bool evi_os_close(int file);

/* Creates the folder and its parents, private to the user. False if that fails, if another user owns it, or
 * if others may write to it; root and administrators aside. */
bool evi_os_make_private_folder(const char *path);

typedef struct evi_file_entry {
    const char *name;
    uint64_t bytes;
    int64_t age_nanoseconds; /* since its last change or touch */
} evi_file_entry;

/* Calls `visit` for each regular file in the folder. */
void evi_os_list_files(const char *folder, void (*visit)(const evi_file_entry *, void *), void *argument);

void evi_os_touch(const char *path);

/* True if the file is gone. */
bool evi_os_remove(const char *path);

#ifndef _WIN32

unsigned evi_os_user(void);

/* False unless all the bytes are there. */
bool evi_os_read_at(int file, void *data, size_t bytes, uint64_t offset);

bool evi_os_exists(const char *path);
bool evi_os_can_write_in(const char *folder);

/* Whether the folder's disk, and the process's limits, allow a file of that size. */
bool evi_os_has_disk_space(const char *folder, uint64_t bytes);

/* Creates the folder and its parents, private to the user, as far as it can. */
void evi_os_make_folder(const char *path);

/* Calls `visit` with the path of each regular file, down to `depth` folders below this one. */
void evi_os_walk(const char *folder, int depth, void (*visit)(const char *path, void *), void *argument);

#endif

#endif
