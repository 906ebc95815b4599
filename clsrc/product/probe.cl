/* Multiplies one pair of tiles of small integers on the matrix units, and counts the sums that are exactly right and in
 * their place. The host expects TILE_ROWS * TILE_COLUMNS. */

INLINE total_t sample(uint side, uint term, uint seed)
{
    const int value = (int)((side * 73 + term * 151 + seed) * 2654435761u >> 28) - 8;
#if COMPLEX_SUMS
    return (total_t)(value, value * value % 5);
#else
    return value;
#endif
}

KERNEL void evcl_kernel(global uint *right)
{
    /* As much as any product of the form takes. */
    DECLARE_MEMORY(memory, MEMORY_BYTES);
    BEGIN_FORM();
    ROLLED for (uint i = ITEM; i < TILE_ROWS * DEPTH; i += GROUP)
        LOCAL_AS(cell_t, memory + X_OFFSET(i / DEPTH, i % DEPTH)) = cell_of(sample(i / DEPTH, i % DEPTH, 1));
    ROLLED for (uint i = ITEM; i < TILE_COLUMNS * DEPTH; i += GROUP)
        LOCAL_AS(cell_t, memory + X_BYTES + Y_OFFSET(i / DEPTH, i % DEPTH)) = cell_of(sample(i / DEPTH, i % DEPTH, 40));
    PUBLISH_TILES();
    barrier(CLK_LOCAL_MEM_FENCE);
    sums_t sums = {{0}};
    multiply_tiles(&sums, memory, memory + X_BYTES);
    conclude(&sums);
    barrier(CLK_LOCAL_MEM_FENCE);
    local any_total_t *const results = (local any_total_t *)memory;
    GPU_UNROLL for (int i = 0; i < SUMS; i++)
        results[sum_row(ITEM, i) * TILE_COLUMNS + sum_column(ITEM, i)] = sums.at[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    ROLLED for (uint i = ITEM; i < TILE_ROWS * TILE_COLUMNS; i += GROUP) {
        total_t expected = 0;
        ROLLED for (uint term = 0; term < DEPTH; term++)
            expected += product_of(sample(i / TILE_COLUMNS, term, 1), sample(i % TILE_COLUMNS, term, 40));
#if COMPLEX_SUMS
        if (all(results[i] == expected))
#else
        if (results[i] == expected)
#endif
            atomic_inc(right);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}
