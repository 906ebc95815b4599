/* Writing a file without harm to what is there. The new content goes to a draft, which then takes the file's
 * place in one step. Failures leave their cause in errno. */
#ifndef EVI_OS_DRAFT_H
#define EVI_OS_DRAFT_H

#include "base/text.h"

typedef struct evi_piece {
    const void *data;
    size_t bytes;
} evi_piece;

/* A draft has no name where the file system allows that. Otherwise its name starts with this. */
#define EVI_OS_TEMPORARY_PREFIX ".evcl-tmp-"

typedef struct evi_draft {
    evi_text target; /* the path behind any symbolic links */
    evi_text name;
    evi_text passing_name; /* on Windows, where a file needs one even if it is to go with the process */
    int file;
    int spool;      /* see evi_draft_allow_seeking(); or -1 */
    int descriptor; /* which the path stands for, as /dev/stdout does; or -1 */
    bool is_stream; /* that, a pipe or a device: it is written to directly, and never replaced */
    bool is_users;  /* so it keeps its owner and permissions, and reaches the disk; any other is private */
    uint64_t folder[2];
} evi_draft;

/* Checks that the path can be written. Close the draft whatever this returns. */
bool evi_draft_open(evi_draft *draft, const char *path, bool is_users);

/* Gives the draft, or the stream, all its content. */
bool evi_draft_write(evi_draft *draft, const evi_piece *pieces, size_t count);

/* The same in parts. */
bool evi_draft_append(evi_draft *draft, const void *data, size_t bytes);
bool evi_draft_finish(evi_draft *draft);

/* Call the first before any content. A stream's then waits in a temporary file until it is finished. */
bool evi_draft_allow_seeking(evi_draft *draft);
bool evi_draft_seek(evi_draft *draft, int64_t position);

/* Gives a written draft a name, so that it needs no file descriptor until it is committed. */
bool evi_draft_set_aside(evi_draft *draft);

bool evi_draft_commit(evi_draft *draft);

/* Removes a draft that was not committed. It keeps errno. */
void evi_draft_close(evi_draft *draft);

bool evi_drafts_replace_same_file(const evi_draft *a, const evi_draft *b);

/* All of the above, for one file. */
bool evi_os_replace_file(const char *path, const evi_piece *pieces, size_t count, bool is_users);

/* A file to write and read back, which goes when it is closed; or -1. */
int evi_os_temporary_file(void);

/* Copies the rest of one open file to another, after `first`. */
bool evi_os_copy(int to, evi_piece first, int from);

#endif
