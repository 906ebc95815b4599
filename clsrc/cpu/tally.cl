/* Counting on a CPU: each work-item takes `share` elements into its own row of counters, with no atomics. */

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    const binning_t binning = BINNING;
    global counter_t *row = counters + GROUP_ID * pitch;
    for (long bin = 0; bin < bins; bin++)
        row[bin] = 0;
    const long begin = GROUP_ID * share, end = LESSER(begin + share, count);
    for (long i = begin; i < end; i++) {
        long bin = bin_of(binning, ELEMENT(i));
        if (bin >= 0)
            row[bin] += WEIGHT(i);
    }
}
