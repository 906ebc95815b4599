/* Template: turns the bits of a float into an unsigned integer that sorts as NumPy sorts the float. A `flip`
 * of the sign bit reverses the order of the numbers, and NaN stays last. */

#if IS_HALF
#define SIGN_BIT ((UINTS)0x8000)
#define INFINITE ((UINTS)(IS_BFLOAT ? 0x7f80 : 0x7c00))
#elif BITS == 32
#define SIGN_BIT ((UINTS)0x80000000u)
#define INFINITE ((UINTS)0x7f800000u)
#else
#define SIGN_BIT ((UINTS)0x8000000000000000ul)
#define INFINITE ((UINTS)0x7ff0000000000000ul)
#endif
#define LAST (SIGN_BIT | (SIGN_BIT - 1))

/* Both zeros land on SIGN_BIT. */
INLINE void FN(order_float)(UINTS *bits, const UINTS *flip)
{
    const UINTS magnitude = *bits & ~SIGN_BIT;
    const UINTS order = (*bits ^ *flip) >= SIGN_BIT ? SIGN_BIT - magnitude : SIGN_BIT + magnitude;
    *bits = magnitude > INFINITE ? LAST : order;
}

/* The real part becomes the more significant half. After the numbers come x + NaN j by x, then NaN + y j by
 * y, and then NaN + NaN j. */
INLINE void FN(order_complex)(UINTS *real, UINTS *imag, const UINTS *flip)
{
    UINTS x = *real, y = *imag;
    FN(order_float)(&x, flip);
    FN(order_float)(&y, flip);
    *real = x == LAST ? LAST : y == LAST ? LAST - 1 : x;
    *imag = y == LAST ? x : y;
}

#undef SIGN_BIT
#undef INFINITE
#undef LAST
