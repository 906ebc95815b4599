#include "runtime/faults.h"

#include "runtime/queue.h"

#include <inttypes.h>

int32_t evi_fault_tag(evi_context *context, evi_error *error)
{
    size_t at = 0;
    while (at < context->fault_sources.count && context->fault_sources.items[at] != error->operation)
        at++;
    if (at == context->fault_sources.count && !evi_vector_push(&context->fault_sources, error->operation))
        return evi_fail_host_memory(error);
    return (int32_t)at + 1;
}

cl_mem evi_faults_buffer(evi_queue *queue, cl_int *code)
{
    evi_faults *faults = &queue->faults;
    const evi_context *context = queue->context;
    evi_fault none = {0};
    if (!faults->reader)
        faults->reader = clCreateCommandQueue(context->cl, context->device.id, 0, code);
    if (faults->reader && !faults->buffer)
        faults->buffer =
            clCreateBuffer(context->cl, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof none, &none, code);
    faults->possible = faults->buffer != NULL;
    return faults->buffer;
}

void evi_fault_explain(const evi_fault *fault, evi_error *error)
{
    bool negative = fault->kind != EVI_FAULT_UNSIGNED_INDEX && fault->value < 0;
    uint64_t size = negative ? -(uint64_t)fault->value : (uint64_t)fault->value;
    if (fault->kind == EVI_FAULT_NEGATIVE)
        evi_error_set(error, EVCL_ERROR_BOUNDS, "a bin or a count is -%" PRIu64 ", but cannot be negative",
                      size);
    else if (fault->kind == EVI_FAULT_RANGE)
        evi_error_set(error, EVCL_ERROR_ARGUMENT, "the range of the bins is not finite, or runs backwards");
    else if (fault->kind == EVI_FAULT_EDGES)
        evi_error_set(error, EVCL_ERROR_ARGUMENT, "the edges of the bins do not ascend");
    else
        evi_error_set(error, EVCL_ERROR_BOUNDS, "index %s%" PRIu64 " is out of range for length %" PRId64,
                      negative ? "-" : "", size, (int64_t)fault->length);
}

void evi_faults_collect(evi_queue *queue)
{
    static const evi_fault none = {0};
    evi_faults *faults = &queue->faults;
    if (!faults->possible)
        return;
    faults->possible = queue->nodes.count > 0;
    evi_fault fault = none;
    evi_error error;
    evi_error_init(&error, "evcl_finish");
    evi_context_unlock(queue->context);
    cl_int code =
        clEnqueueReadBuffer(faults->reader, faults->buffer, CL_TRUE, 0, sizeof fault, &fault, 0, NULL, NULL);
    if (code == CL_SUCCESS && fault.tag)
        code = clEnqueueWriteBuffer(faults->reader, faults->buffer, CL_TRUE, 0, sizeof none, &none, 0, NULL,
                                    NULL);
    evi_context_lock(queue->context);
    if (evi_cl_check(&error, "looking for indices out of range", code) && fault.tag > 0 &&
        (size_t)fault.tag <= queue->context->fault_sources.count) {
        error.operation = queue->context->fault_sources.items[fault.tag - 1];
        evi_fault_explain(&fault, &error);
    }
    faults->possible |= code != CL_SUCCESS;
    if (error.status != EVCL_OK)
        evi_queue_keep_error(queue, &error);
}

void evi_faults_release(evi_faults *faults)
{
    if (faults->buffer)
        clReleaseMemObject(faults->buffer);
    if (faults->reader)
        clReleaseCommandQueue(faults->reader);
}
