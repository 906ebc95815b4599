#ifndef EVI_WEIGHTS_H
#define EVI_WEIGHTS_H

#include "ops/operation.h"

/* Weights that have the shape of x, or the lengths of the listed axes in their order, as an array that
 * broadcasts to x. The axes must be valid. */
evcl_array evi_weights_along(evi_call *call, const evcl_array *given, const evcl_array *x,
                             const evcl_axes *axes);

#endif
