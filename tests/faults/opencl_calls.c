/* OpenCL's part of the layer. Releases are listed but never refused, since nothing could be done about it. */
#include "opencl_calls.h"

#include "reuse.h"

#include <stdatomic.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names */

static _Atomic(cl_event) doomed;
static _Atomic(cl_command_queue) doomed_queue; /* whose next event reports a launch that had none */
static atomic_bool doom_was_seen;
static atomic_int stray_releases;

static cl_int code_of_fault(need asked)
{
    return asked == DEVICE_MEMORY ? CL_MEM_OBJECT_ALLOCATION_FAILURE
           : fault_is_lasting()   ? CL_OUT_OF_HOST_MEMORY
                                  : CL_OUT_OF_RESOURCES;
}

static bool fails(const char *function, need asked, cl_int *code)
{
    bool refused = refuses(function, asked);
    if (refused && code)
        *code = code_of_fault(asked);
    return refused;
}

static cl_int note_command(cl_int code, cl_command_queue queue, const cl_event *event, const char *function)
{
    if (code != CL_SUCCESS || (!event && !strstr(function, "Kernel")))
        return code;
    const bool is_doomed = refuses("a command on the device", EXECUTION);
    if (!event) {
        if (is_doomed) {
            doomed_queue = queue;
            doom_was_seen = true; /* so the library has to report it */
        }
        return code;
    }
    note_taken(*event, function);
    cl_command_queue expected = queue;
    if (is_doomed ||
        (!strstr(function, "Marker") && atomic_compare_exchange_strong(&doomed_queue, &expected, NULL)))
        doomed = *event;
    return code;
}

bool take_seen_failure(void)
{
    return atomic_exchange(&doom_was_seen, false);
}

int take_stray_releases(void)
{
    return atomic_exchange(&stray_releases, 0);
}

#define LIST(...) __VA_ARGS__

#define WRAP_CALL(name, asked, parameters, arguments)                                  \
    WRAP(name, cl_int, LIST parameters)                                                \
    {                                                                                  \
        return refuses(#name, asked) ? code_of_fault(asked) : __real_##name arguments; \
    }

#define WRAP_QUERY(name, parameters, arguments)                                                           \
    WRAP_CALL(name, BOOKKEEPING, (LIST parameters, cl_uint what, size_t room, void *value, size_t *used), \
              (LIST arguments, what, room, value, used))

#define WRAP_CREATE(name, maker, type, asked, parameters, arguments)                \
    WRAP(name, type, LIST parameters, cl_int *code)                                 \
    {                                                                               \
        type made = fails(#name, asked, code) ? NULL : maker(LIST arguments, code); \
        note_taken(made, #name);                                                    \
        return made;                                                                \
    }

#define WRAP_NEW(name, type, asked, parameters, arguments) \
    WRAP_CREATE(name, __real_##name, type, asked, parameters, arguments)

#define WAITS cl_uint wait_count, const cl_event *waits, cl_event *event

/* A GPU that is full only says so when a command first uses a buffer. */
#define WRAP_ENQUEUE(name, parameters, arguments)                                                            \
    WRAP(name, cl_int, LIST parameters, WAITS)                                                               \
    {                                                                                                        \
        const need asked = strstr(#name, "Unmap") ? BOOKKEEPING : DRIVER;                                    \
        return refuses(#name, asked) ? code_of_fault(fault_is_lasting() ? DEVICE_MEMORY : asked)             \
                                     : note_command(__real_##name(LIST arguments, wait_count, waits, event), \
                                                    queue, event, #name);                                    \
    }

#define WRAP_RETAIN(name, type)                                                                         \
    WRAP(name, cl_int, type object)                                                                     \
    {                                                                                                   \
        cl_int code = refuses(#name, BOOKKEEPING) ? code_of_fault(BOOKKEEPING) : __real_##name(object); \
        note_taken(code == CL_SUCCESS ? object : NULL, #name);                                          \
        return code;                                                                                    \
    }

#define WRAP_RELEASE(name, type)                          \
    WRAP(name, cl_int, type object)                       \
    {                                                     \
        stray_releases += !note_returned(object);         \
        if ((void *)object == doomed && !is_held(object)) \
            doomed = NULL;                                \
        return __real_##name(object);                     \
    }

/* clang-format off */
WRAP_CALL(clGetPlatformIDs, BOOKKEEPING, (cl_uint room, cl_platform_id *ids, cl_uint *count), (room, ids,
    count))
WRAP_CALL(clGetDeviceIDs, BOOKKEEPING, (cl_platform_id platform, cl_device_type type, cl_uint room,
    cl_device_id *ids, cl_uint *count), (platform, type, room, ids, count))
WRAP_CALL(clGetSupportedImageFormats, BOOKKEEPING, (cl_context context, cl_mem_flags flags, cl_uint type,
    cl_uint room, cl_image_format *formats, cl_uint *count), (context, flags, type, room, formats, count))
WRAP_CALL(clFlush, BOOKKEEPING, (cl_command_queue queue), (queue))
WRAP_CALL(clWaitForEvents, BOOKKEEPING, (cl_uint count, const cl_event *events), (count, events))
WRAP_CALL(clSetUserEventStatus, BOOKKEEPING, (cl_event event, cl_int status), (event, status))
WRAP_CALL(clCreateSubDevices, DRIVER, (cl_device_id device, const cl_device_partition_property *how, cl_uint
    room, cl_device_id *parts, cl_uint *count), (device, how, room, parts, count))
WRAP_CALL(clSetEventCallback, DRIVER, (cl_event event, cl_int status, event_callback *callback, void *data),
    (event, status, callback, data))
WRAP_CALL(clSetKernelArg, DRIVER, (cl_kernel kernel, cl_uint index, size_t bytes, const void *value), (kernel,
    index, bytes, value))
WRAP_CALL(clSetMemObjectDestructorCallback, DRIVER, (cl_mem buffer, buffer_callback *callback, void *data),
    (buffer, callback, data))

WRAP_QUERY(clGetPlatformInfo, (cl_platform_id platform), (platform))
WRAP_QUERY(clGetDeviceInfo, (cl_device_id device), (device))
WRAP_QUERY(clGetContextInfo, (cl_context context), (context))
WRAP_QUERY(clGetCommandQueueInfo, (cl_command_queue queue), (queue))
WRAP_QUERY(clGetMemObjectInfo, (cl_mem buffer), (buffer))
WRAP_QUERY(clGetProgramInfo, (cl_program program), (program))
WRAP_QUERY(clGetProgramBuildInfo, (cl_program program, cl_device_id device), (program, device))
WRAP_QUERY(clGetKernelInfo, (cl_kernel kernel), (kernel))
WRAP_QUERY(clGetKernelArgInfo, (cl_kernel kernel, cl_uint index), (kernel, index))
WRAP_QUERY(clGetKernelWorkGroupInfo, (cl_kernel kernel, cl_device_id device), (kernel, device))
WRAP_QUERY(clGetEventProfilingInfo, (cl_event event), (event))

WRAP_CREATE(clCreateContext, reuse_context, cl_context, DRIVER, (const cl_context_properties *properties,
    cl_uint count, const cl_device_id *devices, context_callback *callback, void *data), (properties, count,
    devices, callback, data))
WRAP_CREATE(clCreateProgramWithSource, reuse_source, cl_program, DRIVER, (cl_context context, cl_uint count,
    const char **texts, const size_t *lengths), (context, count, texts, lengths))
WRAP_CREATE(clCreateProgramWithBinary, reuse_binary, cl_program, DRIVER, (cl_context context, cl_uint count,
    const cl_device_id *devices, const size_t *lengths, const unsigned char **binaries, cl_int *codes),
    (context, count, devices, lengths, binaries, codes))
WRAP_NEW(clCreateBuffer, cl_mem, DEVICE_MEMORY, (cl_context context, cl_mem_flags flags, size_t bytes, void
    *host), (context, flags, bytes, host))
WRAP_NEW(clCreateSubBuffer, cl_mem, DRIVER, (cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type,
    const void *region), (buffer, flags, type, region))
WRAP_NEW(clCreateImage, cl_mem, DEVICE_MEMORY, (cl_context context, cl_mem_flags flags, const cl_image_format
    *format, const cl_image_desc *sizes, void *host), (context, flags, format, sizes, host))
WRAP_NEW(clCreateCommandQueue, cl_command_queue, DRIVER, (cl_context context, cl_device_id device,
    cl_command_queue_properties properties), (context, device, properties))
WRAP_NEW(clCreateKernel, cl_kernel, DRIVER, (cl_program program, const char *name), (program, name))
WRAP_NEW(clCreateSampler, cl_sampler, DRIVER, (cl_context context, cl_bool normalized, cl_uint addressing,
    cl_uint filter), (context, normalized, addressing, filter))
WRAP_NEW(clCreateUserEvent, cl_event, DRIVER, (cl_context context), (context))

WRAP_ENQUEUE(clEnqueueBarrierWithWaitList, (cl_command_queue queue), (queue))
WRAP_ENQUEUE(clEnqueueMarkerWithWaitList, (cl_command_queue queue), (queue))
WRAP_ENQUEUE(clEnqueueNDRangeKernel, (cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t
    *offset, const size_t *global, const size_t *local), (queue, kernel, rank, offset, global, local))
WRAP_ENQUEUE(clEnqueueReadBuffer, (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
    size_t bytes, void *host), (queue, buffer, blocks, offset, bytes, host))
WRAP_ENQUEUE(clEnqueueWriteBuffer, (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
    size_t bytes, const void *host), (queue, buffer, blocks, offset, bytes, host))
WRAP_ENQUEUE(clEnqueueCopyBuffer, (cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t
    to_offset, size_t bytes), (queue, from, to, from_offset, to_offset, bytes))
WRAP_ENQUEUE(clEnqueueFillBuffer, (cl_command_queue queue, cl_mem buffer, const void *pattern, size_t period,
    size_t offset, size_t bytes), (queue, buffer, pattern, period, offset, bytes))
WRAP_ENQUEUE(clEnqueueCopyBufferToImage, (cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
    const size_t *origin, const size_t *region), (queue, buffer, image, offset, origin, region))
WRAP_ENQUEUE(clEnqueueCopyImageToBuffer, (cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t
    *origin, const size_t *region, size_t offset), (queue, image, buffer, origin, region, offset))
WRAP_ENQUEUE(clEnqueueUnmapMemObject, (cl_command_queue queue, cl_mem buffer, void *host), (queue, buffer,
    host))

WRAP_RETAIN(clRetainContext, cl_context)
WRAP_RETAIN(clRetainCommandQueue, cl_command_queue)
WRAP_RETAIN(clRetainMemObject, cl_mem)
WRAP_RETAIN(clRetainEvent, cl_event)
WRAP_RELEASE(clReleaseDevice, cl_device_id)
WRAP_RELEASE(clReleaseContext, cl_context)
WRAP_RELEASE(clReleaseCommandQueue, cl_command_queue)
WRAP_RELEASE(clReleaseMemObject, cl_mem)
WRAP_RELEASE(clReleaseEvent, cl_event)
WRAP_RELEASE(clReleaseProgram, cl_program)
WRAP_RELEASE(clReleaseKernel, cl_kernel)
WRAP_RELEASE(clReleaseSampler, cl_sampler)
/* clang-format on */

WRAP(clBuildProgram, cl_int, cl_program program, cl_uint count, const cl_device_id *devices,
     const char *options, program_callback *callback, void *data)
{
    if (refuses("clBuildProgram", DRIVER))
        return code_of_fault(DRIVER);
    if (is_built(program, options))
        return CL_SUCCESS;
    cl_int code = __real_clBuildProgram(program, count, devices, options, callback, data);
    note_build(program, options, code == CL_SUCCESS);
    return code;
}

WRAP(clEnqueueMapBuffer, void *, cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
     size_t offset, size_t bytes, WAITS, cl_int *code)
{
    if (fails("clEnqueueMapBuffer", DRIVER, code))
        return NULL;
    void *host = __real_clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, bytes, wait_count, waits,
                                           event, code);
    note_command(*code, queue, event, "clEnqueueMapBuffer");
    return host;
}

/* Compiling ends with an idle launch and this, which no event follows and no result depends on. */
WRAP(clFinish, cl_int, cl_command_queue queue)
{
    cl_command_queue expected = queue;
    if (atomic_compare_exchange_strong(&doomed_queue, &expected, NULL))
        doom_was_seen = false;
    return refuses("clFinish", BOOKKEEPING) ? code_of_fault(BOOKKEEPING) : __real_clFinish(queue);
}

WRAP(clGetEventInfo, cl_int, cl_event event, cl_event_info what, size_t room, void *value, size_t *used)
{
    if (refuses("clGetEventInfo", BOOKKEEPING))
        return code_of_fault(BOOKKEEPING);
    cl_int code = __real_clGetEventInfo(event, what, room, value, used);
    if (event == doomed && what == CL_EVENT_COMMAND_EXECUTION_STATUS && *(cl_int *)value == CL_COMPLETE) {
        *(cl_int *)value = CL_OUT_OF_RESOURCES;
        doom_was_seen = true;
    }
    return code;
}

/* NOLINTEND(bugprone-reserved-identifier) */
