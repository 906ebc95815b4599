/* The portable inner loop of a GPU. A group is SIDE by SIDE work-items, each with the sums of every SIDE-th row of one
 * tile against every SIDE-th row of another. */

#define SIDE 16
#ifndef ITEM_ROWS
#define ITEM_ROWS 4
#endif
#define ITEM_ROW ((int)get_local_id(0) / SIDE)
#define ITEM_COLUMN ((int)get_local_id(0) % SIDE)

/* `sums` is ITEM_ROWS by `columns`. */
INLINE void multiply_tiles(number_t *sums, const int columns, local const uint4 *left, local const uint4 *right)
{
#pragma OPENCL FP_CONTRACT ON
    _Pragma("unroll 2") for (int slot = 0; slot < TILE_RUNS; slot++) {
        run_t rows[ITEM_ROWS];
        UNROLL for (int i = 0; i < ITEM_ROWS; i++)
            rows[i].bits = left[(ITEM_ROW + SIDE * i) * PITCH + slot];
        UNROLL for (int j = 0; j < columns; j++) {
            const run_t column = {right[(ITEM_COLUMN + SIDE * j) * PITCH + slot]};
            UNROLL for (int k = 0; k < RUN; k++)
                UNROLL for (int i = 0; i < ITEM_ROWS; i++)
                    sums[i * columns + j] += rows[i].at[k] * column.at[k];
        }
    }
}
