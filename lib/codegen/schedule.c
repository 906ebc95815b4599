#include "codegen/schedule.h"

#include "codegen/sizes.h"

#include <stdlib.h>

/* The tuning of one family of devices. */
typedef struct policy {
    int vector_bytes;    /* of the widest operand in memory */
    int groups_per_unit; /* work-groups to aim for on each compute unit, to even out their load */
    int short_row;       /* reductions up to this long put their lanes across outputs instead */
} policy;

static const policy cpu_policy = {.vector_bytes = 64, .groups_per_unit = 16, .short_row = 15};
static const policy gpu_policy = {.vector_bytes = 16, .groups_per_unit = 32, .short_row = 1};

enum {
    /* No accumulator takes more terms than this in sequence, which bounds the rounding error of float sums.
     */
    LONGEST_CHAIN = 256,
    /* Each partial result stands for this many times its size in input, so scratch memory stays under 1%. */
    INPUT_PER_PARTIAL = 128,
    CPU_SMALLEST_SHARE = 1 << 14, /* elements that are worth a work-item */
    CPU_SMALLEST_HEAVY_SHARE = 64,
    CPU_TILE_BYTES = 16 << 10,    /* half of a first-level cache */
    CPU_LARGEST_CACHE = 32 << 20, /* a larger last level is shared with too many cores to count on */
    ALIGNED_ROW = 64,             /* vectors; shorter rows would lose more by aligning than they gain */
    GPU_LOADS_IN_FLIGHT = 4,
    GPU_STRIP = 16,       /* neighbouring units of a column reduction: 256 bytes of each row */
    GPU_SHARED_BYTES = 64 /* of local memory for each work-item */
};

static const policy *policy_of(const evi_target *target)
{
    return target->gpu_schedule ? &gpu_policy : &cpu_policy;
}

int evi_schedule_tile(const evi_kernel *kernel)
{
    return CPU_TILE_BYTES / EVI_MAX(1, evi_kernel_state_bytes(kernel) * kernel->form.width);
}

bool evi_schedule_reads_across(const evi_loop *loop, const evi_kernel *kernel)
{
    for (int s = 0; s < loop->walk_count; s++) {
        int64_t kept = llabs(loop->walks[s].strides[loop->kept - 1]),
                reduced = llabs(loop->walks[s].strides[loop->rank - 1]);
        if (kernel->streams[s].role == EVI_ROLE_READ && kept && reduced)
            return kept < reduced;
    }
    return false;
}

static evi_skeleton choose_skeleton(const policy *tuning, const evi_loop *loop, const evi_kernel *kernel)
{
    if (!kernel->form.field_count)
        return EVI_SKELETON_MAP;
    int64_t across = loop->shape[loop->kept - 1], terms = evi_loop_count(loop, loop->kept, loop->rank);
    if (across == 1)
        return EVI_SKELETON_REDUCE_ROWS;
    if (terms <= tuning->short_row && terms < across)
        return EVI_SKELETON_REDUCE_COLUMNS;
    return evi_schedule_reads_across(loop, kernel) ? EVI_SKELETON_REDUCE_COLUMNS : EVI_SKELETON_REDUCE_ROWS;
}

/* The widest element that is moved once for each turn of the loop. */
static int widest_element(const evi_kernel *kernel)
{
    size_t widest = 1;
    for (const evi_stream *stream = kernel->streams; stream < kernel->streams + kernel->form.stream_count;
         stream++)
        if (stream->role == EVI_ROLE_READ || stream->role == EVI_ROLE_WRITE_EACH ||
            (stream->role == EVI_ROLE_WRITE && !kernel->form.field_count))
            widest = EVI_MAX(widest, evi_dtype_size(stream->dtype));
    return (int)widest;
}

int evi_schedule_width(const evi_target *target, const evi_loop *loop, const evi_kernel *kernel)
{
    const policy *tuning = policy_of(target);
    int64_t width = EVI_MIN(16, tuning->vector_bytes / widest_element(kernel));
    if (target->gpu_schedule && kernel->form.skeleton == EVI_SKELETON_REDUCE_COLUMNS)
        width = EVI_MIN(width, evi_power_of_two_below(GPU_SHARED_BYTES / evi_kernel_state_bytes(kernel)));
    /* Many rows that are all shorter than a vector go faster without. A single short row keeps the kernel of
     * long ones, which saves a compilation. */
    int64_t row = loop->shape[evi_kernel_lane_axis(kernel)];
    if (evi_kernel_is_heavy(kernel))
        return 1;
    for (int i = 0; i < kernel->form.callee_count; i++)
        width = EVI_MIN(width, tuning->vector_bytes / EVI_MAX(1, kernel->callees[i].function->pointee_bytes));
    return row < width && evi_loop_count(loop, 0, loop->rank) > row ? 1 : (int)width;
}

/* Elements that take long, and unequally so, go to a CPU in many small shares. */
static void share_heavy_map(evi_geometry *g, int64_t usual_items)
{
    g->units_per_item = EVI_MAX(CPU_SMALLEST_HEAVY_SHARE, g->units / (8 * usual_items));
    g->groups = (g->units - 1) / g->units_per_item + 1;
}

/* Whether the walk is at a multiple of the width whenever `leader` is, or with NULL, at every vector. */
static bool stays_aligned(const evi_loop *loop, const evi_kernel *kernel, const evi_walk *walk,
                          const evi_walk *leader)
{
    int64_t bits = walk->offset - (leader ? leader->offset : 0);
    for (int axis = 0; axis < loop->rank; axis++)
        if (axis != evi_kernel_lane_axis(kernel) && loop->shape[axis] > 1)
            bits |= walk->strides[axis] - (leader ? leader->strides[axis] : 0);
    return bits % kernel->form.width == 0;
}

/* The role of the stream to align, if any. A GPU aligns a map's output, or the input of a column reduction,
 * if it is not aligned already. A CPU aligns the output of a map or a scan if it is to bypass the caches. */
static int role_to_align(const evi_target *target, const evi_kernel *kernel)
{
    if (kernel->form.skeleton == EVI_SKELETON_MAP)
        return EVI_ROLE_WRITE;
    if (target->gpu_schedule)
        return kernel->form.skeleton == EVI_SKELETON_REDUCE_COLUMNS ? EVI_ROLE_READ : -1;
    return evi_kernel_scans(kernel) ? EVI_ROLE_WRITE_EACH : -1;
}

int evi_schedule_leading_stream(const evi_target *target, const evi_loop *loop, const evi_kernel *kernel,
                                bool may_stream)
{
    int lane_axis = evi_kernel_lane_axis(kernel), role = role_to_align(target, kernel), s = 0;
    if (role < 0 || kernel->form.width == 1 ||
        loop->shape[lane_axis] < (int64_t)ALIGNED_ROW * kernel->form.width)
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
        return stays_aligned(loop, kernel, &loop->walks[s], NULL) ? -1 : s;
    int64_t bytes = evi_loop_count(loop, 0, loop->rank) * (int64_t)evi_dtype_size(kernel->streams[s].dtype);
    return may_stream && target->clang_vectors && bytes >= EVI_MIN(target->cache_bytes, CPU_LARGEST_CACHE)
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

static void share_on_cpu(evi_geometry *g, const evi_kernel *kernel, int64_t units_per_row, int64_t most_items)
{
    int64_t items = evi_clamp(g->units * g->steps / (CPU_SMALLEST_SHARE / kernel->form.width), 1, most_items);
    if (kernel->form.skeleton == EVI_SKELETON_REDUCE_ROWS) {
        int64_t block = evi_clamp(units_per_row, 1, EVI_CPU_BLOCK);
        evi_schedule_split(g, items / g->units, LONGEST_CHAIN * block, block);
    } else if (kernel->form.skeleton == EVI_SKELETON_REDUCE_COLUMNS) {
        int64_t parts = items / evi_divide_up(g->units, evi_schedule_tile(kernel));
        evi_schedule_split(g, EVI_MIN(parts, affordable_parts(g, kernel)), (int64_t)4 * LONGEST_CHAIN, 4);
    }
    g->units_per_item = evi_divide_up(g->units, evi_divide_up(items, g->parts));
    g->groups = evi_divide_up(g->units, g->units_per_item) * g->parts;
}

static void share_on_gpu(evi_geometry *g, const evi_kernel *kernel, int group, int64_t wanted_groups)
{
    bool rows = kernel->form.skeleton == EVI_SKELETON_REDUCE_ROWS;
    if (kernel->form.field_count) {
        int64_t across = rows ? 1 : EVI_MIN(GPU_STRIP, evi_power_of_two_below(2 * g->units - 1));
        g->team = evi_clamp(evi_power_of_two_below(g->steps / GPU_LOADS_IN_FLIGHT), 1, group / across);
        int64_t round = g->team * GPU_LOADS_IN_FLIGHT;
        /* Another launch only pays once each work-item would otherwise go through many rounds. */
        int64_t useful = g->steps > 8 * round ? g->steps / (2 * round) : 1;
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

static int64_t count_units_per_row(const evi_target *target, const evi_loop *loop, const evi_kernel *kernel)
{
    return evi_divide_up(loop->shape[evi_kernel_lane_axis(kernel)], kernel->form.width) +
           evi_schedule_spare_units(target, kernel);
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

evi_geometry evi_schedule_work(const evi_target *target, const evi_loop *loop, bool may_stream,
                               evi_kernel *kernel)
{
    const policy *tuning = policy_of(target);
    kernel->form.kept = (uint8_t)loop->kept;
    kernel->form.rank = (uint8_t)loop->rank;
    kernel->form.skeleton = (uint8_t)choose_skeleton(tuning, loop, kernel);
    kernel->form.width = (uint8_t)evi_schedule_width(target, loop, kernel);
    kernel->form.leading_stream = (int16_t)evi_schedule_leading_stream(target, loop, kernel, may_stream);

    evi_geometry g = evi_schedule_count(target, loop, kernel);
    int64_t wanted_groups = (int64_t)target->compute_units * tuning->groups_per_unit;
    if (target->gpu_schedule)
        share_on_gpu(&g, kernel, target->gpu_group, wanted_groups);
    else if (kernel->form.skeleton == EVI_SKELETON_MAP && evi_kernel_is_heavy(kernel))
        share_heavy_map(&g, wanted_groups);
    else
        share_on_cpu(&g, kernel, count_units_per_row(target, loop, kernel), wanted_groups);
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
    if (one_at_a_time || (stride != 0 && stride != 1))
        return EVI_ACCESS_STRIDED;
    if (stride == 0)
        return EVI_ACCESS_REPEATED;
    if (!target->gpu_schedule) /* which loads unaligned vectors as fast, and so needs no second kernel */
        return s == leader ? EVI_ACCESS_STREAMING : EVI_ACCESS_CONTIGUOUS;
    bool aligned = stream->role != EVI_ROLE_POSITION &&
                   kernel->form.width * (int)evi_dtype_size(stream->dtype) <= gpu_policy.vector_bytes &&
                   stays_aligned(loop, kernel, &loop->walks[s], leader >= 0 ? &loop->walks[leader] : NULL);
    return aligned ? EVI_ACCESS_ALIGNED : EVI_ACCESS_CONTIGUOUS;
}

void evi_schedule_access(const evi_target *target, const evi_loop *loop, evi_kernel *kernel)
{
    for (int s = 0; s < loop->walk_count; s++)
        kernel->streams[s].access = (uint16_t)choose_access(target, loop, kernel, s);
    kernel->form.wide_index = !target->gpu_schedule || !evi_loop_is_small(loop);
}
