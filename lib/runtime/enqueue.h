/* The one place where commands reach an OpenCL queue. It needs the context's lock. */
#ifndef EVI_ENQUEUE_H
#define EVI_ENQUEUE_H

#include "runtime/call.h"

/* Sends the call's commands to the node's lane, after the node's dependencies, and flushes them. The events
 * go into the node: after a failure, those of the commands before it. */
bool evi_enqueue(evi_call *call, evi_node *node);

#endif
