/* Template: the type, memory access and arithmetic of complex numbers. A vector keeps its real and its
 * imaginary parts apart; only memory interleaves them. */

#define REALS TYPE_OF(PART, LANES)
#define REAL(name) PASTE(name##_, REALS)

typedef struct {
    REALS re, im;
} T;

INLINE T FN(complex)(REALS re, REALS im)
{
    T z = {re, im};
    return z;
}

INLINE REALS FN(real)(T z)
{
    return z.re;
}

INLINE REALS FN(imag)(T z)
{
    return z.im;
}

INLINE T1 FN(lane)(T z, int k)
{
    return FN1(complex)(REAL(lane)(z.re, k), REAL(lane)(z.im, k));
}

INLINE T FN(with_lane)(T z, int k, T1 value)
{
    return FN(complex)(REAL(with_lane)(z.re, k, value.re), REAL(with_lane)(z.im, k, value.im));
}

INLINE T FN(splat)(T1 z)
{
    return FN(complex)((REALS)z.re, (REALS)z.im);
}

INLINE T FN(where)(BOOLS condition, T z, T w)
{
    return FN(complex)(REAL(where)(condition, z.re, w.re), REAL(where)(condition, z.im, w.im));
}

/* STORED is a pair of parts. */
#define PARTS(at) ((global SCALAR *)(at))

INLINE T FN(load_repeated)(global const STORED *at, index_t stride, int count)
{
    STORED pair = *at;
    return FN(complex)((REALS)pair.x, (REALS)pair.y);
}

INLINE T FN(load_strided)(global const STORED *at, index_t stride, int count)
{
    T z = FN(load_repeated)(at, 0, 1);
    UNROLL for (int k = 1; k < LANES; k++)
        z = FN(with_lane)(z, k, FN1(load_repeated)(at + (k < count ? k : count - 1) * stride, 0, 1));
    return z;
}

INLINE void FN(store_strided)(global STORED *at, index_t stride, int count, T z)
{
    UNROLL for (int k = 0; k < LANES; k++)
        if (k < count)
            at[k * stride] = (STORED)(REAL(lane)(z.re, k), REAL(lane)(z.im, k));
}

#if LANES > 1

#define DEFINE_LOAD(load)                                                                     \
    INLINE T FN(load)(global const STORED *at, index_t stride, int count)                     \
    {                                                                                         \
        if (count < LANES)                                                                    \
            return FN(load_strided)(at, 1, count);                                            \
        REALS low = REAL(load)(PARTS(at), 1, LANES);                                          \
        REALS high = REAL(load)(PARTS(at) + LANES, 1, LANES);                                 \
        return FN(complex)((REALS)(low.even, high.even), (REALS)(low.odd, high.odd));         \
    }

#define DEFINE_STORE(store)                                                  \
    INLINE void FN(store)(global STORED *at, index_t stride, int count, T z) \
    {                                                                        \
        if (count < LANES) {                                                 \
            FN(store_strided)(at, 1, count, z);                              \
            return;                                                          \
        }                                                                    \
        REALS low = z.re, high = z.im;                                       \
        low.even = z.re.lo;                                                  \
        low.odd = z.im.lo;                                                   \
        high.even = z.re.hi;                                                 \
        high.odd = z.im.hi;                                                  \
        REAL(store)(PARTS(at), 1, LANES, low);                               \
        REAL(store)(PARTS(at) + LANES, 1, LANES, high);                      \
    }

DEFINE_LOAD(load_contiguous)
DEFINE_LOAD(load_aligned)
DEFINE_STORE(store_contiguous)
DEFINE_STORE(store_aligned)
DEFINE_STORE(store_streaming)

#undef DEFINE_LOAD
#undef DEFINE_STORE

#endif

INLINE T FN(add)(T z, T w)
{
    return FN(complex)(z.re + w.re, z.im + w.im);
}

INLINE T FN(subtract)(T z, T w)
{
    return FN(complex)(z.re - w.re, z.im - w.im);
}

INLINE T FN(multiply)(T z, T w)
{
    return FN(complex)(z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re);
}

/* Smith's method: dividing through by the larger part of w avoids squaring it, which could overflow. */
INLINE T FN(divide)(T z, T w)
{
    INTS flat = REAL(abs)(w.re) >= REAL(abs)(w.im), zero = w.re == (REALS)0 && w.im == (REALS)0;
    REALS larger = flat ? w.re : w.im, smaller = flat ? w.im : w.re;
    REALS ratio = smaller / larger, size = larger + smaller * ratio;
    REALS re = flat ? z.re + z.im * ratio : z.re * ratio + z.im;
    REALS im = flat ? z.im - z.re * ratio : z.im * ratio - z.re;
    size = zero ? (REALS)0 : size;
    return FN(complex)((zero ? z.re : re) / size, (zero ? z.im : im) / size);
}

INLINE T FN(negative)(T z)
{
    return FN(complex)(REAL(negative)(z.re), REAL(negative)(z.im));
}

INLINE T FN(conj)(T z)
{
    return FN(complex)(z.re, REAL(negative)(z.im));
}

INLINE T FN(round)(T z)
{
    return FN(complex)(REAL(round)(z.re), REAL(round)(z.im));
}

INLINE BOOLS FN(isinf)(T z)
{
    return REAL(isinf)(z.re) | REAL(isinf)(z.im);
}

INLINE BOOLS FN(isfinite)(T z)
{
    return REAL(isfinite)(z.re) & REAL(isfinite)(z.im);
}

INLINE BOOLS FN(equal)(T z, T w)
{
    return TO_BOOL(z.re == w.re && z.im == w.im);
}

INLINE BOOLS FN(not_equal)(T z, T w)
{
    return TO_BOOL(z.re != w.re || z.im != w.im);
}

/* Ordered by real part, then by imaginary part. NaN in any part makes both false. */
INLINE BOOLS FN(less)(T z, T w)
{
    return TO_BOOL(z.re == w.re ? z.im < w.im : z.re < w.re && z.im == z.im && w.im == w.im);
}

INLINE BOOLS FN(less_equal)(T z, T w)
{
    return FN(less)(z, w) | FN(equal)(z, w);
}

INLINE T FN(maximum)(T z, T w)
{
    return FN(where)(FN(not_equal)(z, z) | FN(less_equal)(w, z), z, w);
}

INLINE T FN(minimum)(T z, T w)
{
    return FN(where)(FN(not_equal)(z, z) | FN(less_equal)(z, w), z, w);
}

#undef REALS
#undef REAL
#undef PARTS
