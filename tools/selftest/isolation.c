#include "isolation.h"

#include "../os/system.h"
#include "base/os_draft.h"
#include "base/os_thread.h"

#include <stdarg.h>
#include <string.h>

enum {
    ROOM_FOR_THE_CAUSE = 128
};

EVI_PRINTF(3) static void conclude(outcome *result, verdict found, const char *format, ...)
{
    size_t used = strlen(result->output);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result->output + used, sizeof result->output - used, format, arguments);
    va_end(arguments);
    result->verdict = found;
}

static void read_end(int log, outcome *result)
{
    const int64_t room = sizeof result->output - ROOM_FOR_THE_CAUSE, written = evi_os_position(log);
    const int64_t length = evi_os_seek(log, written > room ? written - room : 0)
                               ? evi_os_read(log, result->output, (size_t)room)
                               : 0;
    for (int64_t i = 0; i < length; i++)
        if (!result->output[i])
            result->output[i] = ' ';
}

outcome run_isolated(const char *const *arguments, int most_seconds)
{
    outcome result = {0};
    const int64_t start = evi_os_now();
    fflush(NULL);
    const int log = evi_os_temporary_file();
    if (log < 0) {
        conclude(&result, FAILED, "cannot make a temporary file: %s\n", evi_os_error_text());
        return result;
    }
    const child_ending ending = run_child(arguments, log, log, most_seconds);
    result.seconds = 1e-9 * (double)(evi_os_now() - start);
    if (ending.how != CHILD_NOT_STARTED)
        read_end(log, &result);
    if (ending.how == CHILD_NOT_STARTED)
        conclude(&result, FAILED, "cannot start a process: %s\n", evi_os_error_text());
    else if (ending.how == CHILD_STOPPED)
        conclude(&result, HUNG, "\nstopped after %d s; --timeout allows more\n", most_seconds);
    else if (ending.how == CHILD_CRASHED)
        conclude(&result, CRASHED, "\nended by %s\n", ending.cause);
    else if (ending.status < PASSED || ending.status > FAILED)
        conclude(&result, CRASHED, "\nexited with status %d\n", ending.status);
    else
        result.verdict = (verdict)ending.status;
    evi_os_close(log);
    return result;
}
