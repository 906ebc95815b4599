#include "runtime/device/device.h"

#include "base/os.h"
#include "base/text.h"
#include "base/vector.h"
#include "runtime/device/extensions.h"
#include "runtime/device/matrix_units.h"
#include "runtime/device/units.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_NAME = 4096
};

static void keep_name(char kept[256], char *name, cl_int code)
{
    name[code == CL_SUCCESS ? LONGEST_NAME - 1 : 0] = '\0';
    name += strspn(name, " ");
    size_t length = strnlen(name, 255);
    while (length && name[length - 1] == ' ')
        length--;
    memcpy(kept, name, length);
    kept[length] = '\0';
}

static void query_names(evi_device *device)
{
    char name[LONGEST_NAME] = "";
    evcl_device_info *info = &device->info;
    keep_name(info->name, name, evi_cl_device_info(device->id, CL_DEVICE_NAME, sizeof name, name));
    keep_name(info->vendor, name, evi_cl_device_info(device->id, CL_DEVICE_VENDOR, sizeof name, name));
    keep_name(info->driver, name, evi_cl_device_info(device->id, CL_DRIVER_VERSION, sizeof name, name));
    cl_int code;
    EVI_CL_INSIST(code, clGetPlatformInfo(device->platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
    keep_name(info->platform, name, code);
    EVI_CL_INSIST(code, clGetPlatformInfo(device->platform, CL_PLATFORM_VERSION, sizeof name, name, NULL));
    keep_name(device->platform_version, name, code);
}

static int gpu_group_size(cl_device_id id)
{
    size_t item_limits[16] = {1};
    evi_cl_device_info(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof item_limits, item_limits);
    uint64_t limit = EVI_MIN(evi_cl_device_number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE), item_limits[0]);
    int size = 256;
    while (size > 1 && (uint64_t)size > limit)
        size /= 2;
    return size;
}

static evi_family family_of(const evi_device *device)
{
    enum {
        AMD_VENDOR_ID = 0x1002,
        INTEL_VENDOR_ID = 0x8086
    };
    if (device->info.type == EVCL_DEVICE_CPU)
        return EVI_FAMILY_CPU;
    uint64_t vendor = evi_cl_device_number(device->id, CL_DEVICE_VENDOR_ID);
    return vendor == AMD_VENDOR_ID     ? EVI_FAMILY_AMD_GPU
           : vendor == INTEL_VENDOR_ID ? EVI_FAMILY_INTEL_GPU
                                       : EVI_FAMILY_NVIDIA;
}

static void choose_workarounds(evi_device *device)
{
    cl_device_id id = device->id;
    bool cpu = device->info.type == EVCL_DEVICE_CPU;
    bool pocl = evi_contains_ignoring_case(device->info.platform, EVI_POCL_NAME);
    bool nvidia = evi_contains_ignoring_case(device->info.platform, "NVIDIA");
    bool intel = evi_contains_ignoring_case(device->info.platform, "Intel");
    long release = strtol(device->info.driver, NULL, 10);
    bool threaded = strncmp(device->info.name, "pthread-", 8) == 0 ||
                    (strncmp(device->info.name, "cpu-", 4) == 0 && !strstr(device->info.name, "minimal"));
    device->quirks = (evi_quirks){
        .has_fragile_cache = pocl,
        .prints_diagnostics = pocl,
        .compiles_for_each_group = pocl,
        .hides_images = pocl,
        .groups_live_on_stack = pocl,
        .overlaps_out_of_order =
            cpu && !intel &&
            (evi_cl_device_number(id, CL_DEVICE_QUEUE_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
        .compiles_at_launch = pocl,
        .widest_launch = pocl ? 1 << 15 : 1 << 30,
        .transfers_block = nvidia,
        .reads_uploads_early = !cpu,
        .gated_transfers_abort = intel && !cpu,
        .large_buffers_on_request =
            intel && device->info.type == EVCL_DEVICE_GPU && device->info.memory_bytes > UINT64_C(4) << 30,
        .flushes_stall = !cpu && evi_contains_ignoring_case(device->info.platform, "AMD"),
        .failures_stick = nvidia || (pocl && cpu),
        .understates_groups = nvidia,
        .lacks_destructors = evi_os_is_wine(),
        .buffers_in_host_pages = cpu && device->info.shares_host_memory && !evi_os_is_wine(),
        .computes_in_host_pages = cpu && device->info.shares_host_memory && (pocl || intel),
        .repeats_local_loads = pocl && cpu && release >= 7,
        .mistranslates_guards = pocl && cpu,
        .confuses_widths = pocl && threaded && release >= 3 && release <= 5,
        .loads_idle_launches = pocl && threaded && release == 3,
    };
    device->target = (evi_target){
        .family = family_of(device),
        .gpu_schedule = !cpu,
        .doubles = device->info.has_float64,
        .clang_vectors = pocl && cpu,
        .guard_vector_math = pocl || cpu,
        .own_math = cpu && (evi_cl_device_number(id, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_FMA),
        .slow_barriers = cpu,
        .gpu_group = gpu_group_size(id),
        .look_back_polls = nvidia ? 1 << 16 : 0,
        .register_bytes =
            cpu ? (int)EVI_MIN(evi_cl_device_number(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT), 16) * 4 : 16,
        .cache_bytes = (int64_t)EVI_MAX(evi_cl_device_number(id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE), 1 << 20),
    };
}

static evi_registers registers_of(const evi_device *device)
{
    if (device->target.family != EVI_FAMILY_INTEL_GPU)
        return EVI_REGISTERS_ENOUGH;
    return device->target.matrix_units ? EVI_REGISTERS_ON_REQUEST : EVI_REGISTERS_FEW;
}

static const char *find_defect(const evcl_device_info *info)
{
    if (!evi_contains_ignoring_case(info->platform, "rusticl"))
        return NULL;
    if (strtol(info->driver, NULL, 10) < 23)
        return "Mesa's rusticl before 23 compiles integer comparisons and structs wrongly; update Mesa, or "
               "use another driver, such as PoCL";
    return info->type == EVCL_DEVICE_CPU || evi_contains_ignoring_case(info->name, "llvmpipe")
               ? "the CPU device of Mesa's rusticl ends long loops early, without an error; use PoCL instead"
               : NULL;
}

bool evi_device_check_trusted(const evi_device *device, evi_error *error)
{
    return !device->defect ||
           evi_fail(error, EVCL_ERROR_UNSUPPORTED, "%s, with driver %s, gives wrong results: %s",
                    device->info.name, device->info.driver, device->defect);
}

bool evi_device_query(cl_device_id id, evi_device *device, evi_error *error)
{
    *device = (evi_device){.id = id, .info.size = sizeof device->info};
    if (!evi_cl_check(error, "clGetDeviceInfo",
                      evi_cl_device_info(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &device->platform)))
        return false;
    query_names(device);
    evcl_device_info *info = &device->info;
    uint64_t type = evi_cl_device_number(id, CL_DEVICE_TYPE);
    info->type = type & CL_DEVICE_TYPE_GPU   ? EVCL_DEVICE_GPU
                 : type & CL_DEVICE_TYPE_CPU ? EVCL_DEVICE_CPU
                                             : EVCL_DEVICE_OTHER;
    info->compute_units = (int)EVI_MAX(evi_cl_device_number(id, CL_DEVICE_MAX_COMPUTE_UNITS), 1);
    info->has_float64 = evi_cl_device_number(id, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
    info->shares_host_memory = evi_cl_device_number(id, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
    info->memory_bytes = evi_cl_device_number(id, CL_DEVICE_GLOBAL_MEM_SIZE);
    info->largest_buffer_bytes = evi_cl_device_number(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    device->megahertz = EVI_MAX(evi_cl_device_number(id, CL_DEVICE_MAX_CLOCK_FREQUENCY), 1);
    device->largest_arguments = evi_cl_device_number(id, CL_DEVICE_MAX_PARAMETER_SIZE);
    device->rounds_division_correctly =
        evi_cl_device_number(id, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    device->usable = evi_cl_device_number(id, CL_DEVICE_AVAILABLE) &&
                     evi_cl_device_number(id, CL_DEVICE_COMPILER_AVAILABLE) &&
                     evi_cl_device_number(id, CL_DEVICE_ENDIAN_LITTLE);
    device->defect = find_defect(info);
    choose_workarounds(device);
    device->largest_plain_buffer = info->largest_buffer_bytes;
    if (device->quirks.large_buffers_on_request)
        info->largest_buffer_bytes = info->memory_bytes;
    device->lanes = evi_device_lanes(device);
    device->target.compute_units = evi_device_cores(device);
    device->target.matrix_units = evi_matrix_units_of(device);
    device->target.registers = registers_of(device);
    return true;
}

cl_mem_flags evi_device_buffer_flags(const evi_device *device, uint64_t bytes)
{
    bool large = device->quirks.large_buffers_on_request && bytes > device->largest_plain_buffer;
    return CL_MEM_READ_WRITE | (large ? EVI_MEM_ALLOW_UNRESTRICTED_SIZE_INTEL : 0);
}

bool evi_device_stop_repeating_loads(void)
{
    return evi_os_default_environment("POCL_PREGION_VALUE_REMAT", "0");
}
