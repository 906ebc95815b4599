/* Calls that count as the gated test of a function. tests/api/test_gates.py runs the programs that make them,
 * and fails unless each public function with a wait list was called so. List a closed gate, or work behind
 * one; afterwards open it, wait for the call's event alone, and check the results. */
#ifndef TESTS_GATED_H
#define TESTS_GATED_H

#include "device.h"

/* Gives the function's result, which is an event that has not ended, or EVCL_OK. */
#define GATED(function, ...)                   \
    _Generic(function(__VA_ARGS__), evcl_event \
             : check_gated_event, default      \
             : check_gated_status)(HERE, #function, function(__VA_ARGS__))

/* For a function that is documented to block. Another thread opens the gate once `ctx` has counted a wait,
 * and the call must not return before that. */
#define GATED_BLOCKING(gate, function, ...)     \
    (open_once_blocked(gate, NULL),             \
     _Generic(function(__VA_ARGS__), evcl_event \
              : check_blocked_event, default    \
              : check_blocked_status)(HERE, #function, function(__VA_ARGS__)))

evcl_event check_gated_event(place at, const char *function, evcl_event event);
evcl_status check_gated_status(place at, const char *function, evcl_status status);
evcl_event check_blocked_event(place at, const char *function, evcl_event event);
evcl_status check_blocked_status(place at, const char *function, evcl_status status);

/* Starts that thread. It calls `before_opening`, if there is one, while the gate is still closed. */
void open_once_blocked(evcl_event gate, void (*before_opening)(void));

/* For right after the call: ends the thread, and tells whether the call had outlasted the gate. */
bool was_blocked(void);

void log_gated(const char *function);

#endif
