/* Template: the steps of GMRES whose work grows with the round of the cycle, which only the device knows. */

#define REAL_T TYPE_OF(PART, 1)

INLINE T FN(of_real)(REAL_T x)
{
#if IS_COMPLEX
    return FN(complex)(x, 0);
#else
    return x;
#endif
}

INLINE T FN(conjugate)(T x)
{
#if IS_COMPLEX
    return FN(conj)(x);
#else
    return x;
#endif
}

INLINE T FN(load_run)(global const STORED *at, int count)
{
#if LANES == 1
    return FN(load_repeated)(at, 0, 1);
#else
    return FN(load_contiguous)(at, 1, count);
#endif
}

/* A work-item's part of a vector: runs of LANES elements, from `first` up to `end`, that are `step` apart. */

INLINE T1 FN(inner_product)(global const STORED *v, global const STORED *w, long first, long end, long step)
{
    T sums = FN(of_real)(0);
    T1 sum = FN1(of_real)(0);
    long i = first;
    _Pragma("unroll 4") for (; i + LANES <= end; i += step)
        sums = FN(add)(sums, FN(multiply)(FN(conjugate)(FN(load_run)(v + i, LANES)), FN(load_run)(w + i, LANES)));
    for (; i < end; i++)
        sum = FN1(add)(sum, FN1(multiply)(FN1(conjugate)(FN1(load_run)(v + i, 1)), FN1(load_run)(w + i, 1)));
    UNROLL for (int k = 0; k < LANES; k++)
        sum = FN1(add)(sum, FN(lane)(sums, k));
    return sum;
}

/* w -= weights @ basis[:count] */
INLINE void FN(subtract_combination)(global STORED *w, global const STORED *basis, long length,
                                     global const STORED *weights, long count, long first, long end, long step)
{
    for (long i = first; i < end; i += step) {
        const int lanes = LESSER(end - i, LANES);
        T sum = FN(of_real)(0);
        for (long k = 0; k < count; k++)
            sum = FN(add)(sum, FN(multiply)(FN(load_repeated)(weights + k, 0, 1),
                                            FN(load_run)(basis + k * length + i, lanes)));
        FN(store_strided)(w + i, 1, lanes, FN(subtract)(FN(load_run)(w + i, lanes), sum));
    }
}

#if LANES == 1

#define GET(at) FN(load_run)(at, 1)
#define SET(at, value) FN(store_strided)(at, 0, 1, value)

INLINE REAL_T FN(magnitude)(T x)
{
#if IS_COMPLEX
    return hypot(x.re, x.im);
#else
    return fabs(x);
#endif
}

/* Column j of the Hessenberg matrix is `column` above `below`. The Givens rotations so far, and one more, make
 * it one of the triangular factor. The last turns the right-hand side too, whose new element is the residual. */
INLINE void FN(rotate)(global STORED *factor, global STORED *rotations, global STORED *side,
                       global const STORED *column, REAL_T below, long j)
{
    T upper = GET(column);
    for (long k = 0; k < j; k++) {
        const T cosine = GET(rotations + 2 * k), sine = GET(rotations + 2 * k + 1), lower = GET(column + k + 1);
        SET(factor + k, FN(add)(FN(multiply)(cosine, upper), FN(multiply)(sine, lower)));
        upper = FN(subtract)(FN(multiply)(cosine, lower), FN(multiply)(FN(conjugate)(sine), upper));
    }
    const REAL_T size = FN(magnitude)(upper), radius = hypot(size, below);
    const T phase = size == 0 ? FN(of_real)(1) : FN(divide)(upper, FN(of_real)(size));
    const T cosine = FN(of_real)(radius == 0 ? 1 : size / radius);
    const T sine = FN(multiply)(phase, FN(of_real)(radius == 0 ? 0 : below / radius));
    SET(factor + j, FN(multiply)(phase, FN(of_real)(radius)));
    SET(rotations + 2 * j, cosine);
    SET(rotations + 2 * j + 1, sine);
    SET(side + j + 1, FN(negative)(FN(multiply)(FN(conjugate)(sine), GET(side + j))));
    SET(side + j, FN(multiply)(cosine, GET(side + j)));
}

/* Replaces the right-hand side by the negated solution. A zero pivot leaves its vector out. */
INLINE void FN(substitute)(global STORED *side, global const STORED *factor, long stride, long count)
{
    for (long j = count - 1; j >= 0; j--) {
        const T pivot = GET(factor + j * stride + j);
        const T y = FN(magnitude)(pivot) == 0 ? pivot : FN(divide)(GET(side + j), pivot);
        for (long k = 0; k < j; k++)
            SET(side + k, FN(subtract)(GET(side + k), FN(multiply)(y, GET(factor + j * stride + k))));
        SET(side + j, FN(negative)(y));
    }
}

#undef GET
#undef SET

#endif

#undef REAL_T
