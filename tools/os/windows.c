/* utf8.manifest makes the arguments, the environment and the C library's paths UTF-8. */
#include "system.h"

#include "base/os_library.h"
#include "base/os_thread.h"
#include "base/windows/win32.h"

#include <fcntl.h>
#include <inttypes.h>
#include <io.h>
#include <psapi.h>

enum {
    LONGEST_PATH = 32768,
    MILLISECONDS_TO_DIE = 2000
};

/* The console outlives the process, and keeps it. */
static UINT earlier_code_page;

static void restore_console(void)
{
    fflush(NULL);
    SetConsoleOutputCP(earlier_code_page);
}

void system_begin(const char *program)
{
    (void)program;
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    earlier_code_page = GetConsoleOutputCP();
    if (earlier_code_page && SetConsoleOutputCP(CP_UTF8))
        atexit(restore_console);
}

bool is_terminal(FILE *stream)
{
    HANDLE console = evi_win32_handle((int)_get_osfhandle(_fileno(stream)));
    DWORD mode;
    return GetConsoleMode(console, &mode) &&
           SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

bool is_standard_output(const char *path)
{
    HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
    if (evi_win32_standard_stream(path) == output)
        return GetFileType(output) != FILE_TYPE_CHAR;
    BY_HANDLE_FILE_INFORMATION standard, named;
    const int file = GetFileType(output) == FILE_TYPE_DISK ? evi_win32_open(path, 0, 0) : -1;
    if (file < 0)
        return false;
    const bool same = GetFileInformationByHandle(output, &standard) &&
                      GetFileInformationByHandle(evi_win32_handle(file), &named) &&
                      standard.dwVolumeSerialNumber == named.dwVolumeSerialNumber &&
                      standard.nFileIndexHigh == named.nFileIndexHigh &&
                      standard.nFileIndexLow == named.nFileIndexLow;
    evi_os_close(file);
    return same;
}

void print_system_name(void)
{
    /* GetVersionEx() only admits to the versions that a manifest lists. */
    OSVERSIONINFOW version = {.dwOSVersionInfoSize = sizeof version};
    evi_any_function *ask = evi_os_find_function(GetModuleHandleA("ntdll.dll"), "RtlGetVersion");
    if (ask)
        ((LONG(*)(OSVERSIONINFOW *))ask)(&version);
    printf("Windows %lu.%lu.%lu%s", version.dwMajorVersion, version.dwMinorVersion, version.dwBuildNumber,
           evi_os_is_wine() ? ", under Wine" : "");
}

char **environment_entries(void)
{
    return _environ;
}

bool set_environment(const char *name, const char *value)
{
    return _putenv_s(name, value) == 0;
}

uint64_t resident_bytes(void)
{
    PROCESS_MEMORY_COUNTERS memory;
    return K32GetProcessMemoryInfo(GetCurrentProcess(), &memory, sizeof memory) ? memory.WorkingSetSize : 0;
}

bool make_temporary_folder(evi_text *path)
{
    wchar_t temporary[MAX_PATH + 2];
    uint64_t bits;
    if (!GetTempPathW(MAX_PATH + 2, temporary) || !evi_os_random(&bits))
        return false;
    evi_win32_add_utf8(path, temporary);
    evi_text_printf(path, "evcl-%016" PRIx64, bits);
    return !path->failed && evi_os_make_private_folder(path->data);
}

void remove_empty_folder(const char *path)
{
    wchar_t *wide = evi_win32_path(path);
    if (wide)
        RemoveDirectoryW(wide);
    free(wide);
}

static struct {
    evi_mutex lock; /* held while it is being handled */
    void (*handle)(void *argument);
    void *argument;
} interrupt = {.lock = EVI_MUTEX_INITIALIZER};

/* Windows starts a thread for each Ctrl-C, so a second one can come during the first. */
static BOOL WINAPI handle_console_event(DWORD event)
{
    static LONG count;
    if (event != CTRL_C_EVENT || InterlockedIncrement(&count) > 1)
        die_of_interrupt();
    evi_mutex_lock(&interrupt.lock);
    const bool is_caught = interrupt.handle;
    if (is_caught)
        interrupt.handle(interrupt.argument);
    evi_mutex_unlock(&interrupt.lock);
    return is_caught;
}

bool catch_interrupt(void (*handle)(void *argument), void *argument)
{
    interrupt.handle = handle;
    interrupt.argument = argument;
    return SetConsoleCtrlHandler(handle_console_event, TRUE);
}

void release_interrupt(void)
{
    evi_mutex_lock(&interrupt.lock);
    interrupt.handle = NULL;
    evi_mutex_unlock(&interrupt.lock);
    SetConsoleCtrlHandler(handle_console_event, FALSE);
}

void die_of_interrupt(void)
{
    SetConsoleOutputCP(earlier_code_page);
    TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
    abort();
}

void take_ending_signals(void) /* here they wait on any thread */
{
}

/* As the C library takes it apart: backslashes only count double before a quote. */
static void add_quoted(evi_text *line, const char *argument)
{
    evi_text_add(line, " \"");
    for (const char *at = argument; *at; at++) {
        const char after_backslashes = at[strspn(at, "\\")];
        if (after_backslashes == '"' || !after_backslashes)
            evi_text_add(line, "\\");
        evi_text_append(line, at, 1);
    }
    evi_text_add(line, "\"");
}

static HANDLE inheritable(int file)
{
    SetHandleInformation(evi_win32_handle(file), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    return evi_win32_handle(file);
}

static bool start_child(PROCESS_INFORMATION *child, const char *const *arguments, int output, int errors)
{
    static wchar_t own_file[LONGEST_PATH];
    evi_text line = {0};
    evi_text_add(&line, "evcl");
    for (const char *const *argument = arguments; *argument; argument++)
        add_quoted(&line, *argument);
    wchar_t *wide = line.failed ? NULL : evi_win32_wide(line.data);
    STARTUPINFOW streams = {.cb = sizeof streams,
                            .dwFlags = STARTF_USESTDHANDLES,
                            .hStdOutput = inheritable(output),
                            .hStdError = errors >= 0 ? inheritable(errors) : GetStdHandle(STD_ERROR_HANDLE)};
    const bool started =
        wide && ((GetModuleFileNameW(NULL, own_file, LONGEST_PATH) &&
                  CreateProcessW(own_file, wide, NULL, NULL, TRUE, 0, NULL, NULL, &streams, child)) ||
                 evi_win32_fail());
    free(wide);
    evi_text_free(&line);
    return started;
}

/* Its members end when its last handle is closed, as it is when this process dies. */
static HANDLE create_job(void)
{
    HANDLE job = CreateJobObjectW(NULL, NULL);
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    return job;
}

child_ending run_child(const char *const *arguments, int output, int errors, int most_seconds)
{
    const DWORD first_exception = 0x80000000;
    PROCESS_INFORMATION child = {0};
    if (!start_child(&child, arguments, output, errors))
        return (child_ending){.how = CHILD_NOT_STARTED};
    HANDLE job = create_job();
    AssignProcessToJobObject(job, child.hProcess);
    child_ending ending = {.how = CHILD_STOPPED};
    DWORD status;
    if (WaitForSingleObject(child.hProcess, most_seconds ? 1000 * (DWORD)most_seconds : INFINITE) !=
            WAIT_OBJECT_0 ||
        !GetExitCodeProcess(child.hProcess, &status)) {
        TerminateProcess(child.hProcess, 1);
        WaitForSingleObject(child.hProcess, MILLISECONDS_TO_DIE);
    } else if (status < first_exception) {
        ending = (child_ending){.how = CHILD_EXITED, .status = (int)status};
    } else {
        ending.how = CHILD_CRASHED;
        snprintf(ending.cause, sizeof ending.cause, "exception 0x%08lx", status);
    }
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
    CloseHandle(job);
    return ending;
}

void become_expendable(int most_seconds)
{
    (void)most_seconds; /* its parent's job sees to that */
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
}
