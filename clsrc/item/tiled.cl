/* Template: loads from a tile's copy of a stream, which holds the elements' bits as they were in memory. */

#if IS_HALF
#define WORD ushort
#else
#define WORD UNSIGNED
#endif
#define WORDS VECTOR(WORD)

#if !IS_COMPLEX
typedef WORD FN(element);
#elif BITS == 32
typedef ulong FN(element);
#else
typedef ulong2 FN(element);
#endif

/* A type that may alias the elements, as the parts of a complex one do. */
typedef WORD __attribute__((may_alias)) FN(word);

/* Vector `which` of the words at `at`. Past `count` elements, it repeats the last. */
INLINE WORDS FN(load_words)(TILE_SPACE const FN(element) *at, int which, int count)
{
    const int parts = 1 + IS_COMPLEX;
    TILE_SPACE const FN(word) *words = (TILE_SPACE const FN(word) *)at;
#if defined(TILES_IN_BANKS) && !RUNS_ALIGNED && LANES >= 4 && (IS_HALF || BITS < 32)
    if (count == LANES) { /* which may read 4 bytes more; a copy has room for that */
        const int excess = (size_t)at & 3;
        typedef uint __attribute__((may_alias)) bank_t;
        TILE_SPACE const bank_t *banks = (TILE_SPACE const bank_t *)((TILE_SPACE const uchar *)at - excess);
        union {
            WORDS all;
            uint at[sizeof(WORDS) / 4];
        } joined;
        UNROLL for (int k = 0; k < sizeof(WORDS) / 4; k++)
            joined.at[k] = BYTES_FROM(banks[k], banks[k + 1], excess);
        return joined.all;
    }
#elif LANES > 1 && defined(EVCL_CLANG_VECTORS)
    typedef WORDS unaligned __attribute__((aligned(1)));
    const WORDS whole = *(const unaligned *)(words + which * LANES); /* a copy has room for that */
    if (count == LANES)
        return whole;
#if !IS_COMPLEX
    WORDS order;
    UNROLL for (int k = 0; k < LANES; k++)
        order[k] = k;
    return order < (WORD)count ? whole : (WORDS)words[count - 1];
#endif
#elif LANES > 1
    if (count == LANES)
        return RUNS_ALIGNED ? ((TILE_SPACE const WORDS *)words)[which] : PASTE(vload, LANES)(which, words);
#endif
    union {
        WORDS all;
        WORD at[LANES];
    } lanes;
    UNROLL for (int k = 0; k < LANES; k++) {
        int word = which * LANES + k;
        lanes.at[k] = words[LESSER(word / parts, count - 1) * parts + word % parts];
    }
    return lanes.all;
}

INLINE T FN(load_tiled)(TILE_SPACE const FN(element) *at, int count)
{
    WORDS bits = FN(load_words)(at, 0, count);
#if IS_COMPLEX
    VECTOR(SCALAR) low = AS(VECTOR(SCALAR), bits), high = AS(VECTOR(SCALAR), FN(load_words)(at, 1, count));
#if LANES > 1
    return FN(complex)((VECTOR(SCALAR))(low.even, high.even), (VECTOR(SCALAR))(low.odd, high.odd));
#else
    return FN(complex)(low, high);
#endif
#elif IS_HALF
    return FN(from_half_bits)(bits);
#elif IS_BOOL
    return TO_BOOL(bits != (T)0);
#else
    return AS(VECTOR(SCALAR), bits);
#endif
}

#undef WORD
#undef WORDS
