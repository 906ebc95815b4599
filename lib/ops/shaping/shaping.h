#ifndef EVI_SHAPING_H
#define EVI_SHAPING_H

#include "runtime/submit/call.h"

#include <evcl/shaping.h>

/* Makes the call's result x with `times[axis]` copies of each axis: of it whole, or of each of its elements.
 * For plans that lower. */
bool evi_replicate(evi_call *call, const evi_operand *x, const int64_t *times, bool each_element);

#endif
