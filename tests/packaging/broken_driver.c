/* Preloaded into the command, it breaks the driver in the way that BROKEN_DRIVER names. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for RTLD_NEXT */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_broken_by(const char *way)
{
    const char *chosen = getenv("BROKEN_DRIVER");
    return chosen && strcmp(chosen, way) == 0;
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t bytes, void *host, cl_uint wait_count, const cl_event *wait_list,
                           cl_event *event)
{
    __typeof__(clEnqueueReadBuffer) *real;
    *(void **)&real = dlsym(RTLD_NEXT, __func__);
    size_t lost = is_broken_by("short-reads") && bytes > 100 ? 8 : 0;
    return real(queue, buffer, blocking, offset, bytes - lost, host, wait_count, wait_list, event);
}

/* Loses the launches of kernels whose source has the text in BROKEN_SOURCE. */
cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t *offset,
                              const size_t *global, const size_t *local, cl_uint wait_count,
                              const cl_event *wait_list, cl_event *event)
{
    __typeof__(clEnqueueNDRangeKernel) *real;
    *(void **)&real = dlsym(RTLD_NEXT, __func__);
    static char source[1 << 20];
    const char *mark = getenv("BROKEN_SOURCE");
    cl_program program;
    if (is_broken_by("lost-launches") && mark &&
        clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL) == CL_SUCCESS &&
        clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof source, source, NULL) == CL_SUCCESS &&
        strstr(source, mark))
        return clEnqueueMarkerWithWaitList(queue, wait_count, wait_list, event);
    return real(queue, kernel, axes, offset, global, local, wait_count, wait_list, event);
}

cl_int clBuildProgram(cl_program program, cl_uint device_count, const cl_device_id *devices,
                      const char *options, void(CL_CALLBACK *notify)(cl_program, void *), void *user)
{
    __typeof__(clBuildProgram) *real;
    *(void **)&real = dlsym(RTLD_NEXT, __func__);
    if (is_broken_by("lost-launches"))
        return real(program, device_count, devices, options, notify, user);
    if (is_broken_by("crash"))
        abort();
    if (is_broken_by("exit"))
        _exit(0);
    while (is_broken_by("hang"))
        pause();
    return CL_BUILD_PROGRAM_FAILURE;
}
