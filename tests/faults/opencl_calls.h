#ifndef TESTS_OPENCL_CALLS_H
#define TESTS_OPENCL_CALLS_H

#include "layer.h"

typedef void CL_CALLBACK context_callback(const char *, const void *, size_t, void *);
typedef void CL_CALLBACK program_callback(cl_program, void *);
typedef void CL_CALLBACK event_callback(cl_event, cl_int, void *);
typedef void CL_CALLBACK buffer_callback(cl_mem, void *);

/* Since the last call: whether anyone has read that a command failed on the device, and the number of
 * releases of what was not held. */
bool take_seen_failure(void);
int take_stray_releases(void);

#endif
