/* OpenCL's header, and its error codes as messages. */
#ifndef EVI_OPENCL_H
#define EVI_OPENCL_H

#include "base/error.h"

#include <evcl/interop.h>

const char *evi_cl_code_name(cl_int code);

/* The status that stands for a failure code. */
evcl_status evi_cl_status(cl_int code);

/* True for CL_SUCCESS; otherwise sets the error, naming the OpenCL function. */
static inline bool evi_cl_check(evi_error *error, const char *function, cl_int code)
{
    return code == CL_SUCCESS || evi_fail(error, evi_cl_status(code), "%s failed with %s (%d)", function,
                                          evi_cl_code_name(code), code);
}

/* Positive while the command is pending, CL_COMPLETE, or a negative failure code. */
cl_int evi_cl_event_state(cl_event event);

/* Whether the driver has run out of something, rather than been asked for something wrong. */
static inline bool evi_cl_is_shortage(cl_int code)
{
    return code == CL_OUT_OF_HOST_MEMORY || code == CL_OUT_OF_RESOURCES ||
           code == CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

/* Sets `code` to the result of a call that nothing can stand in for and nobody can be told about. The call is
 * repeated a few times while the driver reports a shortage, which may be a passing one. */
#define EVI_CL_INSIST(code, call)                                                \
    for (int attempts = 1; evi_cl_is_shortage((code) = (call)) && attempts < 4;) \
    attempts++

/* These insist. */
void evi_cl_complete(cl_event user_event);
void evi_cl_flush(cl_command_queue queue);
cl_int evi_cl_finish(cl_command_queue queue);
void evi_cl_unmap(cl_command_queue queue, cl_mem buffer, void *host);
cl_int evi_cl_device_info(cl_device_id device, cl_device_info name, size_t room, void *value);

/* An integer property of any width; 0 if the driver does not have it. */
uint64_t evi_cl_device_number(cl_device_id device, cl_device_info name);

#endif
