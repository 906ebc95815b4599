/* What the command needs of the operating system, beyond the library's own layer: terminals, Ctrl-C and child
 * processes. posix.c and windows.c each have all of it. */
#ifndef EVCL_TOOLS_SYSTEM_H
#define EVCL_TOOLS_SYSTEM_H

#include "base/os.h"

#include <stdio.h>

/* For the start of main(), with argv[0]. The standard streams then carry bytes unchanged, and show UTF-8. */
void system_begin(const char *program);

/* Whether the stream is a terminal that understands escape sequences. */
bool is_terminal(FILE *stream);

/* Whether the path leads to the file or pipe that is standard output. A terminal does not count. */
bool is_standard_output(const char *path);

/* Such as "Linux 6.1.0, x86_64". */
void print_system_name(void);

/* Each entry has the form NAME=value. */
char **environment_entries(void);
bool set_environment(const char *name, const char *value);

/* The process's memory that is in RAM, or 0 where that is not known. */
uint64_t resident_bytes(void);

/* Creates a new folder and adds its path to `path`. */
bool make_temporary_folder(evi_text *path);
void remove_empty_folder(const char *path);

/* Until the second, the first Ctrl-C calls `handle` on a thread of its own. False if Ctrl-C is being ignored.
 */
bool catch_interrupt(void (*handle)(void *argument), void *argument);
void release_interrupt(void);

/* Ends the process as Ctrl-C would have. */
_Noreturn void die_of_interrupt(void);

/* The library makes the signals that end a process wait while it has drafts to remove, but only on the thread
 * that saves. This sends them to the calling one. */
void take_ending_signals(void);

typedef struct child_ending {
    enum {
        CHILD_NOT_STARTED, /* evi_os_error_text() says why */
        CHILD_EXITED,
        CHILD_CRASHED,
        CHILD_STOPPED /* for taking too long */
    } how;
    int status;     /* if it exited */
    char cause[64]; /* if it crashed */
} child_ending;

/* Runs this program again, with the arguments up to a NULL, for at most that long unless that is 0. `output`
 * and `errors` are files of base/os.h for its streams, of which the second can be -1 for this process's own.
 */
child_ending run_child(const char *const *arguments, int output, int errors, int most_seconds);

/* For such a child: a crash leaves no dump and opens no dialog, and it cannot outlive its parent for long. */
void become_expendable(int most_seconds);

#endif
