#define _DEFAULT_SOURCE /* NOLINT: the C library's own switch, for madvise() */
#include "base/os.h"

#include "base/text.h"
#include "base/vector.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    VECTOR_ALIGNMENT = 128,
    LARGEST_TRANSFER = 1 << 30
};

const char *evi_os_environment(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

unsigned evi_os_processors(void)
{
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 1 ? (unsigned)count : 1;
}

const char *evi_os_error_text(void)
{
    static _Thread_local char text[128];
    return strerror_r(errno, text, sizeof text) == 0 ? text : "unknown error";
}

bool evi_os_error_is_passing(void)
{
    return errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == EIO;
}

void *evi_os_allocate_pages(size_t bytes)
{
    void *pages;
    bool huge = bytes >= (size_t)2 * HUGE_PAGE_BYTES;
    if (posix_memalign(&pages, huge ? HUGE_PAGE_BYTES : VECTOR_ALIGNMENT, bytes) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    if (huge)
        madvise(pages, bytes, MADV_HUGEPAGE);
#endif
    return pages;
}

int evi_os_open(const char *path, int64_t *bytes)
{
    struct stat facts;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    *bytes = file >= 0 && fstat(file, &facts) == 0 && S_ISREG(facts.st_mode) ? facts.st_size : -1;
    return file;
}

int64_t evi_os_read(int file, void *data, size_t bytes)
{
    size_t done = 0;
    while (done < bytes) {
        ssize_t got = read(file, (char *)data + done, EVI_MIN(bytes - done, LARGEST_TRANSFER));
        if (got == 0)
            break;
        if (got > 0)
            done += (size_t)got;
        else if (errno != EINTR)
            return -1;
    }
    return (int64_t)done;
}

void evi_os_close(int file)
{
    close(file);
}

static bool write_pieces(int file, const evi_piece *pieces, size_t count)
{
    for (const evi_piece *piece = pieces; piece < pieces + count; piece++)
        for (size_t done = 0; done < piece->bytes;) {
            ssize_t put =
                write(file, (const char *)piece->data + done, EVI_MIN(piece->bytes - done, LARGEST_TRANSFER));
            if (put >= 0)
                done += (size_t)put;
            else if (errno != EINTR)
                return false;
        }
    return true;
}

/* Closes the file, keeping the errno of an earlier failure. */
static bool close_written(int file, bool written)
{
    int cause = errno;
    bool closed = close(file) == 0;
    if (!written)
        errno = cause;
    return written && closed;
}

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static int64_t now_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return nanoseconds(now);
}

/* mkstemp() would do, but it ignores the umask, which cannot be read without racing other threads. */
static int create_beside(const char *path, mode_t mode, evi_text *name)
{
    const char *slash = strrchr(path, '/');
    for (int attempt = 0; attempt < 100; attempt++) {
        name->length = 0;
        evi_text_append(name, path, slash ? (size_t)(slash + 1 - path) : 0);
        evi_text_printf(name, EVI_OS_TEMPORARY_PREFIX "%lx-%llx", (unsigned long)getpid(),
                        (unsigned long long)now_nanoseconds() + (unsigned)attempt);
        if (name->failed) {
            errno = ENOMEM;
            return -1;
        }
        int file = open(name->data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (file >= 0 || errno != EEXIST)
            return file;
    }
    return -1;
}

static bool write_and_rename(const char *path, const evi_piece *pieces, size_t count, bool users_file,
                             const struct stat *existing)
{
    evi_text temporary = {0};
    int file = create_beside(path, users_file && !existing ? 0666 : 0600, &temporary);
    bool done = false;
    if (file >= 0) {
        if (existing)
            fchmod(file, existing->st_mode & 0777); /* some file systems have no permissions to set */
        bool written = write_pieces(file, pieces, count) && (!users_file || fsync(file) == 0);
        done = close_written(file, written) && rename(temporary.data, path) == 0;
    }
    int cause = errno;
    if (file >= 0 && !done)
        unlink(temporary.data);
    evi_text_free(&temporary);
    errno = cause;
    return done;
}

bool evi_os_replace_file(const char *path, const evi_piece *pieces, size_t count, bool users_file)
{
    struct stat existing;
    if (!users_file || stat(path, &existing) != 0)
        return write_and_rename(path, pieces, count, users_file, NULL);
    if (!S_ISREG(existing.st_mode)) { /* a pipe or a device is written to, never replaced */
        int file = open(path, O_WRONLY | O_CLOEXEC);
        return file >= 0 && close_written(file, write_pieces(file, pieces, count));
    }
    /* A rename needs no right to the file itself, and would defeat its write protection. */
    char *target = access(path, W_OK) == 0 ? realpath(path, NULL) : NULL;
    bool done = target && write_and_rename(target, pieces, count, true, &existing);
    int cause = errno;
    free(target);
    errno = cause;
    return done;
}

bool evi_os_make_private_folder(const char *path)
{
    char *partial = strdup(path);
    if (!partial)
        return false;
    for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(partial, 0700);
        *slash = '/';
    }
    free(partial);
    mkdir(path, 0700);
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode) &&
           (facts.st_uid == geteuid() || facts.st_uid == 0) && !(facts.st_mode & (S_IWGRP | S_IWOTH));
}

void evi_os_list_files(const char *folder, void (*visit)(const evi_file_entry *, void *), void *argument)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    int64_t now = now_nanoseconds();
    for (struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        struct stat facts;
        if (fstatat(dirfd(listing), entry->d_name, &facts, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(facts.st_mode))
            visit(&(evi_file_entry){entry->d_name, (uint64_t)facts.st_size, now - nanoseconds(facts.st_mtim)},
                  argument);
    }
    closedir(listing);
}

void evi_os_touch(const char *path)
{
    utimensat(AT_FDCWD, path, NULL, 0);
}

void evi_os_remove(const char *path)
{
    unlink(path);
}
