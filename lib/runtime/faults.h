/* How a kernel reports bad data, such as an index that is out of range: in a small buffer of its queue, which
 * evcl_finish() reads if any kernel has been given it. Everything here needs the context's lock. */
#ifndef EVI_FAULTS_H
#define EVI_FAULTS_H

#include "runtime/opencl.h"
#include "runtime/registry.h"

typedef enum evi_fault_kind {
    EVI_FAULT_INDEX,
    EVI_FAULT_UNSIGNED_INDEX,
    EVI_FAULT_NEGATIVE, /* a value that stands for a bin or a count */
    EVI_FAULT_RANGE,    /* of a histogram */
    EVI_FAULT_EDGES
} evi_fault_kind;

/* The first work-item that swaps `tag` from 0 fills in the rest; see clsrc/item/faults.cl. */
typedef struct evi_fault {
    cl_int tag, kind;
    cl_long value, length;
} evi_fault;

typedef struct evi_faults {
    cl_mem buffer;
    cl_command_queue reader;
    bool possible;
} evi_faults;

/* What the kernels of an operation put into evi_fault.tag; 0 after an error. */
int32_t evi_fault_tag(evi_context *context, evi_error *error);

/* The queue's buffer, for a kernel that is about to be enqueued. */
cl_mem evi_faults_buffer(evi_queue *queue, cl_int *code);

/* Gives the error its status and message. The host uses it too, for the same faults in values that it has. */
void evi_fault_explain(const evi_fault *fault, evi_error *error);

/* Turns a fault into the queue's error, and clears it. The queue's work must have ended. */
void evi_faults_collect(evi_queue *queue);

void evi_faults_release(evi_faults *faults);

#endif
