/* What the compiler said about a failed build. */
#ifndef EVI_BUILD_LOG_H
#define EVI_BUILD_LOG_H

#include "runtime/device/opencl.h"

/* Keeps the log for evcl_build_log(), and sets an error that leads with its first errors. */
void evi_build_log_report(cl_program program, cl_device_id device, const char *source, cl_int code,
                          evi_error *error);

#endif
