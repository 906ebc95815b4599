/* A correlation on any GPU. The next tiles are on their way while the present ones are multiplied. */

#define ITEM_COLUMNS (TILE_COLUMNS / SIDE)

ROOMY KERNEL void evcl_kernel(PARAMETERS)
{
    local uint4 filters[TILE_ROWS * PITCH], windows[TILE_COLUMNS * PITCH];
    BEGIN_TILE(TILE_ROWS, TILE_COLUMNS)
    number_t sums[ITEM_ROWS * ITEM_COLUMNS] = {0};
    fetcher_t fetcher;
    offset_t steps = begin_fetching(&fetcher, p, part, first_column);
    fetch(&fetcher, p, filter, in, first_row);
    do {
        deliver(&fetcher, filters, windows);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (--steps)
            fetch(&fetcher, p, filter, in, first_row);
        multiply_tiles(sums, ITEM_COLUMNS, filters, windows);
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (steps);

    UNROLL for (int j = 0; j < ITEM_COLUMNS; j++) {
        const offset_t column = first_column + ITEM_COLUMN + SIDE * j, at = find_column(p, column).at;
        UNROLL for (int i = 0; i < ITEM_ROWS; i++) {
            const offset_t row = first_row + ITEM_ROW + SIDE * i;
            if (row < p->rows && column < p->columns)
                result(store_one)(out + row * p->out_row_stride + at, sums[i * ITEM_COLUMNS + j]);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}
