/* Template, for floats and complex numbers: numpy.interp at one point, in NumPy's order of operations. */

/* An infinite slope gives NaN from one end, and perhaps not from the other. */
INLINE SCALAR FN(on_line)(SCALAR x, SCALAR x0, SCALAR x1, SCALAR y0, SCALAR y1)
{
#if IS_COMPLEX
    const SCALAR slope = (y1 - y0) * (1 / (x1 - x0));
#else
    const SCALAR slope = (y1 - y0) / (x1 - x0);
#endif
    const SCALAR forwards = slope * (x - x0) + y0;
    if (forwards == forwards)
        return forwards;
    const SCALAR backwards = slope * (x - x1) + y1;
    return backwards != backwards && y0 == y1 ? y0 : backwards;
}

/* `result` comes in as the value for points below xp. */
INLINE void FN(interp)(T *result, const T *right, const SCALAR *point, global const SCALAR *xp,
                       const long *xp_stride, global const STORED *fp, const long *fp_stride, const long *count)
{
    const SCALAR x = *point;
    long at = 0;
    for (long length = *count; length > 1; length -= length / 2)
        at += xp[(at + length / 2) * *xp_stride] <= x ? length / 2 : 0;
    const bool last = at == *count - 1;
    const SCALAR x0 = xp[at * *xp_stride], x1 = xp[(at + !last) * *xp_stride];
    const T y0 = FN(load_repeated)(fp + at * *fp_stride, 0, 1);
    const T y1 = FN(load_repeated)(fp + (at + !last) * *fp_stride, 0, 1);
    if (x < x0)
        return;
    if (last || x == x0)
        *result = x > x0 ? *right : y0;
#if IS_COMPLEX
    else if (x != x)
        *result = FN(complex)(x, 0);
    else
        *result = FN(complex)(FN(on_line)(x, x0, x1, y0.re, y1.re), FN(on_line)(x, x0, x1, y0.im, y1.im));
#else
    else
        *result = x != x ? x : FN(on_line)(x, x0, x1, y0, y1);
#endif
}
