/* What submitting needs to know about lanes beyond queue.h. */
#ifndef EVI_LANES_H
#define EVI_LANES_H

#include "runtime/order/queue.h"

/* The lane that ends with the latest of `edges` that ends one, or -1. Work goes there. */
int evi_lanes_of_a_dependency(const evi_queue *queue, const evi_ticket *edges, size_t count);

#endif
