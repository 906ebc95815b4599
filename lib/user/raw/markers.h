/* The arguments of evcl_raw_run() that are neither arrays nor scalars. They have no handle, so every other
 * function refuses them. */
#ifndef EVI_MARKERS_H
#define EVI_MARKERS_H

#include <evcl/array.h>

/* Bits of evcl_array.flags. */
enum {
    EVI_MARKER_LOCAL = 1 << 8,
    EVI_MARKER_VALUE = 1 << 9,
    EVI_MARKER_LAYOUT = 1 << 10,
    EVI_MARKER_SAMPLER = 1 << 11,
    EVI_MARKERS = EVI_MARKER_LOCAL | EVI_MARKER_VALUE | EVI_MARKER_LAYOUT | EVI_MARKER_SAMPLER,
    EVI_MARKER_NORMALIZED = 1 << 12 /* on what is still an array */
};

static inline size_t evi_marker_bytes(const evcl_array *marker)
{
    return marker->private_.payload[0];
}

static inline const void *evi_marker_value(const evcl_array *marker)
{
    return (const void *)(uintptr_t)marker->private_.payload[1]; /* NOLINT(performance-no-int-to-ptr) */
}

typedef struct evi_sampler_choice {
    uint64_t filter, addressing, normalized;
} evi_sampler_choice;

static inline evi_sampler_choice evi_marker_sampler(const evcl_array *marker)
{
    const uint64_t *payload = marker->private_.payload;
    return (evi_sampler_choice){payload[0], payload[1], payload[2]};
}

#endif
