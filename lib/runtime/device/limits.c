#include "runtime/device/limits.h"

#include "base/text.h"

int evi_device_lone_group(const evi_device *device)
{
    /* All of NVIDIA's allow 1024, but then leave too few registers for complex doubles. */
    return evi_contains_ignoring_case(device->info.platform, "NVIDIA") ? 512 : device->target.gpu_group;
}
