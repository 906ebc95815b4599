#include "runtime/launch.h"

#include <stdatomic.h>

enum {
    SURELY_LOADED = 64 /* of 128, since the process may have kernels that we do not know */
};

static atomic_size_t loaded_kernels;

evi_grid evi_grid_for_groups(const evi_device *device, size_t groups, size_t group_size)
{
    if (device->quirks.confuses_widths)
        return (evi_grid){.dimensions = 3, .global = {group_size, 1, groups}, .local = {group_size, 1, 1}};
    size_t in_a_row = device->quirks.widest_launch / group_size, rows = (groups + in_a_row - 1) / in_a_row;
    return (evi_grid){.dimensions = rows > 1 ? 2 : 1,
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

void evi_count_loaded_kernel(void)
{
    loaded_kernels++;
}

static cl_int enqueue(cl_command_queue lane, cl_kernel kernel, const evi_grid *grid, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done)
{
    return clEnqueueNDRangeKernel(lane, kernel, (cl_uint)grid->dimensions, grid->offset, grid->global,
                                  grid->local[0] ? grid->local : NULL, wait_count, wait_list, done);
}

cl_int evi_launch(const evi_device *device, cl_command_queue lane, cl_kernel kernel, const evi_grid *grid,
                  cl_uint wait_count, const cl_event *wait_list, cl_event *done)
{
    if (!device->quirks.confuses_widths || loaded_kernels <= SURELY_LOADED)
        return enqueue(lane, kernel, grid, wait_count, wait_list, done);
    /* The widest copy may have been dropped by the time that this runs. */
    const evi_grid idle = evi_idle_grid(grid);
    cl_event loaded;
    cl_int code = enqueue(lane, kernel, &idle, wait_count, wait_list, &loaded);
    if (code != CL_SUCCESS)
        return code;
    code = enqueue(lane, kernel, grid, 1, &loaded, done);
    clReleaseEvent(loaded);
    return code;
}
