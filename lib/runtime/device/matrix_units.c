#include "runtime/device/matrix_units.h"

#include "base/text.h"
#include "runtime/device/extensions.h"
#include "runtime/device/settings.h"

#include <stdlib.h>
#include <string.h>

static evi_matrix_units of_nvidia(const evi_device *device)
{
    enum {
        FIRST_DRIVER_WITH_PTX_8 = 525
    };
    uint64_t major = evi_cl_device_number(device->id, EVI_COMPUTE_CAPABILITY_MAJOR_NV);
    bool recent = strtol(device->info.driver, NULL, 10) >= FIRST_DRIVER_WITH_PTX_8;
    return major == 9 && recent ? EVI_UNITS_HOPPER : major >= 8 ? EVI_UNITS_AMPERE : EVI_UNITS_NONE;
}

static evi_matrix_units of_intel(const evi_device *device)
{
    if (!evi_cl_has_extension(device->id, "cl_intel_subgroup_matrix_multiply_accumulate"))
        return EVI_UNITS_NONE;
    /* The units take the smallest sub-groups that the device has. */
    return evi_cl_has_sub_groups_of(device->id, 8) ? EVI_UNITS_XE : EVI_UNITS_XE2;
}

/* AMD's driver names a device by its instruction set. */
static evi_matrix_units of_amd(const evi_device *device)
{
    static const struct {
        const char *start;
        evi_matrix_units units;
    } sets[] = {{"gfx90a", EVI_UNITS_CDNA},
                {"gfx94", EVI_UNITS_CDNA},
                {"gfx95", EVI_UNITS_CDNA},
                {"gfx11", EVI_UNITS_RDNA3},
                {"gfx120", EVI_UNITS_RDNA4}};
    for (size_t i = 0; i < sizeof sets / sizeof *sets; i++)
        if (strncmp(device->info.name, sets[i].start, strlen(sets[i].start)) == 0)
            return sets[i].units;
    return EVI_UNITS_NONE;
}

evi_matrix_units evi_matrix_units_of(const evi_device *device)
{
    const char *platform = device->info.platform;
    if (device->info.type != EVCL_DEVICE_GPU)
        return EVI_UNITS_NONE;
    return evi_contains_ignoring_case(platform, "NVIDIA")  ? of_nvidia(device)
           : evi_contains_ignoring_case(platform, "Intel") ? of_intel(device)
           : evi_contains_ignoring_case(platform, "AMD")   ? of_amd(device)
                                                           : EVI_UNITS_NONE;
}

bool evi_choose_matrix_units(evi_device *device, evi_error *error)
{
    evi_target *target = &device->target;
    const evi_matrix_units own = target->matrix_units;
    int choice = 0;
    if (!evi_setting_choice(&choice, "", "EVCL_MATRIX_UNITS", "none|ampere|hopper|xe|xe2|cdna|rdna3|rdna4",
                            error))
        return false;
    const evi_matrix_units asked = choice ? (evi_matrix_units)(choice - 1) : own;
    bool has_them =
        asked == own || asked == EVI_UNITS_NONE || (asked == EVI_UNITS_AMPERE && own == EVI_UNITS_HOPPER);
    target->models_matrix_units = !has_them && device->info.type == EVCL_DEVICE_CPU;
    target->matrix_units = has_them || target->models_matrix_units ? asked : own;
    return true;
}
