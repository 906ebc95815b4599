/* On Linux a region is a sealed memfd, which others open through /proc/PID/fd. The kernel allows that only to
 * the same user. */
#define _GNU_SOURCE /* NOLINT: the C library's own switch, for memfd_create() and its kin */
#include "base/os_region.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

void evi_os_region_close(const evi_region *region)
{
    close((int)region->address.file);
}

void evi_os_region_unmap(const evi_region *region)
{
    munmap(region->memory, region->bytes);
}

enum {
    SEALS = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL
};

/* Closes the file, if there is one, and is false with errno set to `cause`. */
static bool give_up(int file, int cause)
{
    if (file >= 0)
        close(file);
    errno = cause;
    return false;
}

static int open_descriptor(uint32_t process, uint32_t file, int flags)
{
    char path[48];
    snprintf(path, sizeof path, "/proc/%u/fd/%u", process, file);
    return open(path, flags | O_CLOEXEC);
}

/* A reused number may stand for a pipe or a device, on which even opening acts. So look before opening. */
static bool find(const evi_region_address *address, int *file, size_t *bytes)
{
    struct stat facts;
    int place = open_descriptor(address->process, address->file, O_PATH);
    if (place < 0)
        return give_up(place, errno == ENOENT || errno == ESRCH ? ESTALE : errno == EPERM ? EACCES : errno);
    if (fstat(place, &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_nlink != 0 ||
        facts.st_ino != address->inode || facts.st_uid != address->user)
        return give_up(place, ESTALE);
    if ((*file = open_descriptor((uint32_t)getpid(), (uint32_t)place, O_RDWR)) < 0)
        return give_up(place, errno);
    close(place);
    int seals = fcntl(*file, F_GET_SEALS);
    if (seals < 0 || (seals & SEALS) != SEALS || fstat(*file, &facts) != 0 || facts.st_size <= 0)
        return give_up(*file, ESTALE);
    *bytes = (size_t)facts.st_size;
    return true;
}

static bool map(evi_region *region, int file)
{
    region->memory = mmap(NULL, region->bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (region->memory == MAP_FAILED)
        return false;
    madvise(region->memory, region->bytes, MADV_DONTFORK);
    return true;
}

/* The creator's sign of life is a lock on a description of the file that nothing but its mapping refers to.
 * No child inherits that, and the kernel drops it at death and at exec. */
static bool map_as_creator(evi_region *region)
{
    int own;
    if (!find(&region->address, &own, &region->bytes))
        return give_up(-1, errno == ESTALE ? ENOSYS : errno); /* no /proc, or that of another namespace */
    if (fcntl(own, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) != 0)
        return give_up(own, errno == EINVAL ? ENOSYS : errno);
    if (!map(region, own))
        return give_up(own, errno);
    close(own);
    return true;
}

/* Takes the pages now, because a lack of them at the first touch would be a signal. */
static bool reserve(int file, size_t bytes)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes > limit.rlim_cur) /* which is one too */
        return give_up(-1, EFBIG);
    while ((errno = posix_fallocate(file, 0, (off_t)bytes)) == EINTR)
        continue;
    return errno == 0;
}

bool evi_os_region_create(evi_region *region, size_t bytes, uint64_t *nonce)
{
    struct stat facts;
    int file = memfd_create("evcl", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file < 0 || fchmod(file, 0600) != 0 || !reserve(file, bytes) ||
        fcntl(file, F_ADD_SEALS, SEALS) != 0 || fstat(file, &facts) != 0 ||
        getentropy(nonce, sizeof *nonce) != 0)
        return give_up(file, errno);
    region->address = (evi_region_address){facts.st_uid, (uint32_t)getpid(), (uint32_t)file, facts.st_ino};
    return map_as_creator(region) || give_up(file, errno);
}

bool evi_os_region_open(evi_region *region, const evi_region_address *address)
{
    int file;
    if (address->user != geteuid()) /* the kernel would let root in */
        return give_up(-1, EPERM);
    if (!find(address, &file, &region->bytes))
        return false;
    region->address = (evi_region_address){address->user, (uint32_t)getpid(), (uint32_t)file, address->inode};
    return map(region, file) || give_up(file, errno);
}

/* False where the system cannot tell, as before Linux 5.3. */
static bool has_ended(uint32_t process)
{
#ifdef SYS_pidfd_open
    struct pollfd watch = {.fd = (int)syscall(SYS_pidfd_open, (pid_t)process, 0), .events = POLLIN};
    if (watch.fd < 0)
        return errno == ESRCH;
    bool ended = poll(&watch, 1, 0) > 0;
    close(watch.fd);
    return ended;
#else
    return (void)process, false;
#endif
}

/* The lock can outlast its process: NVIDIA's driver keeps the mappings of a dead one for as long as a forked
 * child has the driver's descriptors. */
bool evi_os_region_has_creator(const evi_region *region, uint32_t creator)
{
    struct flock lock = {.l_type = F_WRLCK};
    return fcntl((int)region->address.file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK &&
           !has_ended(creator);
}
