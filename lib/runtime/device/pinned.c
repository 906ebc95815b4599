#include "runtime/device/pinned.h"

cl_mem evi_pinned_create(const evi_context *context, cl_command_queue queue, size_t bytes, void **host,
                         cl_int *code)
{
    const cl_mem_flags flags = evi_device_buffer_flags(&context->device, bytes) | CL_MEM_ALLOC_HOST_PTR;
    cl_mem buffer = clCreateBuffer(context->cl, flags, bytes, NULL, code);
    if (!buffer)
        return NULL;
    *host =
        clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, code);
    if (*code == CL_SUCCESS)
        return buffer;
    clReleaseMemObject(buffer);
    return NULL;
}
