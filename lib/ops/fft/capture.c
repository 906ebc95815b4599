/* The stand-ins note their failures and report success, since VkFFT cleans up badly after one. */
#include "ops/fft/capture.h"

#include "ops/fft/vkfft.h"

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
    for (size_t i = 0; i < current->holdings.count; i++)
        current->holdings.items[i].release(current->holdings.items[i].thing);
    evi_vector_free(&current->holdings);
    current = NULL;
}

static void *hold(void *thing, void (*release)(void *), cl_int *code)
{
    if (!current || !thing || evi_vector_push(&current->holdings, (evi_fft_holding){thing, release}))
        return thing;
    release(thing);
    *code = CL_OUT_OF_HOST_MEMORY;
    return NULL;
}

/* On its way out of a failure, VkFFT also lets go of some things twice. */
static cl_int let_go(void *thing, void (*release)(void *))
{
    size_t at = current ? current->holdings.count : 0;
    while (at && current->holdings.items[at - 1].thing != thing)
        at--;
    if (at)
        evi_vector_splice(&current->holdings, at - 1, 1, 0);
    if (at || !current)
        release(thing);
    return CL_SUCCESS;
}

static void release_buffer(void *buffer)
{
    clReleaseMemObject(buffer);
}

static void release_queue(void *queue)
{
    clReleaseCommandQueue(queue);
}

void *evi_vkfft_keep(void *memory)
{
    return hold(memory, free, &(cl_int){0});
}

void evi_vkfft_free(void *memory)
{
    let_go(memory, free);
}

cl_mem evi_vkfft_create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host, cl_int *code)
{
    return hold(clCreateBuffer(context, flags, bytes, host, code), release_buffer, code);
}

cl_int evi_vkfft_release_buffer(cl_mem buffer)
{
    return let_go(buffer, release_buffer);
}

cl_command_queue evi_vkfft_create_queue(cl_context context, cl_device_id device,
                                        cl_command_queue_properties properties, cl_int *code)
{
    return hold(clCreateCommandQueue(context, device, properties, code), release_queue, code);
}

cl_int evi_vkfft_release_queue(cl_command_queue queue)
{
    return let_go(queue, release_queue);
}

cl_int evi_vkfft_device_info(cl_device_id device, cl_device_info name, size_t size, void *value,
                             size_t *size_used)
{
    if (!current)
        return clGetDeviceInfo(device, name, size, value, size_used);
    if (name != CL_DEVICE_LOCAL_MEM_SIZE)
        return evi_cl_device_info(device, name, size, value);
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
