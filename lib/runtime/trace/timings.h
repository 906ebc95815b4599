/* The device times of the latest timed operations, read as they are retired. It needs the context's lock. */
#ifndef EVI_TIMINGS_H
#define EVI_TIMINGS_H

#include "runtime/order/dag.h"

/* In nanoseconds of the device's clock. */
typedef struct evi_times {
    uint64_t serial;
    uint64_t start, end;
    uint64_t busy; /* the commands' own durations, without the gaps between them */
} evi_times;

typedef struct evi_timings {
    EVI_VECTOR(evi_times) ring;
    size_t oldest;      /* once it is full */
    uint64_t last_lost; /* the highest serial whose times found no memory */
} evi_timings;

void evi_timings_keep(evi_context *context, const evi_node *node);
void evi_timings_release(evi_timings *timings);

#endif
