#include "ops/elementwise/steps.h"

#include "operations.h"

evcl_array evi_either(evi_call *call, evcl_array condition, evcl_array x, evcl_array y)
{
    return evi_do(call, where, .in = {&condition, &x, &y});
}

evcl_array evi_in_dtype(evi_call *call, evcl_array x, evcl_dtype dtype)
{
    return x.dtype == dtype && !(x.flags & EVCL_ARRAY_WEAK)
               ? x
               : evi_do(call, astype, .in = {&x}, .dtype = dtype);
}
