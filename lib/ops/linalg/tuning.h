/* CLBlast's parameters for the devices that its own tables serve badly. */
#ifndef EVI_TUNING_H
#define EVI_TUNING_H

#include "runtime/device/context.h"

/* Call it once for a device and a dtype, before their first product. It may wait for `queue`, which must be
 * idle and in order. */
cl_int evi_clblast_tune(const evi_context *context, cl_command_queue queue, evcl_dtype dtype);

/* The terms to sum in one call. CLBlast adds all of k in one chain, which drifts, and overflows a CPU's
 * nearer caches. */
int64_t evi_clblast_depth(const evi_context *context);

#endif
