/* The checks that all products share. */
#ifndef EVI_LINALG_PRODUCT_H
#define EVI_LINALG_PRODUCT_H

#include "launch/product.h"

/* Checks the two inputs and sets all but `out`, with no maps. `dtype` is that of params. */
bool evi_product_begin(evi_product *product, evi_call *call, const evcl_array *x, const evcl_array *y,
                       evcl_dtype dtype);

#endif
