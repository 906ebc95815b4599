#ifndef EVI_SORTING_H
#define EVI_SORTING_H

#include "runtime/submit/call.h"

#include <evcl/sorting.h>

/* Sorts as steps on operands of one shape, along their last axis. Outputs may overlap inputs, and have any
 * dtype. */
bool evi_sort(evi_call *call, const evi_operand *out, const evi_operand *x, bool descending);
bool evi_argsort(evi_call *call, const evi_operand *out, const evi_operand *x, bool descending);
bool evi_sort_by_key(evi_call *call, const evi_operand *sorted_keys, const evi_operand *sorted_values,
                     const evi_operand *keys, const evi_operand *values, bool descending);

#endif
