/* Moves the selected elements of each part to their places, on a CPU. */

#define RUN 16

#if POSITIONS
#define VALUE(i) (i)
#else
#define VALUE(i) x[i]
#endif

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    long part = GROUP_ID, i = part * share, end = LESSER(i + share, length), at = 0;
    for (long earlier = 0; earlier < part; earlier++)
        at += part_counts[earlier];

    /* Random flags would be mispredicted. So every element is stored, and the next overwrites one that is not
     * wanted. That stays within this part's places, because it stops at the last that is. */
    long full = LESSER(at + part_counts[part], capacity);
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
