/* Template: an inner reduction, such as the sum over the coordinates of a pair of points. It is a loop within one
 * element of the kernel's own, along an axis that only some inputs have.
 *
 * Several rows go through that loop together, and the compiler then loads once what they have in common. */

/* Terms go into runs, and runs into the totals, so no float grows over a long chain. */
#define INNER_RUN 64

INLINE void INNER(inner_rows)(BUFFER_PARAMETERS, const params_t *p, const cursor_t *c, int rows, int count, T *totals)
{
    const index_t length = INNER_LENGTH;
    UNROLL for (int r = 0; r < rows; r++)
        totals[r] = (T)(NEUTRAL);
    _Pragma("nounroll") for (index_t step = 0; step < length;) {
        T run[MOST_ROWS];
        UNROLL for (int r = 0; r < rows; r++)
            run[r] = (T)(NEUTRAL);
#ifdef EVCL_CLANG_VECTORS
        _Pragma("nounroll")
#else
        _Pragma("unroll 4")
#endif
        for (const index_t end = LESSER(step + INNER_RUN, length); step < end; step++)
            UNROLL for (int r = 0; r < rows; r++) {
                const T term = INNER(inner_term)(BUFFERS, p, c[r], count, step);
                run[r] = COMBINE(run[r], IS_NORM ? term * term : term);
            }
        UNROLL for (int r = 0; r < rows; r++)
            totals[r] = COMBINE(totals[r], run[r]);
    }
#if IS_NORM
    /* Where the squares may have overflowed or lost bits, it starts again the slow way. */
    UNROLL for (int r = 0; r < rows; r++) {
        const SCALAR least = BITS == 32 ? 0x1p-100f : (SCALAR)0x1p-100f * 0x1p-100f;
        const INTS safe = totals[r] > (T)least && totals[r] < (T)INFINITY;
        T careful = 0;
        _Pragma("nounroll") for (index_t step = EVERY(safe) ? length : 0; step < length; step++)
            careful = FN(hypot)(careful, INNER(inner_term)(BUFFERS, p, c[r], count, step));
        totals[r] = safe || totals[r] != totals[r] ? FN(sqrt)(totals[r]) : careful;
    }
#endif
}

INLINE T INNER(inner_one)(BUFFER_PARAMETERS, const params_t *p, cursor_t c, int count)
{
    T total;
    INNER(inner_rows)(BUFFERS, p, &c, 1, count, &total);
    return total;
}

#undef INNER
#undef INNER_LENGTH
#undef INNER_RUN
#undef COMBINE
#undef NEUTRAL
#undef IS_NORM
#undef MOST_ROWS
