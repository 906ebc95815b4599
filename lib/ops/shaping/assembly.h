/* A result that is put together by several copies. */
#ifndef EVI_ASSEMBLY_H
#define EVI_ASSEMBLY_H

#include "runtime/submit/call.h"

typedef struct evi_assembly {
    evi_operand output;
    evi_operand target; /* the output, or a temporary if that has another dtype or overlaps an input */
} evi_assembly;

bool evi_assembly_begin(evi_assembly *assembly, evi_call *call, evcl_dtype dtype, const evcl_shape *shape,
                        const evi_operand *inputs, size_t count);
bool evi_assembly_finish(const evi_assembly *assembly, evi_call *call);

static inline bool evi_fail_too_long(evi_call *call)
{
    return evi_fail(&call->error, EVCL_ERROR_SHAPE, "a length of the result overflows 64 bits");
}

#endif
