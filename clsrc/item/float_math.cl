/* Template: the transcendental functions of float32 and float64, from the driver's library. */

#if BITS == 32 && defined(EVCL_OWN_MATH)
/* float32_math.cl has these five, and comes back here for large angles. */
LIBRARY_1(library_sin, sin, SMALL_ANGLE)
LIBRARY_1(library_cos, cos, SMALL_ANGLE)
#else
LIBRARY_1(sin, sin, SMALL_ANGLE)
LIBRARY_1(cos, cos, SMALL_ANGLE)
LIBRARY_1(exp, exp, MODERATE)
LIBRARY_1(log, log, MODERATE)
LIBRARY_1(tanh, tanh, MODERATE)
#endif

LIBRARY_1(tan, tan, SMALL_ANGLE)
LIBRARY_1(asin, asin, MODERATE)
LIBRARY_1(acos, acos, MODERATE)
LIBRARY_1(atan, atan, MODERATE)
LIBRARY_1(sinh, sinh, 80)
LIBRARY_1(cosh, cosh, 80)
LIBRARY_1(asinh, asinh, MODERATE)
LIBRARY_1(acosh, acosh, MODERATE)
LIBRARY_1(atanh, atanh, MODERATE)
LIBRARY_1(expm1, expm1, 80)
LIBRARY_1(log1p, log1p, MODERATE)
LIBRARY_1(log2, log2, MODERATE)
LIBRARY_1(log10, log10, MODERATE)
LIBRARY_2(atan2, atan2, 0, MODERATE)
LIBRARY_2(hypot, hypot, 0, MODERATE)
LIBRARY_2(library_pow, pow, BITS == 64 ? FLT_MIN : 0, MODERATE)
LIBRARY_1(library_exp, exp, MODERATE)

/* Small whole powers are the commonest, and take a few products. The n-th is off by at most n - 1 roundings. */
INLINE T FN(pow)(T x, T y)
{
    const INTS n = CONVERT(INTS, y >= (T)2 && y <= (T)8 ? y : (T)0);
    const INTS whole = n != (INTS)0 && CONVERT(VECTOR(SCALAR), n) == y;
    const T square = x * x, fourth = square * square;
    const T product = ((n & 1) != 0 ? x : (T)1) * ((n & 2) != 0 ? square : n == 8 ? fourth : (T)1) * (n >= 4 ? fourth : (T)1);
    if (EVERY(whole))
        return product;
    return whole ? product : FN(library_pow)(x, y);
}

INLINE T FN(logaddexp)(T x, T y)
{
    T distance = x == y ? (T)0 : FN(abs)(x - y); /* equal infinities are not NaN apart */
    return FN(maximum)(x, y) + FN(log1p)(FN(library_exp)(-distance));
}
