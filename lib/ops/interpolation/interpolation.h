/* The plans of <evcl/interpolation.h>: each is all of its function between the call's begin and its end. */
#ifndef EVI_INTERPOLATION_H
#define EVI_INTERPOLATION_H

#include "runtime/submit/call.h"

#include <evcl/interpolation.h>

enum {
    EVI_MAX_SAMPLED_AXES = 3
};

bool evi_plan_interp(evi_call *call, const evcl_array *x, const evcl_array *xp, const evcl_array *fp,
                     const evcl_interp_params *params);

/* Bilinear for 2 coordinates, and trilinear for 3. */
bool evi_plan_sample(evi_call *call, const evcl_array *grid, const evcl_array *coordinates, int count,
                     const evcl_bilinear_params *params);

/* Checks an input that may not be complex. */
bool evi_call_real_input(evi_call *call, const char *argument, const evcl_array *array, evi_operand *operand);

#endif
