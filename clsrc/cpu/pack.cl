/* Moves the selected elements of each part to their places, on a CPU. */

#define RUN 16

#if POSITIONS
#define VALUE(i) (i)
#else
#define VALUE(i) x[i]
#endif

/* The first `count` distances between true elements from `first` on. The last may end in any later part. */
INLINE void measure(global long *distances, long count, global const uchar *mask, long first,
                    global const uint *part_counts, long share)
{
    while (!mask[first])
        first++;
    long i = first + 1;
    for (long done = 0; done < count - 1; i++) {
        distances[done] = i - first;
        first = mask[i] ? i : first;
        done += mask[i] != 0;
    }
    while (i % share && !mask[i])
        i++;
    while (!part_counts[i / share])
        i += share;
    while (!mask[i])
        i++;
    distances[count - 1] = i - first;
}

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    long part = GROUP_ID, i = part * share, end = LESSER(i + share, length), at = 0;
    for (long earlier = 0; earlier < part; earlier++)
        at += part_counts[earlier];

    /* Random flags would be mispredicted. So every element is stored, and the next overwrites one that is not
     * wanted. That stays within this part's places, because it stops at the last that is. */
    long full = LESSER(at + part_counts[part], capacity);
#if DISTANCES
    if (at < full)
        measure(distances + at, full - at, mask, i, part_counts, share);
#endif
    for (; at + RUN <= full && i + RUN <= end; i += RUN) {
        ulong2 flags = as_ulong2(FLAGS(load_contiguous)(mask + i, 1, RUN));
        if (flags.x | flags.y) {
            UNROLL for (int k = 0; k < RUN; k++) {
                out[at] = VALUE(i + k);
                at += mask[i + k] != 0;
            }
        }
    }
    for (; at < full && i < end; i++)
        if (mask[i])
            out[at++] = VALUE(i);
}
