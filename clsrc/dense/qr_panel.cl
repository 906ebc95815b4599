/* Householder's QR of a panel, by one work-group. Each column gets its tau, and the sign of R's diagonal. */

INLINE one(squares) both(one(squares) a, one(squares) b)
{
    a.raised += b.raised;
    a.plain += b.plain;
    a.lowered += b.lowered;
    return a;
}

DEFINE_REDUCTION(squares_of_team, one(squares), both)

INLINE one(squares) squares_of(team_t team, global const stored_t *x, int length)
{
    one(squares) total = one(no_squares)();
    for (int top = 0; top < length; top += team.size * LONGEST_RUN) {
        const int bottom = LESSER(top + team.size * LONGEST_RUN, length);
        many(squares) sums = many(no_squares)();
        EACH_RUN(i, top, bottom)
            sums = many(add_square)(sums, read_run(team, x + i, bottom - i));
        const one(squares) own = {sum_real_lanes(sums.raised), sum_real_lanes(sums.plain), sum_real_lanes(sums.lowered)};
        total = both(total, own);
    }
    return total;
}

KERNEL void evcl_kernel(PARAMETERS)
{
    FAST one(squares) square_scratch[SCRATCH_LENGTH];
    FAST one_t scratch[SCRATCH_LENGTH];
    BEGIN_ROUTINE
    const team_t team = teams_for(1);
    const int n = columns;
    global stored_t *const panel = MATRIX(a, (long)GROUP_ID);
    for (int k = 0; k < n; k++) {
        global stored_t *const v = panel + k * a_across + k;
        const int length = (int)rows - k;
        const one_t head = READ(v);
        const one(reflector) h =
            one(reflector_for)(head, squares_of_team(team, square_scratch, squares_of(team, v + 1, length - 1)));
        EACH_RUN(i, 1, length)
            write_run(team, v + i, length - i,
                        many(multiply)(many(scaled)(read_run(team, v + i, length - i), (reals_t)h.scale), many(splat)(h.factor)));
        if (!team.member) {
            WRITE(v, one(of_real)(h.beta));
            WRITE(ELEMENT(notes, (long)GROUP_ID, k, 0), h.tau);
            WRITE(ELEMENT(notes, (long)GROUP_ID, k, 1), one(of_real)(h.beta < 0 ? -1 : 1));
        }
        SYNC;
        const team_t own = teams_for(n - k - 1);
        for (int j = 1; j < n - k; j += own.count)
            reflect(own, scratch, v, h.tau, v + (j + own.index) * a_across, j + own.index < n - k ? length : 0);
        SYNC;
    }
}
