/* The half of system.h that differs on Windows, for all other systems. */
#define _DEFAULT_SOURCE /* NOLINT: the C library's own switch, for syscall() */
#include "system.h"

#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <linux/capability.h>
#include <sys/syscall.h>
#endif

extern char **environ;

static int remove_entry(const char *name, const struct stat *facts, int kind, struct FTW *walk)
{
    (void)facts, (void)kind, (void)walk;
    remove(name);
    return 0;
}

void remove_tree(const char *name)
{
    nftw(name, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

path make_scratch_root(void)
{
    const char *temporary = getenv("TMPDIR");
    path root = path_of("%s/evcl-test-XXXXXX", temporary && *temporary == '/' ? temporary : "/tmp");
    require(mkdtemp(root.text));
    return root;
}

bool obey_permissions(bool obey)
{
#ifdef __linux__
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
    require(syscall(SYS_capget, &header, sets) == 0);
    sets[0].effective = sets[0].permitted & ~(obey ? CAP_TO_MASK(CAP_DAC_OVERRIDE) : 0);
    return syscall(SYS_capset, &header, sets) == 0;
#else
    return (void)obey, geteuid() != 0;
#endif
}

pid_t spawn(char **argv)
{
    pid_t child;
    require(posix_spawnp(&child, argv[0], NULL, NULL, argv, environ) == 0);
    return child;
}

int wait_for_child(pid_t child)
{
    int status;
    require(waitpid(child, &status, 0) == child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

bool has_ended(pid_t child)
{
    siginfo_t ending = {0};
    return waitid(P_PID, (id_t)child, &ending, WEXITED | WNOHANG | WNOWAIT) != 0 || ending.si_pid != 0;
}

void kill_child(pid_t child)
{
    require(kill(child, SIGKILL) == 0);
}
