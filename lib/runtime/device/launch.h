/* Launching kernels so that PoCL 3 to 5 do not abort.
 *
 * They keep the last 128 kernels loaded. A launch that is wider than the loaded copy's first gets another
 * copy, and if both are running, the driver takes one for the other. The width leaves out the third
 * dimension, so our own kernels have their groups there, and are always equally wide. For any other, PoCL 3
 * is made to load the widest copy before each launch. Later releases cannot be, so there launches of
 * different widths take turns. */
#ifndef EVI_LAUNCH_H
#define EVI_LAUNCH_H

#include "runtime/device/device.h"

struct evi_context;
struct evi_external_work;

/* Unused dimensions have sizes of 1. A first local size of 0 leaves the choice to the driver. */
typedef struct evi_grid {
    size_t dimensions;
    size_t global[3], local[3], offset[3];
} evi_grid;

/* For a generated kernel. It may have a few more groups. */
evi_grid evi_grid_for_groups(const evi_device *device, size_t groups, size_t group_size);

/* The widest grid with the same groups. PoCL 3 counts groups in 64 bits, so of its 2^64 it runs none. */
evi_grid evi_idle_grid(const evi_grid *grid);

/* The launches of one kernel, or of several whose keys collide. */
typedef struct evi_turns {
    evi_grid latest;
    cl_event earlier, all; /* follow the launches before those of the latest grid, and all of them */
} evi_turns;

enum {
    EVI_TURN_KEYS = 61
};

/* Enqueues a kernel that is not generated. Those that may be the same to the driver need the same `key`. */
cl_int evi_launch(const struct evi_external_work *work, cl_kernel kernel, const evi_grid *grid, uint64_t key);

/* A command that does nothing. */
cl_int evi_launch_join(struct evi_context *context, cl_command_queue lane, cl_uint wait_count,
                       const cl_event *wait_list, cl_event *done);

void evi_turns_release(evi_turns turns[EVI_TURN_KEYS]);

#endif
