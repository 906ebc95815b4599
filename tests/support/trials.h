/* Tries an operation's wait list and event, on a queue that adds no edges of its own. The call is repeated:
 *
 *  - Once plainly, for the results that it should give.
 *  - Once behind a gate, which also holds back its inputs' values. It must return, unless it is documented to
 *    wait. None of its commands may start, nor its event end. What follows its event must see those results.
 *  - The same with the inputs held back in the driver, which then gets the call's commands at once.
 *  - Once for each of its commands, with only that one held back in the driver. Its event must not end. */
#ifndef TESTS_TRIALS_H
#define TESTS_TRIALS_H

#include "examples.h"
#include "gated.h"

enum {
    LENGTH = 1 << 18 /* enough for operations of several kernels */
};

/* What the call may read and write. Each run starts with the same values. */
extern example_inputs in;
extern float host_floats[LENGTH];
extern evcl_array out[EVI_MAX_OUTPUTS];

enum {
    WAITS = 1,    /* it is documented to block until its wait list has ended */
    UNDEFINED = 2 /* its outputs have no values */
};

/* TRY(0, evcl_add, out, in.x, in.x) tries evcl_add(q, out, in.x, in.x, wait_for). */
#define TRY(traits, function, ...) TRY_CALL(traits, function, (q, __VA_ARGS__, trial.wait_for))
#define TRY_CALL(traits, function, arguments)               \
    for (begin_trial(HERE, #function, traits); next_run();) \
    trial.event = function arguments

extern struct trial {
    const evcl_wait_list *wait_for;
    evcl_event event;

    /* To try the trials: with this set, flaws are appended to `flaws` and fail nothing. */
    bool expects_flaws;
    char flaws[1024];
} trial;

/* A fixture with the operands, and with an explicit `q`. */
int open_trials(void **state);
int close_trials(void **state);
#define TRIALS(name) cmocka_unit_test_setup_teardown(name, open_trials, close_trials)

void begin_trial(place at, const char *function, int traits);
bool next_run(void);

#endif
