/* Cholesky's factor of a panel of ORDER columns, with a row for each member. The first ORDER members have the corner on
 * the diagonal. The panel first catches up with those before it in its block of columns.
 *
 * With `stores_corners`, each strip is the corner of another panel. Otherwise all strips factor the corner at `first`,
 * and leave it as it was for each other; their other members have the rows below it. */

#define HAS_PANELS (TEAM == 2 * ORDER)

KERNEL void evcl_kernel(PARAMETERS)
{
    local part_t roots[GROUP];
    BEGIN_TEAM
    const int top = stores_corners ? strip * ORDER : first, n = LESSER(order - top, ORDER), leader = ITEM - member;

    /* Between memory and the tile, a member moves a column of the corner, or of the square below it. */
    const bool is_below = HAS_PANELS && member >= ORDER;
    const int column = member - is_below * ORDER, below = top + (strip + 1) * ORDER;
    const int height = !is_below ? n : stores_corners ? 0 : GREATER(LESSER((int)order - below, ORDER), 0);
    const int row = is_below && height ? below : top;
    local one_t *const square = tile + is_below * ORDER * PITCH;
    one_t own[ORDER];
    load_column(own, ELEMENT(a, matrix, row, top + LESSER(column, n - 1)), a_down, height);
    put_column(square, column, own, is_below ? 0 : column, height);
    SYNC;
    REPEAT(j, ORDER)
        own[j] = AT(HAS_PANELS ? member : LESSER(member, ORDER - 1), j);
    SYNC;
#if HAS_PANELS
    for (int left = top - top % (int)block; left < top; left += ORDER) {
        one_t earlier[ORDER];
        load_column(earlier, ELEMENT(a, matrix, row, left + column), a_down, height);
        REPEAT(i, ORDER)
            square[i * PITCH + column] = earlier[i];
        SYNC;
        _Pragma("unroll 1") for (int p = 0; p < ORDER; p += 4)
            REPEAT(j, ORDER)
                REPEAT(q, 4)
                    own[j] = one(minus_product)(own[j], AT(member, p + q), one(conjugate)(AT(j, p + q)));
        SYNC;
    }
#endif
    /* The columns are only divided by their roots at the end. */
    int info = 0;
    part_t own_pivot = 1;
    REPEAT(k, ORDER) {
        if (member < ORDER)
            AT(k, member) = one(conjugate)(own[k]);
        SYNC;
        const part_t pivot = one(re)(AT(k, k));
        info = !info && k < n && !(pivot > 0) ? top + k + 1 : info;
        own_pivot = member == k ? pivot : own_pivot;
        const one_t factor = one(divided)(one(either)(member > k, own[k], ONE), pivot);
        EACH(j, k + 1, ORDER)
            own[j] = one(minus_product)(own[j], factor, AT(k, j));
    }
    roots[ITEM] = sqrt(own_pivot > 0 ? own_pivot : NAN);
    SYNC;
    REPEAT(j, ORDER)
        AT(member, j) = own[j];
    SYNC;
    const part_t root = roots[leader + column], scale = 1 / root;
    REPEAT(i, ORDER)
        own[i] = is_below || i > column ? one(scaled)(square[i * PITCH + LESSER(column, ORDER - 1)], scale)
                                        : one(of_real)(i == column ? root : 0);
    store_column(ELEMENT(factor, matrix, row, top + column), factor_down,
                 is_live && column < n && (is_below || stores_corners) ? height : 0, own);
    if (is_live && !strip && !member)
        GIVE_VERDICT(matrix, FAULT_INDEFINITE, info, info, top > 0);
    SYNC;
}
