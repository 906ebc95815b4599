#include "codegen/row_schedule.h"

#include "base/vector.h"
#include "codegen/sizes.h"
#include "codegen/tuning.h"

enum {
    LONGEST_LONE_ROW = 1 << 14, /* one work-group is through it in the time of another launch */
    LONGEST_ROW = 1 << 16,      /* which stays in a cache, and keeps the chains of its sums short */
    MANY_ROWS = 256,
    LONGEST_COLUMN = 32, /* each of its elements is in a cache line of its own */
    SHORT_RUN = 16,
    USUAL_DEPTH = 4, /* units that a GPU's work-item keeps in registers */
    MOST_DEPTH = 8
};

bool evi_rows_suit_sweeps(int64_t rows, int64_t length, bool across)
{
    return length > 1 && rows > 0 &&
           length <= (across             ? LONGEST_COLUMN
                      : rows < MANY_ROWS ? LONGEST_LONE_ROW
                                         : LONGEST_ROW);
}

/* A CPU would leave most lanes idle in short rows. */
static bool runs_across(const evi_target *target, const evi_loop *loop, const evi_kernel *kernel)
{
    int64_t length = evi_loop_count(loop, loop->kept, loop->rank);
    return loop->shape[loop->kept - 1] > 1 && length <= LONGEST_COLUMN &&
           (evi_schedule_reads_across(loop, kernel) ||
            (!target->gpu_schedule && length < SHORT_RUN && loop->shape[loop->kept - 1] >= SHORT_RUN));
}

/* A CPU's output that can bypass the caches as it lies, or -1. */
static int stream_to_bypass(const evi_target *target, const evi_loop *loop, const evi_kernel *kernel)
{
    for (int s = 0; s < kernel->form.stream_count && !target->gpu_schedule && target->clang_vectors; s++) {
        int64_t bytes =
            evi_loop_count(loop, 0, loop->rank) * (int64_t)evi_dtype_size(kernel->streams[s].dtype);
        if (kernel->streams[s].role == EVI_ROLE_WRITE_EACH && kernel->form.width > 1 &&
            loop->walks[s].strides[evi_kernel_lane_axis(kernel)] == 1 &&
            evi_schedule_stays_aligned(loop, kernel, &loop->walks[s], NULL) &&
            evi_tuning_bypasses_caches(target, bytes))
            return s;
    }
    return -1;
}

evi_geometry evi_row_schedule(const evi_target *target, const evi_loop *loop, bool may_stream,
                              evi_kernel *kernel)
{
    evi_kernel_form *form = &kernel->form;
    const bool across = runs_across(target, loop, kernel);
    form->kept = (uint8_t)loop->kept;
    form->rank = (uint8_t)loop->rank;
    form->skeleton = across ? EVI_SKELETON_SWEEP_COLUMNS : EVI_SKELETON_SWEEP_ROWS;
    form->width = (uint8_t)evi_schedule_width(target, loop, kernel);
    if (target->gpu_schedule && target->registers != EVI_REGISTERS_ENOUGH) /* halves are held as floats */
        form->width = EVI_MIN(form->width, 4);
    /* Where short rows end in part of a vector, a GPU's neighbouring work-items would hardly share cache
     * lines. */
    int64_t run = loop->shape[loop->rank - 1];
    if (target->gpu_schedule && !across && run < SHORT_RUN && run % form->width)
        form->width = 1;
    form->whole_units = loop->shape[evi_kernel_lane_axis(kernel)] % form->width == 0;
    form->leading_stream = (int16_t)(may_stream ? stream_to_bypass(target, loop, kernel) : -1);
    evi_geometry g = evi_schedule_count(target, loop, kernel);
    if (!target->gpu_schedule) {
        const evi_tuning *tuning = evi_tuning_of(target);
        int64_t room = tuning->tile_bytes / (EVI_MOST_HELD * tuning->vector_bytes);
        form->depth = (uint16_t)(g.steps <= room ? room : 0);
        g.units_per_item =
            evi_divide_up(g.units, evi_schedule_cpu_items(target, evi_loop_count(loop, 0, loop->rank)));
        g.groups = evi_divide_up(g.units, g.units_per_item);
        return g;
    }
    while (!across && g.team * USUAL_DEPTH < g.steps && g.team < target->gpu_group)
        g.team = INT64_C(1) << ++form->team_bits;
    int64_t depth = evi_divide_up(g.steps, g.team);
    form->depth = (uint16_t)(depth <= MOST_DEPTH ? depth : 0);
    g.groups = evi_divide_up(g.units, target->gpu_group / g.team);
    return g;
}
