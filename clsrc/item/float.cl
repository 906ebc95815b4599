/* Template: arithmetic on float32 and float64. float16 and bfloat16 are computed as float32. */

#define SIGN_BIT ((UINTS)((UNSIGNED)1 << (BITS - 1)))

INLINE T FN(add)(T x, T y)
{
    return x + y;
}

INLINE T FN(subtract)(T x, T y)
{
    return x - y;
}

INLINE T FN(multiply)(T x, T y)
{
    return x * y;
}

INLINE T FN(divide)(T x, T y)
{
    return x / y;
}

INLINE T FN(negative)(T x)
{
    return AS(VECTOR(SCALAR), AS(UINTS, x) ^ SIGN_BIT);
}

INLINE T FN(abs)(T x)
{
    return AS(VECTOR(SCALAR), AS(UINTS, x) & ~SIGN_BIT);
}

INLINE T FN(copysign)(T x, T y)
{
    return AS(VECTOR(SCALAR), (AS(UINTS, x) & ~SIGN_BIT) | (AS(UINTS, y) & SIGN_BIT));
}

INLINE T FN(sign)(T x)
{
    return x > (T)0 ? (T)1 : x < (T)0 ? (T)-1 : FN(abs)(x);
}

INLINE T FN(maximum)(T x, T y)
{
    return x != x ? x : x > y ? x : y;
}

INLINE T FN(minimum)(T x, T y)
{
    return x != x ? x : x < y ? x : y;
}

INLINE BOOLS FN(signbit)(T x)
{
    return TO_BOOL(AS(INTS, x) < (INTS)0);
}

INLINE BOOLS FN(isinf)(T x)
{
    return TO_BOOL(FN(abs)(x) == (T)INFINITY);
}

INLINE BOOLS FN(isfinite)(T x)
{
    return TO_BOOL(FN(abs)(x) < (T)INFINITY);
}

INLINE T FN(ceil)(T x)
{
    return ceil(x);
}

INLINE T FN(floor)(T x)
{
    return floor(x);
}

INLINE T FN(trunc)(T x)
{
    return trunc(x);
}

INLINE T FN(round)(T x)
{
    return rint(x);
}

INLINE T FN(sqrt)(T x)
{
    return sqrt(x);
}

/* The nearest float16. Adding a power of two whose last place is that of the float16 makes the hardware
 * round there; below 2^-14 that place stays 2^-24. */
INLINE T FN(round_to_half)(T x)
{
    T size = FN(abs)(x);
    T power = AS(VECTOR(SCALAR), AS(UINTS, size) & AS(UINTS, (T)INFINITY));
    T shifter = (power > (T)0x1p-14f ? power : (T)0x1p-14f) * (T)(BITS == 32 ? 0x1p13f : 0x1p42f);
    return FN(copysign)(size >= (T)65520 ? (T)INFINITY : (size + shifter) - shifter, x);
}

#if BITS == 32
INLINE T FN(round_to_bfloat)(T x)
{
    return AS(VECTOR(SCALAR), NEAREST_BFLOAT(x, AS(UINTS, x)) & 0xffff0000U);
}
#endif

#if LANES == 1

/* fmod() is exact and has the sign of x; Python's remainder has that of y. */
static T FN(remainder)(T x, T y)
{
    T rest = fmod(x, y);
    if (rest == 0)
        return FN(copysign)(0, y);
    return (rest < 0) != (y < 0) ? rest + y : rest;
}

/* floor(x / y) would be one too high wherever the quotient rounds up to an integer. */
static T FN(floor_divide)(T x, T y)
{
    if (y == 0)
        return x / y;
    T rest = fmod(x, y), quotient = (x - rest) / y;
    if (rest != 0 && (rest < 0) != (y < 0))
        quotient -= 1;
    if (quotient == 0)
        return FN(copysign)(0, x / y);
    T below = floor(quotient);
    return quotient - below > 0.5f ? below + 1 : below;
}

/* Floats of one sign are ordered as their bits are. */
INLINE T FN(nextafter)(T x, T y)
{
    if (x != x || y != y)
        return x + y;
    if (x == y)
        return y;
    if (x == 0)
        return FN(copysign)(AS(SCALAR, (SIGNED)1), y);
    return AS(SCALAR, AS(SIGNED, x) + ((y > x) == (x > 0) ? 1 : -1));
}

static T FN(nextafter_half)(T x, T y)
{
    if (x != x || y != y)
        return x + y;
    if (x == y)
        return y;
    if (fabs(x) > 65504)
        return FN(copysign)(65504, x);
    /* The step is the last place on the side of y, which halves just below a power of two. */
    T toward = FN(nextafter)(x, y);
    T power = AS(SCALAR, AS(UNSIGNED, toward) & AS(UNSIGNED, (T)INFINITY));
    T moved = x + FN(copysign)((power > 0x1p-14f ? power : 0x1p-14f) * 0x1p-10f, y - x);
    return moved == 0 ? FN(copysign)(0, x) : FN(round_to_half)(moved);
}

#if IS_BFLOAT
static T FN(nextafter_bfloat)(T x, T y)
{
    /* The float32 next to x lies in the step to the next bfloat16, whichever way that goes. */
    const uint toward = as_uint(FN(nextafter)(x, y)), rest = toward & 0xffffU;
    return x != x || y != y ? x + y : as_float(rest == 1 ? toward + 0xffffU : toward - rest);
}
#endif

#else
#if IS_BFLOAT
LANEWISE_2(nextafter_bfloat)
#endif
LANEWISE_2(remainder)
LANEWISE_2(floor_divide)
LANEWISE_2(nextafter)
LANEWISE_2(nextafter_half)
#endif

#undef SIGN_BIT
