/* Gives a context the tuning that is stored beside the kernel cache, and that its params ask for. */
#ifndef EVI_STORED_TUNING_H
#define EVI_STORED_TUNING_H

#include "runtime/device/context.h"

/* Once the schedule and the cache are settled. */
bool evi_tuning_configure(evi_context *context, const evcl_context_params *params, evi_error *error);

#endif
