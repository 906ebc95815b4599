#include "ops/linalg/side_queues.h"

enum {
    MOST_PROBES = 16 /* for a free queue, so that a long backlog costs no search */
};

/* Free, or only busy with something that the work has to wait for anyway. */
static bool delays_nothing(const evi_side_queue *queue, const evi_external_work *work)
{
    for (cl_uint i = 0; i < work->wait_count; i++)
        if (work->wait_list[i] == queue->last)
            return true;
    return !queue->last || evi_cl_event_state(queue->last) == CL_COMPLETE;
}

static evi_side_queue *choose_queue(evi_side_queues *queues, const evi_external_work *work, cl_int *code)
{
    for (size_t probe = 0; probe < EVI_MIN(queues->all.count, MOST_PROBES); probe++) {
        size_t index = (queues->latest + probe) % queues->all.count;
        if (delays_nothing(&queues->all.items[index], work))
            return &queues->all.items[queues->latest = index];
    }
    *code = CL_OUT_OF_HOST_MEMORY;
    if (!evi_vector_reserve(&queues->all, 1))
        return NULL;
    cl_command_queue cl =
        clCreateCommandQueue(work->context->cl, work->context->device.id, CL_QUEUE_PROFILING_ENABLE, code);
    if (*code != CL_SUCCESS)
        return NULL;
    queues->latest = queues->all.count++;
    queues->all.items[queues->latest] = (evi_side_queue){.cl = cl};
    return &queues->all.items[queues->latest];
}

static cl_int send_behind_barrier(cl_command_queue queue, const evi_external_work *work,
                                  evi_ungated_work *send, const void *subject)
{
    cl_int code = work->wait_count
                      ? clEnqueueBarrierWithWaitList(queue, work->wait_count, work->wait_list, NULL)
                      : CL_SUCCESS;
    return code == CL_SUCCESS ? send(subject, queue, work->done) : code;
}

cl_int evi_send_gated(evi_side_queues *queues, const evi_external_work *work, evi_ungated_work *send,
                      const void *subject)
{
    if (work->in_order)
        return send_behind_barrier(work->lane, work, send, subject);
    cl_int code = CL_SUCCESS;
    evi_side_queue *queue = choose_queue(queues, work, &code);
    if (!queue)
        return code;
    evi_cl_flush(work->lane); /* another queue may only wait for flushed events */
    code = send_behind_barrier(queue->cl, work, send, subject);
    /* After a failure the barrier may still be there, so the queue is not free yet. */
    cl_event last = code == CL_SUCCESS ? *work->done : NULL;
    if ((last ? clRetainEvent(last) : clEnqueueMarkerWithWaitList(queue->cl, 0, NULL, &last)) == CL_SUCCESS) {
        if (queue->last)
            clReleaseEvent(queue->last);
        queue->last = last;
    }
    evi_cl_flush(queue->cl);
    return code;
}

void evi_side_queues_release(evi_side_queues *queues)
{
    for (size_t i = 0; i < queues->all.count; i++) {
        if (queues->all.items[i].last)
            clReleaseEvent(queues->all.items[i].last);
        clReleaseCommandQueue(queues->all.items[i].cl);
    }
    evi_vector_free(&queues->all);
}
