/* On a GPU: estimates the time of each tile of each form that could do the product, and takes the least. */
#include "codegen/product_schedule.h"

#include "codegen/sizes.h"
#include "codegen/tuning.h"

#include <math.h>

enum {
    SHORTEST_SPLIT_SUM = 32,    /* below it, the units' rounding would show next to that of a plain sum */
    LONGEST_UNIT_SUM = 1 << 15, /* terms that a work-group adds, where more parts are possible */
    LONGEST_UNBANKED = 128,     /* terms that are added without compensation */
    LONGEST_UNBANKED_SPLIT = 1024,
    FEWEST_SUMS = 16, /* of a work-item, in any tile */
    SMALLEST_PART_STEPS = 4,

    /* In nanoseconds, and bytes a nanosecond for each compute unit. */
    LAUNCH_TIME = 12000,
    GROUP_LATENCY = 2000,
    UNIT_BANDWIDTH = 20
};

int64_t evi_product_most_parts(const evi_product_problem *problem, evcl_dtype sum)
{
    double rows = (double)problem->rows, columns = (double)problem->columns;
    double operands = (rows * (double)evi_dtype_size(problem->sides[0].dtype) +
                       columns * (double)evi_dtype_size(problem->sides[1].dtype)) *
                      (double)problem->terms;
    return (int64_t)EVI_MAX(operands / (rows * columns * (double)evi_dtype_size(sum)), 1);
}

static bool is_plain_int8(const evi_product_side *side)
{
    return side->dtype == EVCL_INT8 && !side->mapped;
}

static bool takes(evi_factors factors, const evi_product_problem *problem)
{
    evcl_dtype dtype = problem->dtype;
    switch (factors) {
    case EVI_FACTORS_FLOAT16:
        return dtype == EVCL_FLOAT16;
    case EVI_FACTORS_BFLOAT16:
        return dtype == EVCL_BFLOAT16;
    case EVI_FACTORS_INT8:
        return evi_dtype_is_integer(dtype) &&
               (evi_dtype_size(dtype) == 1 || (evi_dtype_size(dtype) <= 4 && is_plain_int8(problem->sides) &&
                                               is_plain_int8(problem->sides + 1)));
    case EVI_FACTORS_TF32:
        return dtype == EVCL_FLOAT32 && problem->allows_tf32;
    case EVI_FACTORS_SPLIT:
        return dtype == EVCL_FLOAT32 && problem->terms >= SHORTEST_SPLIT_SUM;
    case EVI_FACTORS_FLOAT64:
        return dtype == EVCL_FLOAT64;
    case EVI_FACTORS_COMPLEX128:
        return dtype == EVCL_COMPLEX128;
    default:
        return true;
    }
}

/* Whether a form of the units reads the operand at its full speed. */
static bool is_ready(const evi_product_form *form, const evi_product_types *types,
                     const evi_product_side *side)
{
    if (types->planes > 1)
        return side->contiguous && side->aligned;
    return side->dtype == types->factor && !side->mapped && side->contiguous &&
           (side->aligned || types->cell_bytes == 8) &&
           (side->along_terms || evi_product_form_transposes(form->instruction, form->factors));
}

/* All but the tile and the geometry. */
static evi_product_plan begin_plan(int index, const evi_product_problem *problem, bool may_repack)
{
    const evi_product_form *form = &evi_product_forms[index];
    const evi_product_types types = evi_product_types_of(form->instruction, form->factors, problem->dtype);
    const bool transposes = evi_product_form_transposes(form->instruction, form->factors);
    evi_product_plan plan = {.form = index,
                             .layout = {.instruction = (uint8_t)form->instruction,
                                        .factors = (uint8_t)form->factors,
                                        .dtype = (uint8_t)problem->dtype}};
    evi_product_layout *layout = &plan.layout;
    for (int s = 0; s < 2; s++) {
        const evi_product_side *side = &problem->sides[s];
        const bool ready = form->factors == EVI_FACTORS_PLAIN || is_ready(form, &types, side);
        /* A copy must be no larger than the operand. */
        plan.repacks[s] = !ready && may_repack && evi_dtype_size(types.factor) <= evi_dtype_size(side->dtype);
        plan.slow_operands += !ready && !plan.repacks[s];
        layout->contiguous[s] = side->contiguous || plan.repacks[s];
        layout->along_terms[s] = side->along_terms || (plan.repacks[s] && !transposes);
    }
    layout->async =
        evi_instruction_describe(form->instruction)->copies_async && types.planes == 1 && !plan.slow_operands;
    layout->banks = form->factors == EVI_FACTORS_SPLIT
                        ? problem->terms > LONGEST_UNBANKED_SPLIT
                        : form->factors == EVI_FACTORS_PLAIN && evi_dtype_is_inexact(problem->dtype) &&
                              evi_dtype_size(problem->dtype) >= 4 && problem->terms > LONGEST_UNBANKED;
    int width = 16 / (int)evi_dtype_size(types.factor);
    layout->width = (uint8_t)(layout->async && width == 16 ? 4 : EVI_MAX(width, 2));
    return plan;
}

static bool fits(const evi_target *target, const evi_product_layout *layout, const evi_product_tile *tile)
{
    const int group = evi_product_group_size(layout->instruction, tile),
              sums = tile->rows * tile->columns / group;
    if (group > target->gpu_group || tile->rows * tile->columns > evi_tuning_of(target)->product_tile_area)
        return false;
    if (layout->instruction !=
        EVI_INSTRUCTION_PORTABLE) /* tiles that go through the registers need room there */
        return layout->async || tile->columns <= 128;
    return sums <= FEWEST_SUMS ||
           sums * evi_product_layout_types(layout).cell_bytes <= evi_tuning_of(target)->product_sums_bytes;
}

static double rate_of(const evi_product_plan *plan)
{
    const evi_product_layout *layout = &plan->layout;
    const evi_product_types types = evi_product_layout_types(layout);
    double rate = evi_product_forms[plan->form].rate * layout->tile.speed / 100.0;
    if (layout->instruction == EVI_INSTRUCTION_PORTABLE)
        return rate * 4 / types.cell_bytes / (evi_dtype_is_complex(types.sum) ? 2 : 1);
    if (evi_instruction_describe(layout->instruction)->copies_async && types.planes == 1 && !layout->async)
        rate /= 2;
    return rate / (1 + 0.25 * plan->slow_operands);
}

static double estimate(const evi_target *target, const evi_product_problem *problem,
                       const evi_product_plan *plan)
{
    const evi_product_tile *tile = &plan->layout.tile;
    const evi_product_types types = evi_product_layout_types(&plan->layout);
    const evi_geometry *g = &plan->geometry;
    double bandwidth = (double)UNIT_BANDWIDTH * target->compute_units, batches = (double)problem->batches;
    int64_t load = evi_divide_up(g->units, target->compute_units);
    double area = tile->rows * tile->columns, rounds = (double)evi_divide_up(load, tile->resident);
    /* A unit with fewer groups than it can hold hides less latency. */
    double share = EVI_MAX((double)load, (double)(3 * load + tile->resident) / 4);
    double time = share * area * (double)g->steps_per_part / rate_of(plan) +
                  rounds * (GROUP_LATENCY + area * (double)evi_dtype_size(types.sum) / 64);
    if (g->parts > 1)
        time += LAUNCH_TIME * (1 + problem->mapped_output) +
                batches * (double)problem->rows * (double)problem->columns * (double)g->parts *
                    (double)evi_dtype_size(types.sum) * 2 / bandwidth;
    for (int s = 0; s < 2; s++)
        if (plan->repacks[s])
            time += LAUNCH_TIME + batches * (double)(s ? problem->columns : problem->rows) *
                                      (double)problem->terms * types.cell_bytes * 3 / bandwidth;
    return time;
}

typedef struct search {
    const evi_target *target;
    const evi_product_problem *problem;
    evi_product_plan best;
    double least;
} search;

static void try_parts(search *s, evi_product_plan *plan, int64_t tiles, int64_t parts)
{
    const evi_product_problem *problem = s->problem;
    int64_t depth = plan->layout.tile.depth_bytes / evi_product_layout_types(&plan->layout).cell_bytes;
    int64_t terms = evi_divide_up(evi_divide_up(problem->terms, parts), depth) * depth;
    parts = evi_divide_up(problem->terms, terms);
    plan->geometry = (evi_geometry){
        .units = tiles * parts, .steps_per_part = terms, .parts = parts, .groups = tiles * parts};
    double time = estimate(s->target, problem, plan);
    if (time < s->least) {
        s->best = *plan;
        s->least = time;
    }
}

static void try_tile(search *s, evi_product_plan *plan)
{
    const evi_product_problem *problem = s->problem;
    const evi_product_tile *tile = &plan->layout.tile;
    const evi_product_types types = evi_product_layout_types(&plan->layout);
    int64_t tiles = problem->batches * evi_divide_up(problem->rows, tile->rows) *
                    evi_divide_up(problem->columns, tile->columns);
    int64_t most = EVI_MIN(evi_product_most_parts(problem, types.sum),
                           problem->terms * types.cell_bytes / tile->depth_bytes / SMALLEST_PART_STEPS);
    int64_t fewest =
        evi_dtype_is_inexact(problem->dtype) ? evi_divide_up(problem->terms, LONGEST_UNIT_SUM) : 1;
    fewest = evi_clamp(most, 1, fewest);
    if (plan->repacks[0] || plan->repacks[1]) { /* the copies have taken the room for parts */
        if (fewest == 1)
            try_parts(s, plan, tiles, 1);
        return;
    }
    try_parts(s, plan, tiles, fewest);
    for (int64_t load = 1, tried = fewest; load <= 2 * (int64_t)tile->resident && tried < most;
         load += evi_divide_up(load, 2)) {
        int64_t parts = EVI_MIN(load * s->target->compute_units / tiles, most);
        if (parts > tried)
            try_parts(s, plan, tiles, tried = parts);
    }
}

/* Even the fewest sums of the portable tiles, with their bank, are too many for Intel if they are wide. */
static bool halves_sums(const evi_target *target, const evi_product_layout *layout)
{
    return target->registers != EVI_REGISTERS_ENOUGH && layout->instruction == EVI_INSTRUCTION_PORTABLE &&
           evi_product_layout_types(layout).cell_bytes >= 8;
}

static void try_form(search *s, evi_product_plan plan)
{
    for (const evi_product_tile *tile = evi_product_forms[plan.form].tiles; tile->rows; tile++) {
        plan.layout.tile = *tile;
        if (halves_sums(s->target, &plan.layout))
            plan.layout.tile.down *= 2;
        if (!fits(s->target, &plan.layout, &plan.layout.tile))
            continue;
        if (!plan.layout.async && tile->stages > 2) { /* the registers then hold a stage */
            plan.layout.tile.stages = 2;
            plan.layout.tile.resident = (uint16_t)evi_divide_up(tile->resident, 2);
        }
        try_tile(s, &plan);
    }
}

evi_product_plan evi_product_schedule(const evi_target *target, const evi_product_problem *problem)
{
    search s = {.target = target, .problem = problem, .least = INFINITY};
    for (int i = 0; target->gpu_schedule && i < evi_product_form_count; i++) {
        const evi_product_form *form = &evi_product_forms[i];
        if (!(evi_instruction_describe(form->instruction)->units >> target->matrix_units & 1) ||
            (problem->refused_forms >> i & 1) || !takes(form->factors, problem))
            continue;
        const evi_product_plan direct = begin_plan(i, problem, false),
                               repacked = begin_plan(i, problem, true);
        try_form(&s, direct);
        if (repacked.slow_operands < direct.slow_operands)
            try_form(&s, repacked);
    }
    /* The CPU's form needs no work-groups, so it also serves a device whose groups are too small. */
    return s.least < INFINITY ? s.best : evi_product_schedule_cpu(target, problem);
}
