#include "runtime/device/units.h"

#include "base/text.h"
#include "base/vector.h"
#include "runtime/device/extensions.h"

#include <string.h>

enum {
    AMD_CORE_LANES = 64,
    INTEL_CORE_LANES = 128,
    UNKNOWN_UNIT_LANES = 32
};

static int lanes_of_nvidia(cl_device_id id)
{
    uint64_t major = evi_cl_device_number(id, EVI_COMPUTE_CAPABILITY_MAJOR_NV),
             minor = evi_cl_device_number(id, EVI_COMPUTE_CAPABILITY_MINOR_NV);
    return major == 7 || ((major == 6 || major == 8) && minor == 0) ? 64 : 128;
}

/* From gfx1010 on, AMD's own driver counts pairs of compute units. Mesa, with other names, does not. */
static int lanes_of_amd(const char *name)
{
    return strncmp(name, "gfx1", 4) == 0 ? 2 * AMD_CORE_LANES : AMD_CORE_LANES;
}

/* Intel's driver counts vector engines, which are as wide as the smallest sub-group. */
static int lanes_of_intel(cl_device_id id)
{
    return evi_cl_has_sub_groups_of(id, 16) && !evi_cl_has_sub_groups_of(id, 8) ? 16 : 8;
}

static int lanes_of_unit(const evi_device *device)
{
    switch (device->target.family) {
    case EVI_FAMILY_CPU:
        return 1;
    case EVI_FAMILY_AMD_GPU:
        return lanes_of_amd(device->info.name);
    case EVI_FAMILY_INTEL_GPU:
        return lanes_of_intel(device->id);
    default:
        return evi_contains_ignoring_case(device->info.vendor, "NVIDIA") ? lanes_of_nvidia(device->id)
                                                                         : UNKNOWN_UNIT_LANES;
    }
}

uint64_t evi_device_lanes(const evi_device *device)
{
    return (uint64_t)device->info.compute_units * (uint64_t)lanes_of_unit(device);
}

int evi_device_cores(const evi_device *device)
{
    switch (device->target.family) {
    case EVI_FAMILY_AMD_GPU:
        return (int)(device->lanes / AMD_CORE_LANES);
    case EVI_FAMILY_INTEL_GPU:
        return (int)EVI_MAX(device->lanes / INTEL_CORE_LANES, 1);
    default:
        return device->info.compute_units;
    }
}
