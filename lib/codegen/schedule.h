/* Fits a kernel to a device: its skeleton and vector width, and how the work is shared out. The choices
 * depend only on the device, the shapes and the strides, so results repeat bit for bit. */
#ifndef EVI_SCHEDULE_H
#define EVI_SCHEDULE_H

#include "codegen/kernel.h"
#include "codegen/target.h"

/* clsrc/item/cursor.cl explains all but `groups`, the number of work-groups to launch. */
typedef struct evi_geometry {
    int64_t units, units_per_item, steps, steps_per_part, parts, team, phase;
    int64_t groups;
} evi_geometry;

/* Takes a simplified loop with at least one output, and sets the kernel's form. `may_stream` says that the
 * output's buffer is aligned to cache lines and is not read too. It may reorder the loop's axes. */
evi_geometry evi_schedule_work(const evi_target *target, evi_loop *loop, bool may_stream, evi_kernel *kernel);

/* Then, once the written streams are final: sets each stream's access, and the index width. */
void evi_schedule_access(const evi_target *target, const evi_loop *loop, evi_kernel *kernel);

static inline int evi_schedule_group_size(const evi_target *target)
{
    return target->gpu_schedule ? target->gpu_group : 1;
}

/* Units that each row needs beyond its length, because a GPU shifts them all to align the leading stream. */
static inline int evi_schedule_spare_units(const evi_target *target, const evi_kernel *kernel)
{
    return target->gpu_schedule && kernel->form.leading_stream >= 0;
}

/* What the CPU's reduction skeletons are compiled with. */
enum {
    EVI_MOST_STRANDS = 15,
    EVI_CPU_BLOCK = 256 /* vectors that are reduced together before they join the total */
};
int evi_schedule_ways(const evi_target *target, const evi_kernel *kernel);
int evi_schedule_tile(const evi_target *target, const evi_kernel *kernel);

/* The steps that the schedules of scans and of tiles share with evi_schedule_work(). */

/* Whether it is worth compiling a kernel for this very layout. */
static inline bool evi_schedule_is_large(const evi_loop *loop)
{
    return evi_loop_count(loop, 0, loop->rank) >= 1 << 15;
}

/* How many work-items of a CPU should share this many elements. */
int64_t evi_schedule_cpu_items(const evi_target *target, int64_t elements);

/* Whether the input's neighbours in memory lie along a kept axis. */
bool evi_schedule_reads_across(const evi_loop *loop, const evi_kernel *kernel);

/* Whether a CPU has so few columns that its lanes should run down them. */
bool evi_schedule_is_tall(const evi_target *target, const evi_loop *loop);

/* The widest vectors for a kernel, and those for its rows. */
int evi_schedule_full_width(const evi_target *target, const evi_kernel *kernel);
int evi_schedule_width(const evi_target *target, const evi_loop *loop, const evi_kernel *kernel);

/* Whether the walk is at a multiple of the width whenever `leader` is, or with NULL, at every vector. */
bool evi_schedule_stays_aligned(const evi_loop *loop, const evi_kernel *kernel, const evi_walk *walk,
                                const evi_walk *leader);

/* `run` counts the elements that the lanes go through at a stretch. */
int evi_schedule_leading_stream(const evi_target *target, const evi_loop *loop, const evi_kernel *kernel,
                                int64_t run, bool may_stream);

/* Sets `solo` and `overlaps` for a CPU, once the skeleton and the width are set. */
void evi_schedule_columns(const evi_target *target, const evi_loop *loop, bool may_stream,
                          evi_kernel *kernel);

/* Whether there are many outputs with so few terms that lanes should run across them. */
bool evi_schedule_is_short(const evi_target *target, const evi_loop *loop);

/* The units and the steps of a kernel whose form is set, with all else 1. */
evi_geometry evi_schedule_count(const evi_target *target, const evi_loop *loop, const evi_kernel *kernel);

/* Cuts the steps into about `parts` parts of at most `longest`, each a multiple of `granule`. */
void evi_schedule_split(evi_geometry *g, int64_t parts, int64_t longest, int64_t granule);

#endif
