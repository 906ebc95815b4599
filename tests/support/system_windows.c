/* The half of system.h that differs on Windows. */
#include "system.h"

#include <dirent.h>
#include <process.h>
#include <windows.h>

/* NOLINTNEXTLINE(misc-no-recursion) */
void remove_tree(const char *name)
{
    DIR *entries = opendir(name);
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            remove_tree(path_of("%s/%s", name, entry->d_name).text);
    if (entries)
        closedir(entries);
    if (!RemoveDirectoryA(name))
        DeleteFileA(name);
}

/* Where the manifest lets the tests' own calls take UTF-8, all their files get a path that needs it. */
path make_scratch_root(void)
{
    char temporary[MAX_PATH + 1];
    require(GetTempPathA(sizeof temporary, temporary));
    path root = path_of("%sevcl-test-%s%lu-%lu", temporary, GetACP() == CP_UTF8 ? "größe-数-" : "",
                        GetCurrentProcessId(), GetTickCount());
    require(CreateDirectoryA(root.text, NULL));
    return root;
}

bool obey_permissions(bool obey)
{
    return (void)obey, false;
}

pid_t spawn(char **argv)
{
    char own_file[1024];
    path quoted[MOST_CHILD_ARGUMENTS];
    const char *arguments[MOST_CHILD_ARGUMENTS] = {0};
    for (size_t i = 0; argv[i]; i++) {
        quoted[i] = path_of("\"%s\"", argv[i]);
        arguments[i] = quoted[i].text;
    }
    require(GetModuleFileNameA(NULL, own_file, sizeof own_file));
    const pid_t child = _spawnv(_P_NOWAIT, own_file, arguments);
    require(child != -1);
    return child;
}

int wait_for_child(pid_t child)
{
    int status;
    require(_cwait(&status, child, 0) != -1);
    return status;
}

bool has_ended(pid_t child)
{
    return WaitForSingleObject(LongToHandle(child), 0) ==
           WAIT_OBJECT_0; /* NOLINT(performance-no-int-to-ptr) */
}

void kill_child(pid_t child)
{
    require(TerminateProcess(LongToHandle(child), KILLED)); /* NOLINT(performance-no-int-to-ptr) */
}
