/* Cholesky's factorisation, in the place of its result. A large matrix is halved down to panels. */
#include "ops/dense/methods.h"

enum {
    ALL_CORNERS = -1,
    LARGEST_TILE = 64,
    REGISTER_BLOCK = 128, /* columns, within which a panel in registers needs no product */
    WHOLE_BLOCKS = 2 /* an update of so many blocks of columns does not try to leave out the upper triangle */
};

static evi_tile tile_for(const evi_operand *a)
{
    return (evi_tile){a->view.dtype, evi_rows(a), evi_rows(a), .members = evi_rows(a)};
}

static bool factor_in_tiles(evi_call *call, const evi_operand *a, const evi_operand *factor, int64_t first,
                            const evi_verdicts *verdicts)
{
    const evi_tile tile = tile_for(a);
    evi_routine routine;
    const int64_t groups =
        evi_tiles_begin(&routine, call, "dense/small_cholesky.cl", &tile, evi_matrix_count(a));
    evi_routine_stack(&routine, "a", a, 0);
    evi_routine_stack(&routine, "factor", factor, 0);
    evi_routine_verdicts(&routine, verdicts, a);
    evi_routine_number(&routine, "order", tile.rows);
    evi_routine_number(&routine, "first", first);
    return evi_routine_launch(&routine, groups);
}

/* As clsrc/dense/register_cholesky.cl says: all corners if `first` is ALL_CORNERS, or the rows below one. */
static bool factor_in_registers(evi_call *call, const evi_operand *a, const evi_operand *factor,
                                int64_t first, const evi_verdicts *verdicts)
{
    const int64_t n = evi_rows(a), width = EVI_MIN(n, EVI_PANEL);
    const int team = n > width ? 2 * EVI_PANEL : evi_register_team(n);
    const evi_register_tile tile = {a->view.dtype, width, team};
    const int64_t rows = first == ALL_CORNERS ? n : n - first - width,
                  strips = EVI_MAX(evi_divide_up(rows, width), 1);
    evi_routine routine;
    const int64_t groups =
        evi_registers_begin(&routine, call, "dense/register_cholesky.cl", &tile, evi_matrix_count(a), strips);
    evi_routine_stack(&routine, "a", a, 0);
    evi_routine_stack(&routine, "factor", factor, 0);
    evi_routine_verdicts(&routine, verdicts, a);
    evi_routine_number(&routine, "order", n);
    evi_routine_number(&routine, "first", first);
    evi_routine_number(&routine, "stores_corners", first == ALL_CORNERS);
    evi_routine_number(&routine, "block", REGISTER_BLOCK);
    return evi_routine_launch(&routine, groups);
}

/* Every device has 32 KiB of local memory, which is too little for a panel of complex128. */
static bool has_panels_in_registers(const evi_call *call, const evi_operand *a)
{
    return evi_has_registers(call) && a->view.dtype != EVCL_COMPLEX128;
}

/* Takes the columns from `begin` to `middle` out of those from there to `end`. */
static bool update(evi_call *call, const evi_operand *a, int64_t begin, int64_t middle, int64_t end)
{
    const int64_t n = evi_rows(a), strip = WHOLE_BLOCKS * evi_block_columns(call);
    for (int64_t left = middle; left < end && evi_call_ok(call); left += strip) {
        const int64_t right = EVI_MIN(left + strip, end);
        const evi_operand block = evi_block_of(a, left, n, left, right),
                          below = evi_block_of(a, left, n, begin, middle);
        const evi_operand beside = evi_block_of(a, left, right, begin, middle),
                          turned = evi_transposed(&beside);
        evi_multiply_stacks(call, &block, &below, &turned, EVI_SUBTRACT | EVI_CONJUGATE_Y);
    }
    return evi_call_ok(call);
}

/* NOLINTNEXTLINE(misc-no-recursion): it halves the columns */
static bool factor_columns(evi_call *call, const evi_operand *a, int64_t begin, int64_t end,
                           const evi_verdicts *verdicts)
{
    const bool in_registers = has_panels_in_registers(call, a);
    const int64_t leaf = in_registers ? REGISTER_BLOCK : EVI_PANEL;
    if (end - begin > leaf) {
        const int64_t middle = begin + evi_first_half(end - begin, leaf);
        return factor_columns(call, a, begin, middle, verdicts) && update(call, a, begin, middle, end) &&
               factor_columns(call, a, middle, end, verdicts);
    }
    if (in_registers) {
        for (int64_t first = begin; first < end && evi_call_ok(call); first += EVI_PANEL)
            factor_in_registers(call, a, a, first, verdicts);
        return evi_call_ok(call);
    }
    const evi_triangle corner = {evi_block_of(a, begin, end, begin, end), .is_lower = true,
                                 .conjugates = true};
    const evi_operand below = evi_block_of(a, end, evi_rows(a), begin, end), turned = evi_transposed(&below);
    return factor_in_tiles(call, &corner.a, &corner.a, begin, verdicts) &&
           evi_substitute(call, &corner, &turned, &turned);
}

bool evi_cholesky(evi_call *call, const evi_operand *a, const evi_operand *factor,
                  const evi_verdicts *verdicts)
{
    const evi_tile tile = tile_for(a);
    if (tile.rows <= EVI_PANEL && evi_has_registers(call))
        return factor_in_registers(call, a, factor, ALL_CORNERS, verdicts);
    if (tile.rows <= LARGEST_TILE && evi_tile_fits(call, &tile))
        return factor_in_tiles(call, a, factor, 0, verdicts);
    return evi_copy_parts(call, factor, a, EVI_LOWER | EVI_DIAGONAL, 0) &&
           factor_columns(call, factor, 0, tile.rows, verdicts) &&
           (!has_panels_in_registers(call, a) ||
            factor_in_registers(call, factor, factor, ALL_CORNERS, NULL)) &&
           evi_copy_parts(call, factor, factor, EVI_LOWER | EVI_DIAGONAL, 0);
}
