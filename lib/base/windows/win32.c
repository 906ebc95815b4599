#include "base/windows/win32.h"

#include "base/vector.h"

#include <stdio.h>
#include <wchar.h>

static const struct {
    DWORD code;
    int cause;
} causes[] = {{ERROR_FILE_NOT_FOUND, ENOENT},
              {ERROR_PATH_NOT_FOUND, ENOENT},
              {ERROR_INVALID_DRIVE, ENOENT},
              {ERROR_BAD_NETPATH, ENOENT},
              {ERROR_BAD_NET_NAME, ENOENT},
              {ERROR_BAD_PATHNAME, ENOENT},
              {ERROR_DIRECTORY, ENOTDIR},
              {ERROR_ACCESS_DENIED, EACCES},
              {ERROR_WRITE_PROTECT, EROFS},
              {ERROR_SHARING_VIOLATION, EBUSY},
              {ERROR_LOCK_VIOLATION, EBUSY},
              {ERROR_FILE_EXISTS, EEXIST},
              {ERROR_ALREADY_EXISTS, EEXIST},
              {ERROR_TOO_MANY_OPEN_FILES, EMFILE},
              {ERROR_INVALID_HANDLE, EBADF},
              {ERROR_NOT_ENOUGH_MEMORY, ENOMEM},
              {ERROR_OUTOFMEMORY, ENOMEM},
              {ERROR_DISK_FULL, ENOSPC},
              {ERROR_HANDLE_DISK_FULL, ENOSPC},
              {ERROR_BROKEN_PIPE, EPIPE},
              {ERROR_NO_DATA, EPIPE},
              {ERROR_PIPE_NOT_CONNECTED, EPIPE},
              {ERROR_INVALID_NAME, EINVAL},
              {ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG},
              {ERROR_NO_UNICODE_TRANSLATION, EILSEQ}};

/* Behind the last EIO, which stands for any code that is not in the table. */
static _Thread_local DWORD other_code;

bool evi_win32_fail_with(int cause)
{
    errno = cause;
    return false;
}

bool evi_win32_fail(void)
{
    const DWORD code = GetLastError();
    for (size_t i = 0; i < EVI_COUNT(causes); i++)
        if (causes[i].code == code)
            return evi_win32_fail_with(causes[i].cause);
    other_code = code;
    return evi_win32_fail_with(EIO);
}

const char *evi_os_error_text(void)
{
    static _Thread_local char text[3 * 256];
    wchar_t wide[256];
    switch (errno) {
    case EBUSY:
        return "Another program is using the file";
    case EILSEQ:
        return "The name is not UTF-8";
    case EINVAL:
        return "Windows does not allow that name";
    case EIO:
        if (!FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                                FORMAT_MESSAGE_MAX_WIDTH_MASK,
                            NULL, other_code, 0, wide, EVI_COUNT(wide), NULL) ||
            !WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, sizeof text, NULL, NULL))
            snprintf(text, sizeof text, "Error %lu of Windows", other_code);
        return text;
    default:
        return strerror(errno); /* in a buffer of this thread's */
    }
}

wchar_t *evi_win32_wide(const char *text)
{
    const int length = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0);
    if (!length)
        return evi_win32_fail(), NULL;
    wchar_t *wide = calloc((size_t)length, sizeof *wide);
    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, length);
    return wide;
}

/* Past MAX_PATH, less a short name for a folder, C:\a must be \\?\C:\a, and \\host\a must be \\?\UNC\host\a.
 */
static wchar_t *full_path(const wchar_t *path)
{
    static const wchar_t prefix[] = L"\\\\?\\UNC";
    const DWORD room = GetFullPathNameW(path, 0, NULL, NULL);
    if (!room)
        return evi_win32_fail(), NULL;
    wchar_t *full = calloc(room + EVI_COUNT(prefix), sizeof *full);
    const DWORD length = full ? GetFullPathNameW(path, room, full, NULL) : 0;
    if (length < MAX_PATH - 12 || length >= room)
        return full;
    const size_t is_remote = full[0] == L'\\', added = is_remote ? 7 : 4;
    if (is_remote && (full[2] == L'?' || full[2] == L'.') && full[3] == L'\\')
        return full;
    wmemmove(full + added, full + is_remote, length + 1 - is_remote);
    wmemcpy(full, prefix, added);
    return full;
}

wchar_t *evi_win32_path(const char *path)
{
    if (!*path)
        return evi_win32_fail_with(ENOENT), NULL;
    wchar_t *wide = evi_win32_wide(strcmp(path, "/dev/null") == 0 ? "NUL" : path);
    wchar_t *full = wide ? full_path(wide) : NULL;
    free(wide);
    return full;
}

void evi_win32_add_utf8(evi_text *text, const wchar_t *wide)
{
    const int bytes = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *narrow = malloc((size_t)bytes + 1);
    if (narrow && WideCharToMultiByte(CP_UTF8, 0, wide, -1, narrow, bytes, NULL, NULL))
        evi_text_add(text, narrow);
    else
        text->failed = true;
    free(narrow);
}

int evi_win32_open(const char *path, DWORD access, DWORD flags)
{
    wchar_t *wide = evi_win32_path(path);
    const int file =
        wide ? HandleToLong(CreateFileW(wide, access, EVI_WIN32_SHARE_ALL, NULL, OPEN_EXISTING, flags, NULL))
             : -1;
    if (wide && file < 0) {
        evi_win32_fail();
        const DWORD attributes = errno == EACCES ? GetFileAttributesW(wide) : INVALID_FILE_ATTRIBUTES;
        if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) &&
            !(flags & FILE_FLAG_BACKUP_SEMANTICS))
            errno = EISDIR;
    }
    free(wide);
    return file;
}

HANDLE evi_win32_standard_stream(const char *path)
{
    return strcmp(path, "/dev/stdin") == 0    ? GetStdHandle(STD_INPUT_HANDLE)
           : strcmp(path, "/dev/stdout") == 0 ? GetStdHandle(STD_OUTPUT_HANDLE)
           : strcmp(path, "/dev/stderr") == 0 ? GetStdHandle(STD_ERROR_HANDLE)
                                              : NULL;
}

void evi_win32_stay_loaded(void)
{
    HMODULE module;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       (const wchar_t *)causes, &module);
}

PSECURITY_DESCRIPTOR evi_win32_security_of(const char *path, SECURITY_INFORMATION wanted)
{
    wchar_t *wide = evi_win32_path(path);
    DWORD bytes = 0;
    if (wide)
        GetFileSecurityW(wide, wanted, NULL, 0, &bytes);
    PSECURITY_DESCRIPTOR security = bytes ? malloc(bytes) : NULL;
    if (security && !GetFileSecurityW(wide, wanted, security, bytes, &bytes)) {
        free(security);
        security = NULL;
    }
    free(wide);
    return security;
}
