/* What a GPU's driver means by a compute unit, which differs by vendor and generation. */
#ifndef EVI_UNITS_H
#define EVI_UNITS_H

#include "runtime/device/device.h"

/* The float32 lanes of the whole device. A CPU counts one for each unit. */
uint64_t evi_device_lanes(const evi_device *device);

/* The units that schedules count: NVIDIA's multiprocessors, AMD's compute units and Intel's Xe cores. */
int evi_device_cores(const evi_device *device);

#endif
