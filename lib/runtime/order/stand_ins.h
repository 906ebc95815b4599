/* OpenCL events for nodes that have none yet: roots, and work that is held on the host. A stand-in is a user
 * event. It always reports success, because failing one can hang or abort a driver; the node's own failure
 * reaches the dependents instead. Everything here needs the context's lock. */
#ifndef EVI_STAND_INS_H
#define EVI_STAND_INS_H

#include "runtime/order/dag.h"

/* The node's own last event or its run's, or else its stand-in. It is borrowed. NULL after an error. */
cl_event evi_node_outside_event(evi_context *context, evi_node *node, evi_error *error);

/* For work that is no longer gated: has the helper thread complete its stand-in, if it has one. */
void evi_stand_in_watch(evi_context *context, evi_node *node);

/* For a node that has ended. It is safe to repeat. */
void evi_stand_in_complete(evi_context *context, evi_node *node);

/* Completes those that are due. True if there were some. */
bool evi_stand_ins_poll(evi_context *context);

#endif
