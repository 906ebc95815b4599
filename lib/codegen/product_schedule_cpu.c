/* On a CPU: a tile that fills the registers, and blocks that keep all cores equally busy. */
#include "codegen/product_schedule.h"

#include "codegen/sizes.h"
#include "codegen/tuning.h"

#include <math.h>

enum {
    /* Other devices than CPUs set private memory aside for every work-item that they could run. */
    SMALL_BLOCK_ROWS = 24,
    SMALL_DEPTH = 32,

    SHORTEST_PART = 256,
    LONGEST_SUM = 1 << 13, /* terms that a work-item adds in two levels, where more parts are possible */
    ITEMS_PER_CORE = 16,

    /* Times, in multiplications of a vector. */
    PACKING_TIME = 12, /* of a vector */
    BLOCK_TIME = 500,
    WAKING_TIME = 60000, /* of more cores */
    LAUNCH_TIME = 150000
};

/* The rows and vectors of sums that leave registers for the factors, for narrow, middling and wide results.
 */
typedef struct registers {
    uint16_t rows, vectors;
} registers;

static const registers tiles[2][2][3] = {
    {{{12, 1}, {6, 2}, {6, 2}}, {{4, 1}, {4, 1}, {4, 1}}},  /* 16 registers: real, and complex */
    {{{12, 1}, {12, 2}, {6, 4}}, {{8, 1}, {6, 2}, {6, 2}}}, /* 32 */
};

static evi_product_layout choose_layout(const evi_target *target, const evi_product_problem *problem)
{
    const evcl_dtype sum = evi_product_types_of(EVI_INSTRUCTION_CPU, EVI_FACTORS_PLAIN, problem->dtype).sum;
    int size = (int)evi_dtype_size(sum), part = (int)evi_dtype_size(evi_dtype_real(sum));
    int width = (int)evi_clamp(target->register_bytes / part, 2, 16);
    int64_t vectors = evi_divide_up(problem->columns, width);
    int breadth = vectors == 1 ? 0 : vectors < 16 && (vectors + 1) % 4 >= 2 ? 1 : 2;
    const registers tile = tiles[target->register_bytes >= 64][evi_dtype_is_complex(sum)][breadth];
    const evi_tuning *tuning = evi_tuning_of(target);
    bool cpu = tuning->product_block_rows;
    evi_product_layout layout = {
        .instruction = EVI_INSTRUCTION_CPU,
        .dtype = (uint8_t)problem->dtype,
        .width = (uint8_t)width,
        .tile = {.rows = cpu ? tuning->product_block_rows : SMALL_BLOCK_ROWS,
                 .columns = (uint16_t)(cpu ? tuning->product_row_bytes / size : tile.vectors * width),
                 .depth_bytes =
                     (uint16_t)(cpu ? tuning->product_depth * EVI_MIN(size, 8) : SMALL_DEPTH * size),
                 .down = tile.rows,
                 .across = tile.vectors}};
    for (int s = 0; s < 2; s++) {
        layout.along_terms[s] = problem->sides[s].along_terms;
        layout.contiguous[s] = problem->sides[s].contiguous;
    }
    return layout;
}

/* The size of about `count` equal pieces, as a multiple of `granule`. */
static int64_t piece_of(int64_t length, int64_t count, int64_t granule)
{
    return evi_divide_up(evi_divide_up(length, count), granule) * granule;
}

/* `steps` and `team` are a block's rows and columns. */
static evi_geometry cut(const evi_product_problem *problem, const evi_product_layout *layout, int64_t down,
                        int64_t across, int64_t parts)
{
    evi_geometry g = {.steps = piece_of(problem->rows, down, layout->tile.down),
                      .team =
                          piece_of(problem->columns, across, (int64_t)layout->tile.across * layout->width),
                      .steps_per_part = piece_of(problem->terms, parts, layout->width)};
    g.parts = evi_divide_up(problem->terms, g.steps_per_part);
    g.units = problem->batches * evi_divide_up(problem->rows, g.steps) *
              evi_divide_up(problem->columns, g.team) * g.parts;
    return g;
}

static double block_time(const evi_geometry *g, int width)
{
    double rows = (double)g->steps, columns = (double)g->team;
    return (rows * columns + PACKING_TIME * (rows + columns)) * (double)g->steps_per_part / width +
           BLOCK_TIME;
}

static double estimate(const evi_product_problem *problem, const evi_geometry *g, int width, int64_t cores)
{
    double time =
        (double)evi_divide_up(g->units, cores) * block_time(g, width) + (g->units > 1 ? WAKING_TIME : 0);
    double partials = (double)g->units * (double)g->steps * (double)g->team / width;
    return g->parts == 1 ? time : time + LAUNCH_TIME * (1 + problem->mapped_output) + partials * PACKING_TIME;
}

evi_product_plan evi_product_schedule_cpu(const evi_target *target, const evi_product_problem *problem)
{
    evi_product_plan plan = {.layout = choose_layout(target, problem)};
    const evi_product_layout *layout = &plan.layout;
    const int64_t cores = target->compute_units;
    int64_t down = evi_divide_up(problem->rows, layout->tile.rows);
    int64_t across = evi_divide_up(problem->columns, layout->tile.columns);
    int64_t most = EVI_MIN(evi_product_most_parts(problem, evi_product_layout_types(layout).sum),
                           problem->terms / SHORTEST_PART);
    int64_t fewest = evi_clamp(
        most, 1, evi_dtype_is_inexact(problem->dtype) ? evi_divide_up(problem->terms, LONGEST_SUM) : 1);
    evi_geometry *best = &plan.geometry;
    *best = cut(problem, layout, down, across, fewest);
    double least = estimate(problem, best, layout->width, cores);
    for (int64_t more = 0; least > WAKING_TIME && more < cores; more += 1 + more / 8)
        for (int64_t narrower = 1; narrower <= 4; narrower *= 2) {
            const int64_t blocks = problem->batches * (down + more) * across * narrower;
            const int64_t choices[] = {
                fewest, evi_clamp(EVI_MIN(evi_divide_up(fewest * blocks, cores) * cores / blocks, most),
                                  fewest, INT64_MAX)};
            for (size_t i = 0; i < EVI_COUNT(choices); i++) {
                const evi_geometry g = cut(problem, layout, down + more, across * narrower, choices[i]);
                double time = estimate(problem, &g, layout->width, cores);
                if (time < least) {
                    *best = g;
                    least = time;
                }
            }
        }
    /* Small blocks go to a work-item together. */
    int64_t worthwhile = (int64_t)(WAKING_TIME / block_time(best, layout->width));
    best->units_per_item = EVI_MAX(EVI_MAX(best->units / (cores * ITEMS_PER_CORE), worthwhile), 1);
    best->groups = evi_divide_up(best->units, best->units_per_item);
    return plan;
}
