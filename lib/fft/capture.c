/* The stand-ins note their failures and report success, since VkFFT cleans up badly after one. */
#include "fft/capture.h"

#include "fft/vkfft.h"

#include <stdlib.h>

static _Thread_local evi_fft_capture *current;

void evi_fft_capture_begin(evi_fft_capture *capture)
{
    current = capture;
}

void evi_fft_capture_end(void)
{
    for (evi_fft_draft *draft = current->drafts, *next; draft; draft = next) {
        next = draft->next;
        free(draft);
    }
    current = NULL;
}

cl_int evi_vkfft_device_info(cl_device_id device, cl_device_info name, size_t size, void *value,
                             size_t *size_used)
{
    if (!current || name != CL_DEVICE_LOCAL_MEM_SIZE)
        return clGetDeviceInfo(device, name, size, value, size_used);
    memcpy(value, &current->local_bytes, sizeof current->local_bytes);
    return CL_SUCCESS;
}

cl_program evi_vkfft_create_program(cl_context context, cl_uint count, const char **sources,
                                    const size_t *lengths, cl_int *code)
{
    if (!current)
        return clCreateProgramWithSource(context, count, sources, lengths, code);
    evi_fft_draft *draft = calloc(1, sizeof *draft + lengths[0] + 1);
    if (draft) {
        memcpy(draft->source, sources[0], lengths[0]);
        draft->next = current->drafts;
        current->drafts = draft;
    } else {
        evi_error_set_host_memory(current->error);
    }
    *code = CL_SUCCESS;
    return (cl_program)draft;
}

cl_int evi_vkfft_build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                               const char *options, void(CL_CALLBACK *notify)(cl_program, void *), void *data)
{
    return current ? CL_SUCCESS : clBuildProgram(program, count, devices, options, notify, data);
}

cl_int evi_vkfft_release_program(cl_program program)
{
    return current ? CL_SUCCESS : clReleaseProgram(program);
}

cl_kernel evi_vkfft_create_kernel(cl_program program, const char *name, cl_int *code)
{
    if (!current)
        return clCreateKernel(program, name, code);
    if (program)
        ((evi_fft_draft *)program)->name = name;
    *code = CL_SUCCESS;
    return (cl_kernel)program;
}

cl_int evi_vkfft_release_kernel(cl_kernel kernel)
{
    return current ? CL_SUCCESS : clReleaseKernel(kernel);
}

cl_int evi_vkfft_set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    if (!current)
        return clSetKernelArg(kernel, index, size, value);
    evi_fft_draft *draft = (evi_fft_draft *)kernel;
    if (!draft || index >= EVI_FFT_MOST_BUFFERS || size != sizeof(cl_mem)) {
        evi_error_set(current->error, EVCL_ERROR_UNSUPPORTED,
                      "this release of VkFFT passes a kernel an argument that evcl does not know");
    } else {
        draft->buffers[index] = *(const cl_mem *)value;
        draft->buffer_count = (int)index + 1;
    }
    return CL_SUCCESS;
}

cl_int evi_vkfft_launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                        const size_t *global, const size_t *local, cl_uint wait_count,
                        const cl_event *wait_list, cl_event *event)
{
    if (!current)
        return clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, wait_count, wait_list,
                                      event);
    if (current->error->status == EVCL_OK)
        current->on_launch(current, (const evi_fft_draft *)kernel, queue, global, local);
    return CL_SUCCESS;
}
