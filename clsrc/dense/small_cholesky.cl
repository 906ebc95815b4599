/* Cholesky's factor of a lower triangle, column by column. It may be the block of a larger matrix that starts at row
 * `first`. Until the end the diagonal keeps its squares, and the upper triangle has the adjoint. */

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_TEAM
    const int n = order;
    LOAD_LOWER(a, n);
    SYNC;
    reals_t info = 0;
    for (int k = 0; k < n; k++) {
        FETCH_ROW(a, 1, k, k + 1);
        FETCH_ROW(factor, 0, k, n);
        CATCH_UP_COLUMN(k, k, n, 0, k);
        SYNC;
        const reals_t square = many(re)(AT(k, k)), root = sqrt(square > 0 ? square : (reals_t)NAN);
        info = info == 0 && !(square > 0) ? (reals_t)(k + 1) : info;
        EACH(i, k + 1, n) {
            AT(i, k) = many(divided)(AT(i, k), root);
            AT(k, i) = many(conjugate)(AT(i, k));
        }
        SYNC;
    }
    EACH(k, 0, n) {
        const reals_t square = many(re)(AT(k, k));
        AT(k, k) = many(of_real)(sqrt(square > 0 ? square : (reals_t)NAN));
        for (int j = k + 1; j < n; j++)
            AT(k, j) = many(zero)();
    }
    SYNC;
    STORE(tile, factor, n, n);
    if (!team.member)
        EACH_LIVE_LANE(lane) {
            const int own = (int)reals(lane)(info, lane), minor = own ? (int)first + own : 0;
            GIVE_VERDICT(first_unit + lane, FAULT_INDEFINITE, minor, minor, first > 0);
        }
    SYNC;
}
