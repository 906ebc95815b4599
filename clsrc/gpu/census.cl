/* Counts the true elements in each part of a dense mask, on a GPU. It also keeps the flags as bits, which are
 * quicker to read again. */

/* One bit for each of four bytes that is not zero. */
INLINE uint nonzero_bytes(uint bytes)
{
    uint high_bits = (((bytes & 0x7f7f7f7f) + 0x7f7f7f7f) | bytes) & 0x80808080;
    return high_bits * 0x00204081 >> 28;
}

/* The flags of a run, with none past `left`. */
INLINE uint load_flags(global const uchar *mask, long left)
{
    if (left >= RUN && (size_t)mask % RUN == 0) {
        uint4 bytes = *(global const uint4 *)mask;
        return nonzero_bytes(bytes.x) | nonzero_bytes(bytes.y) << 4 | nonzero_bytes(bytes.z) << 8 |
               nonzero_bytes(bytes.w) << 12;
    }
    uint flags = 0;
    for (int k = 0; k < LESSER(left, RUN); k++)
        flags |= (mask[k] != 0) << k;
    return flags;
}

KERNEL void evcl_kernel(PARAMETERS)
{
    local uint sums[GROUP];
    BEGIN_ROUTINE
    uint id = get_local_id(0), own = 0;
    long start = GROUP_ID * share, end = LESSER(start + share, length);
    for (long i = start + id * RUN; i < end; i += TILE) {
        uint flags = load_flags(mask + i, end - i);
        bits[(ulong)i / RUN] = flags;
        own += popcount(flags);
    }
    own = sum_through(sums, own);
    if (id == GROUP - 1)
        part_counts[GROUP_ID] = own;
}
