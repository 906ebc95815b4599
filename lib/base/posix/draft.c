#define _GNU_SOURCE /* NOLINT: the C library's own switch, for O_TMPFILE */
#include "base/os.h"
#include "base/os_draft_system.h"
#include "base/posix/retry.h"
#include "base/vector.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/xattr.h>
#endif

enum {
    MOST_LINKS = 40,
    MOST_NAMES_TRIED = 100
};

static bool fail_with(int cause)
{
    errno = cause;
    return false;
}

static const char *last_part(const evi_text *path)
{
    return evi_os_last_part(path->data);
}

typedef struct folder_path {
    char text[PATH_MAX + 2];
} folder_path;

static folder_path folder_of(const evi_text *path)
{
    folder_path folder;
    snprintf(folder.text, sizeof folder.text, "%.*s.", (int)(last_part(path) - path->data), path->data);
    return folder;
}

/* Leaves `target` at the end of its links, which need not exist; or at one that stands for an open file. */
static bool follow_links(evi_draft *draft)
{
    evi_text *target = &draft->target;
    struct stat descriptors, folder;
    bool has_descriptors = stat("/dev/fd", &descriptors) == 0;
    for (int links = 0; links <= MOST_LINKS; links++) {
        if (target->failed)
            return fail_with(ENOMEM);
        if (stat(folder_of(target).text, &folder) != 0)
            return false;
        draft->folder[0] = folder.st_dev;
        draft->folder[1] = folder.st_ino;
        char link[PATH_MAX];
        ssize_t length = readlink(target->data, link, sizeof link);
        bool is_descriptor = has_descriptors && folder.st_dev == descriptors.st_dev &&
                             folder.st_ino == descriptors.st_ino; /* which is no link on macOS */
        if (length <= 0 && !(is_descriptor && evi_os_exists(target->data)))
            return true;
        if (has_descriptors && folder.st_dev == descriptors.st_dev) {
            draft->is_stream = true;
            draft->descriptor = is_descriptor ? (int)strtol(last_part(target), NULL, 10) : -1;
            return true;
        }
        target->length = *link == '/' ? 0 : (size_t)(last_part(target) - target->data);
        evi_text_append(target, link, (size_t)length);
    }
    return fail_with(ELOOP);
}

bool evi_draft_open(evi_draft *draft, const char *path, bool is_users)
{
    struct stat existing;
    *draft = (evi_draft){.file = -1, .spool = -1, .descriptor = -1, .is_users = is_users};
    evi_text_add(&draft->target, path);
    if (!is_users)
        return !draft->target.failed || fail_with(ENOMEM);
    bool exists =
        stat(path, &existing) == 0; /* the system's own walk, which refuses links that it distrusts */
    if ((!exists && (errno != ENOENT || !*path)) || !follow_links(draft))
        return false;
    if (exists && S_ISDIR(existing.st_mode))
        return fail_with(EISDIR);
    draft->is_stream |= exists && !S_ISREG(existing.st_mode);
    /* A rename needs no right to the file itself, and would defeat its write protection. */
    return draft->descriptor >= 0 ||
           ((!exists || access(path, W_OK) == 0) &&
            (draft->is_stream || access(folder_of(&draft->target).text, W_OK) == 0));
}

/* While a thread has drafts with names, the signals that end a process wait, so that none is left behind. */
static _Thread_local struct {
    int count;
    sigset_t mask;
} named_drafts;

static void count_named_drafts(int change)
{
    sigset_t ending;
    sigemptyset(&ending);
    sigaddset(&ending, SIGHUP);
    sigaddset(&ending, SIGINT);
    sigaddset(&ending, SIGQUIT);
    sigaddset(&ending, SIGTERM);
    if (named_drafts.count == 0)
        pthread_sigmask(SIG_BLOCK, &ending, &named_drafts.mask);
    if ((named_drafts.count += change) == 0)
        pthread_sigmask(SIG_SETMASK, &named_drafts.mask, NULL);
}

void evi_draft_forget_name(evi_draft *draft)
{
    draft->name.length = 0;
    count_named_drafts(-1);
}

/* Creates the draft under a new name, or gives that to one without. mkstemp() cannot do the latter, and
 * ignores the umask. */
static bool take_name(evi_draft *draft, mode_t mode)
{
    char unnamed[32];
    snprintf(unnamed, sizeof unnamed, "/proc/self/fd/%d", draft->file);
    count_named_drafts(1);
    errno = EEXIST;
    for (int attempt = 0; attempt < MOST_NAMES_TRIED && errno == EEXIST; attempt++) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        draft->name.length = 0;
        evi_text_append(&draft->name, draft->target.data,
                        (size_t)(last_part(&draft->target) - draft->target.data));
        evi_text_printf(&draft->name, EVI_OS_TEMPORARY_PREFIX "%lx-%lx", (unsigned long)getpid(),
                        now.tv_nsec + attempt);
        if (draft->name.failed)
            errno = ENOMEM;
        else if (draft->file >= 0
                     ? linkat(AT_FDCWD, unnamed, AT_FDCWD, draft->name.data, AT_SYMLINK_FOLLOW) == 0
                     : (draft->file =
                            open(draft->name.data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)) >= 0)
            return true;
    }
    evi_draft_forget_name(draft);
    return false;
}

/* Best effort: the process may lack the right, and the file system the notion. */
static void copy_attributes(const char *from, const struct stat *facts, int to)
{
#ifdef __linux__ /* these include access control lists */
    char *names = malloc(XATTR_LIST_MAX + XATTR_SIZE_MAX);
    ssize_t length = names ? listxattr(from, names, XATTR_LIST_MAX) : 0;
    for (ssize_t at = 0; at < length; at += (ssize_t)strlen(names + at) + 1) {
        ssize_t bytes = getxattr(from, names + at, names + XATTR_LIST_MAX, XATTR_SIZE_MAX);
        if (bytes >= 0)
            fsetxattr(to, names + at, names + XATTR_LIST_MAX, (size_t)bytes, 0);
    }
    free(names);
#else
    (void)from;
#endif
    fchmod(to, facts->st_mode & 0777);
    if (fchown(to, facts->st_uid, facts->st_gid) != 0 && fchown(to, (uid_t)-1, facts->st_gid) != 0)
        errno = 0;
}

static bool create(evi_draft *draft)
{
    struct stat existing;
    bool replaces = draft->is_users && stat(draft->target.data, &existing) == 0;
    mode_t mode = draft->is_users && !replaces ? 0666 : 0600;
#ifdef O_TMPFILE
    if (access("/proc/self/fd", X_OK) == 0)
        draft->file = open(folder_of(&draft->target).text, O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
#endif
    if (draft->file < 0 && !take_name(draft, mode))
        return false;
    if (replaces)
        copy_attributes(draft->target.data, &existing, draft->file);
    return true;
}

void evi_draft_open_file(evi_draft *draft)
{
    if (draft->is_stream)
        draft->file = open(draft->target.data, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
    else
        create(draft);
}

bool evi_draft_take_name(evi_draft *draft)
{
    return take_name(draft, 0);
}

bool evi_draft_rename(const evi_draft *draft)
{
    return rename(draft->name.data, draft->target.data) == 0;
}

bool evi_os_sync(int file)
{
    return fsync(file) == 0;
}

static bool write_pieces(int file, const evi_piece *pieces, size_t count)
{
    for (const evi_piece *piece = pieces; piece < pieces + count; piece++)
        for (size_t done = 0; done < piece->bytes;) {
            ssize_t put = write(file, (const char *)piece->data + done,
                                EVI_MIN(piece->bytes - done, EVI_OS_LARGEST_TRANSFER));
            if (put >= 0)
                done += (size_t)put;
            else if (!evi_os_can_retry(file, true))
                return false;
        }
    return true;
}

/* A closed pipe and a limit on the size of files are errors, and must not end the process. */
bool evi_os_write(int file, const evi_piece *pieces, size_t count)
{
    sigset_t raised, mask, pending;
    sigemptyset(&raised);
    sigaddset(&raised, SIGPIPE);
    sigaddset(&raised, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &raised, &mask);
    bool written = write_pieces(file, pieces, count);
    int cause = errno, number = cause == EPIPE ? SIGPIPE : SIGXFSZ;
    if (!written && (cause == EPIPE || cause == EFBIG) && sigpending(&pending) == 0 &&
        sigismember(&pending, number))
        sigwait(&raised, &number);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return written || fail_with(cause);
}

int evi_os_temporary_file(void)
{
    char name[PATH_MAX];
    const char *folder = evi_os_environment("TMPDIR");
    snprintf(name, sizeof name, "%s/" EVI_OS_TEMPORARY_PREFIX "XXXXXX", folder ? folder : "/tmp");
    int file = mkostemp(name, O_CLOEXEC);
    if (file >= 0)
        unlink(name);
    return file;
}

bool evi_drafts_replace_same_file(const evi_draft *a, const evi_draft *b)
{
    return !a->is_stream && !b->is_stream && memcmp(a->folder, b->folder, sizeof a->folder) == 0 &&
           strcmp(last_part(&a->target), last_part(&b->target)) == 0;
}
