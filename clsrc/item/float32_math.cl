/* Template: sin, cos, exp, log and tanh of float32 for CPUs, whose drivers' versions are several times slower
 * than memory. Each is a range reduction and a minimax polynomial, without branches or tables. They need a
 * true fused multiply-add. docs/numerics.md has their measured errors. */

#define MAD(a, b, c) fma((T)(a), (T)(b), (T)(c))
#define FLOATS(bits) AS(VECTOR(float), bits)

/* Adding this leaves the nearest integer in the low bits of a float. */
#define SHIFTER 0x1.8p23f
#define LARGE_ANGLE 0x1p17f

/* sin(x - turns * pi), negated where `odd` is. Three parts of pi keep tiny results accurate. */
INLINE T FN(reduced_sine)(T x, T turns, UINTS odd)
{
    T r = MAD(turns, -0x1.921fb6p+1f, x);
    r = MAD(turns, 0x1.777a5cp-24f, r);
    r = MAD(turns, 0x1.ee59dap-49f, r);
    return FLOATS(AS(UINTS, FN(near_sine)(r)) ^ (odd << 31));
}

INLINE T FN(sin)(T x)
{
    T size = FN(abs)(x), shifted = MAD(size, M_1_PI_F, SHIFTER);
    T result = FN(reduced_sine)(size, shifted - SHIFTER, AS(UINTS, shifted) ^ (AS(UINTS, x) >> 31));
    INTS reducible = size < LARGE_ANGLE;
    if (EVERY(reducible))
        return result;
    return reducible ? result : FN(library_sin)(x);
}

INLINE T FN(cos)(T x)
{
    T size = FN(abs)(x), shifted = MAD(size, M_1_PI_F, 0.5f) + SHIFTER;
    T result = FN(reduced_sine)(size, (shifted - SHIFTER) - 0.5f, AS(UINTS, shifted));
    INTS reducible = size < LARGE_ANGLE;
    if (EVERY(reducible))
        return result;
    return reducible ? result : FN(library_cos)(x);
}

/* Splits exp(x) into 2^*exponent * (1 + the result). */
INLINE T FN(reduced_expm1)(T x, INTS *exponent)
{
    T shifted = MAD(x, M_LOG2E_F, SHIFTER), whole = shifted - SHIFTER;
    *exponent = AS(INTS, AS(UINTS, shifted) - as_uint(SHIFTER));
    T r = MAD(whole, 0x1.05c61p-29f, MAD(whole, -0x1.62e43p-1f, x));
    T series = MAD(r, 0.00138718588f, 0.00836687349f);
    series = MAD(r, series, 0.0416674316f);
    series = MAD(r, series, 0.16666542f);
    series = MAD(r, series, 0.49999997f);
    return MAD(r * r, series, r);
}

INLINE T FN(power_of_two)(INTS exponent)
{
    return FLOATS((AS(UINTS, exponent) + 127) << 23);
}

INLINE T FN(exp)(T x)
{
    /* Past these the result is 0 or infinite anyway. Written this way, NaN passes both. */
    x = x < -104.0f ? (T)-104.0f : x;
    x = x > 89.0f ? (T)89.0f : x;
    INTS exponent;
    T fraction = FN(reduced_expm1)(x, &exponent);
    /* Two factors, as one could neither reach a subnormal result nor the largest ones. */
    T first = FN(power_of_two)(exponent >> 1);
    return MAD(fraction, first, first) * FN(power_of_two)(exponent - (exponent >> 1));
}

INLINE T FN(tanh)(T x)
{
    T size = FN(abs)(x);
    size = size > 10.0f ? (T)10.0f : size;
    INTS exponent;
    T fraction = FN(reduced_expm1)(size + size, &exponent), scale = FN(power_of_two)(exponent);
    T grown = MAD(fraction, scale, scale - 1.0f);
    return FN(copysign)(grown / (grown + 2.0f), x);
}

INLINE T FN(log)(T x)
{
    INTS normal = x >= FLT_MIN && x < INFINITY;
    if (EVERY(normal))
        return FN(normal_log)(x, (T)0);
    T result = FN(normal_log)(normal ? x : x * 0x1p24f, normal ? (T)0 : (T)-24);
    return x > 0.0f && x < INFINITY ? result : x == 0.0f ? (T)-INFINITY : x < 0.0f ? (T)NAN : x;
}

#undef MAD
#undef FLOATS
#undef SHIFTER
#undef LARGE_ANGLE
