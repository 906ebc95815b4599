/* The operations of <evcl/indexing.h>, between a call's begin and its end. */
#ifndef EVI_INDEXING_H
#define EVI_INDEXING_H

#include "runtime/submit/call.h"

#include <evcl/indexing.h>

bool evi_plan_take(evi_call *call, const evcl_array *x, const evcl_array *indices,
                   const evcl_take_params *params);
bool evi_plan_take_along_axis(evi_call *call, const evcl_array *x, const evcl_array *indices,
                              const evcl_take_params *params);

bool evi_plan_put(evi_call *call, const evcl_array *indices, const evcl_array *values, bool along_axis,
                  const evcl_put_params *params);
bool evi_plan_scatter_add(evi_call *call, const evcl_array *indices, const evcl_array *values,
                          bool along_axis, const evcl_take_params *params);

bool evi_plan_bincount(evi_call *call, const evcl_array *x, const evcl_bincount_params *params);
bool evi_plan_bincount_bounded(evi_call *call, evcl_array *count, const evcl_array *x,
                               const evcl_bincount_params *params);
bool evi_plan_histogram(evi_call *call, evcl_array *edges, const evcl_array *x,
                        const evcl_histogram_params *params);

#endif
