#include "runtime/device/limits.h"

#include "base/text.h"
#include "base/vector.h"
#include "runtime/device/settings.h"

bool evi_device_limit_groups(evi_device *device, evi_error *error)
{
    uint64_t largest = UINT64_MAX;
    if (!evi_setting_number(&largest, "EVCL_LARGEST_GROUP", error))
        return false;
    if (!largest)
        return evi_fail(error, EVCL_ERROR_ARGUMENT,
                        "EVCL_LARGEST_GROUP is 0, but a work-group has at least 1 work-item");
    while ((uint64_t)device->target.gpu_group > largest)
        device->target.gpu_group /= 2;
    return true;
}

bool evi_device_limit_polls(evi_device *device, evi_error *error)
{
    /* It can only lower the limit, so it never makes a device wait that is not known to allow it. */
    uint64_t polls = (uint64_t)device->target.look_back_polls;
    if (!evi_setting_number(&polls, "EVCL_SCAN_POLLS", error))
        return false;
    device->target.look_back_polls = (int)EVI_MIN(polls, (uint64_t)device->target.look_back_polls);
    return true;
}

int evi_device_lone_group(const evi_device *device)
{
    /* All of NVIDIA's allow 1024, but then leave too few registers for complex doubles. */
    bool unlimited =
        evi_contains_ignoring_case(device->info.platform, "NVIDIA") && device->target.gpu_group == 256;
    return unlimited ? 512 : device->target.gpu_group;
}
