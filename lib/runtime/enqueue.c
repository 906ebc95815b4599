#include "runtime/enqueue.h"

#include "runtime/external.h"

#include "runtime/raw_command.h"

enum {
    SMALLEST_BLOCKING_TRANSFER = 64 << 10,
    MOST_IMPLIED_EDGES = 16 /* to look at behind each dependency */
};

/* There is always room for one more event. */
typedef EVI_SMALL_VECTOR(cl_event, 16) event_list;

/* Drivers keep a list of waiters for each event, and some search it. So when a dependency already waits for
 * another, as a chain does for the gate that each of its links lists, that other is left out. */
static void stamp_implied(evi_graph *graph, const evi_node *node)
{
    graph->last_stamp++;
    for (size_t i = 0; node->dependency_count > 1 && i < node->dependency_count; i++) {
        const evi_node *dependency = evi_graph_find(graph, node->dependencies[i]);
        for (size_t k = 0; dependency && k < EVI_MIN(dependency->dependency_count, MOST_IMPLIED_EDGES); k++) {
            evi_node *implied = evi_graph_find(graph, dependency->dependencies[k]);
            if (implied)
                implied->stamp = graph->last_stamp;
        }
    }
}

static bool build_wait_list(evi_graph *graph, const evi_node *node, event_list *list)
{
    if (!evi_vector_reserve(list, node->dependency_count + 2))
        return false;
    stamp_implied(graph, node);
    /* Of the dependencies on one in-order lane only the last counts, and none on the node's own. */
    for (size_t i = 0; i < node->dependency_count; i++) {
        const evi_node *dependency = evi_graph_find(graph, node->dependencies[i]);
        if (!dependency || dependency->stamp == graph->last_stamp)
            continue;
        size_t entry = list->count;
        if (dependency->queue && dependency->queue->lanes[dependency->lane].in_order) {
            evi_lane *lane = &dependency->queue->lanes[dependency->lane];
            if (lane == &node->queue->lanes[node->lane] ||
                (lane->stamp == graph->last_stamp && lane->entry_serial > dependency->ticket.serial))
                continue;
            if (lane->stamp == graph->last_stamp)
                entry = lane->entry;
            lane->stamp = graph->last_stamp;
            lane->entry = entry;
            lane->entry_serial = dependency->ticket.serial;
        }
        list->items[entry] = evi_node_event(dependency);
        list->count += entry == list->count;
    }
    return true;
}

typedef struct destination {
    cl_command_queue lane;
    event_list *after;
    cl_event *event;
} destination;

/* OpenCL wants NULL for an empty list. */
#define WAIT_ARGUMENTS(to) \
    (cl_uint)(to)->after->count, (to)->after->count ? (to)->after->items : NULL, (to)->event

static cl_mem buffer_of(const evi_call *call, int buffer)
{
    return buffer < 0 ? NULL : call->buffers.items[buffer].block->buffer;
}

static cl_int send_kernel(const evi_call *call, const evi_command *command, const destination *to)
{
    cl_int code = evi_kernel_arguments_set(call, command);
    if (code != CL_SUCCESS)
        return code;
    size_t in_a_row = call->context->device.quirks.widest_launch / command->group_size;
    size_t rows = (command->groups + in_a_row - 1) / in_a_row;
    const size_t global[] = {(command->groups + rows - 1) / rows * command->group_size, rows};
    const size_t local[] = {command->group_size, 1};
    return clEnqueueNDRangeKernel(to->lane, command->kernel, rows > 1 ? 2 : 1, NULL, global, local,
                                  WAIT_ARGUMENTS(to));
}

static cl_int send_raw_kernel(const evi_call *call, const evi_command *command, const destination *to)
{
    const uint64_t *words = call->words.items + command->first_word;
    cl_mem buffers[EVI_MAX_STREAMS];
    for (int i = 0; i < command->buffer_count; i++)
        buffers[i] = buffer_of(call, command->buffers[i]);
    cl_int code = evi_raw_command_set_arguments(command->kernel, words, command->word_count, buffers,
                                                call->context->programs.images.filled);
    if (code != CL_SUCCESS)
        return code;
    const evi_grid grid = evi_raw_command_grid(words);
    return clEnqueueNDRangeKernel(to->lane, command->kernel, (cl_uint)grid.dimensions, grid.offset,
                                  grid.global, grid.local[0] ? grid.local : NULL, WAIT_ARGUMENTS(to));
}

static cl_int send_transfer(const evi_call *call, const evi_command *command, const destination *to)
{
    cl_int code = CL_SUCCESS;
    cl_event hand_over = NULL;
    if (call->context->device.quirks.transfers_block && !command->pinned &&
        command->bytes >= SMALLEST_BLOCKING_TRANSFER) {
        hand_over = clCreateUserEvent(call->context->cl, &code);
        if (code != CL_SUCCESS)
            return code;
        to->after->items[to->after->count++] = hand_over;
    }
    cl_mem buffer = buffer_of(call, command->buffers[0]);
    if (command->kind == EVI_COMMAND_UPLOAD)
        code = clEnqueueWriteBuffer(to->lane, buffer, CL_FALSE, command->offset, command->bytes,
                                    command->host, WAIT_ARGUMENTS(to));
    else
        code = clEnqueueReadBuffer(to->lane, buffer, CL_FALSE, command->offset, command->bytes, command->host,
                                   WAIT_ARGUMENTS(to));
    if (hand_over) {
        evi_cl_flush(to->lane);
        evi_cl_complete(hand_over);
        clReleaseEvent(hand_over);
        to->after->count--;
    }
    return code;
}

/* A tiny fill, because on PoCL a marker also waits for unrelated earlier work. */
static cl_int send_join(evi_context *context, const destination *to)
{
    static const cl_uint zero = 0;
    cl_int code = CL_SUCCESS;
    if (!context->join_target)
        context->join_target = clCreateBuffer(context->cl, CL_MEM_READ_WRITE, sizeof zero, NULL, &code);
    if (code != CL_SUCCESS)
        return code;
    return clEnqueueFillBuffer(to->lane, context->join_target, &zero, sizeof zero, 0, sizeof zero,
                               WAIT_ARGUMENTS(to));
}

static cl_int send_external(const evi_call *call, const evi_node *node, const evi_command *command,
                            const destination *to)
{
    cl_mem buffers[EVI_MAX_STREAMS];
    for (int i = 0; i < command->buffer_count; i++)
        buffers[i] = buffer_of(call, command->buffers[i]);
    const evi_external_work work = {call->context,
                                    buffers,
                                    call->words.items + command->first_word,
                                    to->lane,
                                    call->queue->lanes[node->lane].in_order,
                                    WAIT_ARGUMENTS(to)};
    return command->external->enqueue(command->external, &work);
}

static cl_int send(evi_call *call, const evi_node *node, evi_command *command, const destination *to)
{
    cl_int code = CL_SUCCESS;
    cl_mem buffer = command->buffer_count ? buffer_of(call, command->buffers[0]) : NULL;
    switch (command->kind) {
    case EVI_COMMAND_KERNEL:
        return command->group_size ? send_kernel(call, command, to) : send_raw_kernel(call, command, to);
    case EVI_COMMAND_JOIN: /* not every driver times a marker */
        return call->queue->lanes[node->lane].in_order && !node->timed
                   ? clEnqueueMarkerWithWaitList(to->lane, WAIT_ARGUMENTS(to))
                   : send_join(call->context, to);
    case EVI_COMMAND_EXTERNAL:
        return send_external(call, node, command, to);
    case EVI_COMMAND_MAP:
        command->host = clEnqueueMapBuffer(to->lane, buffer, CL_FALSE,
                                           CL_MAP_READ | (command->maps_for_writing ? CL_MAP_WRITE : 0),
                                           command->offset, command->bytes, WAIT_ARGUMENTS(to), &code);
        return code;
    case EVI_COMMAND_UNMAP:
        return clEnqueueUnmapMemObject(to->lane, buffer, command->host, WAIT_ARGUMENTS(to));
    case EVI_COMMAND_STAGED_UPLOAD:
    case EVI_COMMAND_STAGED_DOWNLOAD:
        evi_cl_flush(to->lane); /* Mesa 22 would report the start only when the whole batch has ended */
        return evi_staging_add(call->context,
                               &(evi_staged_job){.upload = command->kind == EVI_COMMAND_STAGED_UPLOAD,
                                                 .buffer = buffer,
                                                 .offset = command->offset,
                                                 .bytes = command->bytes,
                                                 .host = command->host,
                                                 .start = node->events[node->event_count - 1]},
                               to->event);
    default:
        return send_transfer(call, command, to);
    }
}

static bool is_staged(const evi_command *command)
{
    return command->kind == EVI_COMMAND_STAGED_UPLOAD || command->kind == EVI_COMMAND_STAGED_DOWNLOAD;
}

static void count(evcl_counters *counters, const evi_command *command)
{
    counters->launches += command->kind == EVI_COMMAND_KERNEL || command->kind == EVI_COMMAND_EXTERNAL;
    if (command->kind == EVI_COMMAND_UPLOAD || command->kind == EVI_COMMAND_STAGED_UPLOAD) {
        counters->uploads++;
        counters->upload_bytes += command->bytes;
    } else if (command->kind == EVI_COMMAND_DOWNLOAD || command->kind == EVI_COMMAND_STAGED_DOWNLOAD) {
        counters->downloads++;
        counters->download_bytes += command->bytes;
    }
}

bool evi_enqueue(evi_call *call, evi_node *node)
{
    static const char *const actions[] = {[EVI_COMMAND_KERNEL] = "launching a kernel",
                                          [EVI_COMMAND_UPLOAD] = "enqueueing an upload",
                                          [EVI_COMMAND_DOWNLOAD] = "enqueueing a download",
                                          [EVI_COMMAND_JOIN] = "enqueueing a join",
                                          [EVI_COMMAND_EXTERNAL] = "enqueueing another library's work",
                                          [EVI_COMMAND_MAP] = "mapping",
                                          [EVI_COMMAND_UNMAP] = "unmapping",
                                          [EVI_COMMAND_STAGED_UPLOAD] = "staging an upload",
                                          [EVI_COMMAND_STAGED_DOWNLOAD] = "staging a download"};
    event_list after;
    evi_small_vector_init(&after);
    if (!build_wait_list(&call->context->graph, node, &after))
        return evi_fail_host_memory(&call->error);
    destination to = {.lane = call->queue->lanes[node->lane].cl, .after = &after};
    for (evi_command *command = call->commands.items; command < call->commands.items + call->commands.count;
         command++) {
        to.event = &node->events[node->event_count];
        cl_int code = send(call, node, command, &to);
        /* GPU drivers only back a buffer with memory when a command first uses it. */
        if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE && evi_pool_drop_unheld(&call->context->pool))
            code = send(call, node, command, &to);
        if (!evi_cl_check(&call->error, actions[command->kind], code))
            break;
        count(&call->context->counters, command);
        node->has_external |= command->kind == EVI_COMMAND_EXTERNAL;
        after.items[0] = node->events[node->event_count++];
        after.count = !call->queue->lanes[node->lane].in_order || is_staged(command);
    }
    /* Work must start without a later call to push it, and other queues may only wait for flushed events. */
    evi_cl_flush(to.lane);
    evi_vector_free(&after);
    return evi_call_ok(call);
}
