#include "user/raw/markers.h"

#include <evcl/raw_kernel.h>

evcl_array evcl_local_memory(size_t bytes)
{
    return (evcl_array){.flags = EVI_MARKER_LOCAL, .private_.payload = {bytes}};
}

evcl_array evcl_by_value(const void *value, size_t bytes)
{
    return (evcl_array){.flags = EVI_MARKER_VALUE, .private_.payload = {bytes, (uintptr_t)value}};
}

evcl_array evcl_layout_of(evcl_array view)
{
    if (view.flags & (EVCL_ARRAY_FAILED | EVCL_ARRAY_NONE))
        return view;
    view.flags = EVI_MARKER_LAYOUT;
    view.private_ = (evcl_array){0}.private_;
    return view;
}

evcl_array evcl_sampler(evcl_sampler_filter filter, evcl_sampler_addressing addressing,
                        bool normalized_coordinates)
{
    return (evcl_array){.flags = EVI_MARKER_SAMPLER,
                        .private_.payload = {filter, addressing, normalized_coordinates}};
}

evcl_array evcl_normalized(evcl_array view)
{
    view.flags |= view.dtype ? EVI_MARKER_NORMALIZED : 0;
    return view;
}
