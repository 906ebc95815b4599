#include "codegen/scan_schedule.h"

#include "codegen/sizes.h"
#include "codegen/tuning.h"

#include <math.h>

enum {
    BUSY_GROUPS = 2,      /* on each compute unit; with these, a second pass costs more than it gains */
    STEPS_PER_BYTE = 128, /* in a part, for each byte of its total: scratch memory stays under 1% */
    CPU_SMALLEST_SHARE = 1 << 16, /* elements that are worth a work-item */
    CPU_TALL_PART = 1 << 15,      /* elements */
    CPU_NARROWEST_TILE = 16,      /* vectors; work-items that share shorter rows fight over cache lines */
    GPU_HELD_BYTES = 128,         /* of registers for each work-item's states */
    GPU_CELL_BYTES = 64,          /* of local memory for each work-item's totals */
    GPU_DEEPEST = 13,             /* single elements; with more, NVIDIA runs half as many groups at once */
    GPU_SECTOR = 8,               /* elements of 4 bytes */
    GPU_SMALLEST_TEAM = 2,
    GPU_FEWEST_TILES = 4,  /* that are worth a second launch */
    GPU_SHORT_COLUMN = 32, /* elements that one work-item scans alone, if its neighbours lie beside it */
    ONCE_FEWEST_STEPS =
        64, /* for each work-item of a group on each unit; a shorter row is read again from the cache */
    ONCE_CACHED_BYTES = 120 << 10 /* of the last cache, for each compute unit: under a third of an H100's */
};

int evi_scan_depth(const evi_target *target, const evi_kernel *kernel)
{
    int bytes = evi_kernel_padded_state_bytes(kernel);
    int affordable = EVI_MIN(GPU_HELD_BYTES / (bytes * kernel->form.width), GPU_CELL_BYTES / bytes);
    /* A CPU gains nothing from depth, and takes seconds to compile it. One pass gains from more groups at
     * once, and Intel's registers hold half as much. */
    bool shallow =
        kernel->form.skeleton == EVI_SKELETON_SCAN_ONCE || target->registers != EVI_REGISTERS_ENOUGH;
    int useful = kernel->form.depth ? kernel->form.depth : target->slow_barriers ? 2 : shallow ? 4 : 8;
    if (useful == 8 && kernel->form.width == 1 && affordable >= GPU_DEEPEST)
        return GPU_DEEPEST;
    return (int)evi_power_of_two_below(EVI_MIN(affordable, useful));
}

/* Whether the operator calls a function lane by lane. Scanning a vector would call it several times as often.
 */
static bool follows_by_lane(const evi_kernel *kernel)
{
    bool used[EVI_MAX_EXPRESSIONS] = {0};
    for (int f = 0; f < kernel->form.field_count; f++)
        used[kernel->fields[f].follow] = true;
    evi_body_mark_used(&kernel->body, used);
    for (int n = 0; n < kernel->body.count; n++) {
        const evi_expression *node = &kernel->body.nodes[n];
        if (used[n] && node->op == EVI_OP_CALL &&
            !kernel->callees[node->arguments[1]].function->takes_vectors)
            return true;
    }
    return false;
}

static int choose_width(const evi_target *target, const evi_loop *loop, const evi_kernel *kernel, bool across)
{
    if (target->gpu_schedule ? across || kernel->form.skeleton == EVI_SKELETON_SCAN_COLUMNS
                             : kernel->form.callee_count && follows_by_lane(kernel))
        return 1;
    int64_t affordable = (target->gpu_schedule ? 32 : 128) / evi_kernel_padded_state_bytes(kernel);
    return (int)EVI_MIN(evi_schedule_width(target, loop, kernel), evi_power_of_two_below(affordable));
}

/* Each part adds up the totals before it, which must stay a small share of its work. */
static void split(evi_geometry *g, const evi_kernel *kernel, int64_t parts, int64_t granule)
{
    int64_t lanes = kernel->form.skeleton == EVI_SKELETON_SCAN_ROWS ? kernel->form.width : 1;
    int64_t affordable = g->steps * lanes / STEPS_PER_BYTE / evi_kernel_padded_state_bytes(kernel);
    evi_schedule_split(g, EVI_MIN(EVI_MIN(parts, affordable), (int64_t)sqrt((double)g->steps)),
                       EVI_MAX(g->steps, 1), granule);
}

static void share_on_cpu(evi_geometry *g, const evi_target *target, const evi_kernel *kernel)
{
    const int64_t cores = target->compute_units;
    int64_t items = evi_clamp(g->units * g->steps / (CPU_SMALLEST_SHARE / kernel->form.width), 1,
                              cores * evi_tuning_of(target)->scan_groups_per_unit);
    bool columns = kernel->form.skeleton == EVI_SKELETON_SCAN_COLUMNS;
    int64_t strips = evi_divide_up(g->units, columns ? CPU_NARROWEST_TILE : 1);
    split(g, kernel, cores > 1 && strips < cores * BUSY_GROUPS ? items / strips : 1, 1);
    /* Columns go fastest in the longest runs that keep every core busy. */
    int64_t shares = evi_divide_up(columns ? EVI_MIN(items, cores * BUSY_GROUPS) : items, g->parts);
    g->units_per_item = evi_divide_up(g->units, EVI_MIN(shares, strips));
    g->groups = evi_divide_up(g->units, g->units_per_item) * g->parts;
}

/* A work-item takes one part of all the columns that share cache lines, short enough to stay cached. */
static void share_tall(evi_geometry *g, const evi_kernel *kernel, int64_t columns)
{
    int64_t elements = columns * g->steps * kernel->form.width;
    split(g, kernel, elements / CPU_TALL_PART, 1);
    g->units_per_item = columns * EVI_MAX(1, CPU_SMALLEST_SHARE / elements);
    g->groups = evi_divide_up(g->units, g->units_per_item) * g->parts;
}

static bool can_scan_once(const evi_geometry *g, const evi_target *target)
{
    return target->look_back_polls && target->gpu_group > 2 && g->units == 1 &&
           g->steps >= (int64_t)target->compute_units * target->gpu_group * ONCE_FEWEST_STEPS;
}

/* Two groups for each tile; clsrc/gpu/scan_once.cl explains the lag between them. */
static void share_for_one_pass(evi_geometry *g, const evi_target *target, evi_kernel *kernel)
{
    kernel->form.skeleton = EVI_SKELETON_SCAN_ONCE;
    int64_t tile = (int64_t)target->gpu_group * evi_scan_depth(target, kernel), moved_bytes = 0;
    for (const evi_stream *stream = kernel->streams; stream < kernel->streams + kernel->form.stream_count;
         stream++)
        if (stream->role != EVI_ROLE_POSITION && stream->role != EVI_ROLE_WRITE &&
            stream->role != EVI_ROLE_SCRATCH)
            moved_bytes += tile * kernel->form.width * (int64_t)evi_dtype_size(stream->dtype);
    evi_schedule_split(g, 1, tile, tile);
    g->units_per_item =
        evi_clamp((int64_t)target->compute_units * ONCE_CACHED_BYTES / EVI_MAX(moved_bytes, 1), 2, g->parts);
    g->groups = 2 * (g->parts + g->units_per_item);
}

/* Short rows are spread over more work-items, or those would each load from a sector of their own. */
static void limit_depth(const evi_geometry *g, const evi_target *target, evi_kernel *kernel)
{
    const int64_t depth = evi_power_of_two_below(EVI_MAX(g->steps / GPU_SMALLEST_TEAM, 1));
    if (depth < evi_scan_depth(target, kernel))
        kernel->form.depth = (uint16_t)depth;
}

static void share_on_gpu(evi_geometry *g, const evi_target *target, const evi_kernel *kernel, bool across)
{
    int64_t group = target->gpu_group, depth = evi_scan_depth(target, kernel), units = target->compute_units;
    int64_t usual_strip = evi_tuning_of(target)->scan_strip;
    int64_t strip = !across ? 1 : EVI_MIN(g->units < 2 * usual_strip ? g->units : usual_strip, group);
    g->team = evi_clamp(evi_power_of_two_below(2 * evi_divide_up(g->steps, depth) - 1), 1, group / strip);
    int64_t teams = group / g->team;
    if (across && strip == g->units) {
        /* Each step of the teams then covers whole sectors. Stores to parts of them take much longer. */
        const int64_t granule = GPU_SECTOR / EVI_MIN(strip & -strip, GPU_SECTOR);
        g->team = g->team < granule ? g->team : g->team / granule * granule;
        teams = strip;
    }
    g->units_per_item = across ? teams : 1;
    int64_t tile = g->team * depth, strips = evi_divide_up(g->units, teams);
    bool whole_rows = strips >= units * BUSY_GROUPS || g->steps < GPU_FEWEST_TILES * tile;
    split(g, kernel, whole_rows ? 1 : units * evi_tuning_of(target)->scan_groups_per_unit / strips, tile);
    g->groups = strips * g->parts;
}

static bool has_lanes_across(const evi_target *target, const evi_loop *loop, bool across)
{
    if (target->gpu_schedule)
        return evi_schedule_is_large(loop) && loop->rank == loop->kept + 1 &&
               loop->shape[loop->kept] <= (across ? GPU_SHORT_COLUMN : evi_tuning_of(target)->short_sum);
    if (evi_schedule_is_tall(target, loop))
        return false;
    return across || (evi_schedule_is_short(target, loop) && evi_schedule_is_large(loop));
}

evi_geometry evi_scan_schedule(const evi_target *target, const evi_loop *loop, bool may_stream,
                               evi_kernel *kernel)
{
    bool across = loop->shape[loop->kept - 1] > 1 && evi_schedule_reads_across(loop, kernel);
    kernel->form.kept = (uint8_t)loop->kept;
    kernel->form.rank = (uint8_t)loop->rank;
    kernel->form.skeleton =
        has_lanes_across(target, loop, across) ? EVI_SKELETON_SCAN_COLUMNS : EVI_SKELETON_SCAN_ROWS;
    kernel->form.width = (uint8_t)choose_width(target, loop, kernel, across);
    kernel->form.leading_stream = (int16_t)evi_schedule_leading_stream(
        target, loop, kernel, loop->shape[evi_kernel_lane_axis(kernel)], may_stream);
    evi_schedule_columns(target, loop, may_stream, kernel);
    evi_geometry g = evi_schedule_count(target, loop, kernel);
    if (target->gpu_schedule && kernel->form.skeleton == EVI_SKELETON_SCAN_ROWS && !across &&
        evi_schedule_is_large(loop))
        limit_depth(&g, target, kernel);
    if (target->gpu_schedule && kernel->form.skeleton == EVI_SKELETON_SCAN_COLUMNS)
        g.groups = evi_divide_up(g.units, target->gpu_group);
    else if (target->gpu_schedule && can_scan_once(&g, target))
        share_for_one_pass(&g, target, kernel);
    else if (target->gpu_schedule)
        share_on_gpu(&g, target, kernel, across);
    else if (across && kernel->form.skeleton == EVI_SKELETON_SCAN_ROWS)
        share_tall(&g, kernel, loop->shape[loop->kept - 1]);
    else
        share_on_cpu(&g, target, kernel);
    return g;
}

/* Whole vectors keep memory busy in either, and one kernel is quicker to compile than two. */
evi_skeleton evi_scan_first_skeleton(const evi_target *target, const evi_kernel *kernel)
{
    const evi_skeleton skeleton = (evi_skeleton)kernel->form.skeleton;
    const bool only_totals = target->gpu_schedule && skeleton == EVI_SKELETON_SCAN_ROWS &&
                             kernel->form.width == 1 && evi_kernel_commutes(kernel);
    return only_totals ? EVI_SKELETON_SCAN_TOTALS : skeleton;
}

int64_t evi_scan_scratch_words(const evi_target *target, const evi_kernel *kernel,
                               const evi_geometry *geometry)
{
    int64_t bytes = evi_kernel_padded_state_bytes(kernel), parts = geometry->parts;
    if (kernel->form.skeleton == EVI_SKELETON_SCAN_ONCE) /* clsrc/gpu/scan_once.cl has the layout */
        return 1 + parts + (parts + parts / (target->gpu_group - 1) + 1) * evi_divide_up(bytes, 4);
    if (kernel->form.skeleton == EVI_SKELETON_SCAN_COLUMNS)
        bytes *= kernel->form.width;
    return parts == 1 ? 0 : evi_divide_up(geometry->units * parts * bytes, 8);
}
