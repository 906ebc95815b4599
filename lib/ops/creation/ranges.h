/* All of evcl_arange(), evcl_linspace() and evcl_eye() between a call's begin and its end. */
#ifndef EVI_RANGES_H
#define EVI_RANGES_H

#include "runtime/submit/call.h"

bool evi_plan_arange(evi_call *call, evcl_dtype dtype, const evcl_array *start, const evcl_array *stop,
                     const evcl_array *step);
bool evi_plan_linspace(evi_call *call, evcl_dtype dtype, const evcl_array *start, const evcl_array *stop,
                       int64_t count, bool endpoint);
bool evi_plan_eye(evi_call *call, evcl_dtype dtype, int64_t rows, int64_t columns, int64_t diagonal);

#endif
