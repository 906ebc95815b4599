/* Turns a kernel's structure into OpenCL C. */
#ifndef EVI_EMIT_H
#define EVI_EMIT_H

#include "base/text.h"
#include "codegen/kernel.h"
#include "codegen/target.h"

#define EVI_KERNEL_NAME "evcl_kernel"

/* A whole program: the device library for the dtypes in use, the body's functions, and the skeleton. */
void evi_emit_program(evi_text *source, const evi_target *target, const evi_kernel *kernel);

/* Just the functions that the skeleton calls. */
void evi_emit_functions(evi_text *source, const evi_kernel *kernel);

#endif
