/* Which of a context's nodes an event of another context follows. Checked queues need to know, since a chain
 * of listed edges may leave their context and come back. */
#ifndef EVI_ANCESTRY_H
#define EVI_ANCESTRY_H

#include "runtime/graph.h"

/* Appends nodes of `context` from which all such nodes can be reached; false if memory ran out. It needs the
 * context's lock, and drops it. */
bool evi_ancestors_at_home(evi_context *context, evcl_event foreign, evi_tickets *ancestors);

#endif
