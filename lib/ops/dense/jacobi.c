/* eigh and svd by one-sided Jacobi, which rotates pairs of columns until all are orthogonal.
 *
 * The rotations are not kept. Started on the transpose of A, the columns end as A's right singular vectors,
 * conjugated and times their singular values. A QR makes those orthonormal, also where A lacks rank, and a QR
 * of A V gives U.
 *
 * A Hermitian matrix is first shifted until it is well conditioned and positive definite. Its singular
 * vectors are then its eigenvectors. */
#include "ops/dense/methods.h"

#include "runtime/submit/control.h"

enum {
    MOST_SWEEPS = 60,
    LARGEST_TILE = 64,
    NOTE_COUNT = 5,
    FEWEST_GROUPS = 2 /* for each compute unit */
};

/* As in clsrc/dense/jacobi_stage.cl. */
typedef enum stage {
    FIND_LARGEST,
    SCALE,
    MEASURE,
    SHIFT,
    NEXT_SWEEP,
    EVALUATE,
    PLACE
} stage;

typedef struct iteration {
    evi_call *call;
    const evi_operand *a, *values,
        *vectors; /* a is square. `vectors` may be its transpose unless it is Hermitian */
    bool is_hermitian, conjugates;
    const evi_verdicts *verdicts;
    evi_operand g, notes, state, busy; /* of a large one. g, which is rotated, may be given */
} iteration;

static void add_problem(evi_routine *routine, const iteration *it)
{
    evi_routine_stack(routine, "a", it->a, 0);
    evi_routine_stack(routine, "values", it->values, 0);
    evi_routine_stack(routine, "vectors", it->vectors, it->a->view.dtype);
    evi_routine_verdicts(routine, it->verdicts, it->a);
    evi_routine_number(routine, "is_hermitian", it->is_hermitian);
    evi_routine_number(routine, "conjugates", it->conjugates);
}

static bool iterate_in_tiles(const iteration *it, const evi_tile *tile)
{
    evi_routine routine;
    const int64_t groups =
        evi_tiles_begin(&routine, it->call, "dense/small_jacobi.cl", tile, evi_matrix_count(it->a));
    evi_routine_constant(&routine, "MOST_SWEEPS", MOST_SWEEPS);
    evi_routine_constant(&routine, "LARGEST_TILE", LARGEST_TILE);
    add_problem(&routine, it);
    evi_routine_number(&routine, "order", tile->rows);
    return evi_routine_launch(&routine, groups);
}

static void begin_large(evi_routine *routine, const iteration *it, const char *file)
{
    evi_columns_begin(routine, it->call, file, it->g.view.dtype, false);
    evi_routine_constant(routine, "IS_ACTIVE", 0);
    evi_routine_constant(routine, "HAS_MOVED", 1);
    evi_routine_stack(routine, "g", &it->g, 0);
    evi_routine_stack(routine, "state", &it->state, 0);
    evi_routine_output(routine, "busy", &it->busy);
    evi_routine_number(routine, "order", evi_rows(&it->g));
}

static bool run_stage(const iteration *it, stage which)
{
    const int64_t columns = which == NEXT_SWEEP ? 1 : evi_rows(&it->g);
    evi_routine routine;
    begin_large(&routine, it, "dense/jacobi_stage.cl");
    add_problem(&routine, it);
    evi_routine_stack(&routine, "notes", &it->notes, 0);
    evi_routine_number(&routine, "columns", columns);
    evi_routine_number(&routine, "stage", which);
    return evi_routine_launch(&routine, evi_matrix_count(&it->g) * columns);
}

static bool sweep(const iteration *it)
{
    const int64_t n = evi_rows(&it->g), count = evi_matrix_count(&it->g);
    const int64_t wanted = FEWEST_GROUPS * (int64_t)it->call->context->device.target.compute_units;
    const int64_t widest = evi_is_teamed(it->call) ? 8 : 16;
    const int64_t block = evi_clamp(evi_power_of_two_below(count * n / 2 / wanted), 2, widest);
    const int64_t players = 2 * evi_divide_up(n, 2 * block);
    evi_routine routine;
    for (int64_t round = 0; round < players - 1 && evi_call_ok(it->call); round++) {
        begin_large(&routine, it, "dense/jacobi_round.cl");
        evi_routine_number(&routine, "block", block);
        evi_routine_number(&routine, "players", players);
        evi_routine_number(&routine, "round_index", round);
        evi_routine_launch(&routine, count * players / 2);
    }
    return evi_call_ok(it->call);
}

static bool sweep_until_orthogonal(const iteration *it)
{
    evi_call *call = it->call;
    const size_t counter = call->commands.count;
    if (!evi_call_add_count(call, MOST_SWEEPS) || !run_stage(it, NEXT_SWEEP) || !sweep(it))
        return false;
    const size_t test = call->commands.count;
    if (!evi_call_add_test(call, &it->busy) || !evi_call_add_counted(call, EVI_COMMAND_REPEAT, counter))
        return false;
    evi_call_aim(call, test, call->commands.count);
    evi_call_aim(call, test + 1, counter + 1);
    return true;
}

static evi_tile tile_for(evcl_dtype dtype, int64_t n)
{
    return (evi_tile){dtype, n, n + 2, (n + 1) / 2, .iterates = true};
}

static bool is_small(const evi_call *call, evcl_dtype dtype, int64_t n)
{
    const evi_tile tile = tile_for(dtype, n);
    return n <= LARGEST_TILE && evi_tile_fits(call, &tile);
}

static bool iterate(iteration *it)
{
    evi_call *call = it->call;
    const evcl_dtype dtype = it->a->view.dtype;
    const int64_t n = evi_rows(it->a);
    const evi_tile tile = tile_for(dtype, n);
    if (is_small(call, dtype, n))
        return iterate_in_tiles(it, &tile);
    const bool owns_g = !evi_is_present(&it->g);
    const bool done = (!owns_g || evi_new_stack(call, it->a, dtype, n, n, &it->g)) &&
                      evi_new_stack(call, it->a, evi_dtype_real(dtype), n, NOTE_COUNT, &it->notes) &&
                      evi_new_stack(call, it->a, EVCL_INT32, 2, 1, &it->state) &&
                      evi_call_temporary(call, EVCL_INT32, &EVCL_SHAPE_0D, &it->busy) &&
                      run_stage(it, FIND_LARGEST) && run_stage(it, SCALE) &&
                      (!it->is_hermitian || (run_stage(it, MEASURE) && run_stage(it, SHIFT))) &&
                      sweep_until_orthogonal(it) && run_stage(it, EVALUATE) && run_stage(it, PLACE);
    if (done && owns_g)
        evi_call_discard(call, it->g.buffer);
    return done;
}

bool evi_eigh(evi_call *call, const evi_operand *a, const evi_operand *values, const evi_operand *vectors,
              bool conjugates, const evi_verdicts *verdicts)
{
    iteration it = {
        call, a, values, vectors, .is_hermitian = true, .conjugates = conjugates, .verdicts = verdicts};
    return iterate(&it);
}

/* The first square of a stack, turned so that its columns are contiguous; or else absent. */
static evi_operand as_columns(const evi_operand *stack, int64_t n)
{
    const evi_operand square = evi_block_of(stack, 0, n, 0, n);
    const int64_t *strides = square.view.strides + square.view.ndim - 2;
    return strides[0] == 1 ? square : strides[1] == 1 ? evi_transposed(&square) : (evi_operand){0};
}

static bool svd_of_tall(evi_call *call, const evi_operand *a, const evi_operand *u, const evi_operand *values,
                        const evi_operand *vh, const evi_verdicts *verdicts)
{
    const int64_t m = evi_rows(a), n = evi_columns(a);
    const evi_operand vectors = evi_transposed(vh);
    /* R has the same singular values and right vectors, and takes fewer sweeps. */
    const bool reduces = m > n || (evi_is_present(vh) && !is_small(call, a->view.dtype, n));
    evi_operand r = *vh;
    iteration it = {call, reduces ? &r : a, values, &vectors, .verdicts = verdicts};
    if (evi_is_present(u)) {
        it.g = as_columns(u, n);
    } else if (reduces) { /* g starts as R's transpose, so the two can share memory */
        if (!evi_new_stack(call, a, a->view.dtype, n, n, &it.g))
            return false;
        r = evi_transposed(&it.g);
    }
    if (reduces && !evi_qr(call, a, NULL, &r, false))
        return false;
    if (!iterate(&it) || !evi_is_present(u))
        return evi_call_ok(call);
    const evi_operand image = evi_block_of(u, 0, m, 0, n);
    return evi_qr(call, &vectors, &vectors, NULL, true) &&
           evi_multiply_stacks(call, &image, a, &vectors, EVI_CONJUGATE_Y) &&
           evi_qr(call, &image, u, NULL, true);
}

bool evi_svd(evi_call *call, const evi_operand *a, const evi_operand *u, const evi_operand *values,
             const evi_operand *vh, const evi_verdicts *verdicts)
{
    if (evi_rows(a) >= evi_columns(a))
        return svd_of_tall(call, a, u, values, vh, verdicts);
    const evi_operand turned = evi_transposed(a), left = evi_transposed(vh), right = evi_transposed(u);
    return svd_of_tall(call, &turned, &left, values, &right, verdicts);
}
