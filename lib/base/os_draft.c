#include "base/os_draft.h"

#include "base/os.h"
#include "base/os_draft_system.h"

#include <errno.h>
#include <stdlib.h>

enum {
    COPIED_BYTES = 256 << 10
};

bool evi_os_copy(int to, evi_piece first, int from)
{
    char *buffer = malloc(COPIED_BYTES);
    int64_t got = buffer && evi_os_write(to, &first, 1) ? COPIED_BYTES : -1;
    while (got == COPIED_BYTES)
        if ((got = evi_os_read(from, buffer, COPIED_BYTES)) > 0 &&
            !evi_os_write(to, &(evi_piece){buffer, (size_t)got}, 1))
            got = -1;
    int cause = errno;
    free(buffer);
    errno = cause;
    return got >= 0;
}

/* Where the content ends up, which is opened at its first use; or -1. */
static int destination(evi_draft *draft)
{
    if (draft->descriptor >= 0)
        return draft->descriptor;
    if (draft->file < 0)
        evi_draft_open_file(draft);
    return draft->file;
}

static int written_file(evi_draft *draft)
{
    return draft->spool >= 0 ? draft->spool : destination(draft);
}

bool evi_draft_append(evi_draft *draft, const void *data, size_t bytes)
{
    int file = written_file(draft);
    return file >= 0 && evi_os_write(file, &(evi_piece){data, bytes}, 1);
}

bool evi_draft_allow_seeking(evi_draft *draft)
{
    return !draft->is_stream || (draft->spool = evi_os_temporary_file()) >= 0;
}

bool evi_draft_seek(evi_draft *draft, int64_t position)
{
    int file = written_file(draft);
    return file >= 0 && evi_os_seek(file, position);
}

static bool close_file(int *file)
{
    int closed = *file;
    *file = -1;
    return closed < 0 || evi_os_close(closed);
}

bool evi_draft_finish(evi_draft *draft)
{
    int file = destination(draft);
    if (file < 0)
        return false;
    if (!draft->is_stream)
        return !draft->is_users || evi_os_sync(file);
    return (draft->spool < 0 ||
            (evi_os_seek(draft->spool, 0) && evi_os_copy(file, (evi_piece){0}, draft->spool))) &&
           close_file(&draft->file);
}

bool evi_draft_write(evi_draft *draft, const evi_piece *pieces, size_t count)
{
    int file = written_file(draft);
    return file >= 0 && evi_os_write(file, pieces, count) && evi_draft_finish(draft);
}

bool evi_draft_set_aside(evi_draft *draft)
{
    if (draft->file < 0)
        return true;
    return (draft->name.length || evi_draft_take_name(draft)) && close_file(&draft->file);
}

bool evi_draft_commit(evi_draft *draft)
{
    if (draft->is_stream)
        return true;
    if (!evi_draft_set_aside(draft) || !evi_draft_rename(draft))
        return false;
    evi_draft_forget_name(draft);
    return true;
}

void evi_draft_close(evi_draft *draft)
{
    int cause = errno;
    close_file(&draft->file);
    close_file(&draft->spool);
    if (draft->name.length) {
        evi_os_remove(draft->name.data);
        evi_draft_forget_name(draft);
    }
    evi_text_free(&draft->target);
    evi_text_free(&draft->name);
    evi_text_free(&draft->passing_name);
    errno = cause;
}

bool evi_os_replace_file(const char *path, const evi_piece *pieces, size_t count, bool is_users)
{
    evi_draft draft;
    bool replaced = evi_draft_open(&draft, path, is_users) && evi_draft_write(&draft, pieces, count) &&
                    evi_draft_commit(&draft);
    evi_draft_close(&draft);
    return replaced;
}
