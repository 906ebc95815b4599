/* Forward substitution as in small_substitute.cl, with a right-hand side for each member. */

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_TEAM
    const int n = order;
    const long side = (long)strip * TEAM + member;
    one_t own[ORDER], column[ORDER];
    load_column(own, ELEMENT(b, matrix, 0, LESSER(side, side_count - 1)), b_down, n);
    load_column(column, ELEMENT(a, matrix, 0, LESSER(member, n - 1)), a_down, n);
    REPEAT(i, ORDER)
        column[i] = conjugates ? one(conjugate)(column[i]) : column[i];
    put_column(tile, member, column, member, n);
    if (has_reciprocals && member < n) {
        const one_t reciprocal = READ(ELEMENT(reciprocals, matrix, member, 0));
        AT(member, member) = conjugates ? one(conjugate)(reciprocal) : reciprocal;
    }
    SYNC;
    REPEAT(i, ORDER) {
        EACH(p, 0, i)
            own[i] = one(minus_product)(own[i], AT(i, p), own[p]);
        if (!is_unit)
            own[i] = has_reciprocals ? one(multiply)(own[i], AT(i, i)) : one(quotient)(own[i], AT(i, i));
    }
    store_column(ELEMENT(x, matrix, 0, side), x_down, is_live && side < side_count ? n : 0, own);
    SYNC;
}
