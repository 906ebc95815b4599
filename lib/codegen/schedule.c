#include "codegen/schedule.h"

#include "codegen/block_schedule.h"
#include "codegen/sizes.h"
#include "codegen/tile_schedule.h"
#include "codegen/tuning.h"

#include <stdlib.h>

enum {
    /* No accumulator takes more terms than this in sequence, which bounds the rounding error of float sums.
     */
    LONGEST_CHAIN = 256,
    /* Each partial result stands for this many times its size in input, so scratch memory stays under 1%. */
    INPUT_PER_PARTIAL = 128,
    CPU_SMALLEST_SHARE = 1 << 14, /* elements that are worth a work-item */
    CPU_SMALLEST_HEAVY_SHARE = 64,
    ALIGNED_ROW = 64,  /* vectors; a reduction of shorter rows would lose more by aligning than it gains */
    STREAMED_ROW = 16, /* the same on a CPU */
    STREAMED_TILE_BYTES = 512, /* of a row of a tile, whose lines a CPU would not foresee */
    FEWEST_PAIRED_ROWS = 256,
    GPU_LOADS_IN_FLIGHT = 4,
    GPU_FEW_VECTORS = 4,
    GPU_SHARED_BYTES = 64 /* of local memory for each work-item */
};

/* Where a stream's neighbours in memory lie. One that is not read, or stands still either way, has no say. */
typedef enum grain {
    NO_GRAIN,
    ALONG_REDUCED,
    ACROSS_REDUCED
} grain;

static grain grain_of(const evi_loop *loop, const evi_kernel *kernel, int s)
{
    int64_t kept = llabs(loop->walks[s].strides[loop->kept - 1]),
            reduced = llabs(loop->walks[s].strides[loop->rank - 1]);
    if (kernel->streams[s].role != EVI_ROLE_READ || !kept || !reduced)
        return NO_GRAIN;
    return kept < reduced ? ACROSS_REDUCED : ALONG_REDUCED;
}

/* The shortest step that a stream of one role takes along an axis. */
static int64_t shortest_step(const evi_loop *loop, const evi_kernel *kernel, evi_role role, int axis)
{
    int64_t shortest = INT64_MAX;
    for (int s = 0; s < loop->walk_count; s++)
        if (kernel->streams[s].role == role && loop->walks[s].strides[axis])
            shortest = EVI_MIN(shortest, llabs(loop->walks[s].strides[axis]));
    return shortest;
}

/* Where no stream moves both ways, as among pairs, lanes across the reduced axis all load the same from it.
 */
static bool has_pairs_across(const evi_loop *loop, const evi_kernel *kernel)
{
    int64_t along = shortest_step(loop, kernel, EVI_ROLE_READ, loop->rank - 1);
    return along < INT64_MAX && loop->shape[loop->kept - 1] >= FEWEST_PAIRED_ROWS &&
           shortest_step(loop, kernel, EVI_ROLE_READ, loop->kept - 1) < INT64_MAX;
}

bool evi_schedule_reads_across(const evi_loop *loop, const evi_kernel *kernel)
{
    grain first = NO_GRAIN;
    for (int s = 0; s < loop->walk_count && first == NO_GRAIN; s++)
        first = grain_of(loop, kernel, s);
    if (first != NO_GRAIN)
        return first == ACROSS_REDUCED;
    if (evi_kernel_gathered_dtypes(kernel)) /* then positions are places in memory */
        return shortest_step(loop, kernel, EVI_ROLE_POSITION, loop->kept - 1) <
               shortest_step(loop, kernel, EVI_ROLE_POSITION, loop->rank - 1);
    return has_pairs_across(loop, kernel);
}

/* The widest element that is moved once for each turn of the loop. */
static int widest_element(const evi_kernel *kernel)
{
    size_t widest = 1;
    for (uint32_t gathered = evi_kernel_gathered_dtypes(kernel); gathered; gathered &= gathered - 1)
        widest = EVI_MAX(widest, evi_dtype_size((evcl_dtype)__builtin_ctz(gathered)));
    for (const evi_stream *stream = kernel->streams; stream < kernel->streams + kernel->form.stream_count;
         stream++)
        if (stream->role == EVI_ROLE_READ || stream->role == EVI_ROLE_WRITE_EACH ||
            (stream->role == EVI_ROLE_WRITE && !kernel->form.field_count))
            widest = EVI_MAX(widest, evi_dtype_size(stream->dtype));
    return (int)widest;
}

int evi_schedule_ways(const evi_target *target, const evi_kernel *kernel)
{
    int reads = 0;
    for (int s = 0; s < kernel->form.stream_count; s++)
        reads += kernel->streams[s].role == EVI_ROLE_READ;
    bool fits_registers =
        evi_kernel_state_bytes(kernel) * kernel->form.width <= evi_tuning_of(target)->vector_bytes;
    return reads == 1 && fits_registers && !kernel->form.callee_count ? 4 : 2;
}

int evi_schedule_tile(const evi_target *target, const evi_kernel *kernel)
{
    int state = EVI_MAX(1, evi_kernel_state_bytes(kernel));
    /* Narrow elements with wide totals would come in runs that are too short. */
    int spill = !evi_kernel_scans(kernel) && state >= 4 * widest_element(kernel) ? 4 : 1;
    return spill * evi_tuning_of(target)->totals_bytes / (state * kernel->form.width);
}

int evi_schedule_full_width(const evi_target *target, const evi_kernel *kernel)
{
    const evi_tuning *tuning = evi_tuning_of(target);
    int64_t width = EVI_MIN(16, tuning->vector_bytes / widest_element(kernel));
    const int state_room = GPU_SHARED_BYTES / (target->registers == EVI_REGISTERS_ENOUGH ? 1 : 2);
    if (target->gpu_schedule && kernel->form.skeleton == EVI_SKELETON_REDUCE_COLUMNS)
        width = EVI_MIN(width, evi_power_of_two_below(state_room / evi_kernel_state_bytes(kernel)));
    for (int i = 0; i < kernel->form.callee_count; i++)
        width = EVI_MIN(width, tuning->vector_bytes / EVI_MAX(1, kernel->callees[i].function->pointee_bytes));
    return evi_kernel_is_heavy(kernel) ? 1 : (int)width;
}

/* On a GPU, single elements do better for an output with gaps, where each lane of a vector would write to a
 * sector of its own; and for a few columns, where the work-items of short vectors would hold up the others.
 */
static bool shuns_vectors(const evi_loop *loop, const evi_kernel *kernel, int width)
{
    int lane_axis = evi_kernel_lane_axis(kernel);
    if (kernel->form.skeleton == EVI_SKELETON_REDUCE_COLUMNS)
        return loop->shape[lane_axis] % width && loop->shape[lane_axis] < (int64_t)GPU_FEW_VECTORS * width;
    for (int s = 0; s < loop->walk_count && kernel->form.skeleton == EVI_SKELETON_MAP; s++)
        if (kernel->streams[s].role == EVI_ROLE_WRITE && loop->walks[s].strides[lane_axis] != 1)
            return true;
    return false;
}

int evi_schedule_width(const evi_target *target, const evi_loop *loop, const evi_kernel *kernel)
{
    int width = evi_schedule_full_width(target, kernel);
    int64_t row = loop->shape[evi_kernel_lane_axis(kernel)];
    if (target->gpu_schedule && evi_schedule_is_large(loop) && shuns_vectors(loop, kernel, width))
        return 1;
    /* A single short row keeps the kernel of long ones, which saves a compilation. */
    if (row >= width || evi_loop_count(loop, 0, loop->rank) <= row)
        return width;
    return !target->gpu_schedule && evi_schedule_is_large(loop) ? (int)evi_power_of_two_below(row) : 1;
}

bool evi_schedule_is_tall(const evi_target *target, const evi_loop *loop)
{
    return !target->gpu_schedule && evi_schedule_is_large(loop) &&
           evi_stepped_access(loop->shape[loop->kept - 1]) &&
           loop->shape[loop->rank - 1] >= evi_tuning_of(target)->short_row;
}

bool evi_schedule_is_short(const evi_target *target, const evi_loop *loop)
{
    int64_t terms = evi_loop_count(loop, loop->kept, loop->rank), longest = evi_tuning_of(target)->short_sum;
    if (!evi_schedule_is_large(loop)) /* then only rows that are shorter than a vector get another kernel */
        longest = EVI_MIN(longest, 15);
    return terms <= longest && terms < loop->shape[loop->kept - 1];
}

static bool reduces_short_rows(const evi_target *target, const evi_loop *loop)
{
    int last = loop->rank - 1;
    return !target->gpu_schedule && last > loop->kept && loop->shape[last] <= EVI_MOST_STRANDS &&
           loop->shape[last - 1] >= evi_tuning_of(target)->short_row && evi_schedule_is_large(loop);
}

static evi_skeleton choose_skeleton(const evi_target *target, evi_loop *loop, evi_kernel *kernel)
{
    if (!kernel->form.field_count)
        return EVI_SKELETON_MAP;
    bool across = loop->shape[loop->kept - 1] > 1 &&
                  (evi_schedule_is_short(target, loop) || evi_schedule_reads_across(loop, kernel));
    if (across ? !evi_schedule_is_tall(target, loop) : !reduces_short_rows(target, loop))
        return across ? EVI_SKELETON_REDUCE_COLUMNS : EVI_SKELETON_REDUCE_ROWS;
    if (!across)
        evi_loop_move_axis(loop, loop->rank - 1, loop->kept);
    kernel->form.strand_axis = (uint8_t)(loop->kept - across);
    return EVI_SKELETON_REDUCE_STRANDS;
}

void evi_schedule_columns(const evi_target *target, const evi_loop *loop, bool may_stream, evi_kernel *kernel)
{
    evi_kernel_form *form = &kernel->form;
    bool columns = !target->gpu_schedule && form->field_count && evi_kernel_lane_axis(kernel) < loop->kept;
    form->solo = columns && !form->nests && loop->rank == loop->kept + 1 &&
                 evi_schedule_is_short(target, loop) && evi_schedule_is_large(loop);
    form->overlaps = columns && loop->shape[loop->kept - 1] >= form->width;
    /* Doing an element twice must be the same as doing it once. Without `may_stream` it could be an input. */
    for (int s = 0; s < form->stream_count; s++)
        if (kernel->streams[s].role == EVI_ROLE_WRITE_ANYWHERE ||
            (kernel->streams[s].role == EVI_ROLE_WRITE_EACH && !may_stream))
            form->overlaps = false;
}

int64_t evi_schedule_cpu_items(const evi_target *target, int64_t elements)
{
    return evi_clamp(elements / CPU_SMALLEST_SHARE, 1,
                     (int64_t)target->compute_units * evi_tuning_of(target)->groups_per_unit);
}

/* Elements that take long, and unequally so, go to a CPU in many small shares. */
static void share_heavy_map(evi_geometry *g, int64_t usual_items)
{
    g->units_per_item = EVI_MAX(CPU_SMALLEST_HEAVY_SHARE, g->units / (8 * usual_items));
    g->groups = (g->units - 1) / g->units_per_item + 1;
}

static bool is_along_run(const evi_kernel *kernel, int axis)
{
    if (!evi_kernel_has_tiles(kernel))
        return axis == evi_kernel_lane_axis(kernel);
    return axis >= (kernel->form.skeleton == EVI_SKELETON_MAP_FLAT ? kernel->form.row_axis
                                                                   : kernel->form.column_axis);
}

bool evi_schedule_stays_aligned(const evi_loop *loop, const evi_kernel *kernel, const evi_walk *walk,
                                const evi_walk *leader)
{
    int64_t bits = walk->offset - (leader ? leader->offset : 0);
    for (int axis = 0; axis < loop->rank; axis++)
        if (!is_along_run(kernel, axis) && loop->shape[axis] > 1)
            bits |= walk->strides[axis] - (leader ? leader->strides[axis] : 0);
    return bits % kernel->form.width == 0;
}

/* The role of the stream to align, if any. A GPU aligns a map's output, or the input of a column reduction,
 * if it is not aligned already. A CPU aligns the output of a map or a scan if it is to bypass the caches. */
static int role_to_align(const evi_target *target, const evi_kernel *kernel)
{
    if (!kernel->form.field_count)
        return EVI_ROLE_WRITE;
    if (target->gpu_schedule)
        return kernel->form.skeleton == EVI_SKELETON_REDUCE_COLUMNS ? EVI_ROLE_READ : -1;
    return evi_kernel_scans(kernel) ? EVI_ROLE_WRITE_EACH : -1;
}

int evi_schedule_leading_stream(const evi_target *target, const evi_loop *loop, const evi_kernel *kernel,
                                int64_t run, bool may_stream)
{
    int lane_axis = evi_kernel_lane_axis(kernel), role = role_to_align(target, kernel), s = 0;
    int64_t shortest = role == EVI_ROLE_WRITE ? evi_tuning_of(target)->shifted_row : ALIGNED_ROW;

    if (role < 0 || kernel->form.width == 1 || (target->gpu_schedule && run < shortest * kernel->form.width))
        return -1;
    while (s < loop->walk_count && kernel->streams[s].role != role)
        s++;
    if (s == loop->walk_count || loop->walks[s].strides[lane_axis] != 1)
        return -1;
    /* One shift has to serve all the rows that are reduced together. */
    for (int axis = loop->kept; role == EVI_ROLE_READ && axis < loop->rank; axis++)
        if (loop->walks[s].strides[axis] % kernel->form.width)
            return -1;
    if (target->gpu_schedule)
        return evi_schedule_stays_aligned(loop, kernel, &loop->walks[s], NULL) ? -1 : s;
    const int64_t size = (int64_t)evi_dtype_size(kernel->streams[s].dtype);
    const bool is_long = run >= (int64_t)STREAMED_ROW * kernel->form.width ||
                         (evi_kernel_has_tiles(kernel) && run * size >= STREAMED_TILE_BYTES);
    return may_stream && target->clang_vectors &&
                   evi_tuning_bypasses_caches(target, evi_loop_count(loop, 0, loop->rank) * size) &&
                   (is_long || evi_schedule_stays_aligned(loop, kernel, &loop->walks[s], NULL))
               ? s
               : -1;
}

void evi_schedule_split(evi_geometry *g, int64_t parts, int64_t longest, int64_t granule)
{
    parts = EVI_MAX(EVI_MAX(parts, 1), evi_divide_up(g->steps, longest));
    g->steps_per_part = EVI_MAX(1, evi_divide_up(evi_divide_up(g->steps, parts), granule)) * granule;
    g->parts = EVI_MAX(1, evi_divide_up(g->steps, g->steps_per_part));
}

/* The most parts that a column reduction can afford scratch memory for. */
static int64_t affordable_parts(const evi_geometry *g, const evi_kernel *kernel)
{
    return g->steps /
           (INPUT_PER_PARTIAL * evi_divide_up(evi_kernel_state_bytes(kernel), widest_element(kernel)));
}

static int64_t count_units_per_row(const evi_target *target, const evi_loop *loop, const evi_kernel *kernel)
{
    return evi_divide_up(loop->shape[evi_kernel_lane_axis(kernel)], kernel->form.width) +
           evi_schedule_spare_units(target, kernel);
}

/* A work-item takes whole sets of strands. Each half of a run is one chain. */
static void share_strands(evi_geometry *g, const evi_loop *loop, const evi_kernel *kernel, int64_t items)
{
    int64_t strands = loop->shape[kernel->form.strand_axis],
            outputs = kernel->form.strand_axis < loop->kept ? strands : 1;
    g->steps /= strands / outputs;
    evi_schedule_split(g, items * outputs / g->units, (int64_t)2 * LONGEST_CHAIN, 2);
    g->units_per_item = evi_divide_up(g->units / outputs, evi_divide_up(items, g->parts)) * outputs;
}

static void share_on_cpu(evi_geometry *g, const evi_target *target, const evi_loop *loop,
                         const evi_kernel *kernel)
{
    int64_t items = evi_schedule_cpu_items(target, g->units * g->steps * kernel->form.width);
    if (kernel->form.skeleton == EVI_SKELETON_REDUCE_ROWS) {
        int64_t block = evi_clamp(count_units_per_row(target, loop, kernel), 1, EVI_CPU_BLOCK);
        evi_schedule_split(g, items / g->units, LONGEST_CHAIN * block, block);
    } else if (kernel->form.skeleton == EVI_SKELETON_REDUCE_COLUMNS) {
        int64_t parts = items / evi_divide_up(g->units, evi_schedule_tile(target, kernel));
        evi_schedule_split(g, EVI_MIN(parts, affordable_parts(g, kernel)), (int64_t)4 * LONGEST_CHAIN, 4);
    }
    if (kernel->form.skeleton == EVI_SKELETON_REDUCE_STRANDS)
        share_strands(g, loop, kernel, items);
    else
        g->units_per_item = evi_divide_up(g->units, evi_divide_up(items, g->parts));
    g->groups = evi_divide_up(g->units, g->units_per_item) * g->parts;
}

/* Whether some operands lie along the reduced axis, and others across it. */
static bool has_mixed_orders(const evi_loop *loop, const evi_kernel *kernel)
{
    bool seen[ACROSS_REDUCED + 1] = {0};
    for (int s = 0; s < loop->walk_count; s++)
        seen[grain_of(loop, kernel, s)] = true;
    return seen[ALONG_REDUCED] && seen[ACROSS_REDUCED];
}

/* How many neighbouring units a work-group takes at least. */
static int64_t choose_strip(const evi_target *target, const evi_loop *loop, const evi_kernel *kernel)
{
    const evi_tuning *tuning = evi_tuning_of(target);
    bool rows = kernel->form.skeleton == EVI_SKELETON_REDUCE_ROWS;
    if (has_mixed_orders(loop, kernel))
        return rows ? tuning->mixed_rows : tuning->mixed_strip;
    return rows ? 1 : tuning->reduction_strip;
}

static void share_on_gpu(evi_geometry *g, const evi_target *target, const evi_loop *loop,
                         const evi_kernel *kernel, int64_t wanted_groups)
{
    const int group = target->gpu_group;
    bool rows = kernel->form.skeleton == EVI_SKELETON_REDUCE_ROWS;
    if (kernel->form.field_count) {
        int64_t across =
            EVI_MIN(choose_strip(target, loop, kernel), evi_power_of_two_below(2 * g->units - 1));
        g->team = evi_clamp(evi_power_of_two_below(g->steps / GPU_LOADS_IN_FLIGHT), 1, group / across);
        /* Over pairs, a work-item gains from each further row that it takes. */
        while (kernel->form.nests && !rows && g->team > 1 && g->units * g->team > wanted_groups * group / 4)
            g->team /= 2;
        int64_t round = g->team * GPU_LOADS_IN_FLIGHT;
        /* Another launch only pays once each work-item would otherwise go through many rounds. */
        int64_t useful = g->steps > 8 * round ? g->steps / (2 * round) : 1;
        /* A state of several fields takes more registers, and more time to merge, so it gets fewer groups. */
        wanted_groups =
            kernel->form.field_count > 1 ? EVI_MAX(wanted_groups / 8, target->compute_units) : wanted_groups;
        /* Work-groups over columns run long, and with fewer of them the last leave much of the device idle.
         */
        int64_t parts =
            EVI_MIN(useful, (rows ? 1 : 2) * wanted_groups / evi_divide_up(g->units, group / g->team));
        if (rows)
            evi_schedule_split(g, parts, g->team * LONGEST_CHAIN / kernel->form.width, round);
        else
            evi_schedule_split(g, EVI_MIN(parts, affordable_parts(g, kernel)), round * LONGEST_CHAIN, round);
    }
    g->groups = evi_divide_up(g->units, group / g->team) * g->parts;
}

evi_geometry evi_schedule_count(const evi_target *target, const evi_loop *loop, const evi_kernel *kernel)
{
    evi_geometry g = {1, 1, 1, 1, 1, 1, 1, 1};
    for (int axis = 0; axis < loop->rank; axis++)
        *(axis < loop->kept ? &g.units : &g.steps) *= axis == evi_kernel_lane_axis(kernel)
                                                          ? count_units_per_row(target, loop, kernel)
                                                          : loop->shape[axis];
    return g;
}

evi_geometry evi_schedule_work(const evi_target *target, evi_loop *loop, bool may_stream, evi_kernel *kernel)
{
    evi_kernel_form *form = &kernel->form;
    evi_geometry g;
    /* An earlier stage may have set these. */
    form->strand_axis = form->row_axis = form->column_axis = form->solo = form->overlaps = 0;
    form->kept = (uint8_t)loop->kept;
    form->rank = (uint8_t)loop->rank;
    if ((!form->field_count && evi_block_schedule(target, loop, kernel, &g)) ||
        evi_tile_schedule(target, loop, may_stream, kernel, &g))
        return g;
    form->skeleton = (uint8_t)choose_skeleton(target, loop, kernel);
    evi_block_mark_still(loop, kernel);

    form->width = (uint8_t)evi_schedule_width(target, loop, kernel);
    form->leading_stream = (int16_t)evi_schedule_leading_stream(
        target, loop, kernel, loop->shape[evi_kernel_lane_axis(kernel)], may_stream);

    evi_schedule_columns(target, loop, may_stream, kernel);
    g = evi_schedule_count(target, loop, kernel);
    int64_t wanted_groups = (int64_t)target->compute_units * evi_tuning_of(target)->groups_per_unit;
    if (target->gpu_schedule)
        share_on_gpu(&g, target, loop, kernel, wanted_groups);
    else if (form->skeleton == EVI_SKELETON_MAP && evi_kernel_is_heavy(kernel))
        share_heavy_map(&g, wanted_groups);
    else
        share_on_cpu(&g, target, loop, kernel);
    form->solo |= target->gpu_schedule && form->field_count && g.team == 1 && g.parts == 1 &&
                  evi_schedule_is_large(loop);
    return g;
}

static evi_access choose_access(const evi_target *target, const evi_loop *loop, const evi_kernel *kernel,
                                int s)
{
    int lane_axis = evi_kernel_lane_axis(kernel), leader = kernel->form.leading_stream;
    const evi_stream *stream = &kernel->streams[s];
    int64_t stride = loop->shape[lane_axis] > 1 ? loop->walks[s].strides[lane_axis] : 1;
    bool one_at_a_time =
        kernel->form.width == 1 || (stream->role == EVI_ROLE_WRITE && lane_axis >= loop->kept);
    if (evi_access_is_tiled(stream->access))
        return stream->access;
    /* A callee's pointer that stays put then takes no addition for each element. */
    const bool is_pointer = stream->role == EVI_ROLE_READ_ANYWHERE || stream->role == EVI_ROLE_WRITE_ANYWHERE;
    if (one_at_a_time)
        return is_pointer && !loop->walks[s].strides[lane_axis] ? EVI_ACCESS_REPEATED : EVI_ACCESS_STRIDED;
    if (stride != 0 && stride != 1)
        return !target->gpu_schedule && stream->role == EVI_ROLE_READ && evi_schedule_is_large(loop)
                   ? evi_stepped_access(stride)
                   : EVI_ACCESS_STRIDED;
    if (stride == 0)
        return EVI_ACCESS_REPEATED;
    if (!target->gpu_schedule) /* which loads unaligned vectors as fast, and so needs no second kernel */
        return s == leader ? EVI_ACCESS_STREAMING : EVI_ACCESS_CONTIGUOUS;
    bool aligned =
        stream->role != EVI_ROLE_POSITION &&
        kernel->form.width * (int)evi_dtype_size(stream->dtype) <= evi_tuning_of(target)->vector_bytes &&
        evi_schedule_stays_aligned(loop, kernel, &loop->walks[s], leader >= 0 ? &loop->walks[leader] : NULL);
    return aligned ? EVI_ACCESS_ALIGNED : EVI_ACCESS_CONTIGUOUS;
}

void evi_schedule_access(const evi_target *target, const evi_loop *loop, evi_kernel *kernel)
{
    for (int s = 0; s < loop->walk_count; s++)
        kernel->streams[s].access = (uint16_t)choose_access(target, loop, kernel, s);
    kernel->form.wide_index = !target->gpu_schedule || !evi_loop_is_small(loop);
}
