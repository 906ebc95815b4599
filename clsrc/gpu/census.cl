/* Counts the true elements in each part of a dense mask, on a GPU. It also keeps the flags as bits, which are
 * quicker to read again. With CHANGES there is no mask: it is true at both ends of a vector of integer keys, and
 * between those that differ. */

#if CHANGES
/* The flags of the run from `first`, with none past `left`. */
INLINE uint find_changes(global const KEY_t *keys, long first, long left, long key_count)
{
    uint flags = 0;
    keys += first;
    if (first && key_count - first >= RUN && (size_t)keys % sizeof(uint4) == 0) {
        union {
            uint4 words[sizeof(KEY_t)];
            KEY_t keys[RUN];
        } run;
        UNROLL for (int k = 0; k < sizeof(KEY_t); k++)
            run.words[k] = ((global const uint4 *)keys)[k];
        UNROLL for (int k = 0; k < RUN; k++)
            flags |= (run.keys[k] != (k ? run.keys[k - 1] : keys[-1])) << k;
        return flags;
    }
    for (int k = 0; k < LESSER(left, RUN); k++)
        flags |= (first + k == 0 || first + k == key_count || keys[k] != keys[k - 1]) << k;
    return flags;
}
#else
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
#endif

KERNEL void evcl_kernel(PARAMETERS)
{
    local uint sums[GROUP];
    BEGIN_ROUTINE
    uint id = get_local_id(0), own = 0;
    long start = GROUP_ID * share, end = LESSER(start + share, length);
    for (long i = start + id * RUN; i < end; i += TILE) {
#if CHANGES
        uint flags = find_changes(keys, i, end - i, length - 1);
#else
        uint flags = load_flags(mask + i, end - i);
#endif
        bits[(ulong)i / RUN] = flags;
        own += popcount(flags);
    }
    own = sum_through(sums, own);
    if (id == GROUP - 1)
        part_counts[GROUP_ID] = own;
}
