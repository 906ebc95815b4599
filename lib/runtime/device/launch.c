#include "runtime/device/launch.h"

#include "runtime/device/context.h"
#include "runtime/submit/external.h"

#include <string.h>

evi_grid evi_grid_for_groups(const evi_device *device, size_t groups, size_t group_size)
{
    if (device->quirks.confuses_widths)
        return (evi_grid){.dimensions = 3, .global = {group_size, 1, groups}, .local = {group_size, 1, 1}};
    if (groups * group_size <= device->quirks.widest_launch) /* which spares three divisions */
        return (evi_grid){
            .dimensions = 1, .global = {groups * group_size, 1, 1}, .local = {group_size, 1, 1}};
    size_t in_a_row = device->quirks.widest_launch / group_size, rows = (groups + in_a_row - 1) / in_a_row;
    return (evi_grid){.dimensions = 2,
                      .global = {(groups + rows - 1) / rows * group_size, rows, 1},
                      .local = {group_size, 1, 1}};
}

evi_grid evi_idle_grid(const evi_grid *grid)
{
    const size_t *local = grid->local;
    return (evi_grid){.dimensions = 3,
                      .offset = {grid->offset[0] || grid->offset[1] || grid->offset[2]},
                      .global = {local[0] << 32, local[1] << 32, local[2]},
                      .local = {local[0], local[1], local[2]}};
}

static cl_int enqueue(cl_command_queue lane, cl_kernel kernel, const evi_grid *grid, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done)
{
    return clEnqueueNDRangeKernel(lane, kernel, (cl_uint)grid->dimensions, grid->offset, grid->global,
                                  grid->local[0] ? grid->local : NULL, wait_count, wait_list, done);
}

/* A tiny fill, because on PoCL a marker also waits for unrelated earlier work. */
cl_int evi_launch_join(evi_context *context, cl_command_queue lane, cl_uint wait_count,
                       const cl_event *wait_list, cl_event *done)
{
    static const cl_uint zero = 0;
    cl_int code = CL_SUCCESS;
    if (!context->join_target)
        context->join_target = clCreateBuffer(context->cl, CL_MEM_READ_WRITE, sizeof zero, NULL, &code);
    if (code != CL_SUCCESS)
        return code;
    return clEnqueueFillBuffer(lane, context->join_target, &zero, sizeof zero, 0, sizeof zero, wait_count,
                               wait_list, done);
}

static void replace(cl_event *kept, cl_event event)
{
    if (*kept)
        clReleaseEvent(*kept);
    *kept = event;
}

static cl_int launch_after_widest(const evi_external_work *work, cl_kernel kernel, const evi_grid *grid)
{
    const evi_grid idle = evi_idle_grid(grid);
    cl_event loaded = NULL;
    cl_int code = enqueue(work->lane, kernel, &idle, work->wait_count, work->wait_list, &loaded);
    if (code == CL_SUCCESS)
        code = enqueue(work->lane, kernel, grid, 1, &loaded, work->done);
    replace(&loaded, NULL);
    return code;
}

static cl_int launch_in_turn(const evi_external_work *work, cl_kernel kernel, const evi_grid *grid,
                             evi_turns *turns)
{
    if (turns->all && memcmp(&turns->latest, grid, sizeof *grid) != 0 &&
        clRetainEvent(turns->all) == CL_SUCCESS)
        replace(&turns->earlier, turns->all);
    turns->latest = *grid;
    cl_event ready = NULL, all = NULL;
    cl_int code = evi_launch_join(work->context, work->lane, work->wait_count, work->wait_list, &ready);
    if (code == CL_SUCCESS)
        code = enqueue(work->lane, kernel, grid, 1 + !!turns->earlier, (cl_event[]){ready, turns->earlier},
                       work->done);
    replace(&ready, NULL);
    if (code == CL_SUCCESS && evi_launch_join(work->context, work->lane, 1 + !!turns->all,
                                              (cl_event[]){*work->done, turns->all}, &all) == CL_SUCCESS)
        replace(&turns->all, all);
    return code;
}

cl_int evi_launch(const evi_external_work *work, cl_kernel kernel, const evi_grid *grid, uint64_t key)
{
    evi_context *context = work->context;
    if (context && context->device.quirks.loads_idle_launches)
        return launch_after_widest(work, kernel, grid);
    /* The application can hold up its own queue, which must then not hold up others. */
    if (context && context->device.quirks.confuses_widths && !work->wrapped)
        return launch_in_turn(work, kernel, grid, &context->turns[key % EVI_TURN_KEYS]);
    return enqueue(work->lane, kernel, grid, work->wait_count, work->wait_list, work->done);
}

void evi_turns_release(evi_turns turns[EVI_TURN_KEYS])
{
    for (int i = 0; i < EVI_TURN_KEYS; i++) {
        replace(&turns[i].earlier, NULL);
        replace(&turns[i].all, NULL);
    }
}
