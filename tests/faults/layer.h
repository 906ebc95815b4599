/* Stands between the static library and the system, by the linker's --wrap, so that the driver's own calls
 * pass it by. It counts the calls, makes a chosen one fail, and lists what is held. */
#ifndef TESTS_LAYER_H
#define TESTS_LAYER_H

#include "support/check.h"

/* What a call asks for. A lasting fault refuses all later calls that ask for the same. */
typedef enum need {
    HOST_MEMORY,
    FILES,
    DEVICE_MEMORY,
    DRIVER,      /* other objects, builds and commands */
    BOOKKEEPING, /* queries, retains, flushes, waits and unmapping, whose faults never last */
    EXECUTION    /* a command is accepted, and ends with a failure */
} need;

typedef struct fault {
    const char *function;
    need need;
    int turn; /* among the calls of that function, from 0 */
    bool lasting;
} fault;

/* Starts counting afresh. NULL makes nothing fail. */
void layer_plan(const fault *planned);

/* Calls are only counted, and only fail, while it is armed. */
void layer_arm(bool armed);

bool layer_has_struck(void);

/* The functions that were called since layer_plan(), each with its number of calls as `turn`. */
enum {
    MOST_FUNCTIONS = 96
};
size_t layer_tally(fault functions[MOST_FUNCTIONS]);

/* Prints the stack of the first call that was refused, for addr2line. */
void layer_print_strike(void);

/* Memory, files and OpenCL references that were taken since layer_forget_held(). */
void layer_forget_held(void);
void assert_nothing_held(void);

/* The rest is for the wrappers. meson.build takes their names from the lines that start with WRAP. */

bool refuses(const char *function, need asked);
bool fault_is_lasting(void);

void note_taken(const void *thing, const char *function);
bool note_returned(const void *thing); /* false if it was not held */
bool is_held(const void *thing);

#define WRAP(name, type, ...)        \
    type __real_##name(__VA_ARGS__); \
    type __wrap_##name(__VA_ARGS__); \
    type __wrap_##name(__VA_ARGS__)

#endif
