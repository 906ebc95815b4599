/* Times a family of jobs, each after a check of an even sample of its result. */
#ifndef SAMPLED_H
#define SAMPLED_H

#include "workload.h"

enum {
    SAMPLES = 4099
};

/* The elements that are checked are those at multiples of this. */
static inline int64_t sample_step(int64_t size)
{
    return size / SAMPLES + 1;
}

typedef struct job_family {
    evcl_queue *q;
    const void *subject;
    const char *const *names; /* of the variants; NULL ends them */

    /* Enqueues a job, and leaves its dense float32 or int64 result in *out, which is zeroed. */
    void (*enqueue)(const void *subject, int variant, evcl_array *out);

    /* If not NULL, is called before the run that is checked. */
    void (*prepare)(const void *subject, int variant);

    /* Of the element at this position in C order. */
    bool (*is_right)(const void *subject, int variant, int64_t position, double value);
} job_family;

/* Reports each job, or prints the cause of a failure. */
bool time_family(const job_family *family, int repeats);

#endif
