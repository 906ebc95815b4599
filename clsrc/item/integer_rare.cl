/* Template: the rarer builtins of integers. */

INLINE T FN(fmod)(T x, T y)
{
    return x % FN(safe_divisor)(y);
}

INLINE BOOLS FN(bitwise_count)(T x)
{
    return CONVERT(BOOLS, popcount(FN(abs)(x)));
}

#if LANES == 1
/* Unsigned, since only so does the lowest value have a magnitude. */
static T FN(gcd)(T x, T y)
{
    UNSIGNED a = FN(abs)(x), b = FN(abs)(y);
    while (b) {
        const UNSIGNED rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static T FN(lcm)(T x, T y)
{
    const UNSIGNED divisor = FN(gcd)(x, y);
    return divisor ? FN(multiply)((UNSIGNED)FN(abs)(x) / divisor, FN(abs)(y)) : 0;
}
#else
LANEWISE_2(gcd)
LANEWISE_2(lcm)
#endif
