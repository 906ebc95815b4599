#include "ops/indexing/atomics.h"

#include <stdlib.h>

#define WIDE_ATOMICS "cl_khr_int64_base_atomics"

bool evi_check_atomic_add(evi_call *call, evcl_dtype dtype)
{
    if (!evi_dtype_needs_doubles(dtype))
        return true;
    cl_device_id device = call->context->device.id;
    size_t length = 0;
    if (!evi_cl_check(&call->error, "clGetDeviceInfo",
                      clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, 0, NULL, &length)))
        return false;
    char *extensions = calloc(length + 1, 1);
    if (!extensions)
        return evi_fail_host_memory(&call->error);
    evi_cl_check(&call->error, "clGetDeviceInfo",
                 evi_cl_device_info(device, CL_DEVICE_EXTENSIONS, length, extensions));
    bool found = strstr(extensions, WIDE_ATOMICS);
    free(extensions);
    return found || evi_fail(&call->error, EVCL_ERROR_UNSUPPORTED,
                             "adding %s from many work-items needs " WIDE_ATOMICS ", which the device lacks",
                             evcl_dtype_name(dtype));
}
