/* The operations of <evcl/shaping.h>, between a call's begin and its end. */
#ifndef EVI_SHAPING_H
#define EVI_SHAPING_H

#include "runtime/submit/call.h"

#include <evcl/shaping.h>

bool evi_plan_concat(evi_call *call, const evcl_arguments *arrays, const evcl_concat_params *params);
bool evi_plan_stack(evi_call *call, const evcl_arguments *arrays, const evcl_stack_params *params);
bool evi_plan_meshgrid(evi_call *call, evcl_array *outs, const evcl_arguments *vectors,
                       const evcl_meshgrid_params *params);

bool evi_plan_tile(evi_call *call, const evcl_array *x, const evcl_shape *repetitions);
bool evi_plan_repeat(evi_call *call, const evcl_array *x, const evcl_array *repeats,
                     const evcl_repeat_params *params);
bool evi_plan_repeat_bounded(evi_call *call, evcl_array *count, const evcl_array *x,
                             const evcl_array *repeats, const evcl_repeat_params *params);

/* Makes the call's result x with `times[axis]` copies of each axis: of it whole, or of each of its elements.
 */
bool evi_replicate(evi_call *call, const evi_operand *x, const int64_t *times, bool each_element);

bool evi_plan_roll(evi_call *call, const evcl_array *x, const evcl_shape *shifts,
                   const evcl_roll_params *params);
bool evi_plan_pad(evi_call *call, const evcl_array *x, const evcl_shape *before, const evcl_shape *after,
                  const evcl_pad_params *params);
bool evi_plan_triangle(evi_call *call, const evcl_array *x, bool upper, const evcl_tril_params *params);

#endif
