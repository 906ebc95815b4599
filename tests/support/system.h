/* Scratch files and child processes. */
#ifndef TESTS_SYSTEM_H
#define TESTS_SYSTEM_H

#include "check.h"

#include <sys/types.h>

typedef struct path {
    char text[1024];
} path;

path path_of(const char *format, ...) PRINTF(1);

/* A new, empty folder, which is removed when the program exits. */
path scratch_folder(void);

void write_file(const char *name, const void *data, size_t bytes);

/* The caller frees the contents, which have a NUL after them. */
char *read_file(const char *name, size_t *bytes);

bool file_exists(const char *name);

/* Whether this thread is held to the permissions of files, even as root. False where that cannot be had. */
bool obey_permissions(bool obey);

/* The sorted names in a folder, hidden ones too, and the sum of their sizes. */
typedef struct listing {
    size_t count, bytes;
    char names[32][256];
} listing;
listing list_folder(const char *folder);

/* A child is a new run of the same program, which plays one role. It fails as a test does, by assertions. */
typedef struct role {
    const char *name;
    void (*play)(void);
} role;
#define ROLE(function)      \
    {                       \
#function, function \
    }

/* For the start of main(). True if this is a child, and its role has been played. */
bool play_role(int argc, char **argv, const role *roles, size_t count);

/* The role's name, then changes to the environment: "NAME=value" sets and "NAME" removes. */
#define start_child(...) spawn_self((const char *[]){__VA_ARGS__, NULL})
#define assert_child_succeeds(...) assert_int_equal(wait_for_child(start_child(__VA_ARGS__)), 0)
pid_t spawn_self(const char *const *arguments);

/* Off for children that compile whatever the suite's caches hold, since PoCL leaks when it does. */
void check_children_for_leaks(bool checks);

/* Replaces this process by a new run of the program, which keeps its id. */
void start_again_as(const char *role_name);

/* The exit status, or 128 plus the number of the signal that ended it. */
int wait_for_child(pid_t child);

/* It can still be waited for. */
bool has_ended(pid_t child);

enum {
    KILLED = 128 + 9, /* what wait_for_child() then gives */
    MOST_CHILD_ARGUMENTS = 16
};
void kill_child(pid_t child);

/* For system.c, from the file for each system. */
path make_scratch_root(void);
void remove_tree(const char *name);
pid_t spawn(char **argv);

#endif
