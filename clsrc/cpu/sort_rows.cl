/* Sorts whole rows, several for each work-item. A row may be sorted onto itself. */

#define LANES_RANKED 8
#define ORDERS PASTE(ORDER, LANES_RANKED)

/* How many elements go before each of those in one vector. A true comparison is -1, and Oclgrind miscounts
 * if those are subtracted. */
INLINE ORDERS rank_vector(const ORDER *orders, int length, int first)
{
    const ORDERS own = vload8(0, orders + first), positions = (ORDERS)(0, 1, 2, 3, 4, 5, 6, 7) + (ORDER)first;
    ORDERS ranks = 0;
    int other = 0;
    for (; other < first; other++)
        ranks += AS(ORDERS, orders[other] <= own);
    for (; other < min(first + LANES_RANKED, length); other++)
        ranks += AS(ORDERS, (orders[other] < own) | ((orders[other] == own) & ((ORDER)other < positions)));
    for (; other < length; other++)
        ranks += AS(ORDERS, orders[other] < own);
    return -ranks;
}

/* Comparing all pairs has no branch to mispredict and no table to clear. */
INLINE void sort_by_ranks(row_t to, row_t from, int length, digit_place place)
{
    KEY_t keys[SHORT_ROW];
    VALUE_t values[SHORT_ROW];
    ORDER orders[SHORT_ROW], ranks[SHORT_ROW];
    for (int i = 0; i < length; i++) {
        keys[i] = from.keys[i];
        orders[i] = order_of(keys[i], place.flip) >> place.first_bit;
        if (HAS_VALUES)
            values[i] = from.values[i];
    }
    for (int first = 0; first < length; first += LANES_RANKED)
        vstore8(rank_vector(orders, length, first), 0, ranks + first);
    for (int i = 0; i < length; i++) {
        to.keys[ranks[i]] = keys[i];
        if (HAS_VALUES)
            to.values[ranks[i]] = values[i];
    }
}

INLINE void counts_to_starts(uint *counts)
{
    uint start = 0;
    for (int digit = 0; digit < DIGITS; digit++) {
        const uint count = counts[digit];
        counts[digit] = start;
        start += count;
    }
}

INLINE void count_all_digits(uint (*counts)[DIGITS], global const KEY_t *keys, int count, digit_place place,
                             int passes)
{
    ORDER orders[BATCH];
    UNROLL for (int k = 0; k < count; k++)
        orders[k] = order_of(keys[k], place.flip) >> place.first_bit;
    UNROLL for (int pass = 0; pass < KEY_BYTES; pass++)
        if (pass < passes)
            UNROLL for (int k = 0; k < count; k++)
                counts[pass][(orders[k] >> pass * DIGIT_BITS) & (DIGITS - 1)]++;
}

INLINE void sort_by_digits(row_t to, row_t from, row_t spare, uint length, digit_place place, int passes)
{
    uint counts[KEY_BYTES][DIGITS] = {{0}};
    size_t i = 0;
    for (; i + BATCH <= length; i += BATCH)
        count_all_digits(counts, from.keys + i, BATCH, place, passes);
    for (; i < length; i++)
        count_all_digits(counts, from.keys + i, 1, place, passes);
    for (int pass = 0; pass < passes; pass++, place.first_bit += DIGIT_BITS) {
        if (counts[pass][digit_of(from.keys[0], place)] == length)
            continue;
        const row_t target = from.keys == spare.keys ? to : spare;
        counts_to_starts(counts[pass]);
        scatter(target, from, length, place, counts[pass], length > CACHED_ROW);
        from = target;
    }
    for (i = 0; from.keys != to.keys && i < length; i++) {
        to.keys[i] = from.keys[i];
        if (HAS_VALUES)
            to.values[i] = from.values[i];
    }
}

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    const long first_row = GROUP_ID * rows_per_group, end_row = min(first_row + rows_per_group, rows);
    for (long row = first_row; row < end_row; row++) {
#ifdef NETWORK_ROW
        if (length > 1 && length <= NETWORK_ROW && (row - first_row) % NETWORK_LANES == 0 && row + NETWORK_LANES <= end_row &&
            sort_by_network(sorted_keys + row * length, keys + row * length, length, (uint)flip)) {
            row += NETWORK_LANES - 1;
            continue;
        }
#endif
        const row_t from = row_at(keys, values, row * length);
        const row_t to = row_at(sorted_keys, sorted_values, row * length);
        if (length <= SHORT_ROW)
            sort_by_ranks(to, from, (int)length, DIGIT_PLACE(first_bit));
        else /* The same spare row serves them all, and so stays in the cache. */
            sort_by_digits(to, from, row_at(spare_keys, spare_values, first_row * length), (uint)length,
                           DIGIT_PLACE(first_bit), (int)passes);
    }
}
