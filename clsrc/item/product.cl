/* Template, for float32 and float64: long products that neither drift nor overflow on the way.
 *
 * A product is (high + low) * 2^(STEP * steps). Factors near 1 lose their second-order term at each rounding,
 * always to the same side, so `low` collects what `high` drops. Only a `high` that would stray far from 1 is
 * scaled, so ordinary data take a short path. */

#ifndef RARELY
#ifdef EVCL_CLANG_VECTORS
#define RARELY(condition) __builtin_expect(condition, 0)
#else
#define RARELY(condition) (condition)
#endif
#endif

#undef FRACTION_BITS
#undef EXPONENT_BIAS
#undef STEP_BITS
#undef NEAR_BITS
#define FRACTION_BITS (BITS == 32 ? 23 : 52)
#define EXPONENT_BIAS (BITS == 32 ? 127 : 1023)
#define STEP_BITS (BITS == 32 ? 5 : 8)
#define NEAR_BITS (BITS == 32 ? 7 : 10) /* near means among the middle 2^NEAR_BITS exponents */

INLINE T FN(power_of_steps)(INTS steps)
{
    return AS(VECTOR(SCALAR), ((steps << STEP_BITS) + (INTS)EXPONENT_BIAS) << FRACTION_BITS);
}

/* Has its top bit set unless x is near 1, which 0, infinity and NaN are not. */
INLINE INTS FN(strays)(T x)
{
    return AS(INTS, (AS(UINTS, x) << 1) - (UINTS)((UNSIGNED)1 << (FRACTION_BITS + NEAR_BITS)));
}

INLINE bool FN(none_stray)(INTS strays)
{
#if LANES == 1
    return strays >= 0;
#elif defined EVCL_CLANG_VECTORS && __clang_major__ >= 14
    return __builtin_reduce_or(strays) >= 0;
#else
    return !any(strays);
#endif
}

INLINE INTS FN(limited)(INTS x, SIGNED most)
{
    return x < (INTS)-most ? (INTS)-most : x > (INTS)most ? (INTS)most : x;
}

/* The nearest number of steps to the size of x, or of y if that is larger. */
INLINE INTS FN(steps_of)(T x, T y)
{
    const INTS a = AS(INTS, AS(UINTS, x) << 1 >> (FRACTION_BITS + 1));
    const INTS b = AS(INTS, AS(UINTS, y) << 1 >> (FRACTION_BITS + 1));
    return FN(limited)(((a > b ? a : b) - (INTS)(EXPONENT_BIAS - (1 << STEP_BITS) / 2)) >> STEP_BITS, 3);
}

/* No array is long enough to come back from the limit. */
INLINE INTS FN(add_steps)(INTS a, INTS b, INTS more)
{
    return FN(limited)(a + b + more, ((SIGNED)1 << (BITS - 2)) - 8);
}

/* Leaves the product in the first factor. */
INLINE void FN(multiply_factors)(INTS *steps, T *high, T *low, const INTS *other_steps, const T *other_high,
                                 const T *other_low)
{
    T x = *high, x_low = *low, y = *other_high, y_low = *other_low;
    if (RARELY(!FN(none_stray)(FN(strays)(x * y) | *other_steps | -*other_steps))) {
        const INTS x_steps = FN(steps_of)(x, x), y_steps = FN(steps_of)(y, y);
        const T x_scale = FN(power_of_steps)(-x_steps), y_scale = FN(power_of_steps)(-y_steps);
        x *= x_scale, x_low *= x_scale, y *= y_scale, y_low *= y_scale;
        *steps = FN(add_steps)(*steps, *other_steps, x_steps + y_steps);
    }
    *high = x * y;
    *low = fma(x_low, y + y_low, fma(x, y_low, fma(x, y, -*high)));
}

/* a * b + c * d, and in *error what rounding dropped from it. */
INLINE T FN(sum_of_two_products)(T a, T b, T c, T d, T *error)
{
    const T first = a * b, second = c * d, sum = first + second, second_part = sum - first;
    *error = (first - (sum - second_part)) + (second - second_part) + fma(a, b, -first) + fma(c, d, -second);
    return sum;
}

INLINE INTS FN(bring_near)(T *parts)
{
    const INTS steps = FN(steps_of)(parts[0], parts[1]);
    UNROLL for (int i = 0; i < 4; i++)
        parts[i] *= FN(power_of_steps)(-steps);
    return steps;
}

INLINE void FN(multiply_complex_factors)(INTS *steps, T *re, T *im, T *low_re, T *low_im, const INTS *other_steps,
                                         const T *other_re, const T *other_im, const T *other_low_re,
                                         const T *other_low_im)
{
    T x[4] = {*re, *im, *low_re, *low_im}, y[4] = {*other_re, *other_im, *other_low_re, *other_low_im};
    const T size = (FN(abs)(x[0]) + FN(abs)(x[1])) * (FN(abs)(y[0]) + FN(abs)(y[1]));
    if (RARELY(!FN(none_stray)(FN(strays)(size) | *other_steps | -*other_steps)))
        *steps = FN(add_steps)(*steps, *other_steps, FN(bring_near)(x) + FN(bring_near)(y));
    *re = FN(sum_of_two_products)(x[0], y[0], -x[1], y[1], low_re);
    *im = FN(sum_of_two_products)(x[0], y[1], x[1], y[0], low_im);
    *low_re += x[0] * y[2] - x[1] * y[3] + (x[2] * (y[0] + y[2]) - x[3] * (y[1] + y[3]));
    *low_im += x[0] * y[3] + x[1] * y[2] + (x[2] * (y[1] + y[3]) + x[3] * (y[0] + y[2]));
}

/* Leaves a part of the product in *high. */
INLINE void FN(join_factor)(const INTS *steps, T *high, const T *low)
{
    /* `low` is NaN beside an infinite product; and adding 0 would turn -0 into 0. */
    *high = FN(abs)(*low) > (T)0 && FN(abs)(*low) < (T)INFINITY ? *high + *low : *high;
    if (FN(none_stray)(*steps | -*steps))
        return;
    INTS left = *steps;
    UNROLL for (int i = 0; i < 3; i++) {
        *high *= FN(power_of_steps)(FN(limited)(left, 3));
        left -= FN(limited)(left, 3);
    }
}
