/* Where each flush stalls the driver, a burst of calls shares a few. The first call flushes and wakes the
 * helper thread. While that pauses, for a millisecond at most, later calls leave their flushes to it.
 * Everything here needs the context's lock. */
#ifndef EVI_FLUSHES_H
#define EVI_FLUSHES_H

#include "runtime/order/dag.h"

typedef struct evi_flushes {
    bool in_burst;  /* a lane has got work since the helper thread last paused */
    bool deferring; /* only during a pause, after which nothing can come before the flushes */
    int count;
    cl_command_queue owed[16]; /* retained */
} evi_flushes;

/* Makes sure that the lane's work starts without any later call. */
void evi_flush_soon(evi_context *context, cl_command_queue lane);

/* For the helper thread, around each of its pauses. */
void evi_flushes_defer(evi_flushes *flushes);
void evi_flushes_catch_up(evi_flushes *flushes);

#endif
