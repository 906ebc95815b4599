#define _DEFAULT_SOURCE /* NOLINT: the C library's own switch, for the types of a folder's entries */
#include "base/os.h"

#include "base/posix/retry.h"
#include "base/vector.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

bool evi_os_error_is_passing(void)
{
    return errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == EIO;
}

const char *evi_os_last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool evi_os_is_absolute(const char *path)
{
    return *path == '/';
}

int evi_os_open(const char *path, int64_t *bytes)
{
    struct stat facts;
    /* Opening it by name would start a file over, and fails for a socket. */
    int file = strcmp(path, "/dev/stdin") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                               : open(path, O_RDONLY | O_CLOEXEC);
    *bytes = file >= 0 && fstat(file, &facts) == 0 && S_ISREG(facts.st_mode)
                 ? facts.st_size - lseek(file, 0, SEEK_CUR)
                 : -1;
    return file;
}

int64_t evi_os_read(int file, void *data, size_t bytes)
{
    size_t done = 0;
    while (done < bytes) {
        ssize_t got = read(file, (char *)data + done, EVI_MIN(bytes - done, EVI_OS_LARGEST_TRANSFER));
        if (got == 0)
            break;
        if (got > 0)
            done += (size_t)got;
        else if (!evi_os_can_retry(file, false))
            return -1;
    }
    return (int64_t)done;
}

int64_t evi_os_position(int file)
{
    return lseek(file, 0, SEEK_CUR);
}

bool evi_os_seek(int file, int64_t position)
{
    return lseek(file, position, SEEK_SET) >= 0;
}

bool evi_os_read_at(int file, void *data, size_t bytes, uint64_t offset)
{
    return pread(file, data, bytes, (off_t)offset) == (ssize_t)bytes;
}

bool evi_os_close(int file)
{
    return close(file) == 0;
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

bool evi_os_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool evi_os_can_write_in(const char *folder)
{
    struct stat facts;
    return stat(folder, &facts) == 0 && S_ISDIR(facts.st_mode) && access(folder, W_OK | X_OK) == 0;
}

bool evi_os_has_disk_space(const char *folder, uint64_t bytes)
{
    struct statvfs disk;
    struct rlimit limit;
    if (statvfs(folder, &disk) != 0 || getrlimit(RLIMIT_FSIZE, &limit) != 0)
        return false;
    bool full = disk.f_blocks && (uint64_t)(geteuid() ? disk.f_bavail : disk.f_bfree) * disk.f_frsize < bytes;
    errno = full ? ENOSPC : EFBIG;
    return !full && limit.rlim_cur >= bytes;
}

void evi_os_make_folder(const char *path)
{
    char partial[PATH_MAX];
    if (evi_os_exists(path) || snprintf(partial, sizeof partial, "%s/", path) >= PATH_MAX)
        return;
    for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(partial, 0700);
        *slash = '/';
    }
}

bool evi_os_make_private_folder(const char *path)
{
    evi_os_make_folder(path);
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

/* NOLINTNEXTLINE(misc-no-recursion): down to `depth` */
void evi_os_walk(const char *folder, int depth, void (*visit)(const char *path, void *), void *argument)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        char path[PATH_MAX];
        struct stat facts;
        if (entry->d_name[0] == '.' ||
            snprintf(path, sizeof path, "%s/%s", folder, entry->d_name) >= PATH_MAX)
            continue;
        int type = entry->d_type == DT_UNKNOWN && lstat(path, &facts) == 0 ? (int)IFTODT(facts.st_mode)
                                                                           : entry->d_type;
        if (type == DT_REG)
            visit(path, argument);
        else if (type == DT_DIR && depth > 0)
            evi_os_walk(path, depth - 1, visit, argument);
    }
    closedir(listing);
}

void evi_os_touch(const char *path)
{
    utimensat(AT_FDCWD, path, NULL, 0);
}

bool evi_os_remove(const char *path)
{
    return unlink(path) == 0 || errno == ENOENT;
}
