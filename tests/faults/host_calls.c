/* The C library's part of the layer. Meson asks for large files, which gives some calls a suffix. */
#include "layer.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names */

static bool fails(const char *function, need asked, int cause)
{
    bool refused = refuses(function, asked);
    if (refused)
        errno = cause;
    return refused;
}

static void *taken(void *memory, const char *function)
{
    note_taken(memory, function);
    return memory;
}

#define ALLOCATE(name, ...) \
    (fails(#name, HOST_MEMORY, ENOMEM) ? NULL : taken(__real_##name(__VA_ARGS__), #name))

WRAP(malloc, void *, size_t bytes)
{
    return ALLOCATE(malloc, bytes);
}

WRAP(calloc, void *, size_t count, size_t bytes)
{
    return ALLOCATE(calloc, count, bytes);
}

WRAP(strdup, char *, const char *text)
{
    return ALLOCATE(strdup, text);
}

WRAP(realpath, char *, const char *path, char *room)
{
    return room ? __real_realpath(path, room) : ALLOCATE(realpath, path, NULL);
}

WRAP(realloc, void *, void *memory, size_t bytes)
{
    if (fails("realloc", HOST_MEMORY, ENOMEM))
        return NULL;
    bool listed = !memory || note_returned(memory);
    void *moved = __real_realloc(memory, bytes);
    return listed ? taken(moved, "realloc") : moved;
}

WRAP(posix_memalign, int, void **memory, size_t alignment, size_t bytes)
{
    int cause =
        refuses("posix_memalign", HOST_MEMORY) ? ENOMEM : __real_posix_memalign(memory, alignment, bytes);
    note_taken(cause ? NULL : *memory, "posix_memalign");
    return cause;
}

WRAP(free, void, void *memory)
{
    note_returned(memory);
    __real_free(memory);
}

WRAP(newlocale, locale_t, int categories, const char *name, locale_t base)
{
    return fails("newlocale", HOST_MEMORY, ENOMEM) ? (locale_t)0 : __real_newlocale(categories, name, base);
}

WRAP(opendir, DIR *, const char *path)
{
    return fails("opendir", HOST_MEMORY, ENOMEM) ? NULL : __real_opendir(path);
}

WRAP(pthread_create, int, pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
     void *data)
{
    return refuses("pthread_create", HOST_MEMORY) ? EAGAIN
                                                  : __real_pthread_create(thread, attributes, run, data);
}

/* Descriptors are listed as addresses in this. */
static const char descriptors[4096];

WRAP(open64, int, const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    int file = fails("open", FILES, EMFILE) ? -1 : __real_open64(path, flags, mode);
    note_taken(file < 0 ? NULL : &descriptors[(size_t)file % sizeof descriptors], "open");
    return file;
}

WRAP(memfd_create, int, const char *name, unsigned flags)
{
    int file = fails("memfd_create", FILES, EMFILE) ? -1 : __real_memfd_create(name, flags);
    note_taken(file < 0 ? NULL : &descriptors[(size_t)file % sizeof descriptors], "memfd_create");
    return file;
}

WRAP(mmap64, void *, void *at, size_t bytes, int access, int flags, int file, off_t offset)
{
    void *memory = fails("mmap", HOST_MEMORY, ENOMEM) ? MAP_FAILED
                                                      : __real_mmap64(at, bytes, access, flags, file, offset);
    note_taken(memory == MAP_FAILED ? NULL : memory, "mmap");
    return memory;
}

WRAP(munmap, int, void *memory, size_t bytes)
{
    note_returned(memory);
    return __real_munmap(memory, bytes);
}

WRAP(posix_fallocate64, int, int file, off_t offset, off_t bytes)
{
    return refuses("posix_fallocate", HOST_MEMORY) ? ENOSPC : __real_posix_fallocate64(file, offset, bytes);
}

/* As on Linux, the descriptor is gone whatever it returns. */
WRAP(close, int, int file)
{
    note_returned(&descriptors[(size_t)file % sizeof descriptors]);
    return __real_close(file) != 0 || fails("close", FILES, EIO) ? -1 : 0;
}

WRAP(read, ssize_t, int file, void *data, size_t bytes)
{
    return fails("read", FILES, EIO) ? -1 : __real_read(file, data, bytes);
}

WRAP(write, ssize_t, int file, const void *data, size_t bytes)
{
    return fails("write", FILES, ENOSPC) ? -1 : __real_write(file, data, bytes);
}

WRAP(fsync, int, int file)
{
    return fails("fsync", FILES, ENOSPC) ? -1 : __real_fsync(file);
}

WRAP(rename, int, const char *from, const char *to)
{
    return fails("rename", FILES, EROFS) ? -1 : __real_rename(from, to);
}

/* NOLINTEND(bugprone-reserved-identifier) */
