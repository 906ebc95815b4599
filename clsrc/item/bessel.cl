/* Template: Bessel functions of whole orders. Orders 0 and 1 are polynomials up to x = 4, and Hankel's expansion
 * beyond. The others follow by recurrence. */

#define TWO_OVER_PI NUMBER(0.6366197723675814)
#define HIGHEST_ORDER 65536 /* the time grows with the order; <evcl/special.h> states this limit */

/* J, or Y if `second_kind`, of order 0 or 1. The phase is x less an odd multiple of pi / 4. Subtracting that would
 * round, so the sine and cosine of x itself are combined. */
INLINE T FN(bessel_far)(T x, int order, bool second_kind)
{
    const T reciprocal = (T)1 / x, sine = FN(sin)(x), cosine = FN(cos)(x);
    const T p = order ? FN(hankel_p1)(reciprocal) : FN(hankel_p0)(reciprocal);
    const T q = order ? FN(hankel_q1)(reciprocal) : FN(hankel_q0)(reciprocal);
    const T across = order ? sine - cosine : sine + cosine, up = order ? -sine - cosine : sine - cosine;
    const T wave = second_kind ? fma(p, up, q * across) : fma(p, across, -q * up);
    return x == (T)INFINITY ? (T)0 : wave * NUMBER(0.5641895835477563) / FN(sqrt)(x);
}

LONG_FUNCTION T FN(j0)(T x)
{
    const T size = FN(abs)(x);
    return size < (T)0x1p-30f ? (T)1 : size < (T)4 ? FN(j0_near)(x * x) : FN(bessel_far)(size, 0, false);
}

LONG_FUNCTION T FN(j1)(T x)
{
    const T size = FN(abs)(x);
    return size < (T)4 ? x * FN(j1_near)(x * x) : FN(copysign)((T)1, x) * FN(bessel_far)(size, 1, false);
}

LONG_FUNCTION T FN(y0)(T x)
{
    return x < (T)4 ? fma(TWO_OVER_PI * FN(log)(x), FN(j0_near)(x * x), FN(y0_near)(x * x))
                    : FN(bessel_far)(x, 0, true);
}

LONG_FUNCTION T FN(y1)(T x)
{
    const T regular = x * fma(TWO_OVER_PI * FN(log)(x), FN(j1_near)(x * x), FN(y1_near)(x * x));
    return x == (T)0 ? (T)-INFINITY : x < (T)4 ? regular - TWO_OVER_PI / x : FN(bessel_far)(x, 1, true);
}

/* Below 8 its own series, whose terms are all positive. exp(x) comes in halves, as it overflows before i0 does. */
LONG_FUNCTION T FN(i0)(T x)
{
    const T size = FN(abs)(x), square = x * x, growth = FN(exp)(size / (T)2);
    T near = (T)1;
    UNROLL for (int k = BITS == 32 ? 14 : 21; k > 0; k--)
        near = fma(near, square * ((SCALAR)1 / (4 * k * k)), (T)1);
    const T far = growth * FN(i0_far)((T)1 / size) / FN(sqrt)(size) * growth;
    return size < (T)8 ? near : size == (T)INFINITY ? size : far;
}

#if LANES == 1

/* From orders 0 and 1 up to `order`. That is stable for Y, and for J while the order is below x. */
static T FN(bessel_upwards)(T lower, T higher, int order, T x)
{
    for (int k = 1; k < order && !isinf(higher); k++) {
        const T next = fma((T)(2 * k) / x, higher, -lower);
        lower = higher;
        higher = next;
    }
    return order ? higher : lower;
}

/* J(order) / J(from), for from > x - 1. The ratios of neighbours are stable downwards, and forget a wrong start
 * within some multiples of the order's cube root. */
static T FN(bessel_decay)(int from, int order, T x)
{
    T ratio = 0, product = 1;
    for (int k = order + 12 + (int)(8 * cbrt((float)order)); k > from; k--) {
        ratio = x / fma(-x, ratio, (T)(2 * k));
        product *= k <= order ? ratio : 1;
    }
    return product;
}

static __attribute__((noinline)) T FN(jn)(T order, T x)
{
    const T size = fabs(x);
    if (fabs(order) > HIGHEST_ORDER || x != x)
        return NAN;
    const int n = (int)fabs(order), turn = size < n ? (int)size : n;
    const T value = FN(bessel_upwards)(FN(j0)(size), FN(j1)(size), turn, size) *
                    (turn < n ? FN(bessel_decay)(turn, n, size) : 1);
    return n & 1 && (order < 0) != signbit(x) ? -value : value;
}

static __attribute__((noinline)) T FN(yn)(T order, T x)
{
    if (fabs(order) > HIGHEST_ORDER)
        return NAN;
    const int n = (int)fabs(order);
    const T value = FN(bessel_upwards)(FN(y0)(x), FN(y1)(x), n, x);
    return n & 1 && order < 0 ? -value : value;
}

#else
LANEWISE_2(jn)
LANEWISE_2(yn)
#endif

#undef TWO_OVER_PI
#undef HIGHEST_ORDER
