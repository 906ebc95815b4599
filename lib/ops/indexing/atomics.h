#ifndef EVI_ATOMICS_H
#define EVI_ATOMICS_H

#include "runtime/submit/call.h"

/* Refuses a dtype that item/atomic_add.cl cannot add on this device. */
bool evi_check_atomic_add(evi_call *call, evcl_dtype dtype);

#endif
