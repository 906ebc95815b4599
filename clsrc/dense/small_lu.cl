/* Crout's LU with partial pivoting. The right-hand sides, if any, stand beside the matrix and are solved for. */

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_TEAM
    const int m = rows, n = columns, sides = side_count, steps = LESSER(m, n);
    LOAD(tile, a, m, n);
    if (has_b)
        LOAD(tile + n, b, m, sides);
    else
        EACH_CELL(i, j, m, sides)
            AT(i, n + j) = many(of_real)((reals_t)(i == j ? 1 : 0));
    SYNC;
    reals_t info = 0;
    for (int k = 0; k < steps; k++) {
        FETCH_ROW(a, 1, k, n);
        FETCH_ROW(x, 0, k, sides);
        CATCH_UP_COLUMN(k, k, m, 0, k);
        SYNC;
        reals_t largest = many(size)(AT(k, k)), place = k, row = k;
        for (int i = k + 1; i < m; i++) {
            const reals_t size = many(size)(AT(i, k));
            row += 1;
            const many(mask) wins = size > largest || size != size; /* so NaN spreads */
            place = wins ? row : place;
            largest = wins ? size : largest;
        }
        info = info == 0 && largest == 0 ? (reals_t)(k + 1) : info;
        SYNC;
        EACH_LANE(lane) {
            const int pivot = (int)reals(lane)(place, lane);
            if (has_pivots && !team.member && first_unit + lane < units)
                *ELEMENT(pivots, first_unit + lane, k, 0) = pivot;
            if (pivot != k)
                SCALAR_LOOP EACH(j, 0, n + sides) {
                    const stored_t upper = many(get)(&AT(k, j), lane);
                    many(put)(&AT(k, j), lane, many(get)(&AT(pivot, j), lane));
                    many(put)(&AT(pivot, j), lane, upper);
                }
        }
        SYNC;
        const many_t divisor = many(either)(largest == 0, many(of_real)((reals_t)1), AT(k, k));
        EACH(i, k + 1, m)
            AT(i, k) = many(quotient)(AT(i, k), divisor);
        if (has_diagonal && !team.member) {
            const many_t factor = many(scaled)(AT(k, k), place == (reals_t)k ? (reals_t)1 : (reals_t)-1);
            EACH_LIVE_LANE(lane)
                WRITE(ELEMENT(diagonal, first_unit + lane, k, 0), many(lane)(factor, lane));
        }
        CATCH_UP_ROW(k, k + 1, n + sides, 0, k);
        SYNC;
    }
    for (int k = sides ? steps - 1 : -1; k >= 0; k--) {
        CATCH_UP_ROW(k, n, n + sides, k + 1, sides < FEW_SIDES ? 0 : n - k - 1);
        EACH(j, n, n + sides)
            AT(k, j) = many(quotient)(AT(k, j), AT(k, k));
        SYNC;
        for (int j = n; j < n + sides && sides < FEW_SIDES; j++)
            CATCH_UP_COLUMN(j, 0, k, k, 1);
        SYNC;
    }
    if (has_lu)
        STORE(tile, lu, m, n);
    if (has_x)
        STORE(tile + n, x, m, sides);
    if (!team.member)
        EACH_LIVE_LANE(lane) {
            const int column = (int)reals(lane)(info, lane);
            GIVE_VERDICT(first_unit + lane, FAULT_SINGULAR, column, column, false);
        }
    SYNC;
}
