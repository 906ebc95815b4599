/* What convolutions share with subsampling and interpolation. */
#ifndef EVI_CONVOLUTION_H
#define EVI_CONVOLUTION_H

#include "runtime/submit/call.h"

#include <evcl/convolution.h>

/* evcl_border in order, as expressions spell it. */
#define EVI_BORDER_NAMES "zero|clamp|symmetric|wrap|reflect"

bool evi_check_border(evi_call *call, evcl_border border);

/* All `ndim` axes: the batches in order, and then the `count` that are listed, by default the last ones. */
bool evi_order_listed_last(evi_call *call, const evcl_axes *listed, int count, int ndim, evcl_axes *order);

#endif
