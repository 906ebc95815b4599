/* Counting on a GPU: each work-group takes `share` elements. If the bins fit in local memory it counts there,
 * in 2^copy_bits interleaved copies so that neighbours do not collide, and then writes its own row of counters.
 * Otherwise copy_bits is negative, and they share `rows` rows that start as zeros. */

#define IN_FLIGHT 8

KERNEL void evcl_kernel(PARAMETERS)
{
    local counter_t near[LOCAL_COUNTERS];
    BEGIN_ROUTINE
    const binning_t binning = BINNING;
    const int item = get_local_id(0), copies = copy_bits < 0 ? 0 : 1 << copy_bits;
    for (int i = item; i < bins * copies; i += GROUP)
        near[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    global counter_t *shared_row = counters + (uint)GROUP_ID % (uint)rows * pitch;
    const long begin = GROUP_ID * share, end = LESSER(begin + share, count);
    for (long first = begin + item; first < end; first += IN_FLIGHT * GROUP) {
        element_t elements[IN_FLIGHT];
        counter_t amounts[IN_FLIGHT];
        UNROLL for (int k = 0; k < IN_FLIGHT; k++) {
            long i = LESSER(first + k * GROUP, end - 1);
            elements[k] = ELEMENT(i);
            amounts[k] = WEIGHT(i);
        }
        UNROLL for (int k = 0; k < IN_FLIGHT; k++) {
            long bin = first + k * GROUP < end ? bin_of(binning, elements[k]) : -1;
            if (bin >= 0 && copies)
                counter(add_local)(near + (int)bin * copies + (item & (copies - 1)), amounts[k]);
            else if (bin >= 0)
                counter(add_global)(shared_row + bin, amounts[k]);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int bin = item; copies && bin < bins; bin += GROUP) {
        counter_t sum = 0;
        for (int copy = 0; copy < copies; copy++)
            sum += near[bin * copies + ((copy + item) & (copies - 1))];
        counters[GROUP_ID * pitch + bin] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* without it, PoCL 3.1 takes every work-item into that loop with the first */
}
