/* Finds an operation's dependencies, including those in other contexts. A search needs the context's lock,
 * and drops it. */
#ifndef EVI_ANCESTRY_H
#define EVI_ANCESTRY_H

#include "runtime/order/dag.h"

/* Which of the context's nodes an event of another context follows. Checked queues need to know, since a
 * chain of listed edges may leave their context and come back. It appends enough of them to reach the rest
 * from; false if memory ran out. */
bool evi_ancestors_at_home(evi_context *context, evcl_event foreign, evi_tickets *ancestors);

/* Whether the node is sure to end without the application's help: the only roots before it, in any context,
 * are bridges to other contexts. */
bool evi_waits_only_for_devices(evi_context *context, evi_ticket ticket);

/* An era ends with any other root, in any context. A node that was parked in this era is still behind a gate,
 * which ends such a search early. These need no lock. */
uint64_t evi_gate_era(void);
void evi_end_gate_era(void);

#endif
