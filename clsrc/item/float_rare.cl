/* Template: the rarer builtins of floats, but for the error and Bessel functions. */

#define FRACTION_BITS (BITS == 32 ? 23 : 52)
#define BIAS (BITS == 32 ? 127 : 1023)

LIBRARY_1(cbrt, cbrt, MODERATE)
LIBRARY_1(exp2, exp2, MODERATE)
LIBRARY_1(exp10, exp10, MODERATE)
LIBRARY_1(sinpi, sinpi, MODERATE)
LIBRARY_1(cospi, cospi, MODERATE)
LIBRARY_1(tanpi, tanpi, MODERATE)
LIBRARY_1(asinpi, asinpi, MODERATE)
LIBRARY_1(acospi, acospi, MODERATE)
LIBRARY_1(atanpi, atanpi, MODERATE)
LIBRARY_2(atan2pi, atan2pi, 0, MODERATE)
LIBRARY_1(plain_tgamma, tgamma, MODERATE)
LIBRARY_1(plain_lgamma, lgamma, MODERATE)

/* PoCL loses digits where the result is nearly subnormal, so those come by the recurrence from 14 further up. */
LONG_FUNCTION T FN(tgamma)(T x)
{
    const T lowest = BITS == 32 ? -32 : -170;
    T product = x;
    for (int k = 1; k < 14; k++)
        product *= x + (T)k;
    const T plain = FN(plain_tgamma)(x < lowest ? x + (T)14 : x);
    return x < lowest ? plain / product : plain;
}

/* PoCL overflows a little early. So far out, the first two terms of Stirling's series are enough. */
LONG_FUNCTION T FN(lgamma)(T x)
{
    return x > (T)1e30f ? x * (FN(log)(x) - (T)1) : FN(plain_lgamma)(x);
}

INLINE T FN(fmax)(T x, T y)
{
    return y != y || x >= y ? x : y;
}

INLINE T FN(fmin)(T x, T y)
{
    return y != y || x <= y ? x : y;
}

INLINE T FN(heaviside)(T x, T at_zero)
{
    return x > (T)0 ? (T)1 : x < (T)0 ? (T)0 : x == (T)0 ? at_zero : x;
}

INLINE T FN(deg2rad)(T x)
{
    return x * NUMBER(0.017453292519943295);
}

INLINE T FN(rad2deg)(T x)
{
    return x * NUMBER(57.29577951308232);
}

INLINE T FN(sinc)(T x)
{
    return FN(abs)(x) < (T)0x1p-30f ? (T)1 : FN(sinpi)(x) / (x * NUMBER(3.141592653589793));
}

INLINE T FN(logaddexp2)(T x, T y)
{
    const T distance = x == y ? (T)0 : FN(abs)(x - y); /* equal infinities are not NaN apart */
    return FN(maximum)(x, y) + FN(log1p)(FN(exp2)(-distance)) * NUMBER(1.4426950408889634);
}

INLINE T FN(expit)(T x)
{
    const T small = FN(exp)(-FN(abs)(x));
    return (x < (T)0 ? small : (T)1) / ((T)1 + small);
}

/* Around 1/2 the odds are near 1, and only their distance from it has all its digits. */
INLINE T FN(logit)(T p)
{
    const T rest = (T)1 - p;
    return p < (T)0.25f ? FN(log)(p / rest) : FN(log1p)((p + p - (T)1) / rest);
}

INLINE T FN(xlogy)(T x, T y)
{
    return x == (T)0 && y == y ? (T)0 : x * FN(log)(y);
}

/* For the exponents of normal numbers. */
INLINE T FN(two_to_the)(INTS exponent)
{
    return AS(VECTOR(SCALAR), (exponent + (INTS)BIAS) << FRACTION_BITS);
}

/* Of a finite number other than 0. */
INLINE INTS FN(exponent)(T x)
{
    const T size = FN(abs)(x);
    const INTS subnormal = size < FN(two_to_the)((INTS)(1 - BIAS));
    const T normal = subnormal ? size * (T)0x1p64f : size;
    return (AS(INTS, normal) >> FRACTION_BITS) - (subnormal ? (INTS)(BIAS + 64) : (INTS)BIAS);
}

INLINE VECTOR(int) FN(ilogb)(T x)
{
    const INTS of_finite = x == (T)0 ? (INTS)INT_MIN : FN(exponent)(x);
    return CONVERT(VECTOR(int), FN(abs)(x) < (T)INFINITY ? of_finite : (INTS)INT_MAX);
}

INLINE T FN(logb)(T x)
{
    const T of_finite = x == (T)0 ? (T)-INFINITY : CONVERT(VECTOR(SCALAR), FN(exponent)(x));
    return FN(abs)(x) < (T)INFINITY ? of_finite : FN(abs)(x);
}

/* In three factors. The first two stop short of the subnormals that could matter, so only the last rounds. */
INLINE T FN(ldexp)(T x, T exponent)
{
    const INTS highest = (INTS)BIAS, lowest = (INTS)(1 - BIAS);
    INTS left = CONVERT(INTS, FN(minimum)(FN(maximum)(exponent, (T)-4096), (T)4096));
    UNROLL for (int factor = 0; factor < 2; factor++) {
        const INTS step = left > highest ? highest : left < lowest ? lowest + (INTS)(FRACTION_BITS + 1) : (INTS)0;
        x *= FN(two_to_the)(step);
        left -= step;
    }
    return x * FN(two_to_the)(left > highest ? highest : left < lowest ? lowest : left);
}

/* Away from 0. NumPy's step for float16 goes upwards instead. */
INLINE T FN(spacing)(T x)
{
    const T outwards = x < (T)0 ? (T)-INFINITY : (T)INFINITY;
#if IS_BFLOAT
    return FN(nextafter_bfloat)(x, outwards) - x;
#elif IS_HALF
    return x == outwards ? (T)NAN : FN(nextafter_half)(x, (T)INFINITY) - x;
#else
    return FN(nextafter)(x, outwards) - x;
#endif
}

#if LANES == 1
static T FN(fmod)(T x, T y)
{
    return fmod(x, y);
}
#else
LANEWISE_2(fmod)
#endif

#undef FRACTION_BITS
#undef BIAS
