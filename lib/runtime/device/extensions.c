#include "runtime/device/extensions.h"

#include "base/vector.h"

#include <string.h>

bool evi_cl_has_extension(cl_device_id device, const char *name)
{
    char list[16 << 10] = "";
    evi_cl_device_info(device, CL_DEVICE_EXTENSIONS, sizeof list - 1, list);
    const size_t length = strlen(name);
    for (const char *found = list; (found = strstr(found, name)); found += length)
        if (found[length] == ' ' || found[length] == '\0')
            return true;
    return false;
}

bool evi_cl_has_sub_groups_of(cl_device_id device, size_t width)
{
    size_t widths[16] = {0};
    evi_cl_device_info(device, EVI_SUB_GROUP_SIZES_INTEL, sizeof widths, widths);
    for (size_t i = 0; i < EVI_COUNT(widths); i++)
        if (widths[i] == width)
            return true;
    return false;
}
