/* Householder's QR. A large matrix is factored block by block, each in a copy with contiguous columns. A
 * panel then hands over its part of R, so that the reflectors V stand whole in that copy and go into products
 * as they are. The columns after the block wait in Q or R if they fit, and Q keeps the reflectors until it is
 * built.
 *
 * Reflectors in a row are I - V T V^H. The inverse of T is the upper triangle of V^H V, with 1 / tau on its
 * diagonal, so a substitution takes the place of T. */
#include "ops/dense/methods.h"

static bool factor_in_tiles(evi_call *call, const evi_tile *tile, const evi_operand *a, const evi_operand *q,
                            const evi_operand *r, bool positive)
{
    evi_routine routine;
    const int64_t groups = evi_tiles_begin(&routine, call, "dense/small_qr.cl", tile, evi_matrix_count(a));
    evi_routine_stack(&routine, "a", a, 0);
    evi_routine_stack(&routine, "q", q, tile->dtype);
    evi_routine_stack(&routine, "r", r, tile->dtype);
    evi_routine_number(&routine, "rows", evi_rows(a));
    evi_routine_number(&routine, "columns", evi_columns(a));
    evi_routine_number(&routine, "q_columns", evi_is_present(q) ? evi_columns(q) : 0);
    evi_routine_number(&routine, "r_rows", evi_is_present(r) ? evi_rows(r) : 0);
    evi_routine_number(&routine, "positive", positive);
    return evi_routine_launch(&routine, groups);
}

typedef struct factoring {
    evi_call *call;
    const evi_operand *q, *r;
    evi_operand rest;  /* in the shape of the matrix */
    evi_operand block; /* with all its rows, and the columns from `start` on */
    int64_t start;
    evi_operand notes; /* for each reflector, its tau and the sign of R's diagonal */
    evi_operand overlaps, weights;
} factoring;

/* From row `top` down. */
static evi_operand in_block(const factoring *f, int64_t top, int64_t left, int64_t right)
{
    return evi_block_of(&f->block, top, evi_rows(&f->block), left - f->start, right - f->start);
}

static void begin_panel(evi_routine *routine, const factoring *f, const char *file, const evi_operand *panel,
                        int64_t first)
{
    const evi_operand notes = evi_rows_of(&f->notes, first, evi_rows(&f->notes));
    evi_columns_begin(routine, f->call, file, panel->view.dtype, true);
    evi_routine_include(routine, "dense/reflect.cl");
    evi_routine_stack(routine, "a", panel, 0);
    evi_routine_stack(routine, "notes", &notes, 0);
    evi_routine_number(routine, "rows", evi_rows(panel));
}

static bool give_to_r(const factoring *f, const evi_operand *columns, int64_t first)
{
    if (!evi_is_present(f->r))
        return evi_call_ok(f->call);
    const evi_operand to = evi_block_of(f->r, 0, evi_rows(f->r), first, first + evi_columns(columns));
    const evi_operand from = evi_rows_of(columns, 0, evi_rows(f->r));
    return evi_copy_parts(f->call, &to, &from, EVI_UPPER | EVI_DIAGONAL, first);
}

/* Moves R's columns from `first` to `last` out of the block. */
static bool hand_over(const factoring *f, int64_t first, int64_t last)
{
    const evi_operand columns = in_block(f, 0, first, last), top = evi_rows_of(&columns, f->start, last);
    return give_to_r(f, &columns, first) && evi_copy_parts(f->call, &top, &top, EVI_LOWER, first - f->start);
}

static bool factor_panel(const factoring *f, int64_t first, int64_t last)
{
    const int64_t count = evi_matrix_count(&f->block);
    const evi_operand whole = in_block(f, first, first, last);
    const int64_t step = evi_cached_columns(f->call, &whole);
    evi_routine routine;
    for (int64_t begin = first; begin < last && evi_call_ok(f->call); begin += step) {
        const int64_t end = EVI_MIN(begin + step, last);
        const evi_operand panel = in_block(f, begin, begin, last);
        begin_panel(&routine, f, "dense/qr_panel.cl", &panel, begin);
        evi_routine_number(&routine, "columns", end - begin);
        evi_routine_launch(&routine, count);

        begin_panel(&routine, f, "dense/qr_update.cl", &panel, begin);
        evi_routine_number(&routine, "count", end - begin);
        evi_routine_number(&routine, "targets", last - end);
        evi_routine_launch(&routine, count * (last - end));
    }
    return evi_call_ok(f->call);
}

/* Multiplies `target`, which has the rows from `first` on, by the reflectors up to `last`, or by their
 * adjoint. */
static bool reflect(const factoring *f, int64_t first, int64_t last, bool adjoint, const evi_operand *target)
{
    evi_call *call = f->call;
    if (!evi_columns(target))
        return evi_call_ok(call);
    const evi_operand v = in_block(f, first, first, last), turned = evi_transposed(&v);
    const evi_operand overlaps = evi_block_of(&f->overlaps, 0, last - first, 0, last - first);
    const evi_operand weights = evi_block_of(&f->weights, 0, last - first, 0, evi_columns(target));
    const evi_triangle inverse = {adjoint ? evi_transposed(&overlaps) : overlaps, .is_lower = adjoint,
                                  .conjugates = adjoint,
                                  .reciprocals = evi_block_of(&f->notes, first, last, 0, 1)};
    return evi_multiply_stacks(call, &overlaps, &turned, &v, EVI_CONJUGATE_X) &&
           evi_multiply_stacks(call, &weights, &turned, target, EVI_CONJUGATE_X) &&
           evi_substitute(call, &inverse, &weights, &weights) &&
           evi_multiply_stacks(call, target, &v, &weights, EVI_SUBTRACT);
}

static int64_t end_of_block(const factoring *f)
{
    return EVI_MIN(f->start + evi_columns(&f->block), evi_rows(&f->notes));
}

/* The block's columns in a whole matrix. */
static evi_operand place_of_block(const factoring *f, const evi_operand *matrix)
{
    return evi_block_of(matrix, 0, evi_rows(matrix), f->start, end_of_block(f));
}

static bool take_block(const factoring *f, const evi_operand *matrix)
{
    const evi_operand to = in_block(f, 0, f->start, end_of_block(f)), from = place_of_block(f, matrix);
    return evi_copy_stack(f->call, &to, &from);
}

static bool factor_block(const factoring *f)
{
    const int64_t stop = end_of_block(f);
    for (int64_t first = f->start, last; first < stop; first = last) {
        last = EVI_MIN(first + EVI_PANEL, stop);
        const evi_operand later = in_block(f, first, last, stop);
        if (!factor_panel(f, first, last) || !hand_over(f, first, last) ||
            !reflect(f, first, last, true, &later))
            return false;
    }
    const evi_operand rest =
        evi_block_of(&f->rest, f->start, evi_rows(&f->rest), stop, evi_columns(&f->rest));
    return reflect(f, f->start, stop, true, &rest);
}

/* It ends with the last block in the copy. */
static bool factor(factoring *f, const evi_operand *a)
{
    const int64_t m = evi_rows(a), n = evi_columns(a), steps = evi_rows(&f->notes),
                  width = evi_columns(&f->block);
    const evi_operand given = evi_block_of(a, 0, m, width, n), rest = evi_block_of(&f->rest, 0, m, width, n);
    if (!evi_copy_stack(f->call, &rest, &given))
        return false;
    while (take_block(f, f->start ? &f->rest : a) && factor_block(f) && end_of_block(f) < steps) {
        if (evi_is_present(f->q)) {
            const evi_operand kept = place_of_block(f, f->q);
            evi_copy_stack(f->call, &kept, &f->block);
        }
        f->start += width;
    }
    const evi_operand beyond = evi_block_of(&f->rest, 0, m, steps, n);
    return give_to_r(f, &beyond, steps);
}

/* From the last block to the first, so that each only meets the columns from its own on. */
static bool build_q(factoring *f, bool positive)
{
    const evi_operand *q = f->q;
    for (int64_t right = evi_columns(q); evi_call_ok(f->call); take_block(f, q)) {
        const int64_t first = f->start, stop = end_of_block(f);
        const evi_operand fresh = evi_block_of(q, 0, evi_rows(q), first, right);
        const evi_operand target = evi_block_of(q, first, evi_rows(q), first, evi_columns(q));
        const evi_operand signs = evi_block_of(&f->notes, first, stop, 1, 2);
        evi_operand diagonal = evi_block_of(q, first, stop, first, first + 1);
        diagonal.view.strides[q->view.ndim - 2] += q->view.strides[q->view.ndim - 1];
        evi_copy_parts(f->call, &fresh, &fresh, 0, first);
        if (positive)
            evi_copy_stack(f->call, &diagonal, &signs);
        if (!reflect(f, first, stop, false, &target) || !first)
            break;
        right = first;
        f->start -= evi_columns(&f->block);
    }
    return evi_call_ok(f->call);
}

bool evi_qr(evi_call *call, const evi_operand *a, const evi_operand *q, const evi_operand *r, bool positive)
{
    const evcl_dtype dtype = a->view.dtype;
    const int64_t m = evi_rows(a), n = evi_columns(a), steps = EVI_MIN(m, n);
    const int64_t widest = EVI_MAX(n, evi_is_present(q) ? evi_columns(q) : 0);
    const evi_tile tile = {dtype, m + 1, widest, .members = widest};
    if (evi_tile_fits(call, &tile))
        return factor_in_tiles(call, &tile, a, q, r, positive);

    /* Narrow enough that the weights are a small share of the matrix, and that the block leaves room for
     * the products' scratch memory. */
    const int64_t panels = EVI_MIN(m / 8, steps / 2) / EVI_PANEL;
    const int64_t width = EVI_MIN(evi_clamp(panels * EVI_PANEL, EVI_PANEL, evi_block_columns(call)), steps);
    const evi_operand *home = m < n || (m == n && !evi_is_present(q)) ? r : q;
    factoring f = {.call = call, .q = q, .r = r};
    evi_operand copy;
    if (!evi_new_stack(call, a, dtype, m, evi_is_present(home) ? width : n, &copy) ||
        !evi_new_stack(call, a, dtype, steps, 2, &f.notes) ||
        !evi_new_stack(call, a, dtype, width, width, &f.overlaps) ||
        !evi_new_stack(call, a, dtype, width, widest, &f.weights))
        return false;
    f.block = evi_block_of(&copy, 0, m, 0, width);
    f.rest = evi_is_present(home) ? evi_block_of(home, 0, m, 0, n) : copy;
    const bool factored = factor(&f, a) && (!evi_is_present(q) || build_q(&f, positive));
    const evi_operand *temporaries[] = {&copy, &f.notes, &f.overlaps, &f.weights};
    for (size_t i = 0; i < EVI_COUNT(temporaries); i++)
        evi_call_discard(call, temporaries[i]->buffer);
    return factored;
}
