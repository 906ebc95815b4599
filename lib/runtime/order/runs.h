/* An event is a large part of what a small launch costs on NVIDIA. So in a long chain of brief launches on
 * one lane, a *run* of nodes shares one, and its flush: that of its last launch, or of a join if it is needed
 * sooner.
 *
 * That event only stands for brief kernels without wait lists, since a run is closed before its lane gets
 * anything else. So sharing it adds no gate, and little time. Everything here needs the context's lock. */
#ifndef EVI_ORDER_RUNS_H
#define EVI_ORDER_RUNS_H

#include "runtime/order/queue.h"

typedef struct evi_run {
    size_t members;    /* the nodes that have not retired; none can while it is open */
    evi_ticket before; /* whose event is the lane's last before it */
    cl_event event;    /* NULL while it is open, and if the driver refused one */
    cl_int state;      /* positive until it is known to have ended */
} evi_run;

/* Whether the node's lane may get launches without events. If so, evi_run_join() cannot fail. */
bool evi_run_reserve(const evi_context *context, const evi_node *node);

/* For a node whose last launch has no event, before it becomes its lane's tail. */
void evi_run_join(evi_node *node);

/* The same for the node whose only event is to be the run's. */
void evi_run_end_with(evi_node *node);

/* Closes the lane's open run, if it has one. */
cl_int evi_run_close(evi_context *context, evi_lane *lane);

/* What to wait for before asking for the state of a run that is pending. */
cl_event evi_run_obstacle(const evi_dag *graph, const evi_run *run);

void evi_run_leave(evi_node *node);

static inline bool evi_node_is_in_open_run(const evi_node *node)
{
    return node->run && !node->run->event && node->run->state > CL_COMPLETE;
}

/* The event of its last command or its run, or NULL if there is none yet. */
static inline cl_event evi_node_event(const evi_node *node)
{
    return node->run ? node->run->event : node->event_count ? node->events[node->event_count - 1] : NULL;
}

/* The same after closing its run. */
cl_event evi_node_demand_event(evi_context *context, const evi_node *node);

/* As evi_cl_event_state(), for a node that was sent. It closes its run. */
cl_int evi_node_state(evi_context *context, const evi_node *node);

#endif
