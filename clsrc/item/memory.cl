/* Template: loads and stores of a dtype that is not complex. `count` is how many lanes are in range. Loads
 * repeat the last of those in the others, which so hold nothing that the data does not. */

INLINE T1 FN(load_one)(global const STORED *at)
{
#if IS_HALF
    return vload_half(0, at);
#elif IS_BOOL
    return *at != 0; /* a reinterpreted byte may be anything */
#else
    return *at;
#endif
}

INLINE void FN(store_one)(global STORED *at, T1 value)
{
#if IS_HALF
    vstore_half(value, 0, at);
#else
    *at = value;
#endif
}

INLINE T FN(load_repeated)(global const STORED *at, index_t stride, int count)
{
    return (T)FN(load_one)(at);
}

INLINE T FN(load_strided)(global const STORED *at, index_t stride, int count)
{
    FN(lanes) lanes;
    UNROLL for (int k = 0; k < LANES; k++)
        lanes.at[k] = FN(load_one)(at + (k < count ? k : count - 1) * stride);
    return lanes.all;
}

INLINE void FN(store_strided)(global STORED *at, index_t stride, int count, T value)
{
    UNROLL for (int k = 0; k < LANES; k++)
        if (k < count)
            FN(store_one)(at + k * stride, FN(lane)(value, k));
}

#if LANES > 1

#if IS_HALF
#define READ_ALIGNED(at) PASTE(vloada_half, LANES)(0, at)
#define WRITE_ALIGNED(at, value) PASTE(vstorea_half, LANES)(value, 0, at)
#ifndef EVCL_GUARD_HALVES
#define READ_UNALIGNED(at) PASTE(vload_half, LANES)(0, at)
#define WRITE_UNALIGNED(at, value) PASTE(vstore_half, LANES)(value, 0, at)
#else
#define READ_UNALIGNED(at) FN(read_halves)(at)
#define WRITE_UNALIGNED(at, value) FN(write_halves)(at, value)

/* PoCL's vload_half and vstore_half fault on an unaligned vector, so the bits go through an aligned one. */
INLINE T FN(read_halves)(global const half *at)
{
    VECTOR(ushort) bits = PASTE(vload, LANES)(0, (global const ushort *)at);
    return PASTE(vloada_half, LANES)(0, (const half *)&bits);
}

INLINE void FN(write_halves)(global half *at, T value)
{
    VECTOR(ushort) bits;
    PASTE(vstorea_half, LANES)(value, 0, (half *)&bits);
    PASTE(vstore, LANES)(bits, 0, (global ushort *)at);
}
#endif
#else
#define READ_ALIGNED(at) (*(global const T *)(at))
#define WRITE_ALIGNED(at, value) (*(global T *)(at) = (value))
#ifdef EVCL_CLANG_VECTORS
typedef T FN(unaligned) __attribute__((aligned(BITS / 8)));
#define READ_UNALIGNED(at) (*(global const FN(unaligned) *)(at))
#define WRITE_UNALIGNED(at, value) (*(global FN(unaligned) *)(at) = (value))
#else
#define READ_UNALIGNED(at) PASTE(vload, LANES)(0, at)
#define WRITE_UNALIGNED(at, value) PASTE(vstore, LANES)(value, 0, at)
#endif
#endif

#if IS_BOOL
#define LOADED(value) TO_BOOL((value) != (T)0)
#else
#define LOADED(value) (value)
#endif

INLINE T FN(load_contiguous)(global const STORED *at, index_t stride, int count)
{
    if (count < LANES)
        return FN(load_strided)(at, 1, count);
#if defined(EVCL_CLANG_VECTORS) && LANE_AXIS >= KEPT
    /* In a row reduction, the comparisons of max and argmax fill the window in which a CPU looks for loads. */
    __builtin_prefetch((const void *)((size_t)at + 512));
#endif
    return LOADED(READ_UNALIGNED(at));
}

INLINE T FN(load_aligned)(global const STORED *at, index_t stride, int count)
{
    if (count < LANES)
        return FN(load_strided)(at, 1, count);
    return LOADED(READ_ALIGNED(at));
}

INLINE void FN(store_contiguous)(global STORED *at, index_t stride, int count, T value)
{
    if (count < LANES)
        FN(store_strided)(at, 1, count, value);
    else
        WRITE_UNALIGNED(at, value);
}

INLINE void FN(store_aligned)(global STORED *at, index_t stride, int count, T value)
{
    if (count < LANES)
        FN(store_strided)(at, 1, count, value);
    else
        WRITE_ALIGNED(at, value);
}

/* Aligned, and past the caches, which saves a CPU from reading each line before it overwrites it. */
INLINE void FN(store_streaming)(global STORED *at, index_t stride, int count, T value)
{
#ifdef EVCL_CLANG_VECTORS
    if (count == LANES) {
#if IS_HALF
        VECTOR(ushort) bits;
        PASTE(vstorea_half, LANES)(value, 0, (half *)&bits);
        __builtin_nontemporal_store(bits, (global VECTOR(ushort) *)at);
#else
        __builtin_nontemporal_store(value, (global T *)at);
#endif
        return;
    }
#endif
    FN(store_aligned)(at, stride, count, value);
}

#undef READ_ALIGNED
#undef READ_UNALIGNED
#undef WRITE_ALIGNED
#undef WRITE_UNALIGNED
#undef LOADED

#endif
