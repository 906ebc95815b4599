/* Files are the system's handles. They are always binary, and belong to no C library. */
#include "base/vector.h"
#include "base/windows/win32.h"

bool evi_os_error_is_passing(void)
{
    return errno == EMFILE || errno == ENOMEM || errno == EIO || errno == EBUSY;
}

static bool has_drive(const char *path)
{
    return (path[0] | 0x20) >= 'a' && (path[0] | 0x20) <= 'z' && path[1] == ':';
}

const char *evi_os_last_part(const char *path)
{
    const char *part = has_drive(path) ? path + 2 : path;
    for (const char *at = part; *at; at++)
        if (*at == '/' || *at == '\\')
            part = at + 1;
    return part;
}

bool evi_os_is_absolute(const char *path)
{
    return *path == '/' || *path == '\\' || has_drive(path);
}

static int duplicate(HANDLE original)
{
    HANDLE process = GetCurrentProcess(), copy;
    return DuplicateHandle(process, original, process, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS)
               ? HandleToLong(copy)
               : (evi_win32_fail(), -1);
}

int evi_os_open(const char *path, int64_t *bytes)
{
    HANDLE standard = evi_win32_standard_stream(path);
    const int file = standard ? duplicate(standard) : evi_win32_open(path, GENERIC_READ, 0);
    LARGE_INTEGER size;
    *bytes = file >= 0 && GetFileType(evi_win32_handle(file)) == FILE_TYPE_DISK &&
                     GetFileSizeEx(evi_win32_handle(file), &size)
                 ? size.QuadPart - evi_os_position(file)
                 : -1;
    return file;
}

int64_t evi_os_read(int file, void *data, size_t bytes)
{
    size_t done = 0;
    for (DWORD got = 1; got && done < bytes; done += got)
        if (!ReadFile(evi_win32_handle(file), (char *)data + done,
                      (DWORD)EVI_MIN(bytes - done, EVI_WIN32_LARGEST_TRANSFER), &got, NULL) &&
            GetLastError() != ERROR_BROKEN_PIPE && GetLastError() != ERROR_HANDLE_EOF &&
            GetLastError() != ERROR_MORE_DATA)
            return evi_win32_fail(), -1;
    return (int64_t)done;
}

int64_t evi_os_position(int file)
{
    LARGE_INTEGER position;
    return SetFilePointerEx(evi_win32_handle(file), (LARGE_INTEGER){.QuadPart = 0}, &position, FILE_CURRENT)
               ? position.QuadPart
               : (evi_win32_fail(), -1);
}

bool evi_os_seek(int file, int64_t position)
{
    return SetFilePointerEx(evi_win32_handle(file), (LARGE_INTEGER){.QuadPart = position}, NULL,
                            FILE_BEGIN) ||
           evi_win32_fail();
}

bool evi_os_close(int file)
{
    return CloseHandle(evi_win32_handle(file)) || evi_win32_fail();
}

void evi_os_touch(const char *path)
{
    FILETIME now;
    const int file = evi_win32_open(path, FILE_WRITE_ATTRIBUTES, 0);
    if (file < 0)
        return;
    GetSystemTimePreciseAsFileTime(&now);
    SetFileTime(evi_win32_handle(file), NULL, NULL, &now);
    evi_os_close(file);
}

bool evi_os_remove(const char *path)
{
    wchar_t *wide = evi_win32_path(path);
    const bool removed = wide && (DeleteFileW(wide) || evi_win32_fail() || errno == ENOENT);
    free(wide);
    return removed;
}

static int64_t nanoseconds_between(FILETIME first, FILETIME last)
{
    const int64_t most = INT64_MAX / 100,
                  ticks = ((int64_t)last.dwHighDateTime - first.dwHighDateTime) * (INT64_C(1) << 32) +
                          last.dwLowDateTime - first.dwLowDateTime;
    return 100 * EVI_MAX(EVI_MIN(ticks, most), -most);
}

void evi_os_list_files(const char *folder, void (*visit)(const evi_file_entry *, void *), void *argument)
{
    evi_text name = {0};
    evi_text_printf(&name, "%s\\*", folder);
    wchar_t *pattern = name.failed ? NULL : evi_win32_path(name.data);
    WIN32_FIND_DATAW found;
    HANDLE listing = pattern ? FindFirstFileW(pattern, &found) : evi_win32_handle(-1);
    const bool is_listed = listing != evi_win32_handle(-1);
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    for (bool more = is_listed; more; more = FindNextFileW(listing, &found)) {
        name.length = 0;
        evi_win32_add_utf8(&name, found.cFileName);
        if (!name.failed &&
            !(found.dwFileAttributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT)))
            visit(&(evi_file_entry){name.data, (uint64_t)found.nFileSizeHigh << 32 | found.nFileSizeLow,
                                    nanoseconds_between(found.ftLastWriteTime, now)},
                  argument);
    }
    if (is_listed)
        FindClose(listing);
    free(pattern);
    evi_text_free(&name);
}
