/* The kernel before a product, as rows.cl describes it. A work-item takes a share, and BLOCK columns of x. */

/* The first row that does not end before the position. */
INLINE long row_at(csr_t a, long position)
{
    long low = 0, high = a.rows;
    while (low < high) {
        const long middle = low + (high - low) / 2;
        if (ends_before(a, middle, position))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    const csr_t a = {indices, indptr, sizeof *indptr == 8, rows, columns, capacity, faults};
    const long item = GROUP_ID * GROUP + get_local_id(0), stride = IS_VECTOR ? 1 : width;
    const long blocks = (stride + BLOCK - 1) / BLOCK, share = item / blocks, column = item % blocks * BLOCK;
    const long start = share * length, stop = start + length;
    if (start > rows + capacity)
        return;
    const long first_row = row_at(a, start), last_row = clamp(row_at(a, stop), first_row, first_row + length);
    int is_long = 0;
    for (long row = first_row; row < min(last_row + 1, rows); row++)
        is_long |= indptr[row + 1] - indptr[row] > longest;
    for (long granule = start >> GRANULE_BITS; !column && granule < stop >> GRANULE_BITS; granule++)
        shares[granule] = 2 * share + is_long;
    if (!is_long)
        return;

    const int count = LESSER(stride - column, BLOCK);
    long begin = entry_from(a, start, first_row);
    const long limit = clamp(entry_from(a, stop, last_row), begin, begin + length);
    for (long row = first_row; row <= last_row; row++) {
        /* As a step, since Intel's compiler crashes on a loop's variable that is clamped by its own last value. */
        const long room = limit - begin;
        const long end = begin + (row < last_row ? clamp((long)((ulong)row_start(a, row + 1) - begin), 0L, room) : room);
        VALUE(store_some)((row < last_row ? sums + row * stride : tails + share * stride) + column, count,
                          VALUE(sum_entries)(a, data, begin, end, x + column, stride, count));
        begin = end;
    }
}
