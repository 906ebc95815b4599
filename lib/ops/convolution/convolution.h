/* The plans of <evcl/convolution.h>: each is all of its function between the call's begin and its end. */
#ifndef EVI_CONVOLUTION_H
#define EVI_CONVOLUTION_H

#include "runtime/submit/call.h"

#include <evcl/convolution.h>

/* Bits that say which of the four functions is meant. */
enum {
    EVI_CONVOLVE = 0,
    EVI_CORRELATE = 1,
    EVI_ADJOINT = 2
};

bool evi_plan_convolve(evi_call *call, int kind, const evcl_array *x, const evcl_array *kernel,
                       const evcl_convolve_params *params);
bool evi_plan_subsample(evi_call *call, const evcl_array *x, const evcl_shape *steps,
                        const evcl_subsample_params *params);
bool evi_plan_subsample_adjoint(evi_call *call, const evcl_array *y, const evcl_shape *shape,
                                const evcl_shape *steps, const evcl_subsample_params *params);

/* evcl_border in order, as expressions spell it. */
#define EVI_BORDER_NAMES "zero|clamp|symmetric|wrap|reflect"

bool evi_check_border(evi_call *call, evcl_border border);

/* All `ndim` axes: the batches in order, and then the `count` that are listed, by default the last ones. */
bool evi_order_listed_last(evi_call *call, const evcl_axes *listed, int count, int ndim, evcl_axes *order);

#endif
