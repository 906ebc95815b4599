/* Limits of a device that only a few kernels come near. */
#ifndef EVI_LIMITS_H
#define EVI_LIMITS_H

#include "runtime/device/device.h"

/* Applies EVCL_LARGEST_GROUP. */
bool evi_device_limit_groups(evi_device *device, evi_error *error);

/* Applies EVCL_SCAN_POLLS. */
bool evi_device_limit_polls(evi_device *device, evi_error *error);

/* The size of a work-group that has a compute unit to itself: a power of two. */
int evi_device_lone_group(const evi_device *device);

#endif
