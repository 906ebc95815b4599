#include "runtime/compile/build_log.h"

#include "base/os_thread.h"
#include "base/text.h"

#include <evcl/raw_kernel.h>

#include <stdlib.h>
#include <string.h>

enum {
    ERRORS_IN_MESSAGE = 3,
    LONGEST_ERROR = 280
};

const char *evcl_build_log(void)
{
    const char *log = evi_thread_kept();
    return log ? log : "";
}

/* Drivers put warnings, notes and excerpts of the source between them. */
static void list_first_errors(evi_text *list, const char *log)
{
    int count = 0;
    for (const char *line = log, *error; (error = strstr(line, "error:")) && count <= ERRORS_IN_MESSAGE;
         count++) {
        const char *start = error;
        while (start > line && start[-1] != '\n')
            start--;
        line = error + strcspn(error, "\n");
        if (count == ERRORS_IN_MESSAGE)
            evi_text_add(list, "; evcl_build_log() has more");
        else
            evi_text_printf(list, "%s%.*s", count ? "; " : "",
                            line - start < LONGEST_ERROR ? (int)(line - start) : LONGEST_ERROR, start);
    }
}

/* The place that the last #line directive before it gives to a line of the source. */
static void add_place(evi_text *text, const char *source, unsigned long line)
{
    const char *name = "source";
    int name_length = (int)strlen(name);
    unsigned long number = 1;
    for (const char *at = source, *end; line > 1 && (end = strchr(at, '\n')); at = end + 1, line--) {
        char *rest = NULL;
        number = strncmp(at, "#line ", 6) == 0 ? strtoul(at + 6, &rest, 10) : number + 1;
        if (rest && rest[0] == ' ' && rest[1] == '"') {
            name = rest + 2;
            name_length = (int)strcspn(name, "\"\n");
        }
    }
    evi_text_printf(text, "%.*s:%lu", name_length, name, number);
}

/* NVIDIA's compiler ignores #line, and counts the lines of the whole text as those of "<kernel>". */
static char *with_own_places(const char *log, const char *source)
{
    static const char anonymous[] = "<kernel>:";
    evi_text text = {0};
    for (const char *found; (found = strstr(log, anonymous));) {
        char *rest;
        evi_text_append(&text, log, (size_t)(found - log));
        add_place(&text, source, strtoul(found + strlen(anonymous), &rest, 10));
        log = rest;
    }
    evi_text_add(&text, log);
    return text.data;
}

static char *fetch_log(cl_program program, cl_device_id device, const char *source)
{
    size_t bytes = 0;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *original = calloc(bytes + 1, 1);
    if (!original)
        return NULL;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, bytes, original, NULL);
    char *log = with_own_places(original, source);
    free(original);
    return log;
}

void evi_build_log_report(cl_program program, cl_device_id device, const char *source, cl_int code,
                          evi_error *error)
{
    char *log = fetch_log(program, device, source);
    evi_text errors = {0};
    if (log)
        list_first_errors(&errors, log);
    evcl_status status = code == CL_BUILD_PROGRAM_FAILURE || code == CL_INVALID_BUILD_OPTIONS
                             ? EVCL_ERROR_COMPILE
                             : evi_cl_status(code);
    if (errors.data)
        evi_error_set(error, status, "%s", errors.data);
    else
        evi_error_set(error, status, "the driver could not build a kernel, with %s (%d): %s",
                      evi_cl_code_name(code), code, log ? log : "");
    evi_text_free(&errors);
    if (evi_cl_is_shortage(code))
        free(log);
    else
        evi_thread_keep(log);
}
