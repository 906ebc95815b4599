#define _DEFAULT_SOURCE /* NOLINT: the C library's own switch, for syscall() */
#include "system.h"

#include <dirent.h>
#include <ftw.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <linux/capability.h>
#include <sys/syscall.h>
#endif

extern char **environ;

static path scratch_root;
static char *program;

/* The Khronos loader cuts this variable short as it reads it, so children would see only the first driver. */
#define DRIVER_LIST "OCL_ICD_FILENAMES"
static path driver_list;

path path_of(const char *format, ...)
{
    path result;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    require(length >= 0 && (size_t)length < sizeof result.text);
    return result;
}

static int remove_entry(const char *name, const struct stat *facts, int kind, struct FTW *walk)
{
    (void)facts, (void)kind, (void)walk;
    remove(name);
    return 0;
}

static void remove_scratch(void)
{
    nftw(scratch_root.text, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

path scratch_folder(void)
{
    static int made;
    if (!made) {
        const char *temporary = getenv("TMPDIR");
        scratch_root = path_of("%s/evcl-test-XXXXXX", temporary && *temporary == '/' ? temporary : "/tmp");
        require(mkdtemp(scratch_root.text));
        atexit(remove_scratch);
    }
    path folder = path_of("%s/%d", scratch_root.text, made++);
    require(mkdir(folder.text, 0700) == 0);
    return folder;
}

void write_file(const char *name, const void *data, size_t bytes)
{
    FILE *file = fopen(name, "wb");
    require(file);
    size_t written = fwrite(data, 1, bytes, file);
    require(fclose(file) == 0 && written == bytes);
}

char *read_file(const char *name, size_t *bytes)
{
    struct stat facts;
    require(stat(name, &facts) == 0);
    char *data = allocate((size_t)facts.st_size + 1);
    FILE *file = fopen(name, "rb");
    require(file);
    *bytes = fread(data, 1, (size_t)facts.st_size, file);
    require(fclose(file) == 0 && *bytes == (size_t)facts.st_size);
    return data;
}

bool file_exists(const char *name)
{
    return access(name, F_OK) == 0;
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

static int by_name(const void *a, const void *b)
{
    return strcmp(a, b);
}

listing list_folder(const char *folder)
{
    listing found = {0};
    DIR *entries = opendir(folder);
    require(entries);
    for (const struct dirent *entry; (entry = readdir(entries));) {
        struct stat facts;
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
            lstat(path_of("%s/%s", folder, entry->d_name).text, &facts) != 0)
            continue;
        require(found.count < COUNT(found.names));
        snprintf(found.names[found.count++], sizeof *found.names, "%s", entry->d_name);
        found.bytes += (size_t)facts.st_size;
    }
    closedir(entries);
    qsort(found.names, found.count, sizeof *found.names, by_name);
    return found;
}

bool play_role(int argc, char **argv, const role *roles, size_t count)
{
    program = argv[0];
    const char *drivers = getenv(DRIVER_LIST);
    driver_list = path_of("%s", drivers ? drivers : "");
    if (argc < 2)
        return false;
    setenv("CMOCKA_TEST_ABORT", "1", 1); /* outside a test, cmocka only prints a failure if it may abort */
    for (int i = 2; i < argc; i++)
        require((strchr(argv[i], '=') ? putenv(argv[i]) : unsetenv(argv[i])) == 0);
    for (size_t i = 0; i < count; i++)
        if (strcmp(roles[i].name, argv[1]) == 0) {
            alarm(300);
            roles[i].play();
            return true;
        }
    fail_at(HERE, "there is no role %s", argv[1]);
}

static void restore_driver_list(void)
{
    if (*driver_list.text)
        setenv(DRIVER_LIST, driver_list.text, 1);
}

void start_again_as(const char *role_name)
{
    restore_driver_list();
    require(execlp(program, program, role_name, (char *)NULL) == 0);
}

pid_t spawn_self(const char *const *arguments)
{
    char *argv[16] = {program};
    for (size_t i = 0; arguments[i]; i++) {
        require(i + 2 < COUNT(argv));
        argv[i + 1] = (char *)arguments[i];
    }
    restore_driver_list();
    pid_t child;
    require(program && posix_spawnp(&child, program, NULL, NULL, argv, environ) == 0);
    return child;
}

int wait_for_child(pid_t child)
{
    int status;
    require(waitpid(child, &status, 0) == child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
