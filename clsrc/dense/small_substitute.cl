/* Forward substitution with a lower triangle. A unit of work is one of the `strips` of a matrix's right-hand sides.
 * With `reciprocals`, those stand for the diagonal. */

#define BEGIN_STRIP(lane)                                                      \
    const long unit = UNIT(lane), matrix = strips == 1 ? unit : unit / strips; \
    const long start = (unit - matrix * strips) * sides;                       \
    const int own = (int)LESSER(side_count - start, sides);

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_TEAM
    const int n = order, sides = strip_width;
    EACH_LANE(lane) {
        BEGIN_STRIP(lane)
        MOVE(true, tile, lane, a, MATRIX(a, matrix), n, n);
        MOVE(true, tile + n, lane, b, ELEMENT(b, matrix, 0, start), n, own);
        EACH_CELL(i, j, n, sides - own)
            many(put)(&AT(i, n + own + j), lane, (stored_t)0);
    }
    SYNC;
    if (has_reciprocals)
        EACH_LANE(lane)
            EACH(k, 0, n)
                many(put)(&AT(k, k), lane, *ELEMENT(reciprocals, UNIT(lane) / strips, k, 0));
    SYNC;
    if (conjugates)
        EACH_CELL(i, j, n, n)
            AT(i, j) = many(conjugate)(AT(i, j));
    SYNC;
    for (int k = 0; k < n; k++) {
        CATCH_UP_ROW(k, n, n + sides, 0, sides < FEW_SIDES ? 0 : k);
        EACH(j, n, is_unit ? n : n + sides)
            AT(k, j) = has_reciprocals ? many(multiply)(AT(k, j), AT(k, k)) : many(quotient)(AT(k, j), AT(k, k));
        SYNC;
        for (int j = n; j < n + sides && sides < FEW_SIDES; j++)
            CATCH_UP_COLUMN(j, k + 1, n, k, 1);
        SYNC;
    }
    EACH_LIVE_LANE(lane) {
        BEGIN_STRIP(lane)
        MOVE(false, tile + n, lane, x, ELEMENT(x, matrix, 0, start), n, own);
    }
    SYNC;
}
