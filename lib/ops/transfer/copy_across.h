/* Copies and conversions whose source is of another context. */
#ifndef EVI_COPY_ACROSS_H
#define EVI_COPY_ACROSS_H

#include "runtime/submit/call.h"

/* Whether the call is well so far, and the array claims to be of another context that is alive. */
bool evi_is_of_another_context(const evi_call *call, const evcl_array *array);

/* Ends the call as evi_produce() would have it, for such a source. The result has the source's dtype unless
 * `dtype` is given, and its shape unless `shape` is. */
evcl_event evi_call_end_with_copy_across(evi_call *call, evcl_dtype dtype, const evcl_shape *shape,
                                         const char *argument, const evcl_array *source,
                                         const evcl_wait_list *wait_for);

#endif
