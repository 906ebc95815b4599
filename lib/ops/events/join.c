#include "runtime/submit/call.h"

#include <evcl/timing.h>

evcl_event evcl_join(evcl_queue *q, const evcl_wait_list *wait_for)
{
    /* A call without commands still gets an event that follows its wait list. */
    evi_call call;
    evi_call_begin(&call, __func__, q, NULL, wait_for);
    return evi_call_end(&call);
}

evcl_event evcl_mark(evcl_queue *q, const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, NULL, wait_for) && evi_call_check_not_recording(&call))
        call.must_enqueue = call.queue->wrapped; /* which may hold the application's own commands */
    if (!evi_call_ok(&call))
        return evi_call_end(&call);
    /* The last mark stands for all the work before it. */
    evi_queue *queue = call.queue;
    for (evi_node *node = EVI_OWNER(queue->nodes.last, evi_node, in_owner);
         node && node->ticket.serial >= queue->marked_from;
         node = EVI_OWNER(node->in_owner.previous, evi_node, in_owner))
        if (!evi_vector_push(&call.edges, node->ticket))
            evi_error_set_host_memory(&call.error);
    uint64_t next_serial = call.context->graph.last_serial + 1;
    evi_ticket mark = evi_call_send(&call);
    if (evi_call_ok(&call))
        queue->marked_from = EVI_MAX(queue->marked_from, next_serial);
    return evi_call_conclude(&call, mark);
}
