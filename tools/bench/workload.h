/* The benchmark's data, on the device and on the host. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include <evcl/evcl.h>

typedef struct workload {
    const char *device; /* as the user chose it, or NULL */
    evcl_context *ctx;
    evcl_queue *q;
    int64_t count;         /* elements in each job */
    int64_t rows, columns; /* the same as a matrix */
    float *host_x, *host_y;
    evcl_array x, y, z; /* float32, with a few elements to spare for views at an offset */
    int32_t *host_keys;
    evcl_array keys; /* a quarter as many int32, of 31 random bits */
} workload;

/* evcl_finish(), which prints the cause of a failure. */
bool finish(evcl_queue *q);

/* The same for the status of a call that has no queue. */
bool check_unqueued(evcl_status status);

/* Returns `right`, and else prints that the job was wrong. */
bool check_result(bool right, const char *job);

/* Prints the cause of a failure. Call workload_close() whatever it returns. */
bool workload_open(workload *data, const char *device, int log2_count);
void workload_close(workload *data);

/* Writes the raw elements to x.float32, y.float32 and keys.int32 in a folder, or prints why not. */
bool workload_save(const workload *data, const char *folder);

#endif
