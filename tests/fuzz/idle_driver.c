#include "idle_driver.h"

#include "support/check.h"

/* NOLINTBEGIN(misc-unused-parameters,readability-inconsistent-declaration-parameter-name) */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static const char *parameter_lines = "", *build_log = "";
static bool has_offsets; /* the latest program is a raw kernel with its added parameter */

void set_compiler_answers(const char *parameters, const char *log)
{
    parameter_lines = parameters;
    build_log = log;
}

/* Handles are only ever compared. */
static void *handle(cl_int *code)
{
    static char places[1 << 20];
    static size_t count;
    if (code)
        *code = CL_SUCCESS;
    return &places[count++ % sizeof places];
}

#define REPLY size_t room, void *value, size_t *used

static cl_int reply(const void *data, size_t bytes, REPLY)
{
    if (used)
        *used = bytes;
    if (value && room < bytes)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, data, bytes);
    return CL_SUCCESS;
}

/* In the width that was asked for, and padded with zeros: so 0 is also an empty text. */
static cl_int reply_number(uint64_t number, REPLY)
{
    if (value)
        memset(value, 0, room);
    return reply(&number, room < sizeof number ? room : sizeof number, room, value, used);
}

static cl_int reply_text(const char *text, size_t length, REPLY)
{
    cl_int code = reply(text, length + 1, room, value, used);
    if (value && code == CL_SUCCESS)
        ((char *)value)[length] = '\0';
    return code;
}

static uint64_t device_fact(cl_device_info what)
{
    switch (what) {
    case CL_DEVICE_TYPE:
        return CL_DEVICE_TYPE_GPU;
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        return 128;
    case CL_DEVICE_MAX_PARAMETER_SIZE:
        return 1024;
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return 32 << 10;
    case CL_DEVICE_GLOBAL_MEM_SIZE:
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return 64 << 20;
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_DOUBLE_FP_CONFIG:
        return 1;
    default:
        return 0;
    }
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, REPLY)
{
    static const size_t sides[] = {128, 128, 128};
    return what == CL_DEVICE_MAX_WORK_ITEM_SIZES ? reply(sides, sizeof sides, room, value, used)
                                                 : reply_number(device_fact(what), room, value, used);
}

/* The line of that parameter, or the end of the text. */
static const char *parameter_line(cl_uint index)
{
    const char *line = parameter_lines;
    for (; index && *line; index--)
        line += strcspn(line, "\n") + (strchr(line, '\n') != NULL);
    return line;
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info what, REPLY)
{
    cl_uint count = 0;
    while (*parameter_line(count))
        count++;
    return reply_number(count + has_offsets, room, value, used);
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info what, REPLY)
{
    const char *line = parameter_line(index), *type = line + (*line != '\n');
    const char *name = type + strcspn(type, " \n");
    if (what == CL_KERNEL_ARG_TYPE_NAME)
        return reply_text(type, (size_t)(name - type), room, value, used);
    name += *name == ' ';
    if (what == CL_KERNEL_ARG_NAME)
        return reply_text(name, strcspn(name, "\n"), room, value, used);
    uint64_t space = *line == 'g'   ? CL_KERNEL_ARG_ADDRESS_GLOBAL
                     : *line == 'c' ? CL_KERNEL_ARG_ADDRESS_CONSTANT
                     : *line == 'l' ? CL_KERNEL_ARG_ADDRESS_LOCAL
                                    : CL_KERNEL_ARG_ADDRESS_PRIVATE;
    return reply_number(what == CL_KERNEL_ARG_ADDRESS_QUALIFIER ? space : 0, room, value, used);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                     const size_t *lengths, cl_int *code)
{
    has_offsets = strstr(*texts, "evcl_offsets_t");
    return handle(code);
}

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *ids, cl_uint *count)
{
    *ids = handle(NULL);
    *count = 1;
    return CL_SUCCESS;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *ids,
                      cl_uint *count)
{
    return clGetPlatformIDs(room, (cl_platform_id *)ids, count);
}

static cl_int enqueued(cl_event *event)
{
    if (event)
        *event = handle(NULL);
    return CL_SUCCESS;
}

#define WAITS cl_uint wait_count, const cl_event *waits, cl_event *event

/* The library only maps pinned memory here, whose buffer no kernel reads. */
void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                         size_t offset, size_t bytes, cl_uint wait_count, const cl_event *wait_list,
                         cl_event *event, cl_int *code)
{
    void *host = malloc(bytes);
    *code = host ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    return host;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void *host, cl_uint wait_count,
                               const cl_event *wait_list, cl_event *event)
{
    free(host);
    return CL_SUCCESS;
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
                           void *host, WAITS)
{
    memset(host, 0, bytes);
    return enqueued(event);
}

#define ANSWER(name, answer, ...) \
    cl_int name(__VA_ARGS__)      \
    {                             \
        return answer;            \
    }
#define QUERY(name, number, ...) \
    ANSWER(name, reply_number(number, room, value, used), __VA_ARGS__, cl_uint what, REPLY)
#define ENQUEUE(name, ...) ANSWER(name, enqueued(event), __VA_ARGS__, WAITS)
#define ACCEPT(name, ...) ANSWER(name, CL_SUCCESS, __VA_ARGS__)
#define CREATE(name, type, ...)          \
    type name(__VA_ARGS__, cl_int *code) \
    {                                    \
        return handle(code);             \
    }

/* clang-format off */
ANSWER(clBuildProgram, *build_log ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS, cl_program program, cl_uint count,
    const cl_device_id *devices, const char *options, void(CL_CALLBACK *callback)(cl_program, void *), void *data)
ANSWER(clGetProgramBuildInfo, reply_text(build_log, strlen(build_log), room, value, used), cl_program program,
    cl_device_id device, cl_uint what, REPLY)
QUERY(clGetPlatformInfo, 0, cl_platform_id platform)
QUERY(clGetMemObjectInfo, 0, cl_mem buffer)
QUERY(clGetEventInfo, CL_COMPLETE, cl_event event)
ANSWER(clGetKernelWorkGroupInfo, what == CL_KERNEL_WORK_GROUP_SIZE
    ? clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, room, value, used) : reply_number(0, room, value, used),
    cl_kernel kernel, cl_device_id device, cl_uint what, REPLY)
CREATE(clCreateContext, cl_context, const cl_context_properties *properties, cl_uint count,
    const cl_device_id *devices, void(CL_CALLBACK *callback)(const char *, const void *, size_t, void *), void *data)
CREATE(clCreateCommandQueue, cl_command_queue, cl_context context, cl_device_id device, cl_bitfield properties)
CREATE(clCreateBuffer, cl_mem, cl_context context, cl_mem_flags flags, size_t bytes, void *host)
CREATE(clCreateKernel, cl_kernel, cl_program program, const char *name)
ENQUEUE(clEnqueueMarkerWithWaitList, cl_command_queue queue)
ENQUEUE(clEnqueueNDRangeKernel, cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
    const size_t *global, const size_t *local)
ENQUEUE(clEnqueueWriteBuffer, cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
    const void *host)
ACCEPT(clSetKernelArg, cl_kernel kernel, cl_uint index, size_t bytes, const void *value)
ACCEPT(clSetMemObjectDestructorCallback, cl_mem buffer, void(CL_CALLBACK *callback)(cl_mem, void *), void *data)
ACCEPT(clWaitForEvents, cl_uint count, const cl_event *events)
ACCEPT(clRetainEvent, cl_event event)
ACCEPT(clRetainCommandQueue, cl_command_queue queue)
ACCEPT(clFlush, cl_command_queue queue)
ACCEPT(clFinish, cl_command_queue queue)
ACCEPT(clRetainMemObject, cl_mem buffer)
ACCEPT(clReleaseMemObject, cl_mem buffer)
ACCEPT(clReleaseEvent, cl_event event)
ACCEPT(clReleaseKernel, cl_kernel kernel)
ACCEPT(clReleaseProgram, cl_program program)
ACCEPT(clReleaseCommandQueue, cl_command_queue queue)
ACCEPT(clReleaseContext, cl_context context)
/* clang-format on */

/* NOLINTEND(misc-unused-parameters,readability-inconsistent-declaration-parameter-name) */
