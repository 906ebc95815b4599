/* Counts the true elements in each part of a dense mask, on a CPU. */

#define RUN 16

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    long i = GROUP_ID * share, end = LESSER(i + share, length), total = 0;
    while (end - i >= RUN) {
        uchar16 counts = 0;
        for (long stop = LESSER(i + UCHAR_MAX * RUN, end - RUN + 1); i < stop; i += RUN)
            counts += FLAGS(load_contiguous)(mask + i, 1, RUN);
        UNROLL for (int k = 0; k < RUN; k++)
            total += FLAGS(lane)(counts, k);
    }
    for (; i < end; i++)
        total += mask[i] != 0;
    part_counts[GROUP_ID] = total;
}
