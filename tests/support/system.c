#include "system.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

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

static void remove_scratch(void)
{
    remove_tree(scratch_root.text);
}

path scratch_folder(void)
{
    static int made;
    if (!made) {
        scratch_root = make_scratch_root();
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
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        if (stat(path_of("%s/%s", folder, entry->d_name).text, &facts) != 0) /* gone, or a dangling link */
            facts.st_size = 0;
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
    char *argv[MOST_CHILD_ARGUMENTS] = {program};
    for (size_t i = 0; arguments[i]; i++) {
        require(i + 2 < COUNT(argv));
        argv[i + 1] = (char *)arguments[i];
    }
    restore_driver_list();
    require(program);
    return spawn(argv);
}

void check_children_for_leaks(bool checks)
{
    static path usual;
    const char *given = getenv("LSAN_OPTIONS");
    if (!checks)
        usual = path_of("%s", given ? given : "");
    setenv("LSAN_OPTIONS", checks ? usual.text : "detect_leaks=0", 1);
}
