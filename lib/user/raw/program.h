/* From a user's source to an entry of the program cache, whose notes are its evi_signature. */
#ifndef EVI_RAW_PROGRAM_H
#define EVI_RAW_PROGRAM_H

#include "runtime/compile/programs.h"
#include "user/raw/signature.h"

#include <evcl/raw_kernel.h>

/* All that decides a kernel. */
typedef struct evi_raw_source {
    evi_text library; /* the device library, or "" */
    evi_text text;    /* the options' definitions, and the source with its headers */
    evi_text options, name;
} evi_raw_source;

/* Fills a zeroed source, which must be freed whatever this returns. Call it without the context's lock. */
bool evi_raw_source_prepare(evi_raw_source *source, const evi_context *context, const char *text,
                            const char *name, const evcl_raw_kernel_params *params, evi_error *error);
void evi_raw_source_free(evi_raw_source *source);

/* As evi_programs_get(). A `twin` is the same kernel, but one that the driver takes for another. */
evi_program *evi_raw_program_get(evi_context *context, const evi_raw_source *source, bool twin,
                                 evi_error *error);

static inline const evi_signature *evi_signature_of(const evi_program *program)
{
    return program->notes;
}

#endif
