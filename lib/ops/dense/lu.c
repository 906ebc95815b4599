/* LU with partial pivoting. A large matrix is factored in a copy with contiguous columns, block by block.
 * Within a block each panel, and then its rows of U, catch up with the panels before it, as in Crout's
 * method. */
#include "ops/dense/methods.h"

#include "launch/device_checks.h"

enum {
    SWAP_SPAN = 8, /* columns whose swaps one work-group interleaves */
    CPU_UPDATE_ROWS = 4096,
    RIDING_SHARE = 16 /* right-hand sides are factored with a matrix that is so many times as wide */
};

static bool factor_in_tiles(evi_call *call, const evi_tile *tile, const evi_operand *a,
                            const evi_lu_results *results, const evi_verdicts *verdicts)
{
    evi_routine routine;
    const int64_t groups = evi_tiles_begin(&routine, call, "dense/small_lu.cl", tile, evi_matrix_count(a));
    evi_routine_stack(&routine, "a", a, 0);
    evi_routine_stack(&routine, "b", &results->b, tile->dtype);
    evi_routine_stack(&routine, "x", &results->x, tile->dtype);
    evi_routine_stack(&routine, "lu", &results->lu, tile->dtype);
    evi_routine_stack(&routine, "pivots", &results->pivots, EVCL_INT32);
    evi_routine_stack(&routine, "diagonal", &results->factors, tile->dtype);
    evi_routine_verdicts(&routine, verdicts, a);
    evi_routine_number(&routine, "rows", evi_rows(a));
    evi_routine_number(&routine, "columns", evi_columns(a));
    evi_routine_number(&routine, "side_count", tile->columns - evi_columns(a));
    return evi_routine_launch(&routine, groups);
}

static bool solve_in_registers(evi_call *call, const evi_operand *a, const evi_lu_results *results,
                               const evi_verdicts *verdicts)
{
    const evi_register_tile tile = {a->view.dtype, evi_rows(a), evi_register_team(evi_rows(a))};
    evi_routine routine;
    const int64_t groups =
        evi_registers_begin(&routine, call, "dense/register_solve.cl", &tile, evi_matrix_count(a), 1);
    evi_routine_stack(&routine, "a", a, 0);
    evi_routine_stack(&routine, "b", &results->b, tile.dtype);
    evi_routine_stack(&routine, "x", &results->x, 0);
    evi_routine_verdicts(&routine, verdicts, a);
    evi_routine_number(&routine, "order", tile.order);
    evi_routine_number(&routine, "side_count", evi_columns(&results->x));
    return evi_routine_launch(&routine, groups);
}

typedef struct swaps {
    int64_t begin, end;
    int64_t skipped; /* columns from `begin` on */
    bool backwards;
    bool checks; /* the pivots are the user's */
} swaps;

static bool swap_rows(evi_call *call, const evi_operand *a, const evi_operand *pivots, swaps how)
{
    const evi_operand nowhere = {{.dtype = EVCL_INT32}, EVI_NO_BUFFER};
    const int64_t columns = evi_columns(a) - how.skipped, spans = evi_divide_up(columns, SWAP_SPAN);
    const int group_size = EVI_MIN(evi_plain_group(call), 2 * EVI_PANEL);
    evi_routine routine;
    evi_dense_begin(&routine, call, "dense/swap_rows.cl", a->view.dtype, group_size, 1);
    evi_routine_stack(&routine, "a", a, 0);
    evi_routine_stack(&routine, "pivots", pivots, 0);
    evi_routine_output(&routine, "faults", how.checks ? &evi_fault_operand : &nowhere);
    evi_routine_number(&routine, "checks", how.checks);
    evi_routine_constant(&routine, "SPAN", SWAP_SPAN);
    evi_routine_number(&routine, "spans", spans);
    evi_routine_number(&routine, "rows", evi_rows(a));
    evi_routine_number(&routine, "columns", columns);
    evi_routine_number(&routine, "begin", how.begin);
    evi_routine_number(&routine, "end", how.end);
    evi_routine_number(&routine, "skipped", how.skipped);
    evi_routine_number(&routine, "backwards", how.backwards);
    return evi_routine_launch(&routine, evi_matrix_count(a) * spans);
}

static void add_panel(evi_routine *routine, const evi_operand *panel, int64_t begin, int64_t end)
{
    evi_routine_stack(routine, "a", panel, 0);
    evi_routine_number(routine, "rows", evi_rows(panel));
    evi_routine_number(routine, "columns", evi_columns(panel));
    evi_routine_number(routine, "begin", begin);
    evi_routine_number(routine, "end", end);
}

/* Of at least as many rows as columns, from row `first` of its matrix. */
static bool factor_panel(evi_call *call, const evi_operand *panel, const evi_operand *pivots, int64_t first)
{
    const int64_t width = evi_columns(panel), step = evi_cached_columns(call, panel),
                  count = evi_matrix_count(panel);
    const int64_t chunk = evi_is_teamed(call) ? EVI_GPU_RUN * evi_plain_group(call) : CPU_UPDATE_ROWS;
    evi_routine routine;
    for (int64_t begin = 0; begin < width && evi_call_ok(call); begin += step) {
        const int64_t end = EVI_MIN(begin + step, width),
                      chunks = evi_divide_up(evi_rows(panel) - end, chunk);
        evi_columns_begin(&routine, call, "dense/lu_panel.cl", panel->view.dtype, true);
        add_panel(&routine, panel, begin, end);
        evi_routine_stack(&routine, "pivots", pivots, 0);
        evi_routine_number(&routine, "first", first);
        evi_routine_launch(&routine, count);

        evi_columns_begin(&routine, call, "dense/lu_update.cl", panel->view.dtype, false);
        add_panel(&routine, panel, begin, end);
        evi_routine_number(&routine, "chunk", chunk);
        evi_routine_number(&routine, "chunks", chunks);
        evi_routine_launch(&routine, count * chunks * (width - end));
    }
    return evi_call_ok(call);
}

/* Takes the columns from `begin` to `end` out of a block. */
static bool eliminate(evi_call *call, const evi_operand *a, int64_t begin, int64_t end, int64_t top,
                      int64_t bottom, int64_t left, int64_t right)
{
    const evi_operand block = evi_block_of(a, top, bottom, left, right);
    const evi_operand lower = evi_block_of(a, top, bottom, begin, end),
                      upper = evi_block_of(a, begin, end, left, right);
    return evi_multiply_stacks(call, &block, &lower, &upper, EVI_SUBTRACT);
}

static bool factor_in_place(evi_call *call, const evi_operand *a, const evi_operand *pivots)
{
    const int64_t m = evi_rows(a), n = evi_columns(a), steps = evi_rows(pivots);
    for (int64_t block = 0, stop; block < steps; block = stop) {
        stop = EVI_MIN(block + evi_block_columns(call), steps);
        for (int64_t first = block, last; first < stop; first = last) {
            last = EVI_MIN(first + EVI_PANEL, stop);
            const evi_operand panel = evi_block_of(a, first, m, first, last),
                              own = evi_rows_of(pivots, first, last);
            const evi_operand upper = evi_block_of(a, first, last, last, n);
            const evi_triangle lower = {evi_block_of(a, first, last, first, last), .is_lower = true,
                                        .is_unit = true};
            if (!eliminate(call, a, block, first, first, m, first, last) ||
                !factor_panel(call, &panel, &own, first) ||
                !swap_rows(call, a, pivots, (swaps){first, last, .skipped = last - first}) ||
                !eliminate(call, a, block, first, first, last, last, n) ||
                !evi_substitute(call, &lower, &upper, &upper))
                return false;
        }
        if (!eliminate(call, a, block, stop, stop, m, stop, n))
            return false;
    }
    return true;
}

static bool substitute(evi_call *call, const evi_operand *lu, const evi_operand *pivots, swaps how,
                       bool conjugates, const evi_operand *x)
{
    const evi_operand turned = how.backwards ? evi_transposed(lu) : *lu;
    evi_operand factors, rows;
    if (!evi_repeat_stack(call, &turned, x, &factors) || !evi_repeat_stack(call, pivots, x, &rows))
        return false;
    const evi_triangle lower = {factors, .is_lower = true, .is_unit = !how.backwards,
                                .conjugates = conjugates};
    const evi_triangle upper = {factors, .is_unit = how.backwards, .conjugates = conjugates};
    how.end = evi_rows(x);
    return (how.backwards || swap_rows(call, x, &rows, how)) && evi_substitute(call, &lower, x, x) &&
           evi_substitute(call, &upper, x, x) && (!how.backwards || swap_rows(call, x, &rows, how));
}

bool evi_lu_substitute(evi_call *call, const evi_operand *lu, const evi_operand *pivots, bool transposes,
                       bool conjugates, const evi_operand *x, const evi_operand *b)
{
    return evi_copy_stack(call, x, b) &&
           substitute(call, lu, pivots, (swaps){.backwards = transposes, .checks = true}, conjugates, x);
}

static bool start_solution(evi_call *call, const evi_operand *x, const evi_operand *b)
{
    return evi_is_present(b) ? evi_copy_stack(call, x, b) : evi_copy_parts(call, x, x, 0, 0);
}

bool evi_lu(evi_call *call, const evi_operand *a, const evi_lu_results *results, const evi_verdicts *verdicts)
{
    const evi_operand *x = &results->x;
    const int64_t m = evi_rows(a), n = evi_columns(a), sides = evi_is_present(x) ? evi_columns(x) : 0;
    const bool shared = evi_is_present(x) && evi_matrix_count(x) != evi_matrix_count(a);
    const evi_tile alone = {a->view.dtype, m, n, .members = n},
                   whole = {a->view.dtype, m, n + sides, .members = n};
    if (!shared && evi_has_registers(call) && n <= EVI_PANEL && sides && sides <= evi_register_team(n))
        return solve_in_registers(call, a, results, verdicts);
    if (!shared && evi_tile_fits(call, &whole))
        return factor_in_tiles(call, &whole, a, results, verdicts);

    /* A few right-hand sides go through the factorisation as more columns, which saves a substitution. */
    const bool small = evi_tile_fits(call, &alone);
    const bool rides =
        sides && !small && x->view.ndim == a->view.ndim && !shared && sides <= n / RIDING_SHARE;
    evi_operand work, pivots = results->pivots;
    if (!evi_new_stack(call, a, a->view.dtype, m, rides ? n + sides : n, &work) ||
        (!evi_is_present(&pivots) && !evi_new_stack(call, a, EVCL_INT32, EVI_MIN(m, n), 1, &pivots)))
        return false;
    const evi_operand lu = evi_block_of(&work, 0, m, 0, n),
                      riders = evi_block_of(&work, 0, m, n, evi_columns(&work));
    const evi_triangle upper = {.a = lu};
    const bool factored =
        small ? factor_in_tiles(call, &alone, a, &(evi_lu_results){.lu = lu, .pivots = pivots}, verdicts)
              : evi_copy_stack(call, &lu, a) && (!rides || start_solution(call, &riders, &results->b)) &&
                    factor_in_place(call, &work, &pivots) &&
                    evi_check_diagonal(call, &lu, verdicts, &pivots, &results->factors);
    if (!factored || (evi_is_present(&results->lu) && !evi_copy_stack(call, &results->lu, &lu)))
        return false;
    if (rides)
        return evi_substitute(call, &upper, &riders, &riders) && evi_copy_stack(call, x, &riders);
    return !sides ||
           (start_solution(call, x, &results->b) && substitute(call, &lu, &pivots, (swaps){0}, false, x));
}
