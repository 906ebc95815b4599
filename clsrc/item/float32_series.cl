/* Template: minimax polynomials of float32, for arguments that need no care. They need a true fused multiply-add. */

#define MAD(a, b, c) fma((T)(a), (T)(b), (T)(c))

/* For |r| up to pi / 2. */
INLINE T FN(near_sine)(T r)
{
    T square = r * r;
    T series = MAD(square, 2.59946614e-06f, -0.000198068417f);
    series = MAD(square, series, 0.00833303016f);
    series = MAD(square, series, -0.166666582f);
    return MAD(r, square * series, r);
}

/* log(x * 2^bias) for a positive, normal x, which is split into 2^exponent * (1 + r) around 1. */
INLINE T FN(normal_log)(T x, T bias)
{
    const uint root_of_half = as_uint(M_SQRT1_2_F);
    UINTS above = AS(UINTS, x) - root_of_half;
    T exponent = CONVERT(VECTOR(float), AS(INTS, above) >> 23) + bias;
    T r = AS(VECTOR(float), (above & 0x7fffff) + root_of_half) - 1.0f;
    T series = MAD(r, 0.0873943046f, -0.143093601f);
    series = MAD(r, series, 0.149169251f);
    series = MAD(r, series, -0.165701091f);
    series = MAD(r, series, 0.199621513f);
    series = MAD(r, series, -0.250017822f);
    series = MAD(r, series, 0.333339483f);
    series = MAD(r, series, -0.499999911f);
    return MAD(exponent, M_LN2_F, MAD(r * r, series, r));
}

#undef MAD
