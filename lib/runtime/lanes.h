/* What submitting needs to know about lanes beyond queue.h. */
#ifndef EVI_LANES_H
#define EVI_LANES_H

#include "runtime/queue.h"

/* The lane that ends with the latest of `edges` that ends one, or -1. Without gates, work goes there. */
int evi_lanes_of_a_dependency(const evi_queue *queue, const evi_tickets *edges);

#endif
