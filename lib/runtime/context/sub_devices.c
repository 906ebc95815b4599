/* Contexts on the parts of a device. */
#include "base/params.h"
#include "runtime/device/context.h"

#include <stdlib.h>

/* PoCL's contexts and queues do not retain a sub-device, and its threads may release a queue after we have.
 * So each way of splitting a device is made once, and kept for as long as the process lives. */
typedef struct partition {
    struct partition *next;
    cl_device_id whole;
    int count;
    cl_device_id parts[];
} partition;

static bool can_split_equally(const evi_device *device)
{
    cl_device_partition_property kinds[16] = {0};
    evi_cl_device_info(device->id, CL_DEVICE_PARTITION_PROPERTIES, sizeof kinds, kinds);
    for (size_t i = 0; i < EVI_COUNT(kinds); i++)
        if (kinds[i] == CL_DEVICE_PARTITION_EQUALLY)
            return true;
    return false;
}

static bool check_count(const evi_device *device, int count, evi_error *error)
{
    cl_uint most = (cl_uint)evi_cl_device_number(device->id, CL_DEVICE_PARTITION_MAX_SUB_DEVICES);
    most = EVI_MIN(most, (cl_uint)device->info.compute_units);
    if (!most || !can_split_equally(device))
        return evi_fail(error, EVCL_ERROR_UNSUPPORTED,
                        "%s has no sub-devices; several contexts can share it whole", device->info.name);
    return (cl_uint)count <= most ||
           evi_fail(error, EVCL_ERROR_UNSUPPORTED, "%s splits into at most %u sub-devices, not %d",
                    device->info.name, most, count);
}

static partition *split(const evi_device *device, int count, evi_error *error)
{
    cl_uint units = (cl_uint)device->info.compute_units, made = 0;
    partition *fresh = calloc(1, sizeof *fresh + units * sizeof(cl_device_id));
    if (!fresh) {
        evi_error_set_host_memory(error);
        return NULL;
    }
    const cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, units / (cl_uint)count, 0};
    if (evi_cl_check(error, "clCreateSubDevices",
                     clCreateSubDevices(device->id, equally, units, fresh->parts, &made)) &&
        (made >= (cl_uint)count ||
         evi_fail(error, EVCL_ERROR_UNSUPPORTED, "the driver made %u sub-devices, not %d", made, count))) {
        fresh->whole = device->id;
        fresh->count = count;
        return fresh;
    }
    while (made)
        clReleaseDevice(fresh->parts[--made]);
    free(fresh);
    return NULL;
}

static const partition *partition_of(const evi_device *device, int count, evi_error *error)
{
    static evi_mutex lock = EVI_MUTEX_INITIALIZER;
    static partition *known;
    evi_mutex_lock(&lock);
    partition *found = known;
    while (found && (found->whole != device->id || found->count != count))
        found = found->next;
    if (!found && (found = split(device, count, error))) {
        found->next = known;
        known = found;
    }
    evi_mutex_unlock(&lock);
    return found;
}

static bool open_parts(evcl_context **contexts, int count, const evcl_context_params *given, evi_error *error)
{
    evcl_context_params params;
    evi_device whole, part;
    int index;
    if (!evi_params_read(&params, sizeof params, given, error) ||
        !evi_device_select(params.device, &whole, &index, error))
        return false;
    if (count == 1)
        return evi_context_open(contexts, NULL, &whole, &params, error);
    const partition *parts = check_count(&whole, count, error) ? partition_of(&whole, count, error) : NULL;
    for (int i = 0; parts && i < count; i++)
        if (!evi_device_query(parts->parts[i], &part, error) ||
            !evi_context_open(&contexts[i], NULL, &part, &params, error))
            return false;
    return parts != NULL;
}

evcl_status evcl_context_create_split(evcl_context **contexts, int count, const evcl_context_params *params)
{
    evi_error error = {.operation = __func__};
    if (!contexts)
        evi_error_set(&error, EVCL_ERROR_ARGUMENT, "contexts is NULL");
    if (count < 1)
        evi_error_set(&error, EVCL_ERROR_ARGUMENT, "count is %d, but must be at least 1", count);
    for (int i = 0; contexts && i < count; i++)
        contexts[i] = NULL;
    if (contexts && count >= 1 && !open_parts(contexts, count, params, &error))
        for (int i = 0; i < count; i++) {
            evcl_context_destroy(contexts[i]);
            contexts[i] = NULL;
        }
    return evi_error_report(&error);
}
