#include "base/os_library.h"
#include "base/windows/win32.h"

/* Not from the current folder, which may hold anyone's files, and without a dialog about a missing one. */
void *evi_os_load_library(const char *name)
{
    const bool has_folder = evi_os_last_part(name) != name;
    wchar_t *wide = has_folder ? evi_win32_path(name) : evi_win32_wide(name);
    DWORD mode = 0;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);
    HMODULE library = wide ? LoadLibraryExW(wide, NULL,
                                            LOAD_LIBRARY_SEARCH_DEFAULT_DIRS |
                                                (has_folder ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0))
                           : NULL;
    SetThreadErrorMode(mode, NULL);
    free(wide);
    return library;
}

evi_any_function *evi_os_find_function(void *library, const char *name)
{
    return (evi_any_function *)GetProcAddress(library, name);
}
