/* Keeps the driver's contexts and built programs, and hands them out again once they have been released. So
 * the library goes through all its steps of compiling in every turn, and the driver only in the first. */
#ifndef TESTS_REUSE_H
#define TESTS_REUSE_H

#include "opencl_calls.h"

/* These stand for clCreateContext(), clCreateProgramWithSource() and clCreateProgramWithBinary(). */
cl_context reuse_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                         context_callback *callback, void *data, cl_int *code);
cl_program reuse_source(cl_context context, cl_uint count, const char **texts, const size_t *lengths,
                        cl_int *code);
cl_program reuse_binary(cl_context context, cl_uint count, const cl_device_id *devices, const size_t *lengths,
                        const unsigned char **binaries, cl_int *codes, cl_int *code);

bool is_built(cl_program program, const char *options);
void note_build(cl_program program, const char *options, bool built);

#endif
