/* Copies and conversions, which other operations also use as steps. */
#ifndef EVI_COPY_H
#define EVI_COPY_H

#include "runtime/submit/call.h"

/* Broadcasts `from` into `to`, converting as evcl_astype() does. */
bool evi_copy(evi_call *call, const evi_operand *to, const evi_operand *from);

/* The same by way of `dtype`. */
bool evi_copy_as(evi_call *call, const evi_operand *to, const evi_operand *from, evcl_dtype dtype);

/* The call's output, for a result of this dtype and shape that is to be made from `source`. */
bool evi_output_for(evi_call *call, evcl_dtype dtype, const evcl_shape *shape, const char *argument,
                    const evcl_array *source, evi_operand *output);

/* `dtype` if it is given; else that of an existing output; else that of `model`, a checked array or NULL;
 * else the default float. */
evcl_dtype evi_creation_dtype(evi_call *call, evcl_dtype dtype, const evcl_array *model);

#endif
