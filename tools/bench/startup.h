/* The processes that `evcl bench startup` times are this program again, as `evcl bench --child ROLE ...`. */
#ifndef STARTUP_H
#define STARTUP_H

#define CHILD_OPTION "--child"

/* Takes the arguments after that option, and returns the exit status. */
int startup_child(int argc, char **argv);

/* Before the first use of OpenCL. */
void startup_note_environment(void);

#endif
