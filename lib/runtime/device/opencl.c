#include "runtime/device/opencl.h"

#include "base/vector.h"

#define NAMED(code) [-(code)] = #code

const char *evi_cl_code_name(cl_int code)
{
    static const char *const names[] = {
        NAMED(CL_DEVICE_NOT_FOUND),
        NAMED(CL_DEVICE_NOT_AVAILABLE),
        NAMED(CL_COMPILER_NOT_AVAILABLE),
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
        NAMED(CL_OUT_OF_RESOURCES),
        NAMED(CL_OUT_OF_HOST_MEMORY),
        NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
        NAMED(CL_BUILD_PROGRAM_FAILURE),
        NAMED(CL_MAP_FAILURE),
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        NAMED(CL_INVALID_VALUE),
        NAMED(CL_INVALID_PLATFORM),
        NAMED(CL_INVALID_DEVICE),
        NAMED(CL_INVALID_CONTEXT),
        NAMED(CL_INVALID_QUEUE_PROPERTIES),
        NAMED(CL_INVALID_COMMAND_QUEUE),
        NAMED(CL_INVALID_HOST_PTR),
        NAMED(CL_INVALID_MEM_OBJECT),
        NAMED(CL_INVALID_BINARY),
        NAMED(CL_INVALID_BUILD_OPTIONS),
        NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
        NAMED(CL_INVALID_KERNEL_NAME),
        NAMED(CL_INVALID_ARG_SIZE),
        NAMED(CL_INVALID_KERNEL_ARGS),
        NAMED(CL_INVALID_WORK_GROUP_SIZE),
        NAMED(CL_INVALID_EVENT_WAIT_LIST),
        NAMED(CL_INVALID_EVENT),
        NAMED(CL_INVALID_OPERATION),
        NAMED(CL_INVALID_BUFFER_SIZE),
        NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
    };
    return code < 0 && code > -(cl_int)EVI_COUNT(names) && names[-code] ? names[-code] : "an OpenCL error";
}

evcl_status evi_cl_status(cl_int code)
{
    bool memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
    return memory ? EVCL_ERROR_OUT_OF_MEMORY : EVCL_ERROR_DEVICE;
}

cl_int evi_cl_event_state(cl_event event)
{
    cl_int state, code;
    EVI_CL_INSIST(code, clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    return code == CL_SUCCESS ? state : code;
}

void evi_cl_complete(cl_event user_event)
{
    cl_int code;
    EVI_CL_INSIST(code, clSetUserEventStatus(user_event, CL_COMPLETE));
}

void evi_cl_flush(cl_command_queue queue)
{
    cl_int code;
    EVI_CL_INSIST(code, clFlush(queue));
}

cl_int evi_cl_finish(cl_command_queue queue)
{
    cl_int first = clFinish(queue), code;
    if (evi_cl_is_shortage(first))
        EVI_CL_INSIST(code, clFinish(queue));
    return first; /* which may be the only report of work that has failed */
}

void evi_cl_unmap(cl_command_queue queue, cl_mem buffer, void *host)
{
    cl_int code;
    EVI_CL_INSIST(code, clEnqueueUnmapMemObject(queue, buffer, host, 0, NULL, NULL));
}

cl_int evi_cl_device_info(cl_device_id device, cl_device_info name, size_t room, void *value)
{
    cl_int code;
    EVI_CL_INSIST(code, clGetDeviceInfo(device, name, room, value, NULL));
    return code;
}

uint64_t evi_cl_device_number(cl_device_id device, cl_device_info name)
{
    uint64_t value = 0;
    return evi_cl_device_info(device, name, sizeof value, &value) == CL_SUCCESS ? value : 0;
}
