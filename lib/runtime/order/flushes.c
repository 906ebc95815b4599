#include "runtime/order/flushes.h"

#include "runtime/device/context.h"

static bool owe(evi_flushes *flushes, cl_command_queue lane)
{
    for (int i = 0; i < flushes->count; i++)
        if (flushes->owed[i] == lane)
            return true;
    if (flushes->count == (int)EVI_COUNT(flushes->owed) || clRetainCommandQueue(lane) != CL_SUCCESS)
        return false;
    flushes->owed[flushes->count++] = lane;
    return true;
}

void evi_flush_soon(evi_context *context, cl_command_queue lane)
{
    evi_flushes *flushes = &context->watcher.flushes;
    if (!flushes->deferring || !owe(flushes, lane))
        evi_cl_flush(lane);
    if (!context->device.quirks.flushes_stall || context->closing || evi_on_a_helper_thread())
        return;
    /* Without the thread, every call goes on flushing for itself. */
    flushes->in_burst = flushes->in_burst || flushes->deferring || evi_watcher_wake(context, &(evi_error){0});
}

void evi_flushes_defer(evi_flushes *flushes)
{
    flushes->deferring = flushes->in_burst;
    flushes->in_burst = false;
}

void evi_flushes_catch_up(evi_flushes *flushes)
{
    flushes->deferring = false;
    while (flushes->count) {
        cl_command_queue lane = flushes->owed[--flushes->count];
        evi_cl_flush(lane);
        clReleaseCommandQueue(lane);
    }
}
