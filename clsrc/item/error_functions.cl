/* Template: the error function, its kin and their inverses. They are the same on every device. */

#define ROOT_OF_2 NUMBER(1.4142135623730951)

INLINE T FN(erf)(T x)
{
    const T size = FN(minimum)(FN(abs)(x), (T)(BITS == 32 ? 4 : 6)); /* from there on it rounds to 1 */
    const T near = fma(size, FN(erf_near)(size * size), size);
    const T far = (T)1 - FN(exp)(fma(-size, size, FN(erf_far)(size)));
    return FN(copysign)(size < (T)1 ? near : far, x);
}

INLINE T FN(erfcx_of_positive)(T x)
{
    return FN(erfcx_fit)((T)3 / (x + (T)3)) / (x + (T)0.5f);
}

/* exp(factor * x^2), for a power of two. It makes up for the rounding of the square, which exp() magnifies. */
INLINE T FN(exp_of_square)(T x, SCALAR factor)
{
    const T size = FN(minimum)(FN(abs)(x), (T)40), square = size * size;
    return FN(exp)(factor * square) * ((T)1 + factor * fma(size, size, -square));
}

INLINE T FN(erfc)(T x)
{
    const T tail = FN(erfcx_of_positive)(FN(abs)(x)) * FN(exp_of_square)(x, -1);
    return x < (T)0 ? (T)2 - tail : x == (T)0 ? (T)1 : tail;
}

INLINE T FN(erfcx)(T x)
{
    const T mirrored = FN(erfcx_of_positive)(FN(abs)(x));
    return x < (T)0 ? (T)2 * FN(exp_of_square)(x, 1) - mirrored : x == (T)0 ? (T)1 : mirrored;
}

INLINE T FN(ndtr)(T x)
{
    const T scaled = FN(erfcx_of_positive)(FN(abs)(x) * (ROOT_OF_2 / (T)2));
    const T tail = scaled / (T)2 * FN(exp_of_square)(x, -0.5f);
    return x > (T)0 ? (T)1 - tail : x == (T)0 ? (T)0.5f : tail;
}

/* erfinv(x) / x, from a `margin` of 1 - x^2 that the caller has all digits of. It is smooth in the logarithm of
 * that: see M. Giles, "Approximating the erfinv function" (2011). */
LONG_FUNCTION T FN(erfinv_ratio)(T margin)
{
    const T w = -FN(log)(margin), near = FN(erfinv_near)(w);
    const INTS is_near = w < (T)6.25f;
    if (EVERY(is_near))
        return near;
    const T root = FN(sqrt)(FN(abs)(w));
    const T far = root < (T)6 ? FN(erfinv_far)(root) : root * FN(erfinv_tail)(FN(log)(w));
    return is_near ? near : margin == (T)0 ? (T)INFINITY : far;
}

INLINE T FN(erfinv)(T x)
{
    return x * FN(erfinv_ratio)(fma(-x, x, (T)1));
}

INLINE T FN(erfcinv)(T y)
{
    return ((T)1 - y) * FN(erfinv_ratio)(y * ((T)2 - y));
}

INLINE T FN(ndtri)(T p)
{
    return (p + p - (T)1) * ROOT_OF_2 * FN(erfinv_ratio)((T)4 * p * ((T)1 - p));
}

#undef ROOT_OF_2
