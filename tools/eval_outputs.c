/* evcl_save() replaces one file atomically. For several, each goes to a draft beside its file, and the drafts
 * are only renamed once all are written. */
#include "eval_outputs.h"

#include <evcl/evcl.h>

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct draft {
    char target[PATH_MAX]; /* behind any links */
    char path[PATH_MAX];   /* empty while there is no draft */
} draft;

static bool fail_to_write(const char *path)
{
    return complain("cannot write '%s': %s", path, strerror(errno));
}

static bool save(evcl_queue *q, const char *path, evcl_array x)
{
    return evcl_save(q, path, x, NULL) == EVCL_OK || complain("%s", without_function(evcl_message(q)));
}

/* realpath() for a file that is not there yet, so that two spellings of it compare equal. */
static bool resolve_new_file(const char *path, char *resolved)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
    if (!realpath(folder, resolved))
        return false;
    size_t length = strlen(resolved);
    errno = ENAMETOOLONG;
    return (size_t)snprintf(resolved + length, PATH_MAX - length, "/%s", name) < PATH_MAX - length;
}

static bool write_draft(evcl_queue *q, const char *path, evcl_array x, draft *written)
{
    struct stat existing;
    bool exists = stat(path, &existing) == 0;
    if (exists && !S_ISREG(existing.st_mode))
        return complain("cannot write '%s': it is not a regular file", path);
    if (exists ? !realpath(path, written->target) || access(path, W_OK) != 0 : errno != ENOENT)
        return fail_to_write(path);
    if (!exists && !resolve_new_file(path, written->target))
        return fail_to_write(path);
    const char *slash = strrchr(written->target, '/');
    char name[PATH_MAX + 32];
    snprintf(name, sizeof name, "%.*s.evcl-draft-XXXXXX", (int)(slash + 1 - written->target),
             written->target);
    int file = mkstemp(name);
    if (file < 0)
        return fail_to_write(path);
    memcpy(written->path, name, strlen(name) + 1); /* it fits, or the system would have refused it */
    mode_t mask = umask(0);
    umask(mask);
    close(file);
    bool saved = save(q, written->path, x);
    chmod(written->path, exists ? existing.st_mode & 0777 : 0666 & ~mask);
    return saved;
}

bool save_outputs(evcl_queue *q, const assignment *outputs, const evcl_array *arrays, int count)
{
    if (count <= 1)
        return !count || save(q, outputs->text, *arrays);
    draft *drafts = calloc((size_t)count, sizeof *drafts);
    if (!drafts)
        return complain("out of host memory");
    bool saved = true;
    for (int i = 0; saved && i < count; i++) {
        saved = write_draft(q, outputs[i].text, arrays[i], &drafts[i]);
        for (int earlier = 0; saved && earlier < i; earlier++)
            saved = strcmp(drafts[earlier].target, drafts[i].target) != 0 ||
                    complain("%s and %s are both to be saved as '%s'", outputs[earlier].name, outputs[i].name,
                             outputs[i].text);
    }
    for (int i = 0; i < count && *drafts[i].path; i++) {
        saved = saved && (rename(drafts[i].path, drafts[i].target) == 0 || fail_to_write(outputs[i].text));
        if (!saved)
            unlink(drafts[i].path);
    }
    free(drafts);
    return saved;
}
