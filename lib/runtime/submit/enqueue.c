#include "runtime/submit/enqueue.h"

#include "runtime/device/launch.h"
#include "runtime/order/runs.h"
#include "runtime/order/stand_ins.h"
#include "runtime/submit/external.h"
#include "runtime/submit/raw_command.h"

enum {
    SMALLEST_BLOCKING_TRANSFER = 64 << 10,
    MOST_IMPLIED_EDGES = 16, /* to look at behind each dependency */
    LONGEST_WAIT_LIST = 64,  /* PoCL takes quadratic time over a list */
    SHORTEST_STREAK = 8,     /* of brief nodes with their own events, since closing a run costs a command */
    LONGEST_RUN = 32
};

/* There is always room for one more event. */
typedef EVI_SMALL_VECTOR(cl_event, 16) event_list;

/* Drivers keep a list of waiters for each event, and some search it. So when a dependency already waits for
 * another, as a chain does for the gate that each of its links lists, that other is left out. */
static void stamp_implied(evi_dag *graph, const evi_node *node)
{
    graph->last_stamp++;
    for (size_t i = 0; node->dependency_count > 1 && i < node->dependency_count; i++) {
        const evi_node *dependency = evi_dag_find(graph, node->dependencies[i]);
        size_t count = dependency && evi_node_was_sent(dependency) ? dependency->dependency_count : 0;
        for (size_t k = 0; k < EVI_MIN(count, MOST_IMPLIED_EDGES); k++) {
            evi_node *implied = evi_dag_find(graph, dependency->dependencies[k]);
            if (implied)
                implied->stamp = graph->last_stamp;
        }
    }
}

/* Of the dependencies on one in-order lane only the last counts. */
static void add_event_of(evi_context *context, const evi_node *dependency, event_list *list)
{
    const evi_dag *graph = &context->graph;
    size_t entry = list->count;
    evi_lane *lane = evi_lane_of(dependency);
    if (dependency->failure.code && evi_node_state(context, dependency) <= CL_COMPLETE)
        return; /* one driver hangs on a failed event, and another runs the command anyway */
    if (lane->in_order) {
        if (lane->stamp == graph->last_stamp && lane->entry_position > dependency->position)
            return;
        if (lane->stamp == graph->last_stamp)
            entry = lane->entry;
        lane->stamp = graph->last_stamp;
        lane->entry = entry;
        lane->entry_position = dependency->position;
    }
    list->items[entry] = evi_node_event(dependency);
    list->count += entry == list->count;
}

static bool build_wait_list(evi_context *context, const evi_node *node, event_list *list, evi_error *error)
{
    evi_dag *graph = &context->graph;
    if (!evi_vector_reserve(list, node->dependency_count + 3))
        return evi_fail_host_memory(error);
    const evi_lane *own = evi_lane_of(node);
    stamp_implied(graph, node);
    for (size_t i = 0; i < node->dependency_count; i++) {
        evi_node *dependency = evi_dag_find(graph, node->dependencies[i]);
        if (!dependency || dependency->stamp == graph->last_stamp || dependency->kind != EVI_NODE_WORK ||
            (own->in_order && evi_node_was_sent(dependency) && evi_lane_of(dependency) == own))
            continue;
        if (evi_node_demand_event(context, dependency))
            add_event_of(context, dependency, list);
        else if (!(list->items[list->count++] = evi_node_outside_event(context, dependency, error)))
            return false;
    }
    return true;
}

typedef struct destination {
    evi_context *context;
    evi_node *node;
    uint64_t *words;
    cl_command_queue lane;
    bool in_order;
    bool joins_run;   /* so that not even its last launch has an event */
    bool lacks_event; /* the last command that was sent */
    event_list after;
} destination;

/* OpenCL wants NULL for an empty list. */
#define WAIT_ARGUMENTS(to)                                                    \
    (cl_uint)(to)->after.count, (to)->after.count ? (to)->after.items : NULL, \
        &(to)->node->events[(to)->node->event_count]

static cl_mem buffer_of(const destination *to, int buffer)
{
    return buffer < 0 ? NULL : to->node->blocks[buffer].block->buffer;
}

static cl_int send_kernel(const evi_command *command, destination *to, bool with_event)
{
    evi_node *node = to->node;
    uint64_t *words = to->words + command->first_word;
    cl_int code = CL_SUCCESS;
    if (command->fault_word && !node->fault && !(node->fault = evi_fault_slot_take(to->context, &code)))
        return code;
    if (command->fault_word)
        words[command->fault_word] = node->fault->offset / sizeof(cl_int);
    if ((code = evi_kernel_arguments_set(to->context, node, command, words)) != CL_SUCCESS)
        return code;
    const evi_grid grid = evi_grid_for_groups(&to->context->device, command->groups, command->group_size);
    if (!with_event)
        return clEnqueueNDRangeKernel(to->lane, command->kernel, (cl_uint)grid.dimensions, NULL, grid.global,
                                      grid.local, 0, NULL, NULL);
    return clEnqueueNDRangeKernel(to->lane, command->kernel, (cl_uint)grid.dimensions, NULL, grid.global,
                                  grid.local, WAIT_ARGUMENTS(to));
}

static evi_external_work describe_work(const evi_command *command, destination *to, cl_mem *buffers)
{
    for (int i = 0; i < command->buffer_count; i++)
        buffers[i] = buffer_of(to, command->buffers[i]);
    return (evi_external_work){
        to->context, to->node->ticket.serial,  buffers,           to->words + command->first_word,
        to->lane,    to->node->queue->wrapped, WAIT_ARGUMENTS(to)};
}

static cl_int send_raw_kernel(const evi_command *command, destination *to)
{
    cl_mem buffers[EVI_MAX_STREAMS];
    const evi_external_work work = describe_work(command, to, buffers);
    const evi_grid grid = evi_raw_command_grid(work.words);
    cl_int code = evi_raw_command_set_arguments(command->kernel, work.words, command->word_count, buffers,
                                                to->context->programs.images.filled);
    return code == CL_SUCCESS ? evi_launch(&work, command->kernel, &grid, (uintptr_t)command->kernel) : code;
}

static cl_int send_transfer(const evi_command *command, destination *to)
{
    cl_int code = CL_SUCCESS;
    cl_event hand_over = NULL;
    if (to->context->device.quirks.transfers_block && !command->pinned &&
        command->bytes >= SMALLEST_BLOCKING_TRANSFER) {
        hand_over = clCreateUserEvent(to->context->cl, &code);
        if (code != CL_SUCCESS)
            return code;
        to->after.items[to->after.count++] = hand_over;
    }
    cl_mem buffer = buffer_of(to, command->buffers[0]);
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
        to->after.count--;
    }
    return code;
}

static cl_int send_join(destination *to)
{
    return evi_launch_join(to->context, to->lane, WAIT_ARGUMENTS(to));
}

static cl_int send_external(const evi_command *command, destination *to)
{
    cl_mem buffers[EVI_MAX_STREAMS];
    const evi_external_work work = describe_work(command, to, buffers);
    return command->external->enqueue(command->external, &work);
}

static cl_int send(evi_command *command, destination *to, bool with_event)
{
    cl_int code = CL_SUCCESS;
    cl_mem buffer = command->buffer_count ? buffer_of(to, command->buffers[0]) : NULL;
    switch (command->kind) {
    case EVI_COMMAND_KERNEL:
        return command->group_size ? send_kernel(command, to, with_event) : send_raw_kernel(command, to);
    case EVI_COMMAND_JOIN: /* not every driver times a marker */
        return to->in_order && !to->node->timed ? clEnqueueMarkerWithWaitList(to->lane, WAIT_ARGUMENTS(to))
                                                : send_join(to);
    case EVI_COMMAND_EXTERNAL:
        return send_external(command, to);
    case EVI_COMMAND_MAP:
        command->host = clEnqueueMapBuffer(to->lane, buffer, CL_FALSE,
                                           CL_MAP_READ | (command->maps_for_writing ? CL_MAP_WRITE : 0),
                                           command->offset, command->bytes, WAIT_ARGUMENTS(to), &code);
        return code;
    case EVI_COMMAND_UNMAP:
        return clEnqueueUnmapMemObject(to->lane, buffer, command->host, WAIT_ARGUMENTS(to));
    case EVI_COMMAND_STAGED_UPLOAD:
    case EVI_COMMAND_STAGED_DOWNLOAD:
        return evi_staging_add(to->context, to->node, command);
    default:
        return send_transfer(command, to);
    }
}

static bool is_staged(const evi_command *command)
{
    return command->kind == EVI_COMMAND_STAGED_UPLOAD || command->kind == EVI_COMMAND_STAGED_DOWNLOAD;
}

/* Keeps the event of the command that was sent, and makes the next follow it. */
static void advance(destination *to, bool needs_edge)
{
    to->after.items[0] = to->node->events[to->node->event_count++];
    to->after.count = !to->in_order || needs_edge;
    to->lacks_event = false;
}

/* A launch needs none if a later command on the device answers for it. */
static bool needs_event(const destination *to, const evi_command *command, const evi_command *end)
{
    if (command->kind != EVI_COMMAND_KERNEL || !command->group_size || to->after.count)
        return true;
    if (command + 1 == end)
        return !to->joins_run;
    return (command[1].kind != EVI_COMMAND_KERNEL && command[1].kind != EVI_COMMAND_DOWNLOAD) ||
           !evi_run_reserve(to->context, to->node);
}

/* Stands a chain of joins in for the end of a long wait list. */
static bool shorten_wait_list(destination *to, evi_error *error)
{
    event_list *list = &to->after;
    cl_event *const all = list->items;
    while (list->count > LONGEST_WAIT_LIST) {
        size_t kept = list->count - LONGEST_WAIT_LIST;
        list->items += kept;
        list->count = LONGEST_WAIT_LIST;
        cl_int code = send_join(to);
        list->items = all;
        if (!evi_cl_check(error, "enqueueing a join", code))
            return false;
        all[kept] = to->node->events[to->node->event_count++];
        list->count = kept + 1;
    }
    return true;
}

static bool send_all(destination *to, const evi_batch *batch, evi_error *error)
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
    for (evi_command *command = batch->commands; command < batch->commands + batch->count; command++) {
        const bool with_event = needs_event(to, command, batch->commands + batch->count);
        cl_int code = send(command, to, with_event);
        /* GPU drivers only back a buffer with memory when a command first uses it. */
        if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE && evi_pool_drop_unheld(&to->context->pool))
            code = send(command, to, with_event);
        if (!evi_cl_check(error, actions[command->kind], code))
            return false;
        to->node->has_external |= command->kind == EVI_COMMAND_EXTERNAL;
        if (with_event)
            advance(to, is_staged(command));
        else
            to->lacks_event = true;
    }
    return true;
}

static bool download_fault(destination *to, evi_error *error)
{
    evi_fault_slot *slot = to->node->fault;
    if (!slot)
        return true;
    cl_int code;
    EVI_CL_INSIST(code, clEnqueueReadBuffer(to->lane, slot->buffer, CL_FALSE, slot->offset, sizeof(evi_fault),
                                            &slot->downloaded, WAIT_ARGUMENTS(to)));
    if (code == CL_SUCCESS)
        advance(to, false);
    return evi_cl_check(error, "enqueueing the check of its data", code);
}

size_t evi_enqueue_events(size_t commands, size_t dependencies)
{
    return commands + 1 + dependencies / (LONGEST_WAIT_LIST - 1);
}

void evi_batch_count(const evi_batch *batch, evcl_counters *counters)
{
    for (const evi_command *command = batch->commands; command < batch->commands + batch->count; command++) {
        counters->launches += command->kind == EVI_COMMAND_KERNEL || command->kind == EVI_COMMAND_EXTERNAL;
        if (command->kind == EVI_COMMAND_UPLOAD || command->kind == EVI_COMMAND_STAGED_UPLOAD) {
            counters->uploads++;
            counters->upload_bytes += command->bytes;
        } else if (command->kind == EVI_COMMAND_DOWNLOAD || command->kind == EVI_COMMAND_STAGED_DOWNLOAD) {
            counters->downloads++;
            counters->download_bytes += command->bytes;
        }
    }
}

static bool take_lane(evi_context *context, evi_node *node, evi_error *error)
{
    evi_queue *queue = node->queue;
    if (node->lane < 0)
        node->lane = evi_lanes_choose(queue, node->dependencies, node->dependency_count, error);
    if (node->lane < 0 || (context->trace && !evi_lanes_start_timing(queue, node->lane, error)))
        return false;
    node->timed = evi_lane_of(node)->timed && (queue->timing || context->trace);
    node->position = ++context->graph.last_position;
    return true;
}

static bool continues_streak(const destination *to, const evi_batch *batch)
{
    const evi_node *node = to->node;
    bool brief = to->in_order && !to->after.count, follows = false;
    for (size_t i = 0; brief && i < batch->count; i++)
        brief = batch->commands[i].brief && !batch->commands[i].fault_word;
    for (size_t i = 0; brief && !follows && i < node->dependency_count; i++)
        follows = node->dependencies[i].serial == evi_lane_of(node)->tail.serial;
    return follows;
}

static bool send_node(destination *to, const evi_batch *batch, evi_error *error)
{
    evi_node *node = to->node;
    evi_lane *lane = evi_lane_of(node);
    lane->streak = continues_streak(to, batch) ? lane->streak + 1 : 0;
    const bool shares = lane->streak > SHORTEST_STREAK && evi_run_reserve(to->context, node);
    to->joins_run = shares && lane->run->members + 1 < LONGEST_RUN;
    const bool sent =
        (shares || evi_cl_check(error, "enqueueing a join", evi_run_close(to->context, lane))) &&
        shorten_wait_list(to, error) && send_all(to, batch, error) && download_fault(to, error);
    if (to->lacks_event) /* also if the command that was to answer for a launch was refused */
        evi_run_join(node);
    else if (shares && sent)
        evi_run_end_with(node);
    return sent;
}

bool evi_enqueue(evi_context *context, evi_node *node, const evi_batch *batch, cl_event latch,
                 evi_error *error)
{
    if (!take_lane(context, node, error))
        return false;
    evi_lane *lane = evi_lane_of(node);
    destination to; /* without zeroing its list */
    to.context = context;
    to.node = node;
    to.words = batch->words;
    to.lane = lane->cl;
    to.in_order = lane->in_order;
    to.lacks_event = false;
    evi_small_vector_init(&to.after);
    bool sent = build_wait_list(context, node, &to.after, error);
    if (sent && latch)
        to.after.items[to.after.count++] = latch;
    sent = sent && send_node(&to, batch, error);
    if (!sent)
        node->fault = NULL; /* what the slot holds will never be known */
    /* Work must start without a later call to push it, and other queues may only wait for flushed events. An
     * open run can wait: it is brief, and nothing can tell that it has ended without closing it. */
    if (!evi_node_is_in_open_run(node))
        evi_flush_soon(context, to.lane);
    evi_vector_free(&to.after);
    if (evi_node_was_sent(node))
        lane->tail = node->ticket;
    return sent;
}
