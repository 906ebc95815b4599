/* A draft always has a name here. While it is written it is marked for deletion, so it goes with the process.
 */
#include "base/os_draft_system.h"
#include "base/os_thread.h"
#include "base/vector.h"
#include "base/windows/win32.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <wchar.h>

enum {
    LONGEST_PATH = 32768,
    RENAME_INFO_EX = 22, /* FileRenameInfoEx and two of its flags, which older headers lack */
    REPLACE_AS_POSIX_DOES = 1 | 2,
    RENAMES_TRIED = 8
};

static bool set_target(evi_draft *draft, const wchar_t *path)
{
    draft->target.length = 0;
    evi_win32_add_utf8(&draft->target, path);
    return !draft->target.failed || evi_win32_fail_with(ENOMEM);
}

static size_t folder_length(const evi_draft *draft)
{
    return (size_t)(evi_os_last_part(draft->target.data) - draft->target.data);
}

/* Such as NUL, CON or a named pipe. */
static bool is_device(const char *full_path)
{
    return strncmp(full_path, "\\\\.\\", 4) == 0 && !strchr(full_path, ':');
}

/* A rename needs no right to the file itself, and would defeat its write protection. */
static bool check_existing(evi_draft *draft)
{
    const int file = evi_win32_open(draft->target.data, FILE_WRITE_DATA, 0);
    if (file < 0)
        return errno == ENOENT;
    draft->is_stream = GetFileType(evi_win32_handle(file)) != FILE_TYPE_DISK;
    wchar_t *behind_links = calloc(LONGEST_PATH, sizeof *behind_links);
    const DWORD length =
        behind_links ? GetFinalPathNameByHandleW(evi_win32_handle(file), behind_links, LONGEST_PATH, 0) : 0;
    evi_os_close(file);
    const bool followed =
        behind_links && (!length || length >= LONGEST_PATH || set_target(draft, behind_links));
    free(behind_links);
    return followed || evi_win32_fail_with(ENOMEM);
}

static bool check_folder(evi_draft *draft)
{
    evi_text path = {0};
    evi_text_append(&path, draft->target.data, folder_length(draft));
    if (path.failed)
        return evi_win32_fail_with(ENOMEM);
    const int folder = evi_win32_open(path.data, FILE_ADD_FILE, FILE_FLAG_BACKUP_SEMANTICS);
    evi_text_free(&path);
    if (folder < 0)
        return false;
    BY_HANDLE_FILE_INFORMATION facts;
    const bool known = GetFileInformationByHandle(evi_win32_handle(folder), &facts) || evi_win32_fail();
    evi_os_close(folder);
    if (known) {
        draft->folder[0] = facts.dwVolumeSerialNumber;
        draft->folder[1] = (uint64_t)facts.nFileIndexHigh << 32 | facts.nFileIndexLow;
    }
    return known;
}

bool evi_draft_open(evi_draft *draft, const char *path, bool is_users)
{
    HANDLE standard = evi_win32_standard_stream(path);
    *draft = (evi_draft){.file = -1, .spool = -1, .descriptor = -1, .is_users = is_users};
    if (standard) {
        draft->is_stream = true;
        draft->descriptor = HandleToLong(standard);
        return draft->descriptor >= 0 || evi_win32_fail_with(EBADF);
    }
    wchar_t *full = evi_win32_path(path);
    const bool named = full && set_target(draft, full);
    free(full);
    if (!named || !is_users)
        return named;
    draft->is_stream = is_device(draft->target.data);
    return draft->is_stream || (check_existing(draft) && (draft->is_stream || check_folder(draft)));
}

bool evi_drafts_replace_same_file(const evi_draft *a, const evi_draft *b)
{
    if (a->is_stream || b->is_stream || memcmp(a->folder, b->folder, sizeof a->folder) != 0)
        return false;
    wchar_t *first = evi_win32_wide(evi_os_last_part(a->target.data)),
            *second = evi_win32_wide(evi_os_last_part(b->target.data));
    const bool same = !first || !second || CompareStringOrdinal(first, -1, second, -1, TRUE) == CSTR_EQUAL;
    free(first);
    free(second);
    return same;
}

/* Adds a random name to the folder in `path`, and creates that file; or returns -1. */
static int create_in(evi_text *path, PSECURITY_DESCRIPTOR security, DWORD flags)
{
    uint64_t bits;
    if (!evi_os_random(&bits))
        return -1;
    evi_text_printf(path, EVI_OS_TEMPORARY_PREFIX "%016" PRIx64, bits);
    wchar_t *wide = path->failed ? (evi_win32_fail_with(ENOMEM), NULL) : evi_win32_path(path->data);
    if (!wide)
        return -1;
    const int file = HandleToLong(CreateFileW(
        wide, GENERIC_READ | GENERIC_WRITE | DELETE, EVI_WIN32_SHARE_ALL,
        &(SECURITY_ATTRIBUTES){sizeof(SECURITY_ATTRIBUTES), security, FALSE}, CREATE_NEW, flags, NULL));
    if (file < 0)
        evi_win32_fail();
    free(wide);
    return file;
}

int evi_os_temporary_file(void)
{
    wchar_t folder[MAX_PATH + 2];
    evi_text path = {0};
    if (!GetTempPathW(EVI_COUNT(folder), folder))
        return evi_win32_fail(), -1;
    evi_win32_add_utf8(&path, folder);
    const int file = create_in(&path, NULL, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE);
    evi_text_free(&path);
    return file;
}

static bool mark_for_deletion(int file, bool marked)
{
    return SetFileInformationByHandle(evi_win32_handle(file), FileDispositionInfo,
                                      &(FILE_DISPOSITION_INFO){marked}, sizeof(FILE_DISPOSITION_INFO)) ||
           evi_win32_fail();
}

void evi_draft_open_file(evi_draft *draft)
{
    if (draft->is_stream) {
        draft->file = evi_win32_open(draft->target.data, GENERIC_WRITE, 0);
        return;
    }
    PSECURITY_DESCRIPTOR existing =
        draft->is_users ? evi_win32_security_of(draft->target.data, DACL_SECURITY_INFORMATION) : NULL;
    evi_text_append(&draft->passing_name, draft->target.data, folder_length(draft));
    draft->file = create_in(&draft->passing_name, existing, 0);
    if (draft->file >= 0 && !mark_for_deletion(draft->file, true))
        evi_draft_take_name(draft);
    free(existing);
}

/* While there are drafts whose names last, Ctrl-C and its kin wait, so that none is left behind. */
static atomic_int named_drafts;

static BOOL WINAPI wait_for_drafts(DWORD event)
{
    (void)event;
    while (named_drafts)
        Sleep(10);
    return FALSE;
}

static void watch_console(void)
{
    evi_win32_stay_loaded();
    SetConsoleCtrlHandler(wait_for_drafts, TRUE);
}

bool evi_draft_take_name(evi_draft *draft)
{
    static evi_once once = EVI_ONCE_INITIALIZER;
    evi_run_once(&once, watch_console);
    named_drafts++;
    draft->name = draft->passing_name;
    draft->passing_name = (evi_text){0};
    return mark_for_deletion(draft->file, false);
}

void evi_draft_forget_name(evi_draft *draft)
{
    draft->name.length = 0;
    named_drafts--;
}

/* Unlike MoveFileExW(), this replaces a file that is being read. Only NTFS has it. */
static bool rename_as_posix_does(const char *from, const wchar_t *to)
{
    const size_t name_bytes = wcslen(to) * sizeof *to, bytes = sizeof(FILE_RENAME_INFO) + name_bytes;
    const int file = evi_win32_open(from, DELETE, 0);
    FILE_RENAME_INFO *request = file >= 0 ? calloc(1, bytes) : NULL;
    if (request) {
        request->ReplaceIfExists = REPLACE_AS_POSIX_DOES; /* the first byte of its flags */
        request->FileNameLength = (DWORD)name_bytes;
        memcpy((char *)request + offsetof(FILE_RENAME_INFO, FileName), to, name_bytes + sizeof *to);
    }
    const bool renamed = request && SetFileInformationByHandle(evi_win32_handle(file),
                                                               (FILE_INFO_BY_HANDLE_CLASS)RENAME_INFO_EX,
                                                               request, (DWORD)bytes);
    free(request);
    if (file >= 0)
        evi_os_close(file);
    return renamed;
}

/* Virus scanners and indexers hold a new file for a moment, so a refusal is tried again for half a second. */
bool evi_draft_rename(const evi_draft *draft)
{
    wchar_t *from = evi_win32_path(draft->name.data), *to = evi_win32_path(draft->target.data);
    bool renamed = false;
    for (DWORD attempt = 1; from && to; attempt++) {
        renamed = rename_as_posix_does(draft->name.data, to) ||
                  MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING) || evi_win32_fail();
        if (renamed || !draft->is_users || (errno != EACCES && errno != EBUSY))
            break;
        errno = EBUSY; /* since the rights were checked at the start */
        if (attempt == RENAMES_TRIED)
            break;
        Sleep(2U << attempt);
    }
    free(from);
    free(to);
    return renamed;
}

bool evi_os_write(int file, const evi_piece *pieces, size_t count)
{
    DWORD put;
    for (const evi_piece *piece = pieces; piece < pieces + count; piece++)
        for (size_t done = 0; done < piece->bytes; done += put)
            if (!WriteFile(evi_win32_handle(file), (const char *)piece->data + done,
                           (DWORD)EVI_MIN(piece->bytes - done, EVI_WIN32_LARGEST_TRANSFER), &put, NULL))
                return evi_win32_fail();
    return true;
}

bool evi_os_sync(int file)
{
    return FlushFileBuffers(evi_win32_handle(file)) || evi_win32_fail();
}
