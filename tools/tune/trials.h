/* The jobs by which tunings are judged, and their runs under each candidate. Functions print why they fail.
 */
#ifndef TUNE_TRIALS_H
#define TUNE_TRIALS_H

#include <evcl/evcl.h>

typedef struct tune_job {
    const char *name;
    const char *text;    /* it makes r from a */
    const char *numbers; /* those of a tuning that its speed depends on, each between spaces */
    evcl_dtype dtype;
    enum {
        JOB_VECTOR,
        JOB_KEYS,
        JOB_MATRIX,
        JOB_FACTOR
    } input;
    bool needs_gpu;
} tune_job;

enum {
    TUNE_JOBS = 11
};
extern const tune_job tune_jobs[TUNE_JOBS];

/* A context with the built-in tuning, which holds each job's input and right result. */
typedef struct testbed {
    evcl_context *ctx;
    evcl_queue *q;
    int size_bits; /* a job has about 2^size_bits elements */
    struct {
        evcl_array input, expected, actual;
    } jobs[TUNE_JOBS];
} testbed;

/* A context with another tuning, over the testbed's buffers. */
typedef struct candidate {
    evcl_context *ctx;
    evcl_queue *q;
    struct {
        evcl_program *program;
        evcl_array input, output;
    } jobs[TUNE_JOBS];
} candidate;

/* size_bits 0 is a size that suits the device. */
bool testbed_open(testbed *bed, const char *device, int size_bits);
bool testbed_has_job(const testbed *bed, int job);

/* Makes the job's input and right result, if they are not there yet. */
bool testbed_prepare(testbed *bed, int job);

bool candidate_open(candidate *c, const testbed *bed, const char *tuning);
void candidate_close(candidate *c);

/* Compiles and runs a prepared job. Returns NULL if each value is right, or else what went wrong. */
const char *candidate_check(candidate *c, testbed *bed, int job);

/* For race(): runs a checked job. */
bool candidate_run(const void *c, int job);

#endif
