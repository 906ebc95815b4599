#include "codegen/tile_schedule.h"

#include "codegen/sizes.h"
#include "codegen/tuning.h"

#include <stdlib.h>

enum {
    MOST_TILED_STREAMS = 8,
    SMALLEST_ROOM = 1024, /* elements; no table is wider */
    MOST_STRETCHED_BYTES = 16 << 10,
    CPU_RUN = 1024,        /* elements of a flat tile; memory would stand idle while a longer one is copied */
    CPU_WIDEST_FLAT = 256, /* columns of a transposed operand */
    CPU_SPILL = 16,        /* elements that a copy may write past its last */
    CPU_LINE_BYTES = 64,
    CPU_BLOCK_BYTES = 16, /* a side of what is transposed in registers */
    CPU_LARGEST_TILE = 256 << 10,
    CPU_FEWEST_TILES = 16, /* for each core, before they are stretched */
    GPU_BANK_BYTES = 4,
    GPU_BANKS = 32,
    GPU_SMALLEST_TILE = 768,    /* elements that are worth a work-group */
    GPU_WIDEST_INTERLEAVED = 15 /* columns; more would meet in the banks of a tile without padding */
};

typedef struct tiling {
    int row_axis, column_axis; /* the first of each group */
    bool flat;
} tiling;

static int tiled_bytes(const evi_kernel *kernel)
{
    size_t bytes = 0;
    for (int s = 0; s < kernel->form.stream_count; s++)
        if (evi_access_is_tiled(kernel->streams[s].access))
            bytes += evi_dtype_size(kernel->streams[s].dtype);
    return (int)bytes;
}

/* Elements, without the padding. */
static int64_t capacity_for(const evi_target *target, int bytes)
{
    /* Wide elements are better off with more than their share of local memory than without tiles. */
    int64_t room =
        EVI_MAX(evi_tuning_of(target)->tile_bytes, EVI_MIN(SMALLEST_ROOM * bytes, MOST_STRETCHED_BYTES));
    return evi_power_of_two_below(room / EVI_MAX(bytes, 2));
}

/* A CPU reads short stretches of memory slowly, so a tile can have twice the rows, unless they are reduced.
 */
static int stretch_of(const evi_target *target, const evi_kernel *kernel)
{
    const evi_kernel_form *form = &kernel->form;
    return !target->gpu_schedule && target->family == EVI_FAMILY_CPU && form->row_axis < form->kept &&
                   form->skeleton != EVI_SKELETON_MAP_FLAT &&
                   2 * evi_tuning_of(target)->tile_bytes <= CPU_LARGEST_TILE
               ? 2
               : 1;
}

/* Before it is stretched. A map of bytes then gets its full share, or its rows would be too short to stream.
 */
static int64_t capacity_of(const evi_target *target, const evi_kernel *kernel)
{
    const int bytes = tiled_bytes(kernel);
    return capacity_for(target, bytes) *
           (bytes == 1 && !kernel->form.field_count ? stretch_of(target, kernel) : 1);
}

int evi_tile_room(const evi_target *target, const evi_kernel *kernel)
{
    int64_t capacity = capacity_of(target, kernel) * stretch_of(target, kernel);
    return (int)(capacity + capacity / (target->gpu_schedule ? 8 : 4));
}

/* Whether a walk goes through axes [begin, end) as if they were one. */
static bool is_even(const evi_loop *loop, int s, int begin, int end)
{
    const int64_t *strides = loop->walks[s].strides;
    for (int axis = begin; axis < end - 1; axis++)
        if (strides[axis] != strides[axis + 1] * loop->shape[axis + 1])
            return false;
    return true;
}

/* Whether a run can start at this axis. Only what is read can be copied into the run's order. */
static bool can_run_from(const evi_loop *loop, const evi_kernel *kernel, int axis)
{
    for (int s = 0; s < loop->walk_count; s++)
        if (kernel->streams[s].role != EVI_ROLE_READ && !is_even(loop, s, axis, loop->rank))
            return false;
    return true;
}

/* The axis along which a walk moves least, without standing still; -1 if it stands still along the last. */
static int closest_axis(const evi_loop *loop, int s)
{
    const int64_t *strides = loop->walks[s].strides;
    int closest = loop->rank - 1;
    for (int axis = 0; axis < loop->rank - 1; axis++)
        if (strides[axis] && llabs(strides[axis]) < llabs(strides[closest]))
            closest = axis;
    return strides[closest] ? closest : -1;
}

/* That of the first transposed stream, or -1. */
static int find_transposed_axis(const evi_loop *loop, const evi_kernel *kernel)
{
    for (int s = 0; s < loop->walk_count; s++)
        if (kernel->streams[s].role != EVI_ROLE_POSITION && closest_axis(loop, s) >= 0 &&
            closest_axis(loop, s) < loop->rank - 1)
            return closest_axis(loop, s);
    return -1;
}

/* A reduction only needs tiles if some of its operands are transposed, and others of full size are not. */
static bool choose_reduced_axes(const evi_target *target, evi_loop *loop, const evi_kernel *kernel,
                                tiling *plan)
{
    int last = loop->rank - 1, transposed = find_transposed_axis(loop, kernel),
        shortest = evi_tuning_of(target)->short_row;
    if (target->gpu_schedule || transposed < 0 || loop->shape[last] < shortest ||
        loop->shape[transposed] < kernel->form.width || last != loop->kept + (transposed >= loop->kept))
        return false;
    for (int s = 0; s < loop->walk_count; s++)
        if (kernel->streams[s].role == EVI_ROLE_READ && closest_axis(loop, s) == last &&
            loop->walks[s].strides[transposed]) {
            evi_loop_move_axis(loop, transposed, last - 1);
            *plan = (tiling){last - 1, last, false};
            return true;
        }
    return false;
}

/* Copies of broadcast operands cost a CPU so little that they pay for longer rows too. */
static bool broadcasts_rows(const evi_target *target, const evi_loop *loop, const evi_kernel *kernel)
{
    const evi_tuning *tuning = evi_tuning_of(target);
    int last = loop->rank - 1;
    bool cheap = !target->gpu_schedule && loop->shape[last] < tuning->widest_table &&
                 loop->shape[last - 1] >= tuning->short_row;
    for (int s = 0; cheap && s < loop->walk_count; s++)
        cheap = is_even(loop, s, last - 1, loop->rank) ||
                (kernel->streams[s].role == EVI_ROLE_READ &&
                 !(loop->walks[s].strides[last] && loop->walks[s].strides[last - 1]));
    return cheap;
}

/* A GPU stores the vectors of a row lane by lane, unless they are aligned or the row is long enough to shift.
 */
static bool has_short_rows(const evi_target *target, const evi_loop *loop, const evi_kernel *kernel)
{
    const evi_tuning *tuning = evi_tuning_of(target);
    int64_t row = loop->shape[loop->rank - 1];
    return row < tuning->short_row || (target->gpu_schedule && row % kernel->form.width &&
                                       row < (int64_t)tuning->shifted_row * kernel->form.width);
}

/* Brings the axis for the tile's rows next to those of its columns. */
static bool choose_axes(const evi_target *target, evi_loop *loop, const evi_kernel *kernel, tiling *plan)
{
    const evi_tuning *tuning = evi_tuning_of(target);
    int last = loop->rank - 1, first = last, transposed = find_transposed_axis(loop, kernel);
    if (transposed < 0 && !has_short_rows(target, loop, kernel) && !broadcasts_rows(target, loop, kernel))
        return false;
    while (first > 1 && evi_loop_count(loop, first - 1, loop->rank) <= tuning->widest_table &&
           can_run_from(loop, kernel, first - 1))
        first--;
    int64_t widest = transposed != first - 1 ? tuning->widest_table
                     : target->gpu_schedule  ? GPU_WIDEST_INTERLEAVED
                                             : CPU_WIDEST_FLAT;
    bool outside = transposed >= 0 && transposed < first;
    *plan =
        (tiling){first - 1, first,
                 (!outside || transposed == first - 1) && evi_loop_count(loop, first, loop->rank) <= widest &&
                     can_run_from(loop, kernel, first - 1)};
    if (plan->flat)
        return true;
    /* An output has gaps between its short rows. A CPU then does better with its lanes across them. */
    if (!target->gpu_schedule && first == last && loop->shape[last] < kernel->form.width / 2 &&
        loop->shape[last - 1] >= tuning->short_row && (!outside || transposed == last - 1))
        evi_loop_move_axis(loop, last, last - 1);
    else if (outside)
        evi_loop_move_axis(loop, transposed, first - 1);
    else
        return false;
    return true;
}

static bool is_stack(const evi_loop *loop, const evi_kernel *kernel, const tiling *plan, int s)
{
    const int last = loop->rank - 1;
    const int64_t side = CPU_BLOCK_BYTES / (int64_t)evi_dtype_size(kernel->streams[s].dtype);
    return plan->flat && plan->column_axis < last && loop->walks[s].strides[last - 1] == 1 &&
           loop->walks[s].strides[last] && side > 1 && loop->shape[last - 1] >= side &&
           loop->shape[last] >= side;
}

/* EVI_ACCESS_STRIDED for a stream that needs no copy. */
static evi_access choose_copy(const evi_target *target, const evi_loop *loop, const evi_kernel *kernel,
                              const tiling *plan, int s)
{
    const int64_t *strides = loop->walks[s].strides;
    int64_t down = strides[plan->row_axis], along = strides[loop->rank - 1];
    bool transposed =
        down && llabs(down) < llabs(along) && (target->gpu_schedule || !evi_stepped_access(along));
    if (!transposed && is_even(loop, s, plan->flat ? plan->row_axis : plan->column_axis, loop->rank))
        return EVI_ACCESS_STRIDED;
    if (!down)
        return EVI_ACCESS_TILED_ROW;
    if (!along && is_even(loop, s, plan->column_axis, loop->rank))
        return EVI_ACCESS_TILED_COLUMN;
    if (!target->gpu_schedule && is_stack(loop, kernel, plan, s))
        return EVI_ACCESS_TILED_STACK;
    return down == 1 || (transposed && target->gpu_schedule) ? EVI_ACCESS_TILED_ACROSS : EVI_ACCESS_TILED;
}

/* False, with the kernel as it was, if the copies would not fit. */
static bool choose_copies(const evi_target *target, const evi_loop *loop, const tiling *plan,
                          evi_kernel *kernel)
{
    evi_access accesses[EVI_MAX_STREAMS];
    int count = 0, bytes = 0;
    for (int s = 0; s < loop->walk_count; s++) {
        accesses[s] = kernel->streams[s].role == EVI_ROLE_READ ? choose_copy(target, loop, kernel, plan, s)
                                                               : EVI_ACCESS_STRIDED;
        count += evi_access_is_tiled(accesses[s]);
        bytes += evi_access_is_tiled(accesses[s]) ? (int)evi_dtype_size(kernel->streams[s].dtype) : 0;
    }
    if (count > MOST_TILED_STREAMS || capacity_for(target, bytes) < SMALLEST_ROOM)
        return false;
    for (int s = 0; s < loop->walk_count; s++)
        kernel->streams[s].access = (uint16_t)accesses[s];
    return true;
}

/* A short transposed axis reads only a little of each cache line, so the axes that go on from it join it. */
static void add_row_axes(evi_loop *loop, const evi_kernel *kernel, tiling *plan, int64_t wanted_rows)
{
    for (int axis = 0;
         axis < plan->row_axis && evi_loop_count(loop, plan->row_axis, plan->column_axis) < wanted_rows;
         axis++) {
        bool goes_on = tiled_bytes(kernel) > 0;
        for (int s = 0; s < loop->walk_count; s++)
            goes_on &= !evi_access_is_tiled(kernel->streams[s].access) ||
                       loop->walks[s].strides[axis] ==
                           loop->walks[s].strides[plan->row_axis] * loop->shape[plan->row_axis];
        if (goes_on) {
            evi_loop_move_axis(loop, axis, --plan->row_axis);
            axis = -1;
        }
    }
}

/* The padding keeps the rows of a copy out of each other's banks, or cache sets. */
static int64_t pitch_for(const evi_target *target, const evi_kernel *kernel, int64_t rows, int64_t columns)
{
    int64_t unit = EVI_MAX(1, (target->gpu_schedule ? GPU_BANK_BYTES : CPU_LINE_BYTES) /
                                  EVI_MAX(tiled_bytes(kernel), 1));
    /* With few rows, work-items fill several banks of each at once. */
    int64_t spread = target->gpu_schedule && rows <= GPU_BANKS / 2 ? GPU_BANKS / rows : 0;
    return ((evi_divide_up(columns, unit) + spread) | 1) * unit;
}

static bool has_access(const evi_kernel *kernel, evi_access access)
{
    for (int s = 0; s < kernel->form.stream_count; s++)
        if (kernel->streams[s].access == access)
            return true;
    return false;
}

/* The columns of a tile that is not flat, in whole sides. */
static int64_t choose_columns(const evi_target *target, const evi_loop *loop, const evi_kernel *kernel,
                              int64_t capacity, int64_t all_rows)
{
    const evi_tuning *tuning = evi_tuning_of(target);
    /* A GPU's write to a part of a cache line is slow, so unaligned rows get fewer ends. */
    bool unaligned =
        target->gpu_schedule && evi_schedule_leading_stream(target, loop, kernel, INT64_MAX, false) >= 0;
    int64_t side =
        (int64_t)tuning->tile_side_bytes * (unaligned ? 2 : 1) / tuning->vector_bytes * kernel->form.width;
    if (!target->gpu_schedule)
        all_rows =
            EVI_MIN(all_rows, EVI_MAX(side, tuning->tile_side_bytes / EVI_MAX(tiled_bytes(kernel), 1)));
    return EVI_MAX(1, capacity / all_rows / side) * side;
}

static evi_geometry cut_tiles(const evi_target *target, const evi_loop *loop, const evi_kernel *kernel)
{
    const evi_kernel_form *form = &kernel->form;
    int64_t all_rows = evi_loop_count(loop, form->row_axis, form->column_axis);
    int64_t all_columns = evi_loop_count(loop, form->column_axis, loop->rank), columns = all_columns;
    int64_t capacity = capacity_of(target, kernel);
    bool flat = form->skeleton == EVI_SKELETON_MAP_FLAT;
    if (!target->gpu_schedule && (flat || all_rows < form->width))
        capacity = EVI_MIN(
            capacity,
            EVI_MAX(CPU_RUN,
                    !flat ? 0 : columns * (has_access(kernel, EVI_ACCESS_TILED_ACROSS) ? 128 : form->width)));
    if (!flat && form->column_axis == loop->rank - 1)
        columns = EVI_MIN(all_columns, choose_columns(target, loop, kernel, capacity, all_rows));
    if (evi_loop_count(loop, 0, loop->rank) / capacity / CPU_FEWEST_TILES >= target->compute_units)
        capacity *= stretch_of(target, kernel);
    int64_t pitch = flat ? columns : pitch_for(target, kernel, all_rows, columns);
    int64_t rows =
        EVI_MAX(1, EVI_MIN(capacity / columns, (evi_tile_room(target, kernel) - CPU_SPILL) / pitch));
    if (rows > form->width && rows < all_rows) /* so that runs start at whole vectors */
        rows -= rows % form->width;
    rows = EVI_MIN(rows, all_rows);
    int64_t down = evi_divide_up(all_rows, rows), along = evi_divide_up(all_columns, columns);
    int64_t tiles = evi_loop_count(loop, 0, form->row_axis) * down * along;
    int64_t share =
        target->gpu_schedule
            ? 1
            : evi_divide_up(tiles, evi_schedule_cpu_items(target, evi_loop_count(loop, 0, loop->rank)));
    return (evi_geometry){.units = tiles,
                          .units_per_item = share,
                          .steps = rows,
                          .steps_per_part = columns,
                          .parts = !form->field_count            ? 1
                                   : form->row_axis < loop->kept ? along
                                                                 : down * along,
                          .team = pitch,
                          .phase = 1,
                          .groups = evi_divide_up(tiles, share)};
}

bool evi_tile_schedule(const evi_target *target, evi_loop *loop, bool may_stream, evi_kernel *kernel,
                       evi_geometry *geometry)
{
    evi_kernel_form *form = &kernel->form;
    tiling plan;
    if (loop->rank < 2 || !evi_schedule_is_large(loop) || evi_kernel_is_heavy(kernel) || form->nests)
        return false;
    form->skeleton = form->field_count ? EVI_SKELETON_REDUCE_TILES : EVI_SKELETON_MAP_TILES;
    form->width = (uint8_t)evi_schedule_full_width(target, kernel);
    if (!(form->field_count ? choose_reduced_axes : choose_axes)(target, loop, kernel, &plan) ||
        !choose_copies(target, loop, &plan, kernel))
        return false;
    if (plan.flat)
        form->skeleton = EVI_SKELETON_MAP_FLAT;
    else if (!form->field_count)
        add_row_axes(loop, kernel, &plan, evi_tuning_of(target)->tile_side_bytes / 4);

    form->row_axis = (uint8_t)plan.row_axis;
    form->column_axis = (uint8_t)plan.column_axis;
    *geometry = cut_tiles(target, loop, kernel);
    int64_t area = geometry->steps * geometry->steps_per_part;
    /* A GPU's aligned accesses rely on each flat tile starting at a whole vector. */
    bool ragged = plan.flat && area % form->width && geometry->steps < loop->shape[plan.row_axis];
    if (target->gpu_schedule && (area < GPU_SMALLEST_TILE || ragged)) {
        form->row_axis = form->column_axis = 0;
        for (int s = 0; s < form->stream_count; s++)
            kernel->streams[s].access = EVI_ACCESS_STRIDED;
        return false;
    }
    form->leading_stream = (int16_t)evi_schedule_leading_stream(
        target, loop, kernel, plan.flat ? area : geometry->steps_per_part, may_stream);
    return true;
}
