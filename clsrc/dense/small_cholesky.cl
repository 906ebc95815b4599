/* Cholesky's factor of a lower triangle, column by column. It may be the block of a larger matrix that starts at row
 * `first`. The diagonal keeps its squares until the end. */

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_TEAM
    const int n = order;
    LOAD(tile, a, n, n);
    SYNC;
    reals_t info = 0;
    for (int k = 0; k < n; k++) {
        EACH(i, k, n) {
            many_t even = AT(i, k), odd = many(zero)();
            for (int p = 1; p < k; p += 2) {
                even = many(minus_product)(even, AT(i, p - 1), many(conjugate)(AT(k, p - 1)));
                odd = many(minus_product)(odd, AT(i, p), many(conjugate)(AT(k, p)));
            }
            if (k % 2)
                odd = many(minus_product)(odd, AT(i, k - 1), many(conjugate)(AT(k, k - 1)));
            AT(i, k) = many(add)(even, odd);
        }
        SYNC;
        const reals_t square = many(re)(AT(k, k)), root = sqrt(square > 0 ? square : (reals_t)NAN);
        info = info == 0 && !(square > 0) ? (reals_t)(k + 1) : info;
        EACH(i, k + 1, n) {
            AT(i, k) = many(divided)(AT(i, k), root);
            AT(k, i) = many(zero)();
        }
        SYNC;
    }
    EACH(k, 0, n) {
        const reals_t square = many(re)(AT(k, k));
        AT(k, k) = many(of_real)(sqrt(square > 0 ? square : (reals_t)NAN));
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
