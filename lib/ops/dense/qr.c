/* Householder's QR. A large matrix is factored in a copy with contiguous columns. Each panel of it then hands
 * over its part of R, so that the reflectors V stand whole in the copy and go into products as they are.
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
    evi_operand work;
    evi_operand notes; /* for each reflector, its tau and the sign of R's diagonal */
    const evi_operand *r;
} factoring;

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

/* Moves R's columns from `first` to `last` out of the copy. */
static bool hand_over(const factoring *f, int64_t first, int64_t last, int64_t block)
{
    if (evi_is_present(f->r)) {
        const evi_operand to = evi_block_of(f->r, 0, evi_rows(f->r), first, last);
        const evi_operand from = evi_block_of(&f->work, 0, evi_rows(f->r), first, last);
        evi_copy_parts(f->call, &to, &from, EVI_UPPER | EVI_DIAGONAL, first);
    }
    const evi_operand top = evi_block_of(&f->work, block, last, first, last);
    return first >= evi_rows(&f->notes) ? evi_call_ok(f->call)
                                        : evi_copy_parts(f->call, &top, &top, EVI_LOWER, first - block);
}

static bool factor_panel(const factoring *f, int64_t first, int64_t last)
{
    const int64_t m = evi_rows(&f->work), count = evi_matrix_count(&f->work);
    const evi_operand whole = evi_block_of(&f->work, first, m, first, last);
    const int64_t step = evi_cached_columns(f->call, &whole);
    evi_routine routine;
    for (int64_t begin = first; begin < last && evi_call_ok(f->call); begin += step) {
        const int64_t end = EVI_MIN(begin + step, last);
        const evi_operand panel = evi_block_of(&f->work, begin, m, begin, last);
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
    const evi_operand v = evi_block_of(&f->work, first, evi_rows(&f->work), first, last),
                      turned = evi_transposed(&v);
    evi_operand overlaps, weights;
    if (!evi_columns(target))
        return evi_call_ok(call);
    if (!evi_new_stack(call, &v, v.view.dtype, last - first, last - first, &overlaps) ||
        !evi_new_stack(call, &v, v.view.dtype, last - first, evi_columns(target), &weights))
        return false;
    const evi_triangle inverse = {adjoint ? evi_transposed(&overlaps) : overlaps, .is_lower = adjoint,
                                  .conjugates = adjoint,
                                  .reciprocals = evi_block_of(&f->notes, first, last, 0, 1)};
    const bool reflected = evi_multiply_stacks(call, &overlaps, &turned, &v, EVI_CONJUGATE_X) &&
                           evi_multiply_stacks(call, &weights, &turned, target, EVI_CONJUGATE_X) &&
                           evi_substitute(call, &inverse, &weights, &weights) &&
                           evi_multiply_stacks(call, target, &v, &weights, EVI_SUBTRACT);
    evi_call_discard(call, overlaps.buffer);
    evi_call_discard(call, weights.buffer);
    return reflected;
}

/* Narrow enough that a block's weights are a small share of the matrix. */
static int64_t block_of(const factoring *f)
{
    return evi_clamp(evi_rows(&f->work) / 8 / EVI_PANEL * EVI_PANEL, EVI_PANEL, evi_block_columns(f->call));
}

static bool factor_in_place(const factoring *f)
{
    const int64_t m = evi_rows(&f->work), n = evi_columns(&f->work), steps = evi_rows(&f->notes);
    for (int64_t block = 0, stop; block < steps; block = stop) {
        stop = EVI_MIN(block + block_of(f), steps);
        for (int64_t first = block, last; first < stop; first = last) {
            last = EVI_MIN(first + EVI_PANEL, stop);
            const evi_operand in_block = evi_block_of(&f->work, first, m, last, stop);
            if (!factor_panel(f, first, last) || !hand_over(f, first, last, block) ||
                !reflect(f, first, last, true, &in_block))
                return false;
        }
        const evi_operand rest = evi_block_of(&f->work, block, m, stop, n);
        if (!reflect(f, block, stop, true, &rest))
            return false;
    }
    return steps == n || hand_over(f, steps, n, steps);
}

/* From the last block to the first, so that each only meets the columns from its own on. */
static bool build_q(const factoring *f, const evi_operand *q, bool positive)
{
    const int64_t steps = evi_rows(&f->notes), block = block_of(f);
    const evi_operand signs = evi_block_of(&f->notes, 0, steps, 1, 2);
    evi_operand diagonal = evi_block_of(q, 0, steps, 0, 1);
    diagonal.view.strides[q->view.ndim - 2] += q->view.strides[q->view.ndim - 1];
    if (!evi_copy_parts(f->call, q, q, 0, 0) || (positive && !evi_copy_stack(f->call, &diagonal, &signs)))
        return false;
    for (int64_t first = (steps - 1) / block * block; first >= 0 && evi_call_ok(f->call); first -= block) {
        const evi_operand target = evi_block_of(q, first, evi_rows(q), first, evi_columns(q));
        reflect(f, first, EVI_MIN(first + block, steps), false, &target);
    }
    return evi_call_ok(f->call);
}

bool evi_qr(evi_call *call, const evi_operand *a, const evi_operand *q, const evi_operand *r, bool positive)
{
    const evcl_dtype dtype = a->view.dtype;
    const int64_t m = evi_rows(a), n = evi_columns(a),
                  width = EVI_MAX(n, evi_is_present(q) ? evi_columns(q) : 0);
    const evi_tile tile = {dtype, m + 1, width, width};
    if (evi_tile_fits(call, &tile))
        return factor_in_tiles(call, &tile, a, q, r, positive);
    factoring f = {.call = call, .r = r};
    if (!evi_new_stack(call, a, dtype, m, n, &f.work) ||
        !evi_new_stack(call, a, dtype, EVI_MIN(m, n), 2, &f.notes))
        return false;
    const bool factored = evi_copy_stack(call, &f.work, a) && factor_in_place(&f) &&
                          (!evi_is_present(q) || build_q(&f, q, positive));
    evi_call_discard(call, f.work.buffer);
    evi_call_discard(call, f.notes.buffer);
    return factored;
}
