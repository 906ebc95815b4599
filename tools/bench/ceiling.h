/* Runs the hand-written kernels of ceilings.cl over the workload's own buffers. */
#ifndef CEILING_H
#define CEILING_H

#include "workload.h"

/* What a job must move for each element. */
typedef enum traffic {
    WRITE,
    READ_WRITE,
    READ2_WRITE,
    NARROW, /* 4 bytes in and 2 out */
    WIDEN,  /* 1 byte in and 4 out */
    READ,
    READ2,
    TRAFFIC_KINDS
} traffic;

enum {
    CEILING_VARIANTS = 3
};

typedef struct ceiling {
    const workload *data;
    bool cpu;
    size_t group, compute_units;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernels[TRAFFIC_KINDS][CEILING_VARIANTS];
} ceiling;

int traffic_bytes(traffic kind);

/* Prints a failure. */
bool check_opencl(const char *action, cl_int code);

/* These print the cause of a failure. Call ceiling_close() whatever ceiling_open() returns. */
bool ceiling_open(ceiling *kernels, const workload *data);
bool ceiling_run(const ceiling *kernels, traffic kind, int variant); /* and waits; it overwrites z */
void ceiling_close(ceiling *kernels);

#endif
