/* The benchmark's data, on the device and on the host. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include <evcl/evcl.h>

typedef struct workload {
    evcl_context *ctx;
    evcl_queue *q;
    int64_t count;         /* elements in each job */
    int64_t rows, columns; /* the same as a matrix */
    float *host_x, *host_y;
    evcl_array x, y, z; /* float32, with a few elements to spare for views at an offset */
} workload;

/* evcl_finish(), which prints the cause of a failure. */
bool finish(evcl_queue *q);

/* The same for the status of a call that has no queue. */
bool check_unqueued(evcl_status status);

/* Prints the cause of a failure. Call workload_close() whatever it returns. */
bool workload_open(workload *data, const char *device, int log2_count);
void workload_close(workload *data);

#endif
