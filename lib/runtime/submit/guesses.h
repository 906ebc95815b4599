/* Running ahead of the flags that the host has not read.
 *
 * On a device that runs ahead, each of the library's kernels takes a *guard*, and returns at once if that is
 * not zero. It is NULL outside such stretches. A test that has gone the same way for some rounds is *guessed*
 * to do so again: a tiny kernel takes its place, and sets the guard to the guess's number if the flag says
 * otherwise. So nothing behind a wrong guess has any effect, and the host goes back to that test. */
#ifndef EVI_GUESSES_H
#define EVI_GUESSES_H

#include "runtime/submit/control.h"

enum {
    EVI_MOST_GUESSES = 32,
    EVI_MOST_UNDONE_COUNTS = 256
};

typedef struct evi_guess {
    size_t test;   /* among the controller's commands */
    size_t length; /* of the stretch before it */
    size_t counts; /* that had changed before it */
} evi_guess;

/* Of one stretch, but for the first three fields. */
typedef struct evi_guesses {
    cl_mem guard;
    bool guard_is_set;
    struct evi_habit *habits; /* one for each of the controller's commands */

    bool allowed;
    size_t first_word; /* of the room for its kernels' words */
    size_t count, changed_counts;
    evi_guess items[EVI_MOST_GUESSES];
    struct {
        uint64_t *word, before;
    } counts[EVI_MOST_UNDONE_COUNTS];
    cl_uint wrong; /* the guard, as it was read back */
} evi_guesses;

/* The kernel that checks a guess; NULL without an error if the device does not run ahead. It may drop the
 * lock. */
cl_kernel evi_guess_kernel(evi_call *call);

/* For a controller's first stretch, and after its last. */
bool evi_guesses_open(evi_context *context, evi_controller *c);
void evi_guesses_close(evi_guesses *guesses);

/* Whether the command can be part of a stretch that has a guess in it. */
bool evi_may_follow_guess(const evi_controller *c, const evi_command *command);

/* Adds a guess for the test, and goes the way of it. False if that test should be awaited instead. */
bool evi_guess_test(evi_controller *c, const evi_command *test);

/* Call it before a count of rounds changes. */
void evi_guesses_remember(evi_guesses *guesses, uint64_t *word);

/* Takes back that guess, by its index, and all that came after it. The controller then stands after its test.
 */
void evi_guesses_undo(evi_controller *c, size_t guess);

/* Notes which way a test has gone, and goes there. */
void evi_follow_test(evi_controller *c, const evi_command *test, bool is_true);

/* Around the enqueueing of a stretch that has guesses. The second must follow, whatever the first returns. */
bool evi_guesses_arm(evi_context *context, evi_controller *c);
void evi_guesses_disarm(evi_controller *c);

/* Once such a stretch has ended: goes back to the wrong guess, and returns false, if there was one. */
bool evi_guesses_settle(evi_controller *c);

#endif
