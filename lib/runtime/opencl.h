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

#endif
