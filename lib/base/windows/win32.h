/* What the Windows half of the OS layer shares: Win32's errors as errno, and its UTF-16 as UTF-8. */
#ifndef EVI_WIN32_H
#define EVI_WIN32_H

#include "base/os.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

enum {
    EVI_WIN32_LARGEST_TRANSFER = 16 << 20, /* network drives and pipes refuse much larger ones */
    EVI_WIN32_SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE
};

/* Both are false. The first sets errno from GetLastError(). */
bool evi_win32_fail(void);
bool evi_win32_fail_with(int cause);

/* To be freed, or NULL. The second is absolute, and has a form that allows any length. */
wchar_t *evi_win32_wide(const char *text);
wchar_t *evi_win32_path(const char *path);

void evi_win32_add_utf8(evi_text *text, const wchar_t *wide);

/* Only 32 bits of a handle count, and INVALID_HANDLE_VALUE is -1. */
static inline HANDLE evi_win32_handle(int file)
{
    return LongToHandle(file); /* NOLINT(performance-no-int-to-ptr) */
}

/* CreateFileW() for an existing file or folder, which others may go on using; or -1. */
int evi_win32_open(const char *path, DWORD access, DWORD flags);

/* The stream that "/dev/stdin", "/dev/stdout" or "/dev/stderr" stands for; else NULL. */
HANDLE evi_win32_standard_stream(const char *path);

/* Keeps the module with this code loaded, whatever FreeLibrary() says, since the system will call into it. */
void evi_win32_stay_loaded(void);

/* To be freed, or NULL. */
PSECURITY_DESCRIPTOR evi_win32_security_of(const char *path, SECURITY_INFORMATION wanted);

#endif
