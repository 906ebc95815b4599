/* Watches the kernels, transfers and fills that reach the driver, and can hold one of them back. A program
 * that links commands.c stands between OpenCL and all its libraries. */
#ifndef TESTS_COMMANDS_H
#define TESTS_COMMANDS_H

#include <stdbool.h>

enum {
    HOLD_NO_COMMAND = -1
};

/* This thread's next command gets an extra gate, of which evcl knows nothing. Any thread may open it. */
void delay_next_command(void);
void let_delayed_command_go(void);

/* Between these two, this thread's commands are noted. The one at position `held` gets an extra gate. */
void begin_watching(int held);
void end_watching(void);

int watched_commands(void);

/* The position after the last download: all before it may be work that the call has waited for. */
int commands_up_to_last_download(void);

bool any_command_has_started(void);
void wait_for_commands_before(int position);

/* Lets the held command go, waits for all, and forgets them. */
void release_commands(void);

#endif
