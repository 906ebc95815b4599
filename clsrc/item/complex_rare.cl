/* Template: the rarer builtins of complex numbers. */

INLINE T FN(fmax)(T z, T w)
{
    return FN(where)(FN(not_equal)(w, w) | FN(less_equal)(w, z), z, w);
}

INLINE T FN(fmin)(T z, T w)
{
    return FN(where)(FN(not_equal)(w, w) | FN(less_equal)(z, w), z, w);
}

#if LANES == 1

#if BITS == 32
#define IN_PRECISION(name) name##_F
#else
#define IN_PRECISION(name) name
#endif

static T FN(exp2)(T z)
{
    const SCALAR angle = z.im * IN_PRECISION(M_LN2), size = exp2(z.re);
    if (z.im == 0)
        return FN(complex)(size, z.im);
    /* Where it can be had, the power of the real part itself is the more accurate. */
    return isnormal(size) ? FN(scale)(FN(exp)(FN(complex)(0, angle)), size)
                          : FN(exp)(FN(scale)(z, IN_PRECISION(M_LN2)));
}

static T FN(sinc)(T z)
{
    const T angle = FN(scale)(z, IN_PRECISION(M_PI));
    return fabs(z.re) + fabs(z.im) < 0x1p-30f ? FN(complex)(1, 0) : FN(divide)(FN(sin)(angle), angle);
}

#undef IN_PRECISION

#else
LANEWISE_1(exp2)
LANEWISE_1(sinc)
#endif
