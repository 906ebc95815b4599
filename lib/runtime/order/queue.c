#include "runtime/order/queue.h"

#include "base/params.h"
#include "runtime/device/settings.h"
#include "runtime/order/scopes.h"
#include "runtime/submit/recording.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_LANES = 16,
    DEFAULT_BACKLOG = 1 << 14
};

static bool wrap_lane(evi_queue *queue, cl_command_queue wrapped, evi_error *error)
{
    cl_context owner;
    cl_device_id device;
    cl_command_queue_properties properties;
    const char *function = "clGetCommandQueueInfo";
    if (!evi_cl_check(error, function,
                      clGetCommandQueueInfo(wrapped, CL_QUEUE_CONTEXT, sizeof(cl_context), &owner, NULL)) ||
        !evi_cl_check(error, function,
                      clGetCommandQueueInfo(wrapped, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL)) ||
        !evi_cl_check(
            error, function,
            clGetCommandQueueInfo(wrapped, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL)))
        return false;
    if (owner != queue->context->cl || device != queue->context->device.id)
        return evi_fail(error, EVCL_ERROR_HANDLE, "the OpenCL queue belongs to another context or device");
    bool timed = properties & CL_QUEUE_PROFILING_ENABLE;
    if (queue->timing && !timed)
        return evi_fail(error, EVCL_ERROR_ARGUMENT,
                        "params.timing needs an OpenCL queue with CL_QUEUE_PROFILING_ENABLE");
    if (!evi_cl_check(error, "clRetainCommandQueue", clRetainCommandQueue(wrapped)))
        return false;
    queue->wrapped = true;
    queue->lane_count = queue->lane_limit = 1;
    queue->lanes_in_order = !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    queue->lanes.items[0] = (evi_lane){.cl = wrapped, .in_order = queue->lanes_in_order, .timed = timed};
    queue->in_order |= queue->lanes_in_order;
    return true;
}

static bool create_first_lane(evi_queue *queue, int requested_lanes, evi_error *error)
{
    uint64_t lanes = (uint64_t)requested_lanes;
    if (!lanes && !evi_setting_number(&lanes, "EVCL_LANES", error))
        return false;
    if (lanes > EVCL_MAX_LANES)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "%s must be from 0 to %d",
                        requested_lanes ? "params.lanes" : "EVCL_LANES", EVCL_MAX_LANES);
    queue->lanes_in_order = queue->in_order || lanes || !queue->context->device.quirks.overlaps_out_of_order;
    queue->lane_limit = queue->in_order || !queue->lanes_in_order ? 1 : lanes ? (int)lanes : DEFAULT_LANES;
    return evi_lanes_add(queue, error);
}

evi_queue *evi_queue_create(evi_context *context, cl_command_queue wrapped, const evcl_queue_params *params,
                            evi_error *error)
{
    int dependencies = (int)params->dependencies;
    if (!evi_context_check_open(context, error) ||
        !evi_setting_choice(&dependencies, "dependencies", "EVCL_DEPENDENCIES", "inferred|explicit|checked",
                            error))
        return NULL;
    evi_queue *queue = calloc(1, sizeof *queue);
    if (!queue) {
        evi_error_set_host_memory(error);
        return NULL;
    }
    queue->context = context;
    evi_small_vector_init(&queue->lanes);
    queue->lanes.count = EVCL_MAX_LANES;
    queue->dependencies = dependencies ? (evcl_dependencies)dependencies : EVCL_DEPENDENCIES_INFERRED;
    context->checks_edges |= queue->dependencies == EVCL_DEPENDENCIES_CHECKED;
    queue->backlog_limit = params->backlog ? params->backlog : DEFAULT_BACKLOG;
    queue->in_order = params->in_order;
    queue->timing = params->timing;
    evi_list_append(&context->queues, &queue->in_context);
    if ((wrapped ? wrap_lane(queue, wrapped, error) : create_first_lane(queue, params->lanes, error)) &&
        evi_registry_add(context, queue, error))
        return queue;
    evi_queue_release(queue);
    return NULL;
}

evcl_status evi_queue_open(evcl_queue **q, evcl_context *ctx, cl_command_queue wrapped,
                           const evcl_queue_params *params, evi_error *error)
{
    if (!q) {
        evi_error_set(error, EVCL_ERROR_ARGUMENT, "q is NULL");
        return evi_error_report(error);
    }
    *q = NULL;
    evcl_queue_params settings;
    bool valid = error->status == EVCL_OK && evi_params_read(&settings, sizeof settings, params, error);
    evi_context *context = valid ? evi_context_enter(evi_id_of(ctx), error) : NULL;
    if (context) {
        const evi_queue *queue = evi_queue_create(context, wrapped, &settings, error);
        if (queue)
            *q = evi_token_of(queue->id);
        evi_context_leave(context);
    }
    return evi_error_report(error);
}

evcl_status evcl_queue_create(evcl_queue **q, evcl_context *ctx, const evcl_queue_params *params)
{
    return evi_queue_open(q, ctx, NULL, params, &(evi_error){.operation = __func__});
}

void evi_queue_release(evi_queue *queue)
{
    for (const evi_lane *lane = queue->lanes.items; lane < queue->lanes.items + queue->lanes.count; lane++)
        evi_lane_release(lane);
    evi_scopes_release(queue);
    evi_vector_free(&queue->lanes);
    evi_vector_free(&queue->reported_failures);
    evi_list_remove(&queue->context->queues, &queue->in_context);
    free(queue);
}

void evi_queue_release_if_unused(evi_queue *queue)
{
    if (queue->destroyed && !queue->nodes.count && !queue->users)
        evi_queue_release(queue);
}

void evi_queue_leave(evi_queue *queue)
{
    evi_context *context = queue->context;
    queue->users--;
    evi_queue_release_if_unused(queue);
    evi_context_leave(context);
}

void evi_queue_park(evi_node *node, uint64_t era)
{
    node->parked_era = era;
    node->parked = true;
    evi_list_remove(&node->queue->backlog, &node->in_backlog);
}

void evi_queue_unpark(evi_node *node)
{
    if (node->parked)
        evi_list_append(&node->queue->backlog, &node->in_backlog);
    node->parked = false;
}

void evi_queue_keep_error(evi_queue *queue, const evi_error *error)
{
    if (queue->error.status == EVCL_OK)
        queue->error = *error;
    if (queue->recording)
        queue->recording->poisoned = true;
}

void evi_queue_poison(const evi_queue *queue, evi_block *block)
{
    if (block && !block->poisoned_by && !queue->destroyed)
        block->poisoned_by = queue;
}

evcl_status evi_queue_take_error(evi_queue *queue)
{
    evcl_status status = queue->error.status;
    queue->error.status = EVCL_OK;
    if (status != EVCL_OK)
        EVI_LIST_EACH (block, &queue->context->pool.blocks, evi_block, in_pool)
            if (block->poisoned_by == queue)
                block->poisoned_by = NULL;
    return status;
}

evcl_context *evcl_queue_context(const evcl_queue *q)
{
    evi_queue *queue = evi_queue_enter(evi_id_of(q), NULL);
    if (!queue)
        return NULL;
    evcl_context *ctx = evi_token_of(queue->context->id);
    evi_queue_leave(queue);
    return ctx;
}

/* The newest first: one wait then mostly covers a whole chain. Work that other threads add is not waited for.
 */
static void wait_for_all(evi_queue *queue)
{
    evi_context *context = queue->context;
    uint64_t newest = context->graph.last_serial;
    context->counters.host_waits++;
    while (queue->nodes.first) {
        evi_ticket ticket = EVI_OWNER(queue->nodes.last, evi_node, in_owner)->ticket;
        if (ticket.serial > newest)
            ticket = EVI_OWNER(queue->nodes.first, evi_node, in_owner)->ticket;
        if (ticket.serial > newest)
            break;
        evi_dag_wait(context, ticket);
    }
}

static evcl_status conclude(evcl_queue *q, const char *operation, bool wait)
{
    evi_error error;
    evi_error_init(&error, operation);
    evi_queue *queue = evi_queue_enter(evi_id_of(q), &error);
    if (!queue)
        return evi_error_report(&error);
    if (wait)
        wait_for_all(queue);
    evcl_status status = evi_queue_take_error(queue);
    evi_queue_leave(queue);
    return status;
}

evcl_status evcl_finish(evcl_queue *q)
{
    return conclude(q, __func__, true);
}

evcl_status evcl_take_error(evcl_queue *q)
{
    return conclude(q, __func__, false);
}

const char *evcl_message(const evcl_queue *q)
{
    /* A copy, so that the text outlives the queue and other threads' errors. */
    static _Thread_local evi_error copy;
    evi_error_init(&copy, NULL);
    evi_queue *queue = q ? evi_queue_enter(evi_id_of(q), &copy) : NULL;
    const char *message = queue ? queue->error.message : q ? NULL : evi_error_last_reported();
    if (message)
        memcpy(copy.message, message, strlen(message) + 1);
    if (queue)
        evi_queue_leave(queue);
    return copy.message;
}
