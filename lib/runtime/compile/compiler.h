/* The steps between text, programs and the disk cache. Call them under evi_programs.compiling, and without
 * the context's lock. */
#ifndef EVI_COMPILER_H
#define EVI_COMPILER_H

#include "runtime/compile/programs.h"

/* What a program is built with. */
typedef struct evi_build {
    const char *options; /* all of them */
    const char *kernel_name;
    evi_cache_key key;
    int sm_90a_groups; /* if not 0, it is built as runtime/compile/sm_90a.h says */
    bool tentative;    /* only a shortage is an error, and a failure leaves no log */
} evi_build;

/* Gives the entry its program and its kernel, or neither. */
bool evi_compile(evi_context *context, evi_program *entry, const evi_build *build, const char *source,
                 evi_error *error);

/* The same from the disk cache, with the entry's notes. False for a miss. */
bool evi_compiler_load(evi_context *context, evi_program *entry, const evi_build *build);

void evi_compiler_store(const evi_context *context, const evi_program *entry, const evi_build *build);

/* The most work-items that the driver allows in a work-group of this kernel; SIZE_MAX if it does not say. */
size_t evi_compiler_largest_group(const evi_context *context, cl_kernel kernel);

/* Releases the entry's program, kernel and notes. */
void evi_compiler_discard(evi_program *entry);

/* Runs a kernel whose arguments are set on a queue of the compiler's own, and waits for it. */
cl_int evi_compiler_run(evi_context *context, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                        const size_t *global, const size_t *local);

#endif
