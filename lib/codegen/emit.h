/* Turns a kernel's structure into OpenCL C. */
#ifndef EVI_EMIT_H
#define EVI_EMIT_H

#include "codegen/kernel.h"
#include "codegen/recipe.h"

/* Its source is the device library for the dtypes in use, the body's functions, and the skeleton. `kernel`
 * and `key` must stay where they are while it is used. */
evi_recipe evi_kernel_recipe(const evi_kernel *kernel, const evi_target *target, evi_kernel_key *key);

/* Just the functions that the skeleton calls. */
void evi_emit_functions(evi_text *source, const evi_kernel *kernel);

/* Those of a row kernel, and its skeleton. */
void evi_emit_rows(evi_text *source, const evi_target *target, const evi_kernel *kernel);

/* For a kernel with a skeleton of its own: the macros of its loop nest and streams, and the device library.
 */
void evi_emit_preamble(evi_text *source, const evi_target *target, const evi_kernel *kernel);

/* For the same. These functions take one value of dtype `given`, which the body sees as LEFT. The first
 * returns a node that needs only that and scalars. finish() and finish_single() write the outputs. */
void evi_emit_mapping(evi_text *source, const evi_kernel *kernel, const char *name, evcl_dtype given,
                      evi_ref result);
void evi_emit_finish(evi_text *source, const evi_kernel *kernel, evcl_dtype given);

/* A call node, as a statement; and the functions that such nodes call. */
void evi_emit_call(evi_text *source, const evi_kernel *kernel, int node, int lanes, bool has_count);
void evi_emit_callees(evi_text *source, const evi_kernel *kernel);

/* NULL if the kernel calls none. */
const evi_user_code *evi_user_code_of(const evi_kernel *kernel);

/* Ends the source of a kernel, with the user's code if it calls any. `start` is where that source began. */
void evi_emit_user_code(evi_text *source, size_t start, const evi_target *target, const evi_kernel *kernel);

#endif
