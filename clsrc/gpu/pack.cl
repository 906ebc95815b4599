/* Moves the selected elements of each part to their places, on a GPU. For each tile a group lists them in local
 * memory, and then takes turns over the list, so that neighbours store to neighbouring memory. */

#define LINE 32 /* elements; turns start at a multiple of this in the output */
#define LOADS 9 /* in flight; enough for a tile of which half is kept */

KERNEL void evcl_kernel(PARAMETERS)
{
    local uint sums[GROUP];
    local ushort listed[TILE];
    BEGIN_ROUTINE
    uint id = get_local_id(0), before = 0;
    long start = GROUP_ID * share, end = LESSER(start + share, length);
    for (long earlier = id; earlier < GROUP_ID; earlier += GROUP)
        before += part_counts[earlier];
    sum_through(sums, before);
    long at = sums[GROUP - 1];
    uint next_flags = start + id * RUN < end ? bits[(ulong)start / RUN + id] : 0;
    for (long tile = start; tile < end; tile += TILE) {
        uint flags = next_flags;
        next_flags = tile + TILE + id * RUN < end ? bits[(ulong)tile / RUN + GROUP + id] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        uint place = sum_through(sums, popcount(flags)) - popcount(flags);
        uint kept = clamp(capacity - at, 0L, (long)sums[GROUP - 1]);
        UNROLL for (uint k = 0; k < RUN; k++)
            if (flags >> k & 1)
                listed[place++] = id * RUN + k;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int first = (int)id - (int)(at & (LINE - 1)); first < (int)kept; first += LOADS * GROUP) {
            ELEMENT_t elements[LOADS];
            UNROLL for (uint k = 0, turn = first; k < LOADS; k++, turn += GROUP)
                if (turn < kept)
#if POSITIONS
                    elements[k] = tile + listed[turn];
#else
                    elements[k] = (x + tile)[listed[turn]];
#endif
            UNROLL for (uint k = 0, turn = first; k < LOADS; k++, turn += GROUP)
                if (turn < kept)
                    (out + at)[turn] = elements[k];
        }
        at += kept;
    }
}
