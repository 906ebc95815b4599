#include "runtime/order/runs.h"

#include <stdlib.h>

bool evi_run_reserve(const evi_context *context, const evi_node *node)
{
    /* The application may put a gate into its own queue at any time, ahead of a join that comes late. */
    evi_lane *lane = evi_lane_of(node);
    return lane->in_order && context->device.quirks.failures_stick && !node->timed &&
           !evi_node_is_pinned(node) && (lane->run || (lane->run = calloc(1, sizeof *lane->run)));
}

void evi_run_join(evi_node *node)
{
    const evi_lane *lane = evi_lane_of(node);
    node->run = lane->run;
    if (node->run->members++)
        return;
    node->run->before = node->event_count ? node->ticket : lane->tail;
    node->run->state = CL_QUEUED;
}

void evi_run_end_with(evi_node *node)
{
    cl_event event = node->events[--node->event_count];
    evi_run_join(node);
    node->run->event = event;
    evi_lane_of(node)->run = NULL;
}

/* Not by a marker, which need not reach the device, and so may succeed after a kernel has failed. */
cl_int evi_run_close(evi_context *context, evi_lane *lane)
{
    if (!lane->run || !lane->run->members)
        return CL_SUCCESS;
    cl_int code;
    cl_event event;
    EVI_CL_INSIST(code, evi_launch_join(context, lane->cl, 0, NULL, &event));
    lane->streak = 0;
    if (code != CL_SUCCESS)
        return code;
    evi_flush_soon(context, lane->cl);
    lane->run->event = event;
    lane->run = NULL;
    return CL_SUCCESS;
}

cl_event evi_run_obstacle(const evi_dag *graph, const evi_run *run)
{
    const evi_node *before = run->event ? NULL : evi_dag_find(graph, run->before);
    return !before              ? run->event
           : before->run == run ? before->events[before->event_count - 1]
                                : evi_node_event(before);
}

void evi_run_leave(evi_node *node)
{
    evi_run *run = node->run;
    node->run = NULL;
    if (!run || --run->members)
        return;
    if (run->event)
        clReleaseEvent(run->event);
    free(run);
}

cl_event evi_node_demand_event(evi_context *context, const evi_node *node)
{
    if (evi_node_is_in_open_run(node))
        evi_run_close(context, evi_lane_of(node));
    return evi_node_event(node);
}

/* Without an event its outcome will never be known, so it fails, once its buffers are out of use. When what
 * is before it has ended it waits for nothing else, so keeping the lock cannot hold it up. */
static void give_up(evi_context *context, evi_lane *lane, cl_int code)
{
    cl_event obstacle = evi_run_obstacle(&context->graph, lane->run);
    if (obstacle && evi_cl_event_state(obstacle) > CL_COMPLETE)
        return;
    evi_cl_finish(lane->cl);
    lane->run->state = code;
    lane->run = NULL;
}

cl_int evi_node_state(evi_context *context, const evi_node *node)
{
    evi_run *run = node->run;
    if (!run)
        return evi_cl_event_state(evi_node_event(node));
    const cl_int code =
        evi_node_is_in_open_run(node) ? evi_run_close(context, evi_lane_of(node)) : CL_SUCCESS;
    if (code != CL_SUCCESS)
        give_up(context, evi_lane_of(node), code);
    else if (run->state > CL_COMPLETE)
        run->state = evi_cl_event_state(run->event);
    return run->state;
}
