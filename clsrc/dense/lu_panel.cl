/* Crout's LU of the columns from `begin` to `end` of a panel, by one work-group. The panel starts at row `first` of its
 * matrix. Rows are swapped, and become rows of U, in all its columns. */

typedef struct {
    part_t size;
    int row;
} candidate_t;

INLINE candidate_t better(candidate_t a, candidate_t b)
{
    return b.size > a.size || (b.size == a.size && b.row < a.row) ? b : a;
}

DEFINE_REDUCTION(best_of_team, candidate_t, better)

KERNEL void evcl_kernel(PARAMETERS)
{
    FAST candidate_t scratch[SCRATCH_LENGTH];
    BEGIN_ROUTINE
    const team_t team = teams_for(1);
    const int m = rows, start = begin;
    global stored_t *const panel = MATRIX(a, (long)GROUP_ID);
    for (int k = start; k < (int)end; k++) {
        global stored_t *const column = panel + k * a_across;
        candidate_t best = {-1, k};
        EACH_RUN(i, k, m) {
            many_t run = read_run(team, column + i, m - i);
            _Pragma("unroll 4") for (int p = start; p < k; p++)
                run = many(minus_product)(run, read_run(team, panel + p * a_across + i, m - i), many(splat)(READ(column + p)));
            if (k > start)
                write_run(team, column + i, m - i, run);
            const reals_t sizes = many(pivot_size)(run);
            if (TEAMED || ANY(sizes > best.size))
                UNROLL for (int lane = 0; lane < LANES; lane++) {
                    const candidate_t own = {reals(lane)(sizes, lane), i + lane * team.size};
                    best = own.size > best.size ? own : best;
                }
        }
        best = best_of_team(team, scratch, best);
        if (!team.member)
            *ELEMENT(pivots, (long)GROUP_ID, k, 0) = (int)first + best.row;
        for (int j = team.member; j < (int)columns; j += team.size) {
            global stored_t *const own = panel + j * a_across;
            const stored_t upper = own[k], lower = own[best.row];
            own[best.row] = upper;
            own[k] = lower;
        }
        SYNC;
        const many_t pivot = many(splat)(READ(column + k));
        EACH_RUN(i, k + 1, best.size > 0 ? m : 0)
            write_run(team, column + i, m - i, many(quotient)(read_run(team, column + i, m - i), pivot));
        for (int j = k + team.size - team.member; j < (int)columns; j += team.size) {
            global stored_t *const own = panel + j * a_across;
            one_t element = READ(own + k);
            for (int p = start; p < k; p++)
                element = one(minus_product)(element, READ(panel + p * a_across + k), READ(own + p));
            WRITE(own + k, element);
        }
        SYNC;
    }
}
