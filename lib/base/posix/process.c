#define _DEFAULT_SOURCE /* NOLINT: the C library's own switch, for madvise() */
#include "base/os.h"
#include "base/os_locale.h"

#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#ifdef __APPLE__
#include <xlocale.h>
#endif

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    VECTOR_ALIGNMENT = 128
};

const char *evi_os_environment(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool evi_os_default_environment(const char *name, const char *value)
{
    return evi_os_environment(name) || setenv(name, value, 1) == 0;
}

void evi_os_add_cache_folder(evi_text *path)
{
    const char *xdg = evi_os_environment("XDG_CACHE_HOME"), *home = evi_os_environment("HOME");
    if (xdg && *xdg == '/') /* the XDG specification has relative paths ignored */
        evi_text_printf(path, "%s/evcl", xdg);
    else if (home)
        evi_text_printf(path, "%s/.cache/evcl", home);
}

bool evi_os_is_wine(void)
{
    return false;
}

unsigned evi_os_user(void)
{
    return geteuid();
}

unsigned evi_os_processors(void)
{
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 1 ? (unsigned)count : 1;
}

bool evi_os_random(uint64_t *bits)
{
    return getentropy(bits, sizeof *bits) == 0;
}

const char *evi_os_error_text(void)
{
    static _Thread_local char text[128];
    return strerror_r(errno, text, sizeof text) == 0 ? text : "unknown error";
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

void evi_os_free_pages(void *pages)
{
    free(pages);
}

void *evi_os_allocate_large(size_t bytes)
{
    return evi_os_allocate_pages(bytes);
}

bool evi_os_has_room_for(size_t bytes)
{
    void *probe = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return probe != MAP_FAILED && munmap(probe, bytes) == 0;
}

void evi_os_at_exit(void (*run)(void))
{
    atexit(run);
}

void evi_os_in_forked_child(void (*run)(void))
{
    pthread_atfork(NULL, NULL, run);
}

static _Atomic(locale_t) c_locale;

bool evi_os_prepare_c_locale(void)
{
    locale_t none = (locale_t)0, made = c_locale ? none : newlocale(LC_ALL_MASK, "C", none);
    if (made && !atomic_compare_exchange_strong(&c_locale, &none, made))
        freelocale(made);
    return c_locale != (locale_t)0;
}

int evi_os_sprintf_in_c_locale(char *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    locale_t before = uselocale(c_locale);
    int length = vsprintf(text, format, arguments);
    uselocale(before);
    va_end(arguments);
    return length;
}
