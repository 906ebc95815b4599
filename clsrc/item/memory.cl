/* Template: loads and stores of a dtype that is not complex. `count` is how many lanes are in range. Loads
 * repeat the last of those in the others, which so hold nothing that the data does not. */

INLINE T1 FN(load_one)(global const STORED *at)
{
#if IS_BFLOAT
    return evcl_load_bfloat16(0, at);
#elif IS_HALF
    return vload_half(0, at);
#elif IS_BOOL
    return *at != 0; /* a reinterpreted byte may be anything */
#else
    return *at;
#endif
}

INLINE void FN(store_one)(global STORED *at, T1 value)
{
#if IS_BFLOAT
    evcl_store_bfloat16(value, 0, at);
#elif IS_HALF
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
    UNROLL for (int k = 0; k < LANES; k++) {
        global const STORED *lane = at + (k < count ? k : count - 1) * stride;
#if defined(EVCL_CLANG_VECTORS) && LANES > 1 && BITS >= 32 && !IS_HALF
        /* Else they become a gather instruction, which most processors take several times as long for. */
        lanes.at[k] = *(global const volatile STORED *)lane;
#else
        lanes.at[k] = FN(load_one)(lane);
#endif
    }
    return lanes.all;
}

INLINE void FN(store_strided)(global STORED *at, index_t stride, int count, T value)
{
    UNROLL for (int k = 0; k < LANES; k++)
        if (k < count)
            FN(store_one)(at + k * stride, FN(lane)(value, k));
}

#if LANES == 1 && IS_HALF

INLINE T FN(from_half_bits)(ushort bits)
{
    return IS_BFLOAT ? as_float((uint)bits << 16) : vload_half(0, (const half *)&bits);
}

INLINE ushort FN(to_half_bits)(T value)
{
    ushort bits = (ushort)(NEAREST_BFLOAT(value, as_uint(value)) >> 16);
    if (!IS_BFLOAT)
        vstore_half(value, 0, (half *)&bits);
    return bits;
}

#elif LANES > 1

/* Halves move as integers. PoCL's vload_half8 faults on an unaligned address, and NVIDIA's vstorea_half8 stores lane by
 * lane, at half of the bandwidth. */
#if IS_HALF
#define MOVED ushort
#define LOADED(bits) FN(from_half_bits)(bits)
#define TO_STORE(value) FN(to_half_bits)(value)

typedef union {
    VECTOR(ushort) all;
    ushort at[LANES];
} FN(half_bits);

INLINE T FN(from_half_bits)(VECTOR(ushort) bits)
{
#if IS_BFLOAT
    return AS(VECTOR(float), CONVERT(UINTS, bits) << 16);
#elif defined(__NV_CL_C_VERSION)
    const FN(half_bits) from = {bits};
    FN(lanes) to;
    UNROLL for (int k = 0; k < LANES; k++) {
        float lane;
        asm("cvt.f32.f16 %0, %1;" : "=f"(lane) : "h"(from.at[k]));
        to.at[k] = lane;
    }
    return to.all;
#else
    return PASTE(vloada_half, LANES)(0, (const half *)&bits);
#endif
}

INLINE VECTOR(ushort) FN(to_half_bits)(T value)
{
    FN(half_bits) to;
#if IS_BFLOAT
    to.all = CONVERT(VECTOR(ushort), NEAREST_BFLOAT(value, AS(UINTS, value)) >> 16);
#elif defined(__NV_CL_C_VERSION)
    UNROLL for (int k = 0; k < LANES; k++) {
        ushort lane;
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(lane) : "f"(FN(lane)(value, k)));
        to.at[k] = lane;
    }
#else
    PASTE(vstorea_half, LANES)(value, 0, (half *)&to.all);
#endif
    return to.all;
}
#else
#define MOVED SCALAR
#define TO_STORE(value) (value)
#if IS_BOOL
#define LOADED(value) TO_BOOL((value) != (T)0)
#else
#define LOADED(value) (value)
#endif
#endif

#define READ_ALIGNED(at) (*(global const VECTOR(MOVED) *)(at))
#if defined(__NV_CL_C_VERSION) && BITS * LANES == (IS_HALF ? 256 : 128) && (IS_HALF || BITS < 32)
#define WRITE_ALIGNED(at, value) FN(write_words)((global uint4 *)(at), as_uint4(TO_STORE(value)))

/* NVIDIA would store four lanes at a time. The moves keep it from seeing that the words hold narrower ones. */
INLINE void FN(write_words)(global uint4 *at, uint4 words)
{
    uint a, b, c, d;
    asm("mov.b32 %0, %1;" : "=r"(a) : "r"(words.x));
    asm("mov.b32 %0, %1;" : "=r"(b) : "r"(words.y));
    asm("mov.b32 %0, %1;" : "=r"(c) : "r"(words.z));
    asm("mov.b32 %0, %1;" : "=r"(d) : "r"(words.w));
    *at = (uint4)(a, b, c, d);
}
#else
#define WRITE_ALIGNED(at, value) (*(global VECTOR(MOVED) *)(at) = TO_STORE(value))
#endif
#ifdef EVCL_CLANG_VECTORS
typedef VECTOR(MOVED) FN(unaligned) __attribute__((aligned(sizeof(MOVED))));
#define READ_UNALIGNED(at) (*(global const FN(unaligned) *)(at))
#define WRITE_UNALIGNED(at, value) (*(global FN(unaligned) *)(at) = TO_STORE(value))
#else
#if defined(__NV_CL_C_VERSION) && LANES >= 4 && (IS_HALF || BITS < 32)
#define READ_UNALIGNED(at) FN(read_words)((global const uchar *)(at))

/* NVIDIA would load lane by lane. Each of these words holds a byte of the vector, and so lies in its allocation. */
INLINE VECTOR(MOVED) FN(read_words)(global const uchar *at)
{
    typedef uint __attribute__((may_alias)) word_t;
    const int count = sizeof(VECTOR(MOVED)) / 4, excess = (size_t)at & 3;
    global const word_t *words = (global const word_t *)(at - excess);
    union {
        VECTOR(MOVED) all;
        uint at[sizeof(VECTOR(MOVED)) / 4];
    } joined;
    UNROLL for (int k = 0; k < count; k++)
        joined.at[k] = BYTES_FROM(words[k], words[k + (k + 1 < count || excess)], excess);
    return joined.all;
}
#else
#define READ_UNALIGNED(at) PASTE(vload, LANES)(0, (global const MOVED *)(at))
#endif
#define WRITE_UNALIGNED(at, value) PASTE(vstore, LANES)(TO_STORE(value), 0, (global MOVED *)(at))
#endif

/* AVX-512 moves a short vector under a mask, and touches no memory past it. */
#if defined(EVCL_CLANG_VECTORS) && defined(__AVX512BW__) && defined(__AVX512VL__)
#if __has_builtin(__builtin_ia32_loaddquqi512_mask) && __has_builtin(__builtin_ia32_storedquqi512_mask)
#if LANES * BITS == 128 << IS_HALF
#define MASKED(verb) __builtin_ia32_##verb##dquqi128_mask
#elif LANES * BITS == 256 << IS_HALF
#define MASKED(verb) __builtin_ia32_##verb##dquqi256_mask
#elif LANES * BITS == 512 << IS_HALF
#define MASKED(verb) __builtin_ia32_##verb##dquqi512_mask
#endif
#endif
#endif

#ifdef MASKED
typedef char FN(bytes) __attribute__((vector_size(sizeof(VECTOR(MOVED)))));
#define BYTE_MASK(count) ((count) > 0 ? (1UL << (count) * sizeof(MOVED)) - 1 : 0)
#endif

INLINE T FN(load_short)(global const STORED *at, int count)
{
#ifdef MASKED
    const VECTOR(MOVED) last = ((global const MOVED *)at)[count - 1];
    const FN(bytes) bytes = MASKED(load)((void *)(size_t)at, __builtin_astype(last, FN(bytes)), BYTE_MASK(count));
    return LOADED(__builtin_astype(bytes, VECTOR(MOVED)));
#else
    return FN(load_strided)(at, 1, count);
#endif
}

INLINE void FN(store_short)(global STORED *at, int count, T value)
{
#ifdef MASKED
    MASKED(store)((void *)(size_t)at, __builtin_astype(TO_STORE(value), FN(bytes)), BYTE_MASK(count));
#else
    FN(store_strided)(at, 1, count, value);
#endif
}

INLINE T FN(load_contiguous)(global const STORED *at, index_t stride, int count)
{
    if (count < LANES)
        return FN(load_short)(at, count);
#if defined(EVCL_CLANG_VECTORS) && LANE_AXIS >= KEPT
    /* In a row reduction, the comparisons of max and argmax fill the window in which a CPU looks for loads. */
    ASK_NEAR(at, 1024);
#elif defined(EVCL_CLANG_VECTORS) && (defined(FLAT) ? FLAT : defined(LEADING_STREAM))
    ASK_NEAR(at, 2048); /* a map that is too large for the caches, or takes turns with the copying of tiles */
#endif
    return LOADED(READ_UNALIGNED(at));
}

INLINE T FN(load_aligned)(global const STORED *at, index_t stride, int count)
{
    if (count < LANES)
        return FN(load_short)(at, count);
    return LOADED(READ_ALIGNED(at));
}

INLINE void FN(store_contiguous)(global STORED *at, index_t stride, int count, T value)
{
    if (count < LANES)
        FN(store_short)(at, count, value);
    else
        WRITE_UNALIGNED(at, value);
}

INLINE void FN(store_aligned)(global STORED *at, index_t stride, int count, T value)
{
    if (count < LANES)
        FN(store_short)(at, count, value);
    else
        WRITE_ALIGNED(at, value);
}

/* Aligned, and past the caches, which saves a CPU from reading each line before it overwrites it. */
INLINE void FN(store_streaming)(global STORED *at, index_t stride, int count, T value)
{
#ifdef EVCL_CLANG_VECTORS
    if (count == LANES) {
        __builtin_nontemporal_store(TO_STORE(value), (global VECTOR(MOVED) *)at);
        return;
    }
#endif
    FN(store_aligned)(at, stride, count, value);
}

#undef READ_ALIGNED
#undef READ_UNALIGNED
#undef WRITE_ALIGNED
#undef WRITE_UNALIGNED
#undef MASKED
#undef BYTE_MASK
#undef MOVED
#undef LOADED
#undef TO_STORE

#endif
