#include "ops/linalg/product.h"

#include "launch/reducer.h"

bool evi_product_begin(evi_product *product, evi_call *call, const evcl_array *x, const evcl_array *y,
                       evcl_dtype dtype)
{
    evi_reducer reducer = {.kind = EVI_REDUCE_DOT};
    *product = (evi_product){.call = call};
    if (!evi_call_input(call, "x", x, &product->x) || !evi_call_input(call, "y", y, &product->y) ||
        !evi_reducer_resolve(&reducer, call, x, y, dtype, 0))
        return false;
    product->dtype = reducer.result;
    return true;
}
