/* Between the library's vectors and what local memory holds. */

#if PLANES == 1
typedef int extremes_t; /* only split.cl has a use for them */
#endif

#if !ASYNC
/* WIDTH factors on their way into a tile: as cells, unless they are yet to be split. */
#if PLANES > 1
typedef float4 all_held_t;
typedef union {
    float4 all;
    float at[WIDTH];
} held_t;
#else
typedef cells_t all_held_t;
typedef chunk_t held_t;
#endif

/* Zeroes the others. */
INLINE void keep_first(held_t *chunk, int count)
{
#if PLANES == 1 && CELL_BYTES < 4
    const int4 bits = clamp(count * CELL_BYTES - (int4)(0, 4, 8, 12), 0, 4) * 8;
    chunk->all &= bits == 32 ? (uint4)UINT_MAX : ((uint4)1 << as_uint4(bits)) - 1;
#else
    UNROLL for (int k = 0; k < WIDTH; k++)
        chunk->at[k] = k < count ? chunk->at[k] : 0;
#endif
}

INLINE all_held_t to_held(factor_t factors)
{
#if PLANES > 1
    return factors;
#elif COMPLEX_SUMS
    return (cells_t)(factors.re.x, factors.im.x, factors.re.y, factors.im.y);
#elif CELL_BYTES == 1
    return as_uint4(factors);
#elif CELL_BYTES == 2
    return as_uint4(FACTOR(to_half_bits)(factors));
#else
    return factors;
#endif
}
#endif

INLINE void store_pair(local any_total_t *at, total_t first, total_t second)
{
#if !COMPLEX_SUMS
    typedef PASTE(SUM_PART, 2) pair_t;
    MAY_ALIAS(pair_t);
    LOCAL_AS(pair_t, at) = (pair_t)(first, second);
#endif
}

INLINE sum_t load_sums(local const any_total_t *at)
{
#if COMPLEX_SUMS
    return SUM(complex)((SUM_PARTS)(at[0].x, at[1].x), (SUM_PARTS)(at[0].y, at[1].y));
#else
    MAY_ALIAS(sum_t);
    return LOCAL_AS(sum_t, at);
#endif
}

INLINE single_sum_t load_single_sum(local const any_total_t *at)
{
#if COMPLEX_SUMS
    const single_sum_t sum = {at->x, at->y};
    return sum;
#else
    return *at;
#endif
}
