/* The benchmarks of the runtime itself: overlap, the cost of a call, transfers and memory. Each prints its
 * own lines. */
#ifndef RUNTIME_H
#define RUNTIME_H

#include "ceiling.h"

typedef struct runtime_job {
    const char *name;
    bool (*run)(const ceiling *kernels, int repeats);
    bool by_default;
} runtime_job;

/* Ends with a NULL name. */
extern const runtime_job runtime_jobs[];

#endif
