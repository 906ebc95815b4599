/* Template: the arithmetic that real and complex matrices share.
 *
 * The kernels in this folder call an element one_t and its real type part_t. A vector of LANES elements is many_t,
 * and its real type reals_t. */

#pragma OPENCL FP_CONTRACT ON

#define R TYPE_OF(PART, LANES)
#define LANE(at, k) ((FAST FN(aliased) *)(at))[k]
typedef SCALAR FN(aliased) __attribute__((may_alias));
typedef INTS FN(mask);

#if LANES == 1
typedef STORED stored_t;
#if TEAMED
#define FAST local
#else
#define FAST private
#endif
#if BITS == 32
#define BY_PRECISION(of_float, of_double) of_float
#else
#define BY_PRECISION(of_float, of_double) of_double
#endif
#define EPSILON BY_PRECISION(FLT_EPSILON, DBL_EPSILON)
#endif

#if IS_COMPLEX

INLINE T FN(of_parts)(R re, R im)
{
    return FN(complex)(re, im);
}

INLINE R FN(re)(T z)
{
    return z.re;
}

INLINE R FN(im)(T z)
{
    return z.im;
}

INLINE T FN(plus_product)(T sum, T z, T w)
{
    return FN(complex)(sum.re + z.re * w.re - z.im * w.im, sum.im + z.re * w.im + z.im * w.re);
}

INLINE R FN(plus_square)(R sum, T z)
{
    return sum + z.re * z.re + z.im * z.im;
}

/* What pivots are chosen by, as in LAPACK. */
INLINE R FN(size)(T z)
{
    return fabs(z.re) + fabs(z.im);
}

INLINE T FN(quotient)(T z, T w)
{
    const R largest = fabs(w.re) > fabs(w.im) ? fabs(w.re) : fabs(w.im);
    const R re = w.re / largest, im = w.im / largest, divisor = w.re * re + w.im * im;
    return FN(complex)((z.re * re + z.im * im) / divisor, (z.im * re - z.re * im) / divisor);
}

INLINE void FN(put)(FAST T *at, int k, STORED value)
{
    LANE(at, k) = value.x;
    LANE(at, LANES + k) = value.y;
}

INLINE STORED FN(get)(FAST const T *at, int k)
{
    return (STORED)(LANE(at, k), LANE(at, LANES + k));
}

#else

INLINE T FN(of_parts)(R re, R im)
{
    return re;
}

INLINE R FN(re)(T x)
{
    return x;
}

INLINE R FN(im)(T x)
{
    return (R)0;
}

INLINE T FN(plus_product)(T sum, T x, T y)
{
    return sum + x * y;
}

INLINE R FN(plus_square)(R sum, T x)
{
    return sum + x * x;
}

INLINE R FN(size)(T x)
{
    return fabs(x);
}

INLINE T FN(quotient)(T x, T y)
{
    return x / y;
}

INLINE void FN(put)(FAST T *at, int k, STORED value)
{
    LANE(at, k) = value;
}

INLINE STORED FN(get)(FAST const T *at, int k)
{
    return LANE(at, k);
}

#endif

INLINE T FN(of_real)(R x)
{
    return FN(of_parts)(x, (R)0);
}

INLINE T FN(zero)(void)
{
    return FN(of_real)((R)0);
}

INLINE T FN(conjugate)(T z)
{
    return FN(of_parts)(FN(re)(z), -FN(im)(z));
}

INLINE T FN(scaled)(T z, R factor)
{
    return FN(of_parts)(FN(re)(z) * factor, FN(im)(z) * factor);
}

INLINE T FN(divided)(T z, R divisor)
{
    return FN(of_parts)(FN(re)(z) / divisor, FN(im)(z) / divisor);
}

INLINE T FN(minus_product)(T sum, T z, T w)
{
    return FN(plus_product)(sum, FN(of_parts)(-FN(re)(z), -FN(im)(z)), w);
}

INLINE T FN(either)(INTS condition, T z, T w)
{
    return FN(of_parts)(condition ? FN(re)(z) : FN(re)(w), condition ? FN(im)(z) : FN(im)(w));
}

/* NaN counts as infinite, so that it is picked and spreads. */
INLINE R FN(pivot_size)(T z)
{
    const R size = FN(size)(z);
    return size == size ? size : (R)INFINITY;
}

/* The same for the larger part, which cannot overflow. */
INLINE R FN(larger_part)(T z)
{
    const R re = fabs(FN(re)(z)), im = fabs(FN(im)(z));
    return re != re || im != im ? (R)INFINITY : re > im ? re : im;
}

/* A power of two near `largest` whose reciprocal is a normal number too. */
INLINE R FN(unit_of)(R largest)
{
    const R least = (R)BY_PRECISION(FLT_MIN, DBL_MIN), most = 1 / least;
    largest = largest < least ? least : largest > most ? most : largest;
    return AS(VECTOR(SCALAR), AS(INTS, largest) & AS(INTS, (R)INFINITY));
}

/* A sum of squares in three scales, of which one neither overflows nor underflows. */
typedef struct {
    R raised, plain, lowered;
} FN(squares);

#define RAISE BY_PRECISION(0x1p96f, 0x1p700)
#define LOWER BY_PRECISION(0x1p-80f, 0x1p-600)

INLINE FN(squares) FN(no_squares)(void)
{
    const FN(squares) none = {(R)0, (R)0, (R)0};
    return none;
}

INLINE FN(squares) FN(add_square)(FN(squares) sums, T z)
{
    sums.raised = FN(plus_square)(sums.raised, FN(scaled)(z, (R)RAISE));
    sums.plain = FN(plus_square)(sums.plain, z);
    sums.lowered = FN(plus_square)(sums.lowered, FN(scaled)(z, (R)LOWER));
    return sums;
}

/* The root of the sum, times *scale. */
INLINE R FN(scaled_norm)(FN(squares) sums, R *scale)
{
    const R low = (R)BY_PRECISION(0x1p-80f, 0x1p-900), high = (R)BY_PRECISION(0x1p120f, 0x1p1000);
    *scale = sums.plain < low ? (R)RAISE : sums.plain > high ? (R)LOWER : (R)1;
    return sqrt(sums.plain < low ? sums.raised : sums.plain > high ? sums.lowered : sums.plain);
}

/* Householder's H = I - tau v v^H, whose adjoint turns a column into (beta, 0, ...), with LAPACK's signs. v starts
 * with 1, and its rest is the column's tail, times `scale` and then times `factor`. */
typedef struct {
    T tau, factor;
    R beta, scale;
} FN(reflector);

INLINE FN(reflector) FN(reflector_for)(T head, FN(squares) tail)
{
    FN(reflector) h;
    const INTS is_done = tail.raised == 0 && FN(im)(head) == 0;
    const R norm = FN(scaled_norm)(FN(add_square)(tail, head), &h.scale);
    const T alpha = FN(scaled)(head, h.scale);
    const R beta = FN(re)(alpha) < 0 ? norm : -norm;
    const T gap = FN(of_parts)(FN(re)(alpha) - beta, FN(im)(alpha));
    h.tau = FN(either)(is_done, FN(zero)(), FN(divided)(gap, -beta));
    h.factor = FN(either)(is_done, FN(zero)(), FN(quotient)(FN(of_real)((R)1), gap));
    h.beta = is_done ? FN(re)(head) : beta / h.scale;
    return h;
}

INLINE T FN(reflector_element)(FN(reflector) h, T x)
{
    return FN(multiply)(FN(scaled)(x, h.scale), h.factor);
}

/* Jacobi's rotation of two vectors, by its sine and the tangent of half its angle. */
typedef struct {
    T sine, half_tangent;
} FN(rotation);

/* Whether the cosine between two vectors of a matrix whose largest element is near 1 is above `tolerance`. A vector
 * that is far below the rounding errors counts as zero, since it might shrink without end. */
INLINE INTS FN(are_oblique)(R xx, R yy, T xy, SCALAR tolerance)
{
    const R negligible = (R)(EPSILON * EPSILON * EPSILON * EPSILON), share = 1 / (xx + yy);
    return xx > negligible && yy > negligible &&
           FN(plus_square)((R)0, FN(scaled)(xy, share * (1 / tolerance))) > xx * share * (yy * share);
}

INLINE FN(rotation) FN(rotation_for)(INTS turns, R xx, R yy, T xy)
{
    const R share = 1 / (xx + yy), gap = (yy - xx) * share * (SCALAR)0.5f;
    const T overlap = FN(scaled)(xy, share);
    const R root = sqrt(FN(plus_square)(gap * gap, overlap));
    const T tangent = FN(either)(turns, FN(divided)(overlap, gap < 0 ? gap - root : gap + root), FN(zero)());
    const R secant = sqrt(FN(plus_square)((R)1, tangent));
    const FN(rotation) r = {FN(divided)(tangent, secant), FN(divided)(tangent, secant + 1)};
    return r;
}

/* As small corrections, which keeps the lengths from drifting over many rotations. */
INLINE void FN(rotate)(FN(rotation) r, T *x, T *y)
{
    const T old = *x;
    *x = FN(minus_product)(old, FN(conjugate)(r.sine), FN(plus_product)(*y, r.half_tangent, old));
    *y = FN(plus_product)(*y, r.sine, FN(minus_product)(old, FN(conjugate)(r.half_tangent), *y));
}

/* What makes a Hermitian matrix positive definite, from its largest sum of a row and its sum of squares. */
INLINE R FN(definite_shift)(R widest, R squares)
{
    const R bound = widest < sqrt(squares) ? widest : sqrt(squares);
    return bound > 0 ? bound * (SCALAR)1.125f : (R)1;
}

#if LANES == 1 || !TEAMED

/* Neighbours in memory, with zeros in the lanes past `count`. */
INLINE T FN(read)(global const STORED *at, int count)
{
#if LANES == 1
    return FN(load_repeated)(at, 0, 1);
#else
    if (count >= LANES)
        return FN(load_contiguous)(at, 1, LANES);
    T run = FN(zero)();
    for (int k = 0; k < count; k++)
        FN(put)(&run, k, at[k]);
    return run;
#endif
}

INLINE void FN(write)(global STORED *at, int count, T run)
{
#if LANES == 1
    FN(store_strided)(at, 1, 1, run);
#else
    if (count >= LANES)
        FN(store_contiguous)(at, 1, LANES, run);
    for (int k = 0; count < LANES && k < count; k++)
        at[k] = FN(get)(&run, k);
#endif
}

#endif

#undef R
#undef LANE
