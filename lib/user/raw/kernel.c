#include "user/raw/kernel.h"

#include "base/params.h"
#include "runtime/device/context.h"

#include <stdlib.h>

static void release(evi_context *context, evi_object *object)
{
    (void)context;
    evi_raw_kernel *kernel = (evi_raw_kernel *)object;
    evi_raw_source_free(&kernel->source);
    free(kernel);
}

const evi_object_kind evi_raw_kernel_kind = {"the kernel", release};

static bool query_limits(evi_raw_kernel *kernel, cl_device_id device, evi_error *error)
{
    size_t largest = 0, multiple = 0, extents[16] = {0};
    cl_ulong local_bytes = 0;
    cl_kernel cl = kernel->program->kernel;
    cl_int code =
        clGetKernelWorkGroupInfo(cl, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof largest, &largest, NULL);
    if (code == CL_SUCCESS)
        code = clGetKernelWorkGroupInfo(cl, device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
                                        sizeof multiple, &multiple, NULL);
    if (code == CL_SUCCESS)
        code = clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof extents, extents, NULL);
    if (code == CL_SUCCESS)
        code = clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes, NULL);
    uint64_t own = evi_signature_of(kernel->program)->own_local_bytes;
    if (code == CL_SUCCESS && own > local_bytes)
        return evi_fail(error, EVCL_ERROR_UNSUPPORTED,
                        "the kernel declares %zu bytes of local memory, and the device has %zu", (size_t)own,
                        (size_t)local_bytes);
    kernel->info = (evcl_raw_kernel_info){sizeof kernel->info, (int64_t)largest,
                                          (int64_t)EVI_MIN(multiple, largest), (int64_t)(local_bytes - own)};
    memcpy(kernel->largest_extents, extents, sizeof kernel->largest_extents);
    return evi_cl_check(error, "asking for the kernel's limits", code);
}

static evcl_raw_kernel *create(evi_context *context, const char *source, const char *name,
                               const evcl_raw_kernel_params *params, evi_error *error)
{
    evi_raw_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel) {
        evi_error_set_host_memory(error);
        return NULL;
    }
    evi_context_unlock(context);
    bool prepared = evi_raw_source_prepare(&kernel->source, context, source, name, params, error);
    evi_context_lock(context);
    kernel->program = prepared ? evi_raw_program_get(context, &kernel->source, false, error) : NULL;
    if (kernel->program && query_limits(kernel, context->device.id, error))
        return evi_object_add(context, &kernel->object, &evi_raw_kernel_kind, error);
    release(context, &kernel->object);
    return NULL;
}

evcl_status evcl_raw_kernel_create(evcl_raw_kernel **kernel, evcl_context *ctx, const char *source,
                                   const char *name, const evcl_raw_kernel_params *params)
{
    evi_error error = {.operation = __func__};
    evcl_raw_kernel_params own;
    if (kernel)
        *kernel = NULL;
    if (!kernel || !source || !name) {
        evi_error_set(&error, EVCL_ERROR_ARGUMENT, "%s is NULL",
                      !kernel   ? "kernel"
                      : !source ? "source"
                                : "name");
        return evi_error_report(&error);
    }
    evi_context *context =
        evi_params_read(&own, sizeof own, params, &error) ? evi_context_enter(evi_id_of(ctx), &error) : NULL;
    if (context) {
        *kernel = create(context, source, name, &own, &error);
        evi_context_leave(context);
    }
    return evi_error_report(&error);
}

void evcl_raw_kernel_destroy(evcl_raw_kernel *kernel)
{
    evi_object_destroy(kernel, &evi_raw_kernel_kind);
}

evcl_status evcl_raw_kernel_describe(const evcl_raw_kernel *kernel, evcl_raw_kernel_info *info)
{
    evi_error error = {.operation = __func__};
    if (!kernel)
        evi_error_set(&error, EVCL_ERROR_ARGUMENT, "the kernel is NULL");
    evi_context *context = kernel ? evi_context_enter(evi_object_context_id(kernel), &error) : NULL;
    if (context) {
        evi_raw_kernel *found = evi_object_use(context, kernel, &evi_raw_kernel_kind, &error);
        if (found)
            evi_params_write(info, &found->info, sizeof found->info, &error);
        evi_object_drop(context, found);
        evi_context_leave(context);
    }
    return evi_error_report(&error);
}
