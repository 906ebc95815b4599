/* Householder's QR. Q is then built in the place of the reflectors, whose tau lie in a row below the matrix. With
 * `positive`, Q's columns take the signs of R's diagonal. */

/* Applies the reflector in column k to the columns after it. */
INLINE void reflect(team_t team, FAST many_t *tile, int k, many_t tau, int rows, int columns)
{
    EACH(j, k + 1, columns) {
        many_t sum = AT(k, j);
        for (int i = k + 1; i < rows; i++)
            sum = many(plus_product)(sum, many(conjugate)(AT(i, k)), AT(i, j));
        sum = many(multiply)(tau, sum);
        AT(k, j) = many(subtract)(AT(k, j), sum);
        for (int i = k + 1; i < rows; i++)
            AT(i, j) = many(minus_product)(AT(i, j), AT(i, k), sum);
    }
}

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_TEAM
    const int m = rows, n = columns, steps = LESSER(m, n), wide = q_columns;
    LOAD(tile, a, m, n);
    SYNC;
    for (int k = 0; k < steps; k++) {
        many(squares) tail = many(no_squares)();
        for (int i = k + 1; i < m; i++)
            tail = many(add_square)(tail, AT(i, k));
        const many(reflector) h = many(reflector_for)(AT(k, k), tail);
        SYNC;
        EACH(i, k + 1, m)
            AT(i, k) = many(reflector_element)(h, AT(i, k));
        if (!team.member) {
            AT(k, k) = many(of_real)(h.beta);
            AT(m, k) = h.tau;
        }
        SYNC;
        reflect(team, tile, k, many(conjugate)(h.tau), m, n);
        SYNC;
    }
    if (has_r)
        EACH_LIVE_LANE(lane) {
            global stored_t *const upper = MATRIX(r, first_unit + lane);
            EACH_CELL(i, j, (int)r_rows, n)
                upper[i * r_down + j * r_across] = i <= j ? many(get)(&AT(i, j), lane) : (stored_t)0;
        }
    SYNC;
    EACH_CELL(i, j, m, wide)
        if (i < j || j >= steps)
            AT(i, j) = many(of_real)((reals_t)(i == j ? 1 : 0));
    SYNC;
    for (int k = wide ? steps - 1 : -1; k >= 0; k--) {
        const many_t tau = AT(m, k);
        const reals_t sign = many(re)(AT(k, k)) < 0 ? (reals_t)(positive ? -1 : 1) : (reals_t)1;
        reflect(team, tile, k, tau, m, wide);
        SYNC;
        EACH(i, k, m) {
            const many_t column = i == k ? many(subtract)(many(of_real)((reals_t)1), tau)
                                         : many(minus_product)(many(zero)(), tau, AT(i, k));
            AT(i, k) = many(scaled)(column, sign);
        }
        SYNC;
    }
    if (wide)
        STORE(tile, q, m, wide);
    SYNC;
}
