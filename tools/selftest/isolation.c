#include "isolation.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    SECONDS_TO_DIE = 2, /* a process that is stuck in a driver can outlast even SIGKILL */
    ROOM_FOR_THE_CAUSE = 128
};

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static bool ends_within(pid_t child, int seconds, int *status)
{
    for (double deadline = seconds_now() + seconds; seconds_now() < deadline;) {
        if (waitpid(child, status, WNOHANG) == child)
            return true;
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    }
    return false;
}

__attribute__((format(printf, 3, 4))) static void conclude(outcome *result, verdict found, const char *format,
                                                           ...)
{
    size_t used = strlen(result->output);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result->output + used, sizeof result->output - used, format, arguments);
    va_end(arguments);
    result->verdict = found;
}

static void read_end(FILE *log, outcome *result)
{
    const long room = sizeof result->output - ROOM_FOR_THE_CAUSE;
    if (fseek(log, -room, SEEK_END) != 0)
        rewind(log);
    size_t length = fread(result->output, 1, room, log);
    for (size_t i = 0; i < length; i++)
        if (!result->output[i])
            result->output[i] = ' ';
}

static void prepare_child(FILE *log, int most_seconds)
{
    dup2(fileno(log), STDOUT_FILENO);
    dup2(fileno(log), STDERR_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    alarm((unsigned)most_seconds + 10 * SECONDS_TO_DIE); /* in case its parent is killed */
}

outcome run_isolated(void (*run)(const void *subject), const void *subject, int most_seconds)
{
    outcome result = {0};
    double start = seconds_now();
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, there would be no status to wait for */
    fflush(NULL);
    FILE *log = tmpfile();
    pid_t child = log ? fork() : -1;
    if (child < 0) {
        conclude(&result, FAILED, "cannot %s: %s\n", log ? "start a process" : "make a temporary file",
                 strerror(errno));
        if (log)
            fclose(log);
        return result;
    }
    if (child == 0) {
        prepare_child(log, most_seconds);
        run(subject);
        exit(PASSED);
    }

    int status = 0;
    bool has_ended = ends_within(child, most_seconds, &status);
    if (!has_ended) {
        kill(child, SIGKILL);
        ends_within(child, SECONDS_TO_DIE, &status);
    }
    result.seconds = seconds_now() - start;
    read_end(log, &result);
    fclose(log);
    if (!has_ended)
        conclude(&result, HUNG, "\nstopped after %d s; --timeout allows more\n", most_seconds);
    else if (WIFSIGNALED(status))
        conclude(&result, CRASHED, "\nended by signal %d (%s)\n", WTERMSIG(status),
                 strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status) < PASSED || WEXITSTATUS(status) > FAILED)
        conclude(&result, CRASHED, "\nexited with status %d\n", WEXITSTATUS(status));
    else
        result.verdict = (verdict)WEXITSTATUS(status);
    return result;
}
