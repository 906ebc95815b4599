#include "codegen/tuning.h"

#include "base/vector.h"

#define CPU_DEFAULTS                                                                          \
    .vector_bytes = 64, .groups_per_unit = 16, .short_sum = 32, .scan_groups_per_unit = 16,   \
    .sort_groups_per_unit = 4, .short_row = 64, .widest_table = 1024, .tile_side_bytes = 512, \
    .totals_bytes = 16 << 10, .largest_cache = 32 << 20

/* Each work-item moves 16 bytes at once. */
#define GPU_DEFAULTS                                                                                  \
    .vector_bytes = 16, .short_sum = 4, .short_row = 16, .widest_table = 128, .tile_side_bytes = 256, \
    .mixed_strip = 8, .mixed_rows = 32, .shifted_row = 8, .product_tile_area = 128 * 256

static const evi_tuning tunings[] = {
    /* Tuned with PoCL 3.1 on two cores with AVX2, and checked with 7.1 and with Intel's runtime. */
    [EVI_FAMILY_CPU] = {CPU_DEFAULTS, .tile_bytes = 128 << 10, .product_block_rows = 384,
                        .product_row_bytes = 512, .product_depth = 256, .window_bytes = 256 << 10},

    /* Measured on an H100 and an H200. */
    [EVI_FAMILY_NVIDIA] = {GPU_DEFAULTS, .groups_per_unit = 32, .scan_groups_per_unit = 8,
                           .sort_groups_per_unit = 32, .tile_bytes = 16 << 10, .reduction_strip = 16,
                           .scan_strip = 32, .product_sums_bytes = 256, .window_bytes = 16 << 20},

    /* Unmeasured. A unit holds about as many work-items as NVIDIA's, but only 64 KB of local memory, which
     * has to serve several groups. A wavefront of 64 wants strips that wide. */
    [EVI_FAMILY_AMD_GPU] = {GPU_DEFAULTS, .groups_per_unit = 32, .scan_groups_per_unit = 16,
                            .sort_groups_per_unit = 32, .tile_bytes = 8 << 10, .reduction_strip = 16,
                            .scan_strip = 64, .product_sums_bytes = 128, .window_bytes = 256 << 20},

    /* Unmeasured. A unit is an Xe core, which holds about as many work-items as NVIDIA's, with 64 KB of local
     * memory or more. */
    [EVI_FAMILY_INTEL_GPU] = {GPU_DEFAULTS, .groups_per_unit = 32, .scan_groups_per_unit = 16,
                              .sort_groups_per_unit = 32, .tile_bytes = 8 << 10, .reduction_strip = 16,
                              .scan_strip = 32, .product_sums_bytes = 64, .window_bytes = 256 << 20},
};

const evi_tuning *evi_builtin_tuning(const evi_target *target)
{
    if (target->gpu_schedule == (target->family != EVI_FAMILY_CPU))
        return &tunings[target->family];
    /* A GPU sets private memory aside for every work-item that it could run. */
    static const evi_tuning cpu_schedule_on_a_gpu = {CPU_DEFAULTS, .tile_bytes = 32 << 10};
    return target->gpu_schedule ? &tunings[EVI_FAMILY_NVIDIA] : &cpu_schedule_on_a_gpu;
}

const evi_tuning *evi_tuning_of(const evi_target *target)
{
    return target->tuning ? target->tuning : evi_builtin_tuning(target);
}

bool evi_tuning_bypasses_caches(const evi_target *target, int64_t bytes)
{
    return bytes >= EVI_MIN(target->cache_bytes, evi_tuning_of(target)->largest_cache);
}
