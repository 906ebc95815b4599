/* Template: sums of products over elements in local memory. That holds the real parts, and `span` scalars
 * further on any imaginary parts, so that vectors can start at every element. */

#if LANES == 1
typedef SCALAR part_t;
typedef STORED stored_t;
#define READ_STAGED(at) (*(at))
#define WRITE_STAGED(at, value) (*(at) = (value))
#elif defined(EVCL_CLANG_VECTORS)
typedef VECTOR(SCALAR) FN(loose) __attribute__((aligned(BITS / 8)));
#define READ_STAGED(at) (*(local const FN(loose) *)(at))
#define WRITE_STAGED(at, value) (*(local FN(loose) *)(at) = (value))
#else
#define READ_STAGED(at) PASTE(vload, LANES)(0, at)
#define WRITE_STAGED(at, value) PASTE(vstore, LANES)(value, 0, at)
#endif

INLINE T FN(zero)(void)
{
#if IS_COMPLEX
    return FN(complex)(0, 0);
#else
    return 0;
#endif
}

INLINE T FN(staged)(local const SCALAR *at, int span)
{
#if IS_COMPLEX
    return FN(complex)(READ_STAGED(at), READ_STAGED(at + span));
#else
    return READ_STAGED(at);
#endif
}

INLINE void FN(stage)(local SCALAR *at, int span, T value)
{
#if IS_COMPLEX
    WRITE_STAGED(at, value.re);
    WRITE_STAGED(at + span, value.im);
#else
    WRITE_STAGED(at, value);
#endif
}

/* Integers are unsigned here, and so wrap. */
INLINE T FN(add_product)(T sum, T x, T1 weight)
{
#pragma OPENCL FP_CONTRACT ON
#if IS_COMPLEX
    return FN(complex)(sum.re + x.re * weight.re - x.im * weight.im,
                       sum.im + x.re * weight.im + x.im * weight.re);
#else
    return sum + x * weight;
#endif
}

/* Adds to the total, and returns what that rounded away: nothing, once it is not finite. */
INLINE T FN(add_with_remainder)(T *total, T addend)
{
    const T before = *total;
    *total = FN(add)(before, addend);
    const T lost = FN(subtract)(addend, FN(subtract)(*total, before));
    return FN(where)(FN(equal)(FN(subtract)(lost, lost), FN(zero)()), lost, FN(zero)());
}

INLINE T FN(conjugate_if)(T x, bool wanted)
{
#if IS_COMPLEX
    x.im = wanted ? -x.im : x.im;
#endif
    return x;
}

INLINE bool FN(has_no_nan)(T x)
{
#if IS_COMPLEX
    return EVERY(x.re == x.re) && EVERY(x.im == x.im);
#else
    return EVERY(x == x);
#endif
}

INLINE T FN(load_run)(global const STORED *at, long stride)
{
#if LANES > 1
    if (stride == 1)
        return FN(load_contiguous)(at, 1, LANES);
#endif
    return FN(load_strided)(at, stride, LANES);
}

INLINE void FN(store_run)(global STORED *at, T value)
{
#if LANES > 1
    FN(store_contiguous)(at, 1, LANES, value);
#else
    FN(store_strided)(at, 1, 1, value);
#endif
}

#undef READ_STAGED
#undef WRITE_STAGED
