/* Template: loads with a small constant stride, as whole vectors and a shuffle. They stay between the first and the
 * last element that is wanted. */

INLINE T FN(load_stepped)(global const STORED *at, int step, int count)
{
    if (count < LANES)
        return FN(load_strided)(at, step, count);
    const int last = step < 0 ? 0 : step - 1, last_start = (LANES - 1) * step - (step < 0 ? 0 : LANES - 1);
    T vectors[4];
    UNROLL for (int v = 0; v <= last; v++)
        vectors[v] = FN(load_contiguous)(at + LESSER(v * LANES, last_start), 1, LANES);
    T lanes = vectors[0];
    UNROLL for (int k = 0; k < LANES; k++) {
        int v = step < 0 ? 0 : k * step / LANES;
        lanes = FN(with_lane)(lanes, k, FN(lane)(vectors[v], k * step - LESSER(v * LANES, last_start)));
    }
    return lanes;
}
