/* Template: integers, and bool as the bytes 0 and 1. */

/* Signed overflow is undefined, so sums and products wrap in an unsigned type that C does not promote. */
#if LANES == 1 && BITS < 32
#define WRAPPING uint
#else
#define WRAPPING UINTS
#endif
#define WRAP(x, operator, y) CONVERT(VECTOR(SCALAR), CONVERT(WRAPPING, x) operator CONVERT(WRAPPING, y))

INLINE T FN(add)(T x, T y)
{
    return WRAP(x, +, y);
}

INLINE T FN(subtract)(T x, T y)
{
    return WRAP(x, -, y);
}

INLINE T FN(multiply)(T x, T y)
{
    return WRAP(x, *, y);
}

INLINE T FN(negative)(T x)
{
    return FN(subtract)((T)0, x);
}

INLINE T FN(abs)(T x)
{
    return x < (T)0 ? FN(negative)(x) : x;
}

INLINE T FN(sign)(T x)
{
    return x < (T)0 ? (T)-1 : x > (T)0 ? (T)1 : (T)0;
}

INLINE T FN(maximum)(T x, T y)
{
    return x > y ? x : y;
}

INLINE T FN(minimum)(T x, T y)
{
    return x < y ? x : y;
}

INLINE T FN(reciprocal)(T x)
{
    return FN(abs)(x) == (T)1 ? x : (T)0;
}

/* Dividing by 0 traps on some devices, and so does the lowest value by -1. Both divide by 1 instead. */
INLINE T FN(safe_divisor)(T y)
{
    return y == (T)0 || FN(abs)(y) == (T)1 ? (T)1 : y;
}

INLINE T FN(floor_divide)(T x, T y)
{
    T divisor = FN(safe_divisor)(y), quotient = x / divisor, rest = x - quotient * divisor;
    T floored = quotient - (rest != (T)0 && (T)(rest ^ y) < (T)0 ? (T)1 : (T)0);
    return divisor == (T)1 ? FN(multiply)(x, y) : floored;
}

INLINE T FN(remainder)(T x, T y)
{
    T rest = x % FN(safe_divisor)(y);
    return rest + (rest != (T)0 && (T)(rest ^ y) < (T)0 ? y : (T)0);
}

#if LANES == 1
static T FN(pow)(T base, T exponent)
{
    if (exponent < 0)
        return exponent & 1 ? FN(reciprocal)(base) : FN(abs)(base) == 1;
    T result = 1;
    for (; exponent; exponent >>= 1, base = FN(multiply)(base, base))
        if (exponent & 1)
            result = FN(multiply)(result, base);
    return result;
}
#else
LANEWISE_2(pow)
#endif

INLINE T FN(bitwise_and)(T x, T y)
{
    return x & y;
}

INLINE T FN(bitwise_or)(T x, T y)
{
    return x | y;
}

INLINE T FN(bitwise_xor)(T x, T y)
{
    return x ^ y;
}

INLINE T FN(bitwise_invert)(T x)
{
    return x ^ (T)(SCALAR)(IS_BOOL ? 1 : -1);
}

/* OpenCL takes a shift's count modulo the width; NumPy shifts everything out. */
INLINE T FN(bitwise_left_shift)(T x, T y)
{
    return CONVERT(UINTS, y) < (UINTS)BITS ? WRAP(x, <<, y) : (T)0;
}

INLINE T FN(bitwise_right_shift)(T x, T y)
{
    return CONVERT(UINTS, y) < (UINTS)BITS ? (T)(x >> y) : x < (T)0 ? (T)-1 : (T)0;
}

/* first, first + stride, ...: the positions that a vector's lanes stand for. */
INLINE T FN(positions)(index_t first, index_t stride)
{
    FN(lanes) lanes;
    UNROLL for (int k = 0; k < LANES; k++)
        lanes.at[k] = k * stride;
    return FN(add)((T)(SCALAR)first, lanes.all);
}

#undef WRAPPING
#undef WRAP
