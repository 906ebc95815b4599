/* What the benchmark times, and the host's own answer for each job. */
#ifndef JOBS_H
#define JOBS_H

#include "ceiling.h"

/* A job's views of the workload, and the same elements on the host. */
typedef struct operands {
    evcl_queue *q;
    evcl_array x, y, z;
    evcl_array matrix, row, z_matrix;
    evcl_array bytes, z_integers, z_halves;
    const float *host_x, *host_y;
    int64_t count, rows, columns;
} operands;

typedef struct job {
    const char *name;
    traffic moves;

    /* Enqueues the job. A map sets *result to a share of z, and a reduction allocates it. */
    void (*run)(const operands *in, evcl_array *result);

    /* Element i of the result, and the relative error that it may have. */
    double (*expected)(const operands *in, int64_t i);
    double tolerance;

    double also_written; /* by a reduction with a large result, as a share of what it reads */
} job;

/* Ends with a NULL name. */
extern const job jobs[];

/* With `odd`, x and z start one element into their buffers, and y three. */
operands operands_of(const workload *data, bool odd);

/* Compares some of the result's elements, the last among them, with the host's. Prints a difference. */
bool job_check(const job *timed, const operands *in, evcl_array result);

#endif
