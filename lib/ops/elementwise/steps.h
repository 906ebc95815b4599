/* Shorthand for plans that lower to formulas. Arrays are as for evi_do(). */
#ifndef EVI_STEPS_H
#define EVI_STEPS_H

#include "ops/elementwise/elementwise.h"

static inline evcl_array evi_unary(evi_call *call, evi_op op, evcl_array x)
{
    return evi_result_of(call, evi_elementwise_operations[op], (evi_request){.in = {&x}});
}

static inline evcl_array evi_binary(evi_call *call, evi_op op, evcl_array x, evcl_array y)
{
    return evi_result_of(call, evi_elementwise_operations[op], (evi_request){.in = {&x, &y}});
}

evcl_array evi_either(evi_call *call, evcl_array condition, evcl_array x, evcl_array y);

/* x itself if it has that dtype and is not weak. */
evcl_array evi_in_dtype(evi_call *call, evcl_array x, evcl_dtype dtype);

#endif
