#include "runtime/order/faults.h"

#include "runtime/device/pinned.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SLAB_SLOTS = 256
};

bool evi_faults_pin(evi_context *context, evi_error *error)
{
    evi_faults *faults = &context->faults;
    cl_int code;
    faults->mapping_queue = clCreateCommandQueue(context->cl, context->device.id, 0, &code);
    if (faults->mapping_queue)
        faults->pinned = evi_pinned_create(context, faults->mapping_queue,
                                           SLAB_SLOTS * sizeof(evi_fault_slot), &faults->pinned_slab, &code);
    return evi_cl_check(error, "allocating host memory", code);
}

static bool is_pinned(const evi_faults *faults, size_t slab)
{
    return faults->pinned && slab == 0;
}

static cl_int add_slab(evi_context *context)
{
    evi_faults *faults = &context->faults;
    evi_fault zeros[SLAB_SLOTS] = {0};
    if (!evi_vector_reserve(&faults->slabs, 1))
        return CL_OUT_OF_HOST_MEMORY;
    evi_fault_slot *slab =
        is_pinned(faults, faults->slabs.count) ? faults->pinned_slab : malloc(SLAB_SLOTS * sizeof *slab);
    if (!slab)
        return CL_OUT_OF_HOST_MEMORY;
    cl_int code;
    cl_mem buffer =
        clCreateBuffer(context->cl, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, &code);
    if (code != CL_SUCCESS) {
        if (!is_pinned(faults, faults->slabs.count))
            free(slab);
        return code;
    }
    for (size_t i = SLAB_SLOTS; i-- > 0;) {
        slab[i] = (evi_fault_slot){.buffer = buffer, .offset = i * sizeof(evi_fault)};
        evi_fault_slot_return(faults, &slab[i]);
    }
    faults->slabs.items[faults->slabs.count++] = slab;
    return CL_SUCCESS;
}

evi_fault_slot *evi_fault_slot_take(evi_context *context, cl_int *code)
{
    evi_faults *faults = &context->faults;
    *code = faults->first_free ? CL_SUCCESS : add_slab(context);
    evi_fault_slot *slot = faults->first_free;
    if (slot)
        faults->first_free = slot->next_free;
    return slot;
}

void evi_fault_slot_return(evi_faults *faults, evi_fault_slot *slot)
{
    slot->next_free = faults->first_free;
    faults->first_free = slot;
}

static void explain_numerical(const evi_fault *fault, evi_error *error)
{
    char matrix[64] = "the matrix", detail[80] = "";
    const int64_t length = fault->length;
    if (fault->value >= 0)
        snprintf(matrix, sizeof matrix, "matrix %" PRId64 " of the batch", (int64_t)fault->value);
    if (fault->kind == EVI_FAULT_SINGULAR) {
        if (length)
            snprintf(detail, sizeof detail, ": the pivot in column %" PRId64 " is zero", length - 1);
        evi_error_set(error, EVCL_ERROR_NUMERICAL, "%s is singular%s", matrix, detail);
    } else if (fault->kind == EVI_FAULT_INDEFINITE) {
        if (length)
            snprintf(detail, sizeof detail, ", from its leading minor of order %" PRId64, length);
        evi_error_set(error, EVCL_ERROR_NUMERICAL, "%s is not positive definite%s", matrix, detail);
    } else if (length < 0) {
        evi_error_set(error, EVCL_ERROR_NUMERICAL, "%s has an element that is not finite", matrix);
    } else {
        if (length)
            snprintf(detail, sizeof detail, " in %" PRId64 " rounds", length);
        evi_error_set(error, EVCL_ERROR_NUMERICAL, "the iteration did not converge%s for %s", detail, matrix);
    }
}

static const char *const unmet[] = {
    [EVI_NOT_NEGATIVE] = "a scale, a shape or a number of trials is negative",
    [EVI_POSITIVE] = "a shape or a number of degrees of freedom is not positive",
    [EVI_PROBABILITY] = "a probability is NaN, or outside [0, 1]",
    [EVI_POSSIBLE] = "a probability is NaN, or outside (0, 1]",
    [EVI_COUNTABLE_MEAN] = "lam is NaN, negative, or above 2^62",
    [EVI_FINITE_RANGE] = "the range from low to high is not finite, or runs backwards",
    [EVI_NONEMPTY_RANGE] = "the range from low to high is empty, or has over 2^63 - 1 values",
    [EVI_SUM_OF_ONE] = "the probabilities do not sum to 1",
    [EVI_ORDERED_CORNERS] = "left, mode and right do not ascend, or left equals right",
    [EVI_COVARIANCES] = "cov is not symmetric and positive semidefinite",
    [EVI_ENOUGH_CANDIDATES] =
        "fewer probabilities are above 0 than there are to be drawn without replacement"};

void evi_fault_explain(const evi_fault *fault, evi_error *error)
{
    bool negative = fault->kind != EVI_FAULT_UNSIGNED_INDEX && fault->value < 0;
    uint64_t size = negative ? -(uint64_t)fault->value : (uint64_t)fault->value;
    const char *sign = negative ? "-" : "";
    switch (fault->kind) {
    case EVI_FAULT_NEGATIVE:
        evi_error_set(error, EVCL_ERROR_BOUNDS, "a bin or a count is -%" PRIu64 ", but cannot be negative",
                      size);
        break;
    case EVI_FAULT_SINGULAR:
    case EVI_FAULT_INDEFINITE:
    case EVI_FAULT_NOT_CONVERGED:
        explain_numerical(fault, error);
        break;
    case EVI_FAULT_ROW_POINTERS:
        evi_error_set(error, EVCL_ERROR_BOUNDS,
                      "indptr is wrong at row %" PRIu64
                      ": it must start at 0, never descend, and end within the %" PRId64 " entries",
                      size, (int64_t)fault->length);
        break;
    case EVI_FAULT_RANGE:
        evi_error_set(error, EVCL_ERROR_ARGUMENT, "the range of the bins is not finite, or runs backwards");
        break;
    case EVI_FAULT_EDGES:
        evi_error_set(error, EVCL_ERROR_ARGUMENT, "the edges of the bins do not ascend");
        break;
    case EVI_FAULT_NARROW_BINS:
        evi_error_set(error, EVCL_ERROR_ARGUMENT,
                      "the range is too narrow for that many bins: some have no width");
        break;
    case EVI_FAULT_DISTRIBUTION:
        evi_error_set(error, EVCL_ERROR_ARGUMENT, "%s", unmet[fault->length]);
        break;
    case EVI_FAULT_UNORDERED_BINS:
        evi_error_set(error, EVCL_ERROR_ARGUMENT, "the edges of the bins neither ascend nor descend");
        break;
    case EVI_FAULT_QUANTILE:
        evi_error_set(error, EVCL_ERROR_ARGUMENT,
                      "a quantile must be from 0 to 1, and a percentile from 0 to 100");
        break;
    case EVI_FAULT_ALL_NAN:
        evi_error_set(error, EVCL_ERROR_ARGUMENT, "all elements of a slice are NaN");
        break;
    case EVI_FAULT_ZERO_WEIGHTS:
        evi_error_set(error, EVCL_ERROR_ARGUMENT, "the weights sum to zero");
        break;
    case EVI_FAULT_NEGATIVE_WEIGHT:
        evi_error_set(error, EVCL_ERROR_ARGUMENT, "a weight is negative, or not finite");
        break;
    case EVI_FAULT_FREQUENCY:
        evi_error_set(error, EVCL_ERROR_ARGUMENT, "a frequency is negative, or not a whole number");
        break;
    case EVI_FAULT_ZERO_END:
        evi_error_set(error, EVCL_ERROR_ARGUMENT, "a geometric sequence cannot start or stop at zero");
        break;
    case EVI_FAULT_OVERFLOW:
        evi_error_set(error, EVCL_ERROR_DTYPE, "the scalar %s%" PRIu64 " does not fit in %s", sign, size,
                      evcl_dtype_name((evcl_dtype)fault->length));
        break;
    case EVI_FAULT_NO_INTEGER:
        evi_error_set(error, EVCL_ERROR_DTYPE, "a scalar is NaN, or does not fit in %s",
                      evcl_dtype_name((evcl_dtype)fault->length));
        break;
    default:
        evi_error_set(error, EVCL_ERROR_BOUNDS, "index %s%" PRIu64 " is out of range for length %" PRId64,
                      sign, size, (int64_t)fault->length);
    }
}

void evi_faults_release(evi_faults *faults)
{
    for (size_t i = 0; i < faults->slabs.count; i++) {
        clReleaseMemObject(faults->slabs.items[i]->buffer);
        if (!is_pinned(faults, i))
            free(faults->slabs.items[i]);
    }
    if (faults->pinned) {
        evi_cl_unmap(faults->mapping_queue, faults->pinned, faults->pinned_slab);
        evi_cl_finish(faults->mapping_queue);
        clReleaseMemObject(faults->pinned);
    }
    if (faults->mapping_queue)
        clReleaseCommandQueue(faults->mapping_queue);
    evi_vector_free(&faults->slabs);
}
