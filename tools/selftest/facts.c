#include "facts.h"

#include "../os/system.h"
#include "check.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#ifdef __clang__
#define COMPILER "clang " __clang_version__
#else
#define COMPILER "gcc " __VERSION__
#endif

/* Only the variables of evcl and of drivers, since the report is meant to be published. */
static bool is_setting(const char *variable)
{
    static const char *const prefixes[] = {"EVCL_",         "OCL_ICD_",    "POCL_", "RUSTICL_",
                                           "AMD_OCL_",      "GPU_MAX_",    "IGC_",  "CL_CONFIG_",
                                           "HSA_OVERRIDE_", "CUDA_DEVICE_"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncmp(variable, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

void print_host_facts(void)
{
    printf("evcl        %s, built by %s\n", evcl_version(), COMPILER);
    printf("system      ");
    print_system_name();
    putchar('\n');
    for (char **variable = environment_entries(); *variable; variable++)
        if (is_setting(*variable))
            printf("setting     %s\n", *variable);
}

static uint64_t number(cl_device_info name)
{
    uint64_t value = 0;
    clGetDeviceInfo(evcl_context_cl_device(ctx), name, sizeof value, &value, NULL);
    return value;
}

static const char *text(cl_device_info name)
{
    size_t bytes = 0;
    clGetDeviceInfo(evcl_context_cl_device(ctx), name, 0, NULL, &bytes);
    char *value = scratch(1, bytes + 1);
    clGetDeviceInfo(evcl_context_cl_device(ctx), name, bytes, value, NULL);
    return value;
}

static const char *yes_or_no(uint64_t condition)
{
    return condition ? "yes" : "no";
}

void print_device_facts(void)
{
    evcl_device_info info = {.size = sizeof info};
    must_succeed(evcl_context_device(ctx, &info));
    printf("device      %s (%s)\n", info.name, info.vendor);
    printf("driver      %s, %s\n", info.platform, info.driver);
    printf("versions    %s; %s\n", text(CL_DEVICE_VERSION), text(CL_DEVICE_OPENCL_C_VERSION));
    printf("compute     %d units, work-groups up to %" PRIu64 ", %s schedule\n", info.compute_units,
           number(CL_DEVICE_MAX_WORK_GROUP_SIZE),
           evcl_context_schedule(ctx) == EVCL_SCHEDULE_GPU ? "GPU" : "CPU");
    printf("memory      %" PRIu64 " MiB, buffers up to %" PRIu64 " MiB, %" PRIu64
           " KiB local, shared with the host: %s\n",
           info.memory_bytes >> 20, info.largest_buffer_bytes >> 20, number(CL_DEVICE_LOCAL_MEM_SIZE) >> 10,
           yes_or_no(info.shares_host_memory));
    printf("features    doubles: %s, images: %s, out-of-order queues: %s, float32 subnormals: %s, float32 "
           "config: 0x%" PRIx64 "\n",
           yes_or_no(info.has_float64), yes_or_no(number(CL_DEVICE_IMAGE_SUPPORT)),
           yes_or_no(number(CL_DEVICE_QUEUE_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
           yes_or_no(number(CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_DENORM), number(CL_DEVICE_SINGLE_FP_CONFIG));
    printf("extensions  %s\n", text(CL_DEVICE_EXTENSIONS));
}
