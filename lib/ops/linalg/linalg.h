/* The checks that the matrix products share. */
#ifndef EVI_LINALG_H
#define EVI_LINALG_H

#include "ops/operation.h"

#include <evcl/linalg.h>

/* The shape of x @ y, which it refuses if they do not fit. */
bool evi_matmul_shape(const evcl_array *x, const evcl_array *y, evcl_shape *shape, evi_error *error);

/* Checks a product's two inputs, and turns the dtype of its params into that of its result. */
bool evi_product_inputs(evi_call *call, const evi_request *request, evi_operand factors[2],
                        evcl_dtype *dtype);

#endif
