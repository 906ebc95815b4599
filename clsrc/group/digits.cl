/* Steps that a work-group takes together on the digits of a radix sort. */

#define ITEM ((uint)get_local_id(0))
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)

/* A warp is a run of work-items that rank their keys together. Where it is a sub-group, it needs no barrier of the whole
 * group. */
#define NATIVE_WARPS (SUB_GROUP > 1)
#define WARPS (GROUP / WARP)
#define LANE (ITEM % WARP)

#if NATIVE_WARPS
#define WARP SUB_GROUP
#define SYNC_WARP() SYNC_SUB_GROUP()
#else
#define WARP LESSER(GROUP, 32)
#define SYNC_WARP() SYNC()
typedef uint lane_mask_t;
#endif

/* Each warp counts its own keys of a tile, so narrow ones take narrow counts. */
#define NARROW_WARPS (NATIVE_WARPS && WARP < 32)
#if NARROW_WARPS
typedef ushort warp_count_t;
#else
typedef uint warp_count_t;
#endif

#define CLEAR_DIGITS(table, first, step)                    \
    for (uint digit = first; digit < DIGITS; digit += step) \
    (table)[digit] = 0

INLINE void count_own_keys(local uint *counts, global const KEY_t *keys, uint size, digit_place place, uint item)
{
    enum { BATCH = 16 }; /* loads in flight */
    uint done = 0;
    for (; done + BATCH * GROUP <= size; done += BATCH * GROUP) {
        global const KEY_t *own = keys + done + item;
        KEY_t batch[BATCH];
        UNROLL_ON_GPU for (int i = 0; i < BATCH; i++)
            batch[i] = own[i * GROUP];
        UNROLL_ON_GPU for (int i = 0; i < BATCH; i++)
            atomic_inc(&counts[digit_of(batch[i], place)]);
    }
    for (uint i = done + item; i < size; i += GROUP)
        atomic_inc(&counts[digit_of(keys[i], place)]);
}

INLINE void count_digits(local uint *counts, global const KEY_t *keys, uint size, digit_place place)
{
    CLEAR_DIGITS(counts, ITEM, GROUP);
    SYNC();
    count_own_keys(counts, keys, size, place, ITEM);
    SYNC();
}

/* The sum of the first `count` of at most `most` terms. */
INLINE OFFSET_t sum_of_first(local const OFFSET_t *terms, uint count, uint most)
{
    OFFSET_t sum = 0;
    UNROLL_ON_GPU for (uint i = 0; i < most; i++)
        sum += i < count ? terms[i] : 0;
    return sum;
}

/* The sum of `own` over the work-items before this one. `sums` has WARPS + GROUP entries, and a barrier must
 * come between two calls. */
INLINE OFFSET_t sum_before(OFFSET_t own, local OFFSET_t *sums)
{
#if NATIVE_WARPS && OFFSET_BYTES == 4
    const uint before = sum_through_lane(own) - own;
#else
    sums[WARPS + ITEM] = own;
    SYNC_WARP();
    const OFFSET_t before = sum_of_first(sums + WARPS + ITEM - LANE, LANE, WARP - 1);
#endif
    if (LANE == WARP - 1)
        sums[ITEM / WARP] = before + own;
    SYNC();
    return before + sum_of_first(sums, ITEM / WARP, WARPS - 1);
}

#if NATIVE_WARPS
/* A bit for each lane of the warp that has the same digit. */
INLINE lane_mask_t find_peers(uint digit, local uint *masks)
{
    lane_mask_t peers = ALL_LANES;
    UNROLL_ON_GPU for (int bit = 0; bit < DIGIT_BITS; bit++)
        peers &= lanes_alike(digit, bit);
    return peers;
}
#define USES_MASKS 0
#else
INLINE uint find_peers(uint digit, local uint *masks)
{
    atomic_or(&masks[digit], 1u << LANE);
    SYNC_WARP();
    return masks[digit];
}
#define USES_MASKS 1
#endif

/* How often the warp has met this digit before, in earlier calls and in lower lanes. `counts` and `masks`
 * are the warp's own, and start as zeros. */
INLINE uint rank_in_warp(uint digit, local warp_count_t *counts, local uint *masks)
{
    const lane_mask_t peers = find_peers(digit, masks);
    const uint rank = counts[digit] + (uint)popcount(peers & (((lane_mask_t)1 << LANE) - 1));
    SYNC_WARP();
    if (peers >> LANE == 1) {
        counts[digit] = rank + 1;
        if (USES_MASKS)
            masks[digit] = 0;
    }
    SYNC_WARP();
    return rank;
}
