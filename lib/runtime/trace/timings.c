#include "runtime/trace/timings.h"

#include "runtime/order/event.h"

#include <evcl/timing.h>

enum {
    TIMES_KEPT = 1 << 14
};

static bool read_time(cl_event event, cl_profiling_info moment, cl_ulong *time)
{
    cl_int code;
    EVI_CL_INSIST(code, clGetEventProfilingInfo(event, moment, sizeof *time, time, NULL));
    return code == CL_SUCCESS;
}

static bool read_times(const evi_node *node, evi_times *times)
{
    *times = (evi_times){.serial = node->ticket.serial};
    bool any = false, gap_is_work = false;
    for (size_t i = 0; i < node->event_count; i++) {
        cl_ulong start, end;
        if (!read_time(node->events[i], CL_PROFILING_COMMAND_START, &start) ||
            !read_time(node->events[i], CL_PROFILING_COMMAND_END, &end)) {
            gap_is_work = any; /* a staged transfer has no times, and fills the gap between its joins */
            continue;
        }
        start = gap_is_work ? times->end : start;
        times->start = any ? times->start : start;
        times->end = EVI_MAX(start, end);
        times->busy += times->end - start;
        any = true;
        gap_is_work = node->has_external;
    }
    return any;
}

void evi_timings_keep(evi_context *context, const evi_node *node)
{
    evi_timings *timings = &context->timings;
    evi_times times;
    if (!read_times(node, &times))
        return;
    if (context->trace)
        evi_trace_set_times(context->trace, node, &times);
    if (timings->ring.count < TIMES_KEPT) {
        if (!evi_vector_push(&timings->ring, times))
            timings->last_lost = EVI_MAX(timings->last_lost, times.serial);
    } else {
        timings->ring.items[timings->oldest] = times;
        timings->oldest = (timings->oldest + 1) % TIMES_KEPT;
    }
}

void evi_timings_release(evi_timings *timings)
{
    evi_vector_free(&timings->ring);
}

static bool find_times(evcl_event event, const char *subject, const double *seconds, evi_times *times,
                       evi_error *error)
{
    if (!seconds)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "seconds is NULL");
    if (!evi_event_wait(event, subject, error))
        return false;
    bool found = false;
    evi_context *context =
        evi_event_has_node(event) ? evi_context_enter(event.private_.context, error) : NULL;
    if (context) {
        for (size_t i = context->timings.ring.count; !found && i-- > 0;) {
            *times = context->timings.ring.items[i];
            found = times->serial == event.private_.serial;
        }
        if (!found && event.private_.serial <= context->timings.last_lost)
            evi_error_set_host_memory(error);
        evi_context_leave(context);
    }
    return found ||
           evi_fail(error, EVCL_ERROR_ARGUMENT,
                    "%s was not timed: its queue needs params.timing, and only the last %d times are kept",
                    subject, TIMES_KEPT);
}

evcl_status evcl_elapsed(evcl_event from, evcl_event to, double *seconds)
{
    evi_error error = {.operation = __func__};
    evi_times first, second;
    if (evi_event_has_node(from) && evi_event_has_node(to) && from.private_.context != to.private_.context)
        evi_error_set(&error, EVCL_ERROR_HANDLE,
                      "the events are of different contexts, whose clocks cannot be compared");
    else if (find_times(from, "the first event", seconds, &first, &error) &&
             find_times(to, "the second event", seconds, &second, &error))
        *seconds = 1e-9 * (double)(int64_t)(second.end - first.end);
    return evi_error_report(&error);
}

evcl_status evcl_device_time(evcl_event event, double *seconds)
{
    evi_error error = {.operation = __func__};
    evi_times times;
    if (find_times(event, "the event", seconds, &times, &error))
        *seconds = 1e-9 * (double)times.busy;
    return evi_error_report(&error);
}
