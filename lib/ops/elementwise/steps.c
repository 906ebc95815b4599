#include "ops/elementwise/steps.h"

#include "ir/promote.h"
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

evcl_dtype evi_real_dtype_for(evi_call *call, evi_promotion promotion, const evcl_array *x)
{
    if (evi_call_ok(call) && evi_dtype_is_complex(x->dtype))
        evi_error_set(&call->error, EVCL_ERROR_DTYPE, "not defined for %s", evcl_dtype_name(x->dtype));
    return evi_call_ok(call) ? evi_promote(promotion, &x, 1, call->context->default_float) : 0;
}
