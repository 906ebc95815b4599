/* The kernel before a product with a vector, as rows.cl describes it. A work-group takes a share.
 *
 * It goes through the entries in tiles, whatever their rows, so that loads are coalesced and every work-item has
 * as many. Their products meet in local memory, where a work-item for each row adds them up. */

#define TILE (GROUP * DEPTH)
#define RUN 16 /* products that are summed ahead, for the rows that span them */
#define RUNS ((TILE + RUN - 1) / RUN)
#define PLACE(k) ((k) + (k) / RUN) /* so that runs start in different banks */

INLINE VALUE_t sum_products(local const VALUE_t *products, local const VALUE_t *runs, int begin, int end)
{
    const int head_end = min((begin + RUN - 1) / RUN * RUN, end), tail = max(end / RUN * RUN, head_end);
    VALUE_t sum = VALUE(zero)();
    for (int k = begin; k < head_end; k++)
        sum = VALUE(add)(sum, products[PLACE(k)]);
    for (int run = head_end / RUN; run < tail / RUN; run++)
        sum = VALUE(add)(sum, runs[run]);
    for (int k = tail; k < end; k++)
        sum = VALUE(add)(sum, products[PLACE(k)]);
    return sum;
}

KERNEL void evcl_kernel(PARAMETERS)
{
    local VALUE_t products[PLACE(TILE)], runs[RUNS], open_sum;
    local long bounds[2], open_row;
    local int is_long;
    BEGIN_ROUTINE
    const csr_t a = {indices, indptr, sizeof *indptr == 8, rows, columns, capacity, faults};
    const int item = get_local_id(0);
    const long start = GROUP_ID * length, stop = start + length;
    if (!item) {
        bounds[0] = bounds[1] = is_long = 0;
        open_sum = VALUE(zero)();
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    /* Finds the first rows that do not end before `start` and `stop`. Each step narrows them down by PROBES. */
    for (long step = first_step; step > 0; step /= PROBES) {
        const long low[2] = {bounds[0], bounds[1]};
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int probe = item; probe < PROBES; probe += GROUP)
            UNROLL for (int side = 0; side < 2; side++) {
                const long row = low[side] + probe * step, position = side ? stop : start;
                if (ends_before(a, row + step - 1, position) < (probe && ends_before(a, row - 1, position)))
                    bounds[side] = row;
            }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    const long first_row = bounds[0], last_row = clamp(bounds[1], first_row, first_row + length);
    const int own_rows = min(last_row + 1, rows) - first_row;
    int found = 0;
    _Pragma("unroll 4") for (int row = item; row < own_rows; row += GROUP)
        found |= indptr[first_row + row + 1] - indptr[first_row + row] > longest;
    if (found)
        atomic_or(&is_long, 1);
    if (!item)
        open_row = first_row;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (long granule = (start >> GRANULE_BITS) + item; granule < stop >> GRANULE_BITS; granule += GROUP)
        shares[granule] = 2 * GROUP_ID + is_long;

    const long first = entry_from(a, start, first_row);
    const long limit = clamp(entry_from(a, stop, last_row), first, first + length);
    const int tiles = is_long ? max((int)(limit - first + TILE - 1) / TILE, 1) : 0;
    ulong highest = 0;
    for (int tile = 0; tile < tiles; tile++) {
        const long base = first + (long)tile * TILE, carried_row = open_row;
        const int size = min(limit - base, (long)TILE);
        const VALUE_t carried = open_sum;
        long row = carried_row + item, at[DEPTH];
        long begin = row_start(a, min(row, rows)), end = row_start(a, min(row + 1, rows));
        /* Past the tile's end a work-item repeats the last entry, so that no load waits for a branch. */
        if (size > 0) {
            VALUE_t values[DEPTH], factors[DEPTH];
            UNROLL for (int i = 0; i < DEPTH; i++) {
                const long k = base + min(i * GROUP + item, size - 1);
                at[i] = column_of(a, k, &highest);
                values[i] = VALUE(load_some)(data + k, 1);
            }
            UNROLL for (int i = 0; i < DEPTH; i++)
                factors[i] = VALUE(load_some)(x + at[i], 1);
            UNROLL for (int i = 0; i < DEPTH; i++)
                products[PLACE(i * GROUP + item)] = VALUE(multiply)(values[i], factors[i]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int run = item; run < size / RUN; run += GROUP) {
            VALUE_t sum = products[PLACE(run * RUN)];
            UNROLL for (int k = 1; k < RUN; k++)
                sum = VALUE(add)(sum, products[PLACE(run * RUN) + k]);
            runs[run] = sum;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        while (row <= last_row && begin <= base + size) {
            const int from = max(begin, base) - base, to = clamp(end, base + from, base + size) - base;
            VALUE_t sum = sum_products(products, runs, from, to);
            if (row == carried_row)
                sum = VALUE(add)(carried, sum);
            if (row < last_row && end <= base + size) {
                VALUE(store_some)(sums + row, 1, sum);
            } else {
                open_row = row;
                open_sum = sum;
            }
            row += GROUP;
            begin = row_start(a, min(row, rows));
            end = row_start(a, min(row + 1, rows));
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    check_columns(a, highest);
    if (!item)
        VALUE(store_some)(tails + GROUP_ID, 1, open_sum);
    barrier(CLK_LOCAL_MEM_FENCE);
}
