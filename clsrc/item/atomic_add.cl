/* Template: adding to an element that other work-items add to as well. Only the final sum means anything.
 *
 * None of these retries a plain compare-and-swap: with all of a GPU's work-items on one element, each round
 * of those would let just one through. */

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

#if IS_HALF || BITS < 32

/* Atomics are of whole words. These leave the other elements of the word as they are. */
#define WORD_OF(at) ((global uint *)((global uchar *)(at) - ((size_t)(at) & 3)))
#define SHIFT_OF(at) (8 * (uint)((size_t)(at) & 3))

INLINE void FN(add_global)(global STORED *at, T value)
{
    global uint *word = WORD_OF(at);
    uint shift = SHIFT_OF(at), mask = (IS_HALF || BITS == 16 ? 0xffffU : 0xffU) << shift;
#if IS_BOOL
    if (value)
        atomic_or(word, 1U << shift);
#elif IS_HALF
    /* Takes the element out, and puts the sum back once nobody else has filled its place. */
    for (;;) {
        uint taken = atomic_and(word, ~mask), emptied = taken & ~mask;
        ushort bits = FN(to_half_bits)(value + FN(from_half_bits)(taken >> shift));
        if (atomic_cmpxchg(word, emptied, emptied | (uint)bits << shift) == emptied)
            return;
        value = FN(from_half_bits)(bits);
    }
#else
    /* Exclusive or adds without carrying, and the carries are then added in turn. */
    for (uint rest = (uint)value << shift & mask; rest;)
        rest = (atomic_xor(word, rest) & rest) << 1 & mask;
#endif
}

#undef WORD_OF
#undef SHIFT_OF

#else

#if IS_FLOAT || IS_COMPLEX
#if BITS == 32
#define EXCHANGE atomic_xchg
#else
#define EXCHANGE atom_xchg
#endif
/* Swaps the element for -0, which is neutral, and then swaps the sum in. Whatever comes out was left by
 * another work-item, and is carried on. So one finishes for each that has emptied the element just before. */
#define DEFINE_ADD(name, space)                                                  \
    INLINE void INSTANCE(name##_)(space SCALAR *at, SCALAR value)                \
    {                                                                            \
        const UNSIGNED nothing = (UNSIGNED)1 << (BITS - 1);                      \
        for (UNSIGNED rest = AS(UNSIGNED, value); rest != nothing;) {            \
            UNSIGNED taken = EXCHANGE((space UNSIGNED *)at, nothing);            \
            SCALAR sum = AS(SCALAR, taken) + AS(SCALAR, rest);                   \
            rest = EXCHANGE((space UNSIGNED *)at, AS(UNSIGNED, sum));            \
        }                                                                        \
    }
#elif BITS == 32 || defined(cl_khr_int64_base_atomics)
#if BITS == 32
#define ADD atomic_add
#else
#define ADD atom_add
#endif
#define DEFINE_ADD(name, space)                                   \
    INLINE void INSTANCE(name##_)(space SCALAR *at, SCALAR value) \
    {                                                             \
        ADD(at, value);                                           \
    }
#else
/* Whoever makes the low word overflow carries into the high one. */
#define DEFINE_ADD(name, space)                                                             \
    INLINE void INSTANCE(name##_)(space SCALAR *at, SCALAR value)                           \
    {                                                                                       \
        uint low = (uint)value;                                                             \
        uint high = (uint)((ulong)value >> 32) + (atomic_add((space uint *)at, low) > ~low); \
        if (high)                                                                           \
            atomic_add((space uint *)at + 1, high);                                         \
    }
#endif

DEFINE_ADD(add_local, local)

#if defined(__NV_CL_C_VERSION) && (IS_FLOAT || IS_COMPLEX) && BITS == 32
DEFINE_ADD(add_by_exchange, global)

/* NVIDIA's own addition flushes subnormals. Beside a value this large, one that goes in would be rounded away, and
 * none can come out. */
INLINE void FN(add_global)(global float *at, float value)
{
    if (fabs(value) < 0x1p-100f)
        FN(add_by_exchange)(at, value);
    else
        asm volatile("red.global.add.f32 [%0], %1;" : : "l"(at), "f"(value) : "memory");
}
#else
DEFINE_ADD(add_global, global)
#endif

#undef DEFINE_ADD
#undef EXCHANGE
#undef ADD

#endif

INLINE void FN(add_if)(const T *value, global STORED *array, const long *offset, const uchar *valid)
{
    if (!*valid)
        return;
#if IS_COMPLEX
    FN(add_global)((global SCALAR *)(array + *offset), value->re);
    FN(add_global)((global SCALAR *)(array + *offset) + 1, value->im);
#else
    FN(add_global)(array + *offset, *value);
#endif
}
