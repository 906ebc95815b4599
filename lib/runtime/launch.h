/* Launching kernels so that PoCL 3 to 5 do not abort.
 *
 * They keep the last 128 kernels loaded. A launch that is wider than the loaded copy's first gets another
 * copy, and if both are running, the driver takes one for the other. The width leaves out the third
 * dimension, so our own kernels have their groups there, and are always equally wide. Any other is first
 * launched as wide as can be, on nothing. */
#ifndef EVI_LAUNCH_H
#define EVI_LAUNCH_H

#include "runtime/device.h"
#include "runtime/raw_command.h"

/* For a generated kernel. It may have a few more groups. */
evi_grid evi_grid_for_groups(const evi_device *device, size_t groups, size_t group_size);

/* The widest grid with the same groups. Those drivers count groups in 64 bits, so of its 2^64 they run none.
 */
evi_grid evi_idle_grid(const evi_grid *grid);

/* Tells that the driver has loaded one more kernel. */
void evi_count_loaded_kernel(void);

/* Enqueues a kernel that is not generated, and whose first launch had the idle grid. */
cl_int evi_launch(const evi_device *device, cl_command_queue lane, cl_kernel kernel, const evi_grid *grid,
                  cl_uint wait_count, const cl_event *wait_list, cl_event *done);

#endif
