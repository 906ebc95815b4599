#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for RTLD_NEXT */
#include "commands.h"

#include "check.h"

#include <dlfcn.h>
#include <stdatomic.h>

enum {
    MOST_COMMANDS = 256,
    LONGEST_WAIT_LIST = 16
};

static _Thread_local bool watching, delays;
static _Atomic(cl_event) delay;
static cl_event events[MOST_COMMANDS], hold;
static atomic_int count;
static int held_position, downloaded;

void delay_next_command(void)
{
    delays = true;
}

void let_delayed_command_go(void)
{
    cl_event gate = atomic_exchange(&delay, NULL);
    if (gate) {
        clSetUserEventStatus(gate, CL_COMPLETE);
        clReleaseEvent(gate);
    }
}

void begin_watching(int held)
{
    held_position = held;
    watching = true;
}

void end_watching(void)
{
    watching = false;
}

int watched_commands(void)
{
    return count;
}

int commands_up_to_last_download(void)
{
    return downloaded;
}

bool any_command_has_started(void)
{
    for (int i = 0; i < count; i++) {
        cl_int state = CL_COMPLETE;
        clGetEventInfo(events[i], CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
        if (state <= CL_RUNNING)
            return true;
    }
    return false;
}

void wait_for_commands_before(int position)
{
    require(position == 0 || clWaitForEvents((cl_uint)position, events) == CL_SUCCESS);
}

void release_commands(void)
{
    if (hold)
        clSetUserEventStatus(hold, CL_COMPLETE);
    wait_for_commands_before(count);
    while (count)
        clReleaseEvent(events[--count]);
    if (hold)
        clReleaseEvent(hold);
    hold = NULL;
    downloaded = 0;
}

/* The last three arguments of every clEnqueue function, as the driver gets them. */
typedef struct edges {
    cl_uint count;
    const cl_event *list;
    cl_event *event;
    bool watched;
    cl_event longer_list[LONGEST_WAIT_LIST];
} edges;

static cl_event add_gate(edges *command, cl_command_queue queue)
{
    cl_context context = NULL;
    require(command->count < LONGEST_WAIT_LIST);
    clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    for (cl_uint i = 0; i < command->count; i++)
        command->longer_list[i] = command->list[i];
    command->list = command->longer_list;
    return command->longer_list[command->count++] = clCreateUserEvent(context, NULL);
}

static void before_command(edges *command, cl_command_queue queue)
{
    if (delays)
        delay = add_gate(command, queue);
    delays = false;
    if (!command->watched)
        return;
    require(count < MOST_COMMANDS);
    if (!command->event)
        command->event = &events[count];
    if (count == held_position)
        hold = add_gate(command, queue);
}

static cl_int after_command(const edges *command, cl_int code)
{
    if (!command->watched || code != CL_SUCCESS)
        return code;
    if (command->event != &events[count])
        clRetainEvent(events[count] = *command->event);
    count++;
    return code;
}

#define EDGES cl_uint wait_count, const cl_event *wait_list, cl_event *event
#define FORWARD(function, blocking, ...)                                          \
    __typeof__(function) *real;                                                   \
    *(void **)&real = dlsym(RTLD_NEXT, #function);                                \
    edges command = {wait_count, wait_list, event, watching && !(blocking), {0}}; \
    before_command(&command, queue);                                              \
    return after_command(&command, real(queue, __VA_ARGS__, command.count, command.list, command.event))

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local, EDGES)
{
    FORWARD(clEnqueueNDRangeKernel, false, kernel, dimensions, offset, global, local);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t bytes, void *host, EDGES)
{
    if (watching && !blocking)
        downloaded = count + 1;
    FORWARD(clEnqueueReadBuffer, blocking, buffer, blocking, offset, bytes, host);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t bytes, const void *host, EDGES)
{
    FORWARD(clEnqueueWriteBuffer, blocking, buffer, blocking, offset, bytes, host);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_bytes,
                           size_t offset, size_t bytes, EDGES)
{
    FORWARD(clEnqueueFillBuffer, false, buffer, pattern, pattern_bytes, offset, bytes);
}
