/* What evcl uses of the vendors' extensions. Not every release of OpenCL's headers has the names. */
#ifndef EVI_EXTENSIONS_H
#define EVI_EXTENSIONS_H

#include "runtime/device/opencl.h"

enum {
    EVI_COMPUTE_CAPABILITY_MAJOR_NV = 0x4000,
    EVI_COMPUTE_CAPABILITY_MINOR_NV = 0x4001,
    EVI_WAVEFRONT_WIDTH_AMD = 0x4043,
    EVI_SUB_GROUP_SIZES_INTEL = 0x4108,
    EVI_MEM_ALLOW_UNRESTRICTED_SIZE_INTEL = 1 << 23
};

bool evi_cl_has_extension(cl_device_id device, const char *name);

/* Whether a kernel can ask for sub-groups of this width, as on Intel's devices. */
bool evi_cl_has_sub_groups_of(cl_device_id device, size_t width);

#endif
