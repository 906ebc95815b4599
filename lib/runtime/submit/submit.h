/* Turns a finished call into a node: gathers its edges, allocates its buffers, enqueues it and notes its
 * uses. */
#ifndef EVI_SUBMIT_H
#define EVI_SUBMIT_H

#include "runtime/submit/call.h"

/* The ticket has serial 0 after an error, and if the operation is complete already. */
evi_ticket evi_submit(evi_call *call);

/* Its two halves: retiring nodes and keeping to the backlog limit, which may drop the lock; and the rest,
 * which only drops it to wait for new buffers. */
void evi_submit_make_room(evi_queue *queue);
evi_ticket evi_submit_now(evi_call *call);

/* For recordings: just finds the call's edges, refusing missing or failed ones; and just allocates. */
bool evi_submit_check_edges(evi_call *call);

/* The same, but like a launch it does not poll the chain that it continues. */
bool evi_submit_check_replay(evi_call *whole);
bool evi_submit_allocate(evi_call *call);

#endif
