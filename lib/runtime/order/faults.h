/* How a kernel reports bad data, such as an index that is out of range. Its node gets a slot in a small
 * buffer, and downloads that slot as its last command. Everything here needs the context's lock. */
#ifndef EVI_FAULTS_H
#define EVI_FAULTS_H

#include "base/vector.h"
#include "runtime/device/opencl.h"
#include "runtime/device/registry.h"

typedef enum evi_fault_kind {
    EVI_FAULT_INDEX,
    EVI_FAULT_UNSIGNED_INDEX,
    EVI_FAULT_NEGATIVE, /* a value that stands for a bin or a count */
    /* In these three, `value` is the matrix's place in its batch, in C order, or -1 without batch axes. */
    EVI_FAULT_SINGULAR,      /* `length` counts the zero pivot from 1, as LAPACK's info does */
    EVI_FAULT_INDEFINITE,    /* `length` is the order of the leading minor that is not positive, or 0 */
    EVI_FAULT_NOT_CONVERGED, /* `length` is the number of rounds, or 0 */
    EVI_FAULT_ROW_POINTERS,  /* of a sparse matrix; `value` is the row, and `length` the room for entries */
    EVI_FAULT_RANGE,         /* of a histogram */
    EVI_FAULT_EDGES,
    EVI_FAULT_NARROW_BINS,
    EVI_FAULT_DISTRIBUTION, /* `length` is the evi_requirement that a parameter fails */
    EVI_FAULT_UNORDERED_BINS,
    EVI_FAULT_QUANTILE,
    EVI_FAULT_ALL_NAN,
    EVI_FAULT_ZERO_WEIGHTS,
    EVI_FAULT_NEGATIVE_WEIGHT,
    EVI_FAULT_FREQUENCY, /* as a weight */
    EVI_FAULT_ZERO_END,  /* of a geometric sequence */
    /* A number does not fit the dtype in `length`. Only the first has it in `value`. */
    EVI_FAULT_OVERFLOW,
    EVI_FAULT_NO_INTEGER
} evi_fault_kind;

typedef enum evi_requirement {
    EVI_NOT_NEGATIVE,
    EVI_POSITIVE,
    EVI_PROBABILITY,
    EVI_POSSIBLE, /* a probability other than 0 */
    EVI_COUNTABLE_MEAN,
    EVI_FINITE_RANGE,
    EVI_NONEMPTY_RANGE,
    EVI_SUM_OF_ONE,
    EVI_ORDERED_CORNERS,
    EVI_COVARIANCES,
    EVI_ENOUGH_CANDIDATES
} evi_requirement;

/* The first work-item that swaps `found` from 0 fills in the rest; see clsrc/item/faults.cl. */
typedef struct evi_fault {
    cl_int found, kind;
    cl_long value, length;
} evi_fault;

typedef struct evi_fault_slot {
    evi_fault downloaded;
    cl_mem buffer;
    size_t offset; /* in bytes */
    struct evi_fault_slot *next_free;
} evi_fault_slot;

typedef struct evi_faults {
    EVI_VECTOR(evi_fault_slot *) slabs; /* each of slots in one buffer */
    evi_fault_slot *first_free;

    /* The first slab, if it is pinned. */
    cl_command_queue mapping_queue;
    cl_mem pinned;
    void *pinned_slab;
} evi_faults;

/* On NVIDIA a report reaches pinned memory 45 us sooner. This blocks, so it is only for an OpenCL context
 * that is new. */
bool evi_faults_pin(evi_context *context, evi_error *error);

/* A slot that is zero on the device, or NULL. */
evi_fault_slot *evi_fault_slot_take(evi_context *context, cl_int *code);

/* Only for one that is still zero there. Any other stays out of use. */
void evi_fault_slot_return(evi_faults *faults, evi_fault_slot *slot);

/* Gives the error its status and message. The host uses it too, for the same faults in values that it has. */
void evi_fault_explain(const evi_fault *fault, evi_error *error);

void evi_faults_release(evi_faults *faults);

#endif
