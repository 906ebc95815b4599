/* Template: the transcendental functions of complex numbers, with the branch cuts and the special values of
 * C99's Annex G. The inverse functions follow W. Kahan, "Branch Cuts for Complex Elementary Functions". */

INLINE TYPE_OF(PART, LANES) FN(abs)(T z)
{
    return PASTE(hypot_, TYPE_OF(PART, LANES))(z.re, z.im);
}

#if LANES == 1

#define R SCALAR
#define COMPLEX FN(complex)
#if BITS == 32
#define LN2 M_LN2_F
#define LOG2_E M_LOG2E_F
#define LOG10_E M_LOG10E_F
#define HALF_PI M_PI_2_F
#define LARGEST FLT_MAX
#define SMALLEST FLT_MIN
#define EPSILON FLT_EPSILON
#define EXP_LIMIT 87
#else
#define LN2 M_LN2
#define LOG2_E M_LOG2E
#define LOG10_E M_LOG10E
#define HALF_PI M_PI_2
#define LARGEST DBL_MAX
#define SMALLEST DBL_MIN
#define EPSILON DBL_EPSILON
#define EXP_LIMIT 708
#endif

/* Several odd functions are another one mirrored in the diagonal. */
INLINE T FN(swap)(T z)
{
    return COMPLEX(z.im, z.re);
}

INLINE T FN(scale)(T z, R factor)
{
    return COMPLEX(z.re * factor, z.im * factor);
}

INLINE R FN(larger_part)(T z)
{
    return fmax(fabs(z.re), fabs(z.im));
}

/* The even power of two that brings z away from overflow and from subnormals. */
INLINE int FN(safe_shift)(T z)
{
    R size = FN(larger_part)(z);
    return size > LARGEST / 4 ? -2 : size < SMALLEST * 4 ? 60 : 0;
}

INLINE R FN(two_to)(int exponent)
{
    return exponent < 0 ? 1 / (R)(1L << -exponent) : (R)(1L << exponent);
}

static T FN(sign)(T z)
{
    if (isinf(z.re) && isinf(z.im))
        return COMPLEX(NAN, NAN);
    if (isinf(z.re) || isinf(z.im))
        return isinf(z.re) ? COMPLEX(copysign((R)1, z.re), 0) : COMPLEX(0, copysign((R)1, z.im));
    z = FN(scale)(z, FN(two_to)(FN(safe_shift)(z)));
    R size = hypot(z.re, z.im);
    return size == 0 ? COMPLEX(0, 0) : COMPLEX(z.re / size, z.im / size);
}

static T FN(sqrt)(T z)
{
    if (isinf(z.im))
        return COMPLEX(INFINITY, z.im);
    if (z.re == 0 && z.im == 0)
        return COMPLEX(0, z.im);
    int shift = FN(safe_shift)(z);
    T safe = FN(scale)(z, FN(two_to)(shift));
    R larger = isinf(z.re) ? INFINITY : sqrt((fabs(safe.re) + hypot(safe.re, safe.im)) / 2) * FN(two_to)(-shift / 2);
    R smaller = fabs(z.im) / (2 * larger);
    return z.re >= 0 ? COMPLEX(larger, copysign(smaller, z.im)) : COMPLEX(smaller, copysign(larger, z.im));
}

/* z * exp(x) * factor, also where exp(x) alone would overflow or z * factor underflow. */
static T FN(times_exp)(T z, R x, R factor)
{
    if (!(x > EXP_LIMIT))
        return FN(scale)(z, exp(x) * factor);
    R root = exp(x / 4);
    return FN(scale)(FN(scale)(FN(scale)(FN(scale)(z, root * factor), root), root), root);
}

static T FN(exp)(T z)
{
    if (z.im == 0)
        return COMPLEX(exp(z.re), z.im);
    if (isinf(z.re) && !isfinite(z.im))
        return z.re < 0 ? COMPLEX(0, 0) : COMPLEX(INFINITY, NAN);
    return FN(times_exp)(COMPLEX(cos(z.im), sin(z.im)), z.re, 1);
}

static T FN(expm1)(T z)
{
    if (z.im == 0)
        return COMPLEX(expm1(z.re), z.im);
    T grown = FN(exp)(z);
    if (!(fabs(z.re) < 1))
        return COMPLEX(grown.re - 1, grown.im);
    R half_sine = sin(z.im / 2);
    return COMPLEX(expm1(z.re) * cos(z.im) - 2 * half_sine * half_sine, grown.im);
}

static R FN(log_of_size)(T z)
{
    if (isinf(z.re) || isinf(z.im))
        return INFINITY;
    if (isnan(z.re) || isnan(z.im))
        return NAN;
    R larger = FN(larger_part)(z), smaller = fmin(fabs(z.re), fabs(z.im));
    if (larger > 0.5f && larger < 2) /* near the unit circle, hypot() would round the answer away */
        return log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2;
    int shift = FN(safe_shift)(z);
    z = FN(scale)(z, FN(two_to)(shift));
    return log(hypot(z.re, z.im)) - shift * LN2;
}

static T FN(log)(T z)
{
    return COMPLEX(FN(log_of_size)(z), atan2(z.im, z.re));
}

static T FN(log1p)(T z)
{
    if (FN(larger_part)(z) < 0.5f)
        return COMPLEX(log1p(z.re * (2 + z.re) + z.im * z.im) / 2, atan2(z.im, 1 + z.re));
    return FN(log)(COMPLEX(1 + z.re, z.im));
}

static T FN(log2)(T z)
{
    return FN(scale)(FN(log)(z), LOG2_E);
}

static T FN(log10)(T z)
{
    return FN(scale)(FN(log)(z), LOG10_E);
}

static T FN(pow)(T z, T w)
{
    if (w.re == 0 && w.im == 0)
        return COMPLEX(1, 0);
    if (z.re == 0 && z.im == 0)
        return w.re > 0 ? COMPLEX(0, 0) : COMPLEX(NAN, NAN);
    if (w.im != 0 || !(fabs(w.re) < 100) || w.re != trunc(w.re))
        return FN(exp)(FN(multiply)(w, FN(log)(z)));
    /* Small integer powers are products, so that (1 + 2i) ** 2 is exact. */
    int exponent = (int)fabs(w.re);
    T result = z;
    for (int bit = 30 - clz(exponent); bit >= 0; bit--) {
        result = FN(multiply)(result, result);
        if (exponent >> bit & 1)
            result = FN(multiply)(result, z);
    }
    return w.re < 0 ? FN(divide)(COMPLEX(1, 0), result) : result;
}

static T FN(sinh)(T z)
{
    if (z.im == 0)
        return COMPLEX(sinh(z.re), z.im);
    if (!isfinite(z.im))
        return COMPLEX(z.re == 0 || isinf(z.re) ? z.re : NAN, NAN);
    if (fabs(z.re) > EXP_LIMIT)
        return FN(times_exp)(COMPLEX(copysign((R)1, z.re) * cos(z.im), sin(z.im)), fabs(z.re), 0.5f);
    return COMPLEX(sinh(z.re) * cos(z.im), cosh(z.re) * sin(z.im));
}

static T FN(cosh)(T z)
{
    if (z.im == 0)
        return COMPLEX(cosh(z.re), copysign((R)1, z.re) * z.im);
    if (!isfinite(z.im))
        return COMPLEX(isinf(z.re) ? INFINITY : NAN, z.re == 0 ? 0 : NAN);
    if (fabs(z.re) > EXP_LIMIT)
        return FN(times_exp)(COMPLEX(cos(z.im), copysign((R)1, z.re) * sin(z.im)), fabs(z.re), 0.5f);
    return COMPLEX(cosh(z.re) * cos(z.im), sinh(z.re) * sin(z.im));
}

static T FN(tanh)(T z)
{
    if (z.im == 0)
        return COMPLEX(tanh(z.re), z.im);
    if (!isfinite(z.im))
        return isinf(z.re) ? COMPLEX(copysign((R)1, z.re), 0) : COMPLEX(z.re == 0 ? z.re : NAN, NAN);
    R sine = sin(z.im), cosine = cos(z.im);
    if (fabs(z.re) > 20)
        return COMPLEX(copysign((R)1, z.re), 4 * sine * cosine * exp(-2 * fabs(z.re)));
    R growth = sinh(z.re), divisor = growth * growth + cosine * cosine;
    return COMPLEX(growth * cosh(z.re) / divisor, sine * cosine / divisor);
}

static T FN(sin)(T z)
{
    return FN(swap)(FN(sinh)(FN(swap)(z)));
}

static T FN(cos)(T z)
{
    return FN(cosh)(COMPLEX(-z.im, z.re));
}

static T FN(tan)(T z)
{
    return FN(swap)(FN(tanh)(FN(swap)(z)));
}

/* From here on, 1 is lost beside z, and the inverse functions are logarithms. */
INLINE bool FN(is_vast)(T z)
{
    return FN(larger_part)(z) > 1 / EPSILON;
}

static T FN(asin)(T z)
{
    if (FN(is_vast)(z))
        return COMPLEX(atan2(z.re, fabs(z.im)), copysign(FN(log_of_size)(z) + LN2, z.im));
    if (z.re == 0)
        return COMPLEX(z.re, asinh(z.im));
    T below = FN(sqrt)(COMPLEX(1 - z.re, -z.im)), above = FN(sqrt)(COMPLEX(1 + z.re, z.im));
    return COMPLEX(atan2(z.re, below.re * above.re - below.im * above.im),
                   asinh(below.re * above.im - below.im * above.re));
}

static T FN(acos)(T z)
{
    if (FN(is_vast)(z))
        return COMPLEX(atan2(fabs(z.im), z.re), -copysign(FN(log_of_size)(z) + LN2, z.im));
    if (z.re == 0)
        return COMPLEX(HALF_PI, -asinh(z.im));
    T below = FN(sqrt)(COMPLEX(1 - z.re, -z.im)), above = FN(sqrt)(COMPLEX(1 + z.re, z.im));
    return COMPLEX(2 * atan2(below.re, above.re), asinh(above.re * below.im - above.im * below.re));
}

static T FN(asinh)(T z)
{
    return FN(swap)(FN(asin)(FN(swap)(z)));
}

static T FN(acosh)(T z)
{
    T angle = FN(acos)(z);
    return COMPLEX(fabs(angle.im), copysign(angle.re, z.im));
}

static T FN(atanh)(T z)
{
    R x = fabs(z.re), y = z.im;
    if (FN(is_vast)(z)) {
        R half_size = hypot(x / 2, y / 2);
        R re = isinf(x) || isinf(y) ? 0 : x / 4 / half_size / half_size;
        return COMPLEX(copysign(re, z.re), isnan(y) || (isnan(x) && !isinf(y)) ? NAN : copysign(HALF_PI, y));
    }
    if (x == 0)
        return COMPLEX(z.re, atan(y));
    if (x == 1 && fabs(y) < EPSILON) /* y * y would underflow */
        return COMPLEX(copysign((LN2 - log(fabs(y))) / 2, z.re), y == 0 ? y : copysign(HALF_PI / 2, y));
    return COMPLEX(copysign(log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4, z.re),
                   atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2);
}

static T FN(atan)(T z)
{
    return FN(swap)(FN(atanh)(FN(swap)(z)));
}

#undef R
#undef COMPLEX
#undef LN2
#undef LOG2_E
#undef LOG10_E
#undef HALF_PI
#undef LARGEST
#undef SMALLEST
#undef EPSILON
#undef EXP_LIMIT

#else
LANEWISE_1(sign)
LANEWISE_1(sqrt)
LANEWISE_1(exp)
LANEWISE_1(expm1)
LANEWISE_1(log)
LANEWISE_1(log1p)
LANEWISE_1(log2)
LANEWISE_1(log10)
LANEWISE_2(pow)
LANEWISE_1(sinh)
LANEWISE_1(cosh)
LANEWISE_1(tanh)
LANEWISE_1(sin)
LANEWISE_1(cos)
LANEWISE_1(tan)
LANEWISE_1(asin)
LANEWISE_1(acos)
LANEWISE_1(asinh)
LANEWISE_1(acosh)
LANEWISE_1(atanh)
LANEWISE_1(atan)
#endif
