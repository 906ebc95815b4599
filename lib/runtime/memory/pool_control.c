/* The public functions of <evcl/memory.h>. */
#include "base/params.h"
#include "runtime/device/context.h"
#include "runtime/memory/pool_policy.h"

evcl_status evcl_pool_describe(const evcl_context *ctx, evcl_pool_stats *stats)
{
    evi_error error = {.operation = __func__};
    evi_context *context = evi_context_enter(evi_id_of(ctx), &error);
    if (context) {
        evi_params_write(stats, &context->pool.stats, sizeof *stats, &error);
        evi_context_leave(context);
    }
    return evi_error_report(&error);
}

evcl_status evcl_pool_set_cap(evcl_context *ctx, uint64_t bytes)
{
    evi_error error = {.operation = __func__};
    evi_context *context = evi_context_enter(evi_id_of(ctx), &error);
    if (context) {
        context->pool.stats.cap_bytes = bytes ? bytes : context->device.info.memory_bytes;
        evi_pool_shrink(context, context->pool.stats.cap_bytes);
        evi_context_leave(context);
    }
    return evi_error_report(&error);
}

evcl_status evcl_pool_trim(evcl_context *ctx)
{
    evi_error error = {.operation = __func__};
    evi_context *context = evi_context_enter(evi_id_of(ctx), &error);
    if (context) {
        evi_upload_cache_shrink(context, 0);
        evi_transfer_queues_trim(context);
        evi_pool_shrink(context, 0);
        context->pool.peak_live_bytes = context->pool.live_bytes;
        evi_context_leave(context);
    }
    return evi_error_report(&error);
}
