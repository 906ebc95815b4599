#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_reported[EVI_MESSAGE_BYTES];

void evi_error_set(evi_error *error, evcl_status status, const char *format, ...)
{
    if (error->status != EVCL_OK)
        return;
    error->status = status;
    size_t used = 0;
    if (error->operation)
        used = (size_t)snprintf(error->message, sizeof error->message, "%.64s: ", error->operation);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
    va_end(arguments);
    for (char *c = error->message; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f)
            *c = *c == '\n' ? ' ' : '?';
}

evcl_status evi_error_report(const evi_error *error)
{
    if (error->status != EVCL_OK)
        memcpy(last_reported, error->message, strlen(error->message) + 1);
    return error->status;
}

const char *evi_error_last_reported(void)
{
    return last_reported;
}

const char *evcl_status_string(evcl_status status)
{
    static const char *const phrases[] = {
        [EVCL_OK] = "success",
        [EVCL_ERROR_ARGUMENT] = "invalid argument",
        [EVCL_ERROR_SHAPE] = "invalid shape or axis",
        [EVCL_ERROR_DTYPE] = "invalid dtype",
        [EVCL_ERROR_HANDLE] = "freed, destroyed or foreign object",
        [EVCL_ERROR_BOUNDS] = "out of bounds",
        [EVCL_ERROR_OUT_OF_MEMORY] = "out of memory",
        [EVCL_ERROR_NO_DEVICE] = "no matching OpenCL device",
        [EVCL_ERROR_UNSUPPORTED] = "not supported by the device",
        [EVCL_ERROR_COMPILE] = "kernel compilation failed",
        [EVCL_ERROR_DEVICE] = "device or driver failure",
        [EVCL_ERROR_DEPENDENCY] = "missing dependency",
        [EVCL_ERROR_IO] = "input or output failed",
        [EVCL_ERROR_FORMAT] = "damaged or foreign file",
        [EVCL_ERROR_FORKED] = "OpenCL cannot be used after fork",
        [EVCL_ERROR_SYNTAX] = "syntax error",
        [EVCL_ERROR_PEER] = "another process failed",
        [EVCL_ERROR_LIMIT] = "too many rounds",
        [EVCL_ERROR_NUMERICAL] = "numerical failure",
        [EVCL_ERROR_INTERRUPTED] = "interrupted",
    };
    return (size_t)status < sizeof phrases / sizeof *phrases ? phrases[status] : "unknown status";
}
