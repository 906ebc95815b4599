#include "system.h"

#include "base/os_thread.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum {
    MOST_ARGUMENTS = 16,
    SECONDS_TO_DIE = 2, /* a process that is stuck in a driver can outlast even SIGKILL */
    POLL_NS = 10 * 1000 * 1000
};

static const char *own_name;

void system_begin(const char *program)
{
    own_name = program;
}

bool is_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}

bool is_standard_output(const char *path)
{
    struct stat standard, file;
    return fstat(STDOUT_FILENO, &standard) == 0 && stat(path, &file) == 0 && !S_ISCHR(file.st_mode) &&
           file.st_dev == standard.st_dev && file.st_ino == standard.st_ino;
}

void print_system_name(void)
{
    struct utsname host = {0};
    uname(&host);
    printf("%s %s, %s", host.sysname, host.release, host.machine);
}

char **environment_entries(void)
{
    return environ;
}

bool set_environment(const char *name, const char *value)
{
    return setenv(name, value, true) == 0;
}

uint64_t resident_bytes(void)
{
    char line[256] = "", *second;
    FILE *file = fopen("/proc/self/statm", "r");
    if (file && !fgets(line, sizeof line, file))
        line[0] = '\0';
    if (file)
        fclose(file);
    strtol(line, &second, 10);
    return strtoull(second, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE);
}

bool make_temporary_folder(evi_text *path)
{
    const char *temporary = evi_os_environment("TMPDIR");
    evi_text_printf(path, "%s/evcl-XXXXXX", temporary ? temporary : "/tmp");
    return !path->failed && mkdtemp(path->data);
}

void remove_empty_folder(const char *path)
{
    rmdir(path);
}

/* A signal's handler may take no lock, so it wakes a thread through a pipe. */
static struct {
    int pipe[2];
    evi_thread thread;
    void (*handle)(void *argument);
} interrupt;

static void tell_thread(bool interrupted)
{
    const int cause = errno;
    while (write(interrupt.pipe[1], &interrupted, 1) < 0 && errno == EINTR)
        continue;
    errno = cause;
}

static void note_interrupt(int number)
{
    (void)number;
    tell_thread(true);
}

static void *await_interrupt(void *argument)
{
    bool interrupted = false;
    if (evi_os_read(interrupt.pipe[0], &interrupted, 1) == 1 && interrupted)
        interrupt.handle(argument);
    return NULL;
}

bool catch_interrupt(void (*handle)(void *argument), void *argument)
{
    struct sigaction before;
    const struct sigaction once = {.sa_handler = note_interrupt,
                                   .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
    interrupt.handle = handle;
    return sigaction(SIGINT, NULL, &before) == 0 && before.sa_handler != SIG_IGN &&
           pipe(interrupt.pipe) == 0 && evi_thread_start(&interrupt.thread, await_interrupt, argument) &&
           sigaction(SIGINT, &once, NULL) == 0;
}

void release_interrupt(void)
{
    signal(SIGINT, SIG_DFL);
    tell_thread(false);
    evi_thread_join(&interrupt.thread);
}

void die_of_interrupt(void)
{
    signal(SIGINT, SIG_DFL);
    kill(getpid(), SIGINT);
    for (;;)
        pause();
}

static pthread_t ending_thread;

static void end_on_that_thread(int number)
{
    if (pthread_equal(pthread_self(), ending_thread))
        signal(number, SIG_DFL);
    pthread_kill(ending_thread, number);
}

void take_ending_signals(void)
{
    static const int ending[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    ending_thread = pthread_self();
    for (size_t i = 0; i < sizeof ending / sizeof *ending; i++) {
        struct sigaction before;
        if (sigaction(ending[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(ending[i],
                      &(struct sigaction){.sa_handler = end_on_that_thread, .sa_flags = SA_RESTART}, NULL);
    }
}

static bool start_child(pid_t *child, const char *const *arguments, int output, int errors)
{
    static const char own_file[] = "/proc/self/exe";
    char *argv[MOST_ARGUMENTS + 2] = {(char *)own_name};
    for (int i = 0; i < MOST_ARGUMENTS && arguments[i]; i++)
        argv[i + 1] = (char *)arguments[i];
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, there would be no status to wait for */
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (errors >= 0)
        posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    const int cause =
        posix_spawnp(child, evi_os_exists(own_file) ? own_file : own_name, &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    errno = cause;
    return cause == 0;
}

static bool ends_within(pid_t child, int seconds, int *status)
{
    const int64_t deadline = evi_os_now() + seconds * INT64_C(1000000000);
    while (waitpid(child, status, seconds ? WNOHANG : 0) != child) {
        if (evi_os_now() > deadline)
            return false;
        evi_thread_sleep(POLL_NS);
    }
    return true;
}

child_ending run_child(const char *const *arguments, int output, int errors, int most_seconds)
{
    pid_t child;
    int status = 0;
    if (!start_child(&child, arguments, output, errors))
        return (child_ending){.how = CHILD_NOT_STARTED};
    if (!ends_within(child, most_seconds, &status)) {
        kill(child, SIGKILL);
        ends_within(child, SECONDS_TO_DIE, &status);
        return (child_ending){.how = CHILD_STOPPED};
    }
    if (!WIFSIGNALED(status))
        return (child_ending){.how = CHILD_EXITED, .status = WEXITSTATUS(status)};
    child_ending crash = {.how = CHILD_CRASHED};
    snprintf(crash.cause, sizeof crash.cause, "signal %d (%s)", WTERMSIG(status),
             strsignal(WTERMSIG(status)));
    return crash;
}

void become_expendable(int most_seconds)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    alarm((unsigned)most_seconds + 10 * SECONDS_TO_DIE);
}
