#include "runtime/context/stored_tuning.h"

#include "base/params.h"
#include "codegen/tuning_text.h"

#include <stdlib.h>

/* The entries have the cache's checksum, but under this suffix they are never evicted. */
static evi_disk_cache store_of(const evi_context *context)
{
    evi_disk_cache store = context->programs.disk;
    store.kept_suffix = ".tuning";
    return store;
}

static evi_cache_key key_of(const evi_context *context)
{
    const evcl_device_info *info = &context->device.info;
    const char *const identity[] = {info->platform, info->vendor, info->name, info->driver,
                                    context->device.target.gpu_schedule ? "gpu" : "cpu"};
    evi_cache_key key = {0};
    for (size_t i = 0; i < EVI_COUNT(identity); i++)
        evi_cache_key_add(&key, identity[i]);
    return key;
}

/* Text that this release cannot read is stale, and none of it is used. */
static void load(evi_context *context)
{
    const evi_disk_cache store = store_of(context);
    size_t note_bytes, bytes;
    char *text = (char *)evi_disk_cache_load(&store, key_of(context), &note_bytes, &bytes);
    evi_tuning stored = context->tuning;
    evi_error ignored = {0};
    if (text && !text[note_bytes + bytes - 1] &&
        evi_tuning_read(&stored, &context->device.target, text, "", &ignored))
        context->tuning = stored;
    free(text);
}

bool evi_tuning_configure(evi_context *context, const evcl_context_params *params, evi_error *error)
{
    evi_target *target = &context->device.target;
    context->tuning = *evi_builtin_tuning(target);
    target->tuning = &context->tuning;
    load(context);
    const char *asked = params->tuning ? params->tuning : evi_os_environment("EVCL_TUNING");
    return !asked || evi_tuning_read(&context->tuning, target, asked,
                                     params->tuning ? "params.tuning" : "EVCL_TUNING", error);
}

evcl_status evcl_tuning_count(const evcl_context *ctx, int *count)
{
    evi_error error = {.operation = __func__};
    evi_context *context = evi_context_enter(evi_id_of(ctx), &error);
    if (!context)
        return evi_error_report(&error);
    evcl_tuning_number number;
    if (!count)
        evi_error_set(&error, EVCL_ERROR_ARGUMENT, "count is NULL");
    else
        for (*count = 0; evi_tuning_describe(&context->device.target, *count, &number);)
            ++*count;
    evi_context_leave(context);
    return evi_error_report(&error);
}

evcl_status evcl_tuning_describe(const evcl_context *ctx, int index, evcl_tuning_number *number)
{
    evi_error error = {.operation = __func__};
    evi_context *context = evi_context_enter(evi_id_of(ctx), &error);
    if (!context)
        return evi_error_report(&error);
    evcl_tuning_number found;
    if (index >= 0 && evi_tuning_describe(&context->device.target, index, &found))
        evi_params_write(number, &found, sizeof found, &error);
    else
        evi_error_set(&error, EVCL_ERROR_ARGUMENT, "the tuning has no number %d", index);
    evi_context_leave(context);
    return evi_error_report(&error);
}

evcl_status evcl_tuning_store(const evcl_context *ctx)
{
    evi_error error = {.operation = __func__};
    evi_context *context = evi_context_enter(evi_id_of(ctx), &error);
    if (!context)
        return evi_error_report(&error);
    const evi_disk_cache store = store_of(context);
    evi_text text = {0};
    evi_tuning_write(&text, &context->device.target);
    evi_context_unlock(context);
    if (text.failed)
        evi_error_set_host_memory(&error);
    else if (!store.folder)
        evi_error_set(&error, EVCL_ERROR_IO,
                      "a tuning is kept in the folder of the kernel cache, which is off or cannot be used");
    else if (!evi_disk_cache_store(&store, key_of(context), (evi_piece){NULL, 0},
                                   (evi_piece){text.data, text.length + 1}))
        evi_error_set(&error, EVCL_ERROR_IO, "cannot write the tuning into %s", store.folder);
    evi_context_lock(context);
    evi_text_free(&text);
    evi_context_leave(context);
    return evi_error_report(&error);
}
