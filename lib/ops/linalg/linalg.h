/* The plans of the matrix products, which expressions also run as steps. */
#ifndef EVI_LINALG_H
#define EVI_LINALG_H

#include "runtime/submit/call.h"

#include <evcl/linalg.h>

/* The shape of x @ y, which it refuses if they do not fit. */
bool evi_matmul_shape(const evcl_array *x, const evcl_array *y, evcl_shape *shape, evi_error *error);

#endif
