#ifndef EVI_INTERPOLATION_H
#define EVI_INTERPOLATION_H

#include "runtime/submit/call.h"

#include <evcl/interpolation.h>

/* Checks an input that may not be complex. */
bool evi_call_real_input(evi_call *call, const char *argument, const evcl_array *array, evi_operand *operand);

#endif
