/* Triangular systems: halved until a triangle fits a tile, with products in between. */
#include "ops/dense/methods.h"

enum {
    WIDEST_STRIP = 32, /* of right-hand sides in one tile */
    NARROW_STRIP = 16, /* which fits beside a panel's triangle in any dtype */
    LARGEST_LEAF = 64
};

static evi_tile tile_for(const evi_call *call, const evi_operand *x)
{
    int64_t sides = EVI_MIN(evi_columns(x), WIDEST_STRIP);
    evi_tile tile = {x->view.dtype, evi_rows(x), evi_rows(x) + sides, .members = EVI_MAX(evi_rows(x), sides)};
    if (!evi_tile_fits(call, &tile))
        tile.columns = tile.rows + EVI_MIN(sides, NARROW_STRIP);
    return tile;
}

/* With its rows, and if asked its columns, from last to first. */
static evi_operand reversed(const evi_operand *stack, bool columns_too)
{
    evi_operand turned = *stack;
    evcl_array *view = &turned.view;
    for (int axis = view->ndim - 2; evi_is_present(stack) && axis < view->ndim - !columns_too; axis++) {
        view->offset += (view->shape[axis] - 1) * view->strides[axis];
        view->strides[axis] = -view->strides[axis];
    }
    return turned;
}

/* An upper triangle is a lower one backwards. */
static bool launch_substitution(evi_routine *routine, int64_t groups, const evi_triangle *t,
                                const evi_operand *x, const evi_operand *b)
{
    evi_operand stacks[] = {t->a, t->reciprocals, *x, *b};
    for (size_t i = 0; !t->is_lower && i < EVI_COUNT(stacks); i++)
        stacks[i] = reversed(&stacks[i], i == 0);
    evi_routine_stack(routine, "a", &stacks[0], 0);
    evi_routine_stack(routine, "reciprocals", &stacks[1], x->view.dtype);
    evi_routine_stack(routine, "x", &stacks[2], 0);
    evi_routine_stack(routine, "b", &stacks[3], 0);
    evi_routine_number(routine, "order", evi_rows(x));
    evi_routine_number(routine, "side_count", evi_columns(x));
    evi_routine_number(routine, "is_unit", t->is_unit);
    evi_routine_number(routine, "conjugates", t->conjugates && evi_dtype_is_complex(x->view.dtype));
    return evi_routine_launch(routine, groups);
}

static bool substitute_in_tiles(evi_call *call, const evi_triangle *t, const evi_tile *tile,
                                const evi_operand *x, const evi_operand *b)
{
    const int64_t width = tile->columns - tile->rows, strips = evi_divide_up(evi_columns(x), width);
    evi_routine routine;
    const int64_t groups =
        evi_tiles_begin(&routine, call, "dense/small_substitute.cl", tile, evi_matrix_count(x) * strips);
    evi_routine_number(&routine, "strip_width", width);
    evi_routine_number(&routine, "strips", strips);
    return launch_substitution(&routine, groups, t, x, b);
}

static bool substitute_in_registers(evi_call *call, const evi_triangle *t, const evi_operand *x,
                                    const evi_operand *b)
{
    const evi_register_tile tile = {x->view.dtype, EVI_PANEL, EVI_PANEL};
    evi_routine routine;
    const int64_t groups = evi_registers_begin(&routine, call, "dense/register_substitute.cl", &tile,
                                               evi_matrix_count(x), evi_divide_up(evi_columns(x), tile.team));
    return launch_substitution(&routine, groups, t, x, b);
}

static evi_triangle part_of(const evi_triangle *t, const int64_t *range)
{
    evi_triangle part = *t;
    part.a = evi_block_of(&t->a, range[0], range[1], range[0], range[1]);
    if (evi_is_present(&t->reciprocals))
        part.reciprocals = evi_rows_of(&t->reciprocals, range[0], range[1]);
    return part;
}

/* NOLINTNEXTLINE(misc-no-recursion): it halves the triangle */
bool evi_substitute(evi_call *call, const evi_triangle *triangle, const evi_operand *x, const evi_operand *b)
{
    if (!evi_array_size(&x->view))
        return evi_call_ok(call);
    const int64_t n = evi_rows(x);
    const evi_tile tile = tile_for(call, x);
    if (evi_has_registers(call) && n > EVI_PANEL / 2 && n <= EVI_PANEL && evi_columns(x) >= NARROW_STRIP)
        return substitute_in_registers(call, triangle, x, b);
    if (n <= (evi_columns(x) < NARROW_STRIP ? LARGEST_LEAF : EVI_PANEL) && evi_tile_fits(call, &tile))
        return substitute_in_tiles(call, triangle, &tile, x, b);
    const int64_t half = evi_first_half(n, EVI_PANEL), bounds[] = {0, half, n};
    const int64_t *early = bounds + !triangle->is_lower, *late = bounds + triangle->is_lower;
    const evi_triangle first = part_of(triangle, early), second = part_of(triangle, late);
    const evi_operand known = evi_rows_of(x, early[0], early[1]), rest = evi_rows_of(x, late[0], late[1]);
    const evi_operand between = evi_block_of(&triangle->a, late[0], late[1], early[0], early[1]);
    return evi_copy_stack(call, x, b) && evi_substitute(call, &first, &known, &known) &&
           evi_multiply_stacks(call, &rest, &between, &known,
                               EVI_SUBTRACT | (triangle->conjugates ? EVI_CONJUGATE_X : 0)) &&
           evi_substitute(call, &second, &rest, &rest);
}

bool evi_check_diagonal(evi_call *call, const evi_operand *a, const evi_verdicts *verdicts,
                        const evi_operand *pivots, const evi_operand *factors)
{
    if (!verdicts->raises && !evi_is_present(&verdicts->status) && !evi_is_present(factors))
        return evi_call_ok(call);
    evi_routine routine;
    evi_dense_begin(&routine, call, "dense/diagonal.cl", a->view.dtype, evi_plain_group(call), 1);
    evi_routine_stack(&routine, "a", a, 0);
    evi_routine_stack(&routine, "pivots", pivots, EVCL_INT32);
    evi_routine_stack(&routine, "diagonal", factors, a->view.dtype);
    evi_routine_verdicts(&routine, verdicts, a);
    evi_routine_number(&routine, "units", evi_matrix_count(a));
    evi_routine_number(&routine, "order", EVI_MIN(evi_rows(a), evi_columns(a)));
    return evi_routine_launch(&routine, evi_divide_up(evi_matrix_count(a), evi_plain_group(call)));
}
