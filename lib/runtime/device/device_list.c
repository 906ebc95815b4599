#include "base/os_thread.h"
#include "runtime/device/device.h"

#include "base/os.h"
#include "base/params.h"
#include "base/text.h"
#include "base/vector.h"
#include "runtime/device/driver_cache.h"
#include "runtime/device/registry.h"

#include <string.h>

typedef EVI_VECTOR(evi_device) device_list;

enum {
    MOST_PLATFORMS = 32,
    MOST_DEVICES = 128
};

/* PoCL offers no device if it cannot make its cache. */
static void blame_pocl_cache(evi_error *error)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0, devices;
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &count) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++) {
        char name[64] = "";
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
        if (strcmp(name, EVI_POCL_NAME) == 0 &&
            clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 0, NULL, &devices) != CL_SUCCESS)
            evi_driver_cache_check_room(error);
    }
}

static bool add_devices(device_list *list, cl_platform_id platform, evi_error *error)
{
    cl_device_id ids[MOST_DEVICES];
    cl_uint count = 0;
    cl_int code;
    EVI_CL_INSIST(code, clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, ids, &count));
    if (code != CL_SUCCESS)
        return true; /* one broken driver must not hide the others */
    for (cl_uint i = 0; i < count && i < MOST_DEVICES; i++) {
        evi_device device;
        evi_error ignored = {0};
        if (evi_device_query(ids[i], &device, &ignored) && device.usable && !evi_vector_push(list, device))
            return evi_fail_host_memory(error);
    }
    return true;
}

/* The caller frees the list, whatever the result. */
static bool list_devices(device_list *list, evi_error *error)
{
    /* While PoCL starts up on one thread, it tells the others that it has no devices. */
    static evi_mutex one_at_a_time = EVI_MUTEX_INITIALIZER;
    if (!evi_registry_before_driver_use(error))
        return false;
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    evi_mutex_lock(&one_at_a_time);
    evi_driver_cache_prepare();
    cl_int code = clGetPlatformIDs(MOST_PLATFORMS, platforms, &count);
    bool listed = !evi_cl_is_shortage(code) || evi_cl_check(error, "clGetPlatformIDs", code);
    if (code != CL_SUCCESS)
        count = 0;
    for (cl_uint i = 0; listed && i < count && i < MOST_PLATFORMS; i++)
        listed = add_devices(list, platforms[i], error);
    evi_mutex_unlock(&one_at_a_time);
    if (listed && !list->count)
        blame_pocl_cache(error);
    if (listed && !list->count)
        return evi_fail(
            error, EVCL_ERROR_NO_DEVICE,
            "%s; install your GPU's OpenCL driver, or PoCL (pocl-opencl-icd on Debian and Ubuntu)",
            count ? "no OpenCL platform has a usable device" : "no OpenCL platform was found");
    return listed;
}

static bool is_word(const char *selector, const char *word)
{
    return strlen(selector) == strlen(word) && evi_contains_ignoring_case(selector, word);
}

static bool matches(const evcl_device_info *info, const char *selector)
{
    if (is_word(selector, "gpu") || is_word(selector, "cpu"))
        return info->type == (is_word(selector, "gpu") ? EVCL_DEVICE_GPU : EVCL_DEVICE_CPU);
    if (is_word(selector, "pocl")) /* which never calls itself that */
        selector = EVI_POCL_NAME;
    return evi_contains_ignoring_case(info->name, selector) ||
           evi_contains_ignoring_case(info->platform, selector) ||
           evi_contains_ignoring_case(info->vendor, selector);
}

static uint64_t merit(const evi_device *device)
{
    const evcl_device_info *info = &device->info;
    uint64_t class =
        info->type == EVCL_DEVICE_GPU ? 3 - info->shares_host_memory : info->type == EVCL_DEVICE_CPU;
    return device->defect ? 0 : class << 48 | device->lanes * device->megahertz;
}

static int choose(const device_list *list, const char *selector)
{
    uint64_t index;
    /* A larger number can only be part of a name, such as 4090. */
    if (evi_parse_unsigned(selector, &index) && index < 100)
        return index < list->count ? (int)index : -1;
    int best = -1;
    for (int i = 0; i < (int)list->count; i++)
        if (matches(&list->items[i].info, selector) &&
            (best < 0 || merit(&list->items[i]) > merit(&list->items[best])))
            best = i;
    return best;
}

static bool fail_no_match(const device_list *list, const char *origin, const char *selector, evi_error *error)
{
    evi_text names = {0};
    blame_pocl_cache(error);
    for (size_t i = 0; i < list->count; i++)
        evi_text_printf(&names, "%s%zu (%s)", i ? ", " : "", i, list->items[i].info.name);
    evi_error_set(error, EVCL_ERROR_NO_DEVICE, "no device matches %s\"%.100s\"; the devices are %s", origin,
                  selector, names.data ? names.data : "not known");
    evi_text_free(&names);
    return false;
}

bool evi_device_select(const char *selector, evi_device *device, int *index, evi_error *error)
{
    bool given = selector && *selector;
    if (!given)
        selector = evi_os_environment("EVCL_DEVICE");
    if (!selector)
        selector = "";
    device_list list = {0};
    bool found = list_devices(&list, error);
    if (found) {
        int chosen = choose(&list, selector);
        found = chosen >= 0 || fail_no_match(&list, given ? "" : "EVCL_DEVICE=", selector, error);
        if ((found = found && evi_device_check_trusted(&list.items[chosen], error))) {
            *device = list.items[chosen];
            *index = chosen;
        }
    }
    evi_vector_free(&list);
    return found;
}

evcl_status evcl_device_choose(const char *selector, int *index)
{
    evi_error error = {.operation = __func__};
    evi_device device;
    if (!index)
        evi_error_set(&error, EVCL_ERROR_ARGUMENT, "index is NULL");
    else
        evi_device_select(selector, &device, index, &error);
    return evi_error_report(&error);
}

evcl_status evcl_device_count(int *count)
{
    evi_error error = {.operation = __func__};
    device_list list = {0};
    if (!count)
        evi_error_set(&error, EVCL_ERROR_ARGUMENT, "count is NULL");
    else
        *count = list_devices(&list, &error) ? (int)list.count : 0;
    evi_vector_free(&list);
    return evi_error_report(&error);
}

evcl_status evcl_device_describe(int index, evcl_device_info *info)
{
    evi_error error = {.operation = __func__};
    device_list list = {0};
    if (list_devices(&list, &error) && index >= 0 && index < (int)list.count)
        evi_params_write(info, &list.items[index].info, sizeof *info, &error);
    else
        evi_error_set(&error, EVCL_ERROR_NO_DEVICE, "there is no device %d among %zu", index, list.count);
    evi_vector_free(&list);
    return evi_error_report(&error);
}
