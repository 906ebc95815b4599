#include "runtime/order/stand_ins.h"

#include "runtime/order/runs.h"

#include <stdlib.h>

enum {
    MOST_IDLE_POLLS = 64 /* at a time, so that a long list does not keep the lock */
};

struct evi_stand_in {
    cl_event event;
    evi_node *node;
    bool watched;
    evi_link link;
};

static struct evi_stand_in *create(evi_context *context, evi_node *node, evi_error *error)
{
    if (node->kind == EVI_NODE_WORK && !evi_watcher_wake(context, error))
        return NULL;
    struct evi_stand_in *stand_in = calloc(1, sizeof *stand_in);
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    if (stand_in)
        *stand_in = (struct evi_stand_in){.event = clCreateUserEvent(context->cl, &code), .node = node};
    if (evi_cl_check(error, "clCreateUserEvent", code))
        return stand_in;
    free(stand_in);
    return NULL;
}

cl_event evi_node_outside_event(evi_context *context, evi_node *node, evi_error *error)
{
    cl_event own = evi_node_demand_event(context, node);
    if (own)
        return own;
    if (!node->stand_in && (node->stand_in = create(context, node, error)) && !node->gated)
        evi_stand_in_watch(context, node);
    return node->stand_in ? node->stand_in->event : NULL;
}

void evi_stand_in_watch(evi_context *context, evi_node *node)
{
    if (!node->stand_in)
        return;
    node->stand_in->watched = true;
    evi_list_append(&context->watcher.stand_ins, &node->stand_in->link);
    evi_watcher_notify(&context->watcher);
}

void evi_stand_in_complete(evi_context *context, evi_node *node)
{
    struct evi_stand_in *stand_in = node->stand_in;
    if (!stand_in)
        return;
    evi_cl_complete(stand_in->event);
    clReleaseEvent(stand_in->event);
    if (stand_in->watched)
        evi_list_remove(&context->watcher.stand_ins, &stand_in->link);
    node->stand_in = NULL;
    free(stand_in);
}

/* A checked queue's node outlasts its work, so the event is asked where there is one. */
static bool complete_if_due(evi_context *context, evi_node *node)
{
    if (!evi_node_was_sent(node))
        return evi_dag_poll(context, node->ticket, EVI_BY_APPLICATION);
    if (evi_node_state(context, node) > CL_COMPLETE)
        return false;
    evi_stand_in_complete(context, node);
    return true;
}

bool evi_stand_ins_poll(evi_context *context)
{
    evi_list *watched = &context->watcher.stand_ins;
    bool completed = false;
    for (size_t idle = 0; idle < EVI_MIN(watched->count, MOST_IDLE_POLLS);) {
        struct evi_stand_in *first = EVI_OWNER(watched->first, struct evi_stand_in, link);
        if (complete_if_due(context, first->node)) {
            completed = true;
            continue;
        }
        evi_list_remove(watched, &first->link);
        evi_list_append(watched, &first->link);
        idle++;
    }
    return completed;
}
