/* Every call to the operating system but those for threads. Failures leave their cause in errno. */
#ifndef EVI_OS_H
#define EVI_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The variable's value, or NULL if it is unset or empty. */
const char *evi_os_environment(const char *name);

/* The processors that are online; at least 1. */
unsigned evi_os_processors(void);

/* The text for errno, valid until this thread asks again. */
const char *evi_os_error_text(void);

/* Whether that failure was the system's, and says nothing about the path. */
bool evi_os_error_is_passing(void);

/* Aligned memory, on huge pages if it is large and the system has them. Release it with free(). */
void *evi_os_allocate_pages(size_t bytes);

/* Opens a file or a pipe for reading, or returns -1. *bytes is -1 where the size is not known. */
int evi_os_open(const char *path, int64_t *bytes);

/* Reads up to `bytes`, fewer only at the end of the file. Returns the count, or -1. */
int64_t evi_os_read(int file, void *data, size_t bytes);

void evi_os_close(int file);

typedef struct evi_piece {
    const void *data;
    size_t bytes;
} evi_piece;

/* Until their rename, the files of evi_os_replace_file() have names that start with this. */
#define EVI_OS_TEMPORARY_PREFIX ".evcl-tmp-"

/* Writes the pieces to a new file and renames that over `path`, so readers see the old content or the new.
 * A user's file keeps its permissions and any symbolic link to it, and is on the disk before the rename.
 * Other files are private to their owner. */
bool evi_os_replace_file(const char *path, const evi_piece *pieces, size_t count, bool users_file);

/* Creates the folder and its parents, private to the user. False also if another user owns it, root aside, or
 * if others may write to it. */
bool evi_os_make_private_folder(const char *path);

typedef struct evi_file_entry {
    const char *name;
    uint64_t bytes;
    int64_t age_nanoseconds; /* since its last change or touch */
} evi_file_entry;

/* Calls `visit` for each regular file in the folder. */
void evi_os_list_files(const char *folder, void (*visit)(const evi_file_entry *, void *), void *argument);

/* Best effort: these report nothing. */
void evi_os_touch(const char *path);
void evi_os_remove(const char *path);

#endif
