/* Work behind a gate waits on the host, and goes to the driver when its gates have opened. So it takes up no
 * lane, and no driver has to unblock a long chain, which Intel's does by recursion.
 *
 * Work on a queue that the application also uses must take its place in that queue at once. It is *pinned*:
 * the driver gets it now, behind a user event of its own. Everything here needs the context's lock. */
#ifndef EVI_HOLD_H
#define EVI_HOLD_H

#include "runtime/submit/enqueue.h"

/* Whether any of these is gated. */
bool evi_any_gated(const evi_dag *graph, const evi_tickets *edges);

/* For a node with gated dependencies, in place of evi_enqueue(). On success, add the node to the graph. After
 * an error do so if it has events. */
bool evi_hold(evi_context *context, evi_node *node, const evi_batch *batch, bool cleans_up, evi_error *error);

/* Ends a root with an outcome, which may be success, and enqueues what it held up. It copies the reason. */
void evi_root_conclude(evi_context *context, evi_node *root, evi_failure outcome);

static inline void evi_root_open(evi_context *context, evi_node *root)
{
    evi_root_conclude(context, root, (evi_failure){0});
}

#endif
