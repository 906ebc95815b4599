/* Moves the selected elements of each part to their places, on a GPU. For each tile a group lists them in local
 * memory, and then takes turns over the list, so that neighbours store to neighbouring memory. */

#define LINE 32 /* elements; turns start at a multiple of this in the output */
#define LOADS (DISTANCES ? 8 : 9) /* in flight; 9 are enough for a tile of which half is kept */

/* Padded, so that work-items with full runs write to different banks. */
#define LISTED(place) listed[(place) + (place) / 64 * 2]

/* The position of the first true element after this group's part, if there is one. */
INLINE uint find_next(global const uint *part_counts, global const ushort *bits, long length, long share,
                      local uint *found)
{
    const uint id = get_local_id(0), parts = (length + share - 1) / share, runs = (length + RUN - 1) / RUN;
    if (id == 0)
        found[0] = found[1] = UINT_MAX;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint part = GROUP_ID + 1 + id;
    while (part < parts && !part_counts[part])
        part += GROUP;
    atomic_min(&found[0], part);
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint first = found[0] * (share / RUN), end = min(first + (uint)(share / RUN), runs);
    uint run = first + id;
    while (run < end && !bits[run])
        run += GROUP;
    if (run < end)
        atomic_min(&found[1], run * RUN + popcount((bits[run] - 1U) & ~(uint)bits[run]));
    barrier(CLK_LOCAL_MEM_FENCE);
    return found[1];
}

KERNEL void evcl_kernel(PARAMETERS)
{
    local uint sums[GROUP];
    local ushort listed[TILE + TILE / 32];
    BEGIN_ROUTINE
    uint id = get_local_id(0), before = 0;
    long start = GROUP_ID * share, end = LESSER(start + share, length);
    for (long earlier = id; earlier < GROUP_ID; earlier += GROUP)
        before += part_counts[earlier];
    sum_through(sums, before);
    long at = sums[GROUP - 1];
#if DISTANCES
    /* The distance from a tile's last element waits for the next tile that has any. */
    local uint found[2];
    const long after = find_next(part_counts, bits, length, share, found);
    long waiting = -1;
#endif
    uint next_flags = start + id * RUN < end ? bits[(ulong)start / RUN + id] : 0;
    for (long tile = start; tile < end; tile += TILE) {
        uint flags = next_flags;
        next_flags = tile + TILE + id * RUN < end ? bits[(ulong)tile / RUN + GROUP + id] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        uint place = sum_through(sums, popcount(flags)) - popcount(flags);
        uint marked = sums[GROUP - 1], kept = clamp(capacity - at, 0L, (long)marked);
        UNROLL for (uint k = 0; k < RUN; k++)
            if (flags >> k & 1) {
                LISTED(place) = id * RUN + k;
                place++;
            }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int first = (int)id - (int)(at & (LINE - 1)); first < (int)kept; first += LOADS * GROUP) {
            ELEMENT_t elements[LOADS];
            UNROLL for (uint k = 0, turn = first; k < LOADS; k++, turn += GROUP)
                if (turn < kept)
#if POSITIONS
                    elements[k] = tile + LISTED(turn);
#else
                    elements[k] = (x + tile)[LISTED(turn)];
#endif
#if DISTANCES
            UNROLL for (uint k = 0, turn = first; k < LOADS; k++, turn += GROUP)
                if (turn < kept && turn + 1 < marked)
                    (distances + at)[turn] = LISTED(turn + 1) - LISTED(turn);
#endif
            UNROLL for (uint k = 0, turn = first; k < LOADS; k++, turn += GROUP)
                if (turn < kept)
                    (out + at)[turn] = elements[k];
        }
#if DISTANCES
        if (id == 0 && marked) {
            if (waiting >= 0)
                distances[at - 1] = tile + listed[0] - waiting;
            waiting = kept == marked ? tile + LISTED(kept - 1) : -1;
        }
#endif
        at += kept;
    }
#if DISTANCES
    if (waiting >= 0)
        distances[at - 1] = after - waiting;
#endif
}
