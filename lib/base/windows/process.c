#include "base/os_library.h"
#include "base/os_locale.h"
#include "base/os_thread.h"
#include "base/vector.h"
#include "base/windows/win32.h"

#include <bcrypt.h>
#include <locale.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
    PAGE_BYTES = 4096
};

/* Callers hold on to a variable's text, so each that was ever read stays. */
static const char *keep_value(evi_text *value)
{
    static evi_mutex lock = EVI_MUTEX_INITIALIZER;
    static EVI_VECTOR(char *) values;
    const char *kept = NULL;
    evi_mutex_lock(&lock);
    for (size_t i = 0; !kept && i < values.count; i++)
        if (strcmp(values.items[i], value->data) == 0)
            kept = values.items[i];
    if (!kept && evi_vector_push(&values, value->data)) {
        kept = value->data;
        *value = (evi_text){0};
    }
    evi_mutex_unlock(&lock);
    return kept;
}

/* getenv() has a copy for each C library in the process, which misses what the others set. */
const char *evi_os_environment(const char *name)
{
    evi_text value = {0};
    wchar_t *wide_name = evi_win32_wide(name);
    const DWORD room = wide_name ? GetEnvironmentVariableW(wide_name, NULL, 0) : 0;
    wchar_t *wide = room ? calloc(room, sizeof *wide) : NULL;
    if (wide && GetEnvironmentVariableW(wide_name, wide, room) < room)
        evi_win32_add_utf8(&value, wide);
    const char *kept = value.length ? keep_value(&value) : NULL;
    evi_text_free(&value);
    free(wide);
    free(wide_name);
    return kept;
}

bool evi_os_default_environment(const char *name, const char *value)
{
    return evi_os_environment(name) || _putenv_s(name, value) == 0;
}

void evi_os_add_cache_folder(evi_text *path)
{
    const char *local = evi_os_environment("LOCALAPPDATA");
    if (local)
        evi_text_printf(path, "%s\\evcl", local);
}

unsigned evi_os_processors(void)
{
    return EVI_MAX(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS), 1);
}

bool evi_os_random(uint64_t *bits)
{
    return BCryptGenRandom(NULL, (UCHAR *)bits, sizeof *bits, BCRYPT_USE_SYSTEM_PREFERRED_RNG) == 0 ||
           evi_win32_fail_with(ENOSYS);
}

void *evi_os_allocate_pages(size_t bytes)
{
    return _aligned_malloc(bytes, PAGE_BYTES);
}

void evi_os_free_pages(void *pages)
{
    _aligned_free(pages);
}

void *evi_os_allocate_large(size_t bytes)
{
    return malloc(bytes);
}

bool evi_os_has_room_for(size_t bytes)
{
    void *probe = VirtualAlloc(NULL, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    return probe && VirtualFree(probe, 0, MEM_RELEASE);
}

static evi_any_function *find_if_loaded(const char *library, const char *name)
{
    HMODULE module = GetModuleHandleA(library);
    return module ? evi_os_find_function(module, name) : NULL;
}

bool evi_os_is_wine(void)
{
    return find_if_loaded("ntdll.dll", "wine_get_version");
}

static void (*_Atomic at_exit)(void);

/* A C library that the program did not exit through runs its handlers too, once the other threads are dead.
 */
static int run_at_exit(void)
{
    BOOLEAN (*is_too_late)(void) = (BOOLEAN(*)(void))find_if_loaded("ntdll.dll", "RtlDllShutdownInProgress");
    if (!is_too_late || !is_too_late())
        at_exit();
    return 0;
}

/* A DLL's own atexit() is too late in the same way. So this asks each C library that the program may be
 * using. */
void evi_os_at_exit(void (*run)(void))
{
    static const char *const registrars[][2] = {{"msvcrt.dll", "_onexit"}, {"ucrtbase.dll", "_crt_atexit"}};
    evi_win32_stay_loaded();
    at_exit = run;
    for (size_t i = 0; i < EVI_COUNT(registrars); i++) {
        evi_any_function *registrar = find_if_loaded(registrars[i][0], registrars[i][1]);
        if (registrar)
            ((void (*)(int (*)(void)))registrar)(run_at_exit);
    }
}

void evi_os_in_forked_child(void (*run)(void))
{
    (void)run;
}

static _Atomic(_locale_t) c_locale;

bool evi_os_prepare_c_locale(void)
{
    _locale_t none = NULL, made = c_locale ? none : _create_locale(LC_ALL, "C");
    if (made && !atomic_compare_exchange_strong(&c_locale, &none, made))
        _free_locale(made);
    return c_locale != NULL;
}

int evi_os_sprintf_in_c_locale(char *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = _vsprintf_l(text, format, c_locale, arguments);
    va_end(arguments);
    return length;
}
