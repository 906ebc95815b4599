/* out = x @ y over two batch axes, for any strides. A work-item computes `share` tiles of the result, each in
 * its registers: one strip of TILE_COLUMNS lanes for each of TILE_ROWS rows. */

#if LOGICAL
#define ACCUMULATE strip(bitwise_or)
#else
#define ACCUMULATE strip(add)
#endif

/* Terms go into blocks, and blocks into the sums, so that no float grows over a long chain. */
#define BLOCK 128

/* A tile at the lower edge repeats its last row, and one at the right edge its last column. */
#define ADD_TERMS(load, count)                                                                         \
    for (long term = 0; term < terms;) {                                                               \
        strip_t blocks[TILE_ROWS];                                                                     \
        UNROLL for (int i = 0; i < TILE_ROWS; i++) blocks[i] = strip(splat)(zero);                     \
        for (const long block_end = LESSER(term + BLOCK, terms); term < block_end; term++) {           \
            const strip_t right = strip(load)(y_tile + term * y_row, y_column, count);                 \
            UNROLL for (int i = 0; i < TILE_ROWS; i++) {                                               \
                const strip_t left = strip(load_repeated)(x_tile + x_rows[i] + term * x_column, 0, 1); \
                blocks[i] = ACCUMULATE(blocks[i], strip(multiply)(left, right));                       \
            }                                                                                          \
        }                                                                                              \
        UNROLL for (int i = 0; i < TILE_ROWS; i++) sums[i] = ACCUMULATE(sums[i], blocks[i]);           \
    }

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    const long across = (columns + TILE_COLUMNS - 1) / TILE_COLUMNS, down = (rows + TILE_ROWS - 1) / TILE_ROWS;
    const long first = (GROUP_ID * GROUP + get_local_id(0)) * share, end = LESSER(first + share, tiles);
    const element_t zero = {0};
    for (long tile = first; tile < end; tile++) {
        const long column = tile % across * TILE_COLUMNS, row = tile / across % down * TILE_ROWS;
        const long matrix = tile / across / down, outer = matrix / inner_count, inner = matrix % inner_count;
        const int height = LESSER(rows - row, TILE_ROWS), width = LESSER(columns - column, TILE_COLUMNS);
#define x_tile (x + outer * x_outer + inner * x_inner)
#define y_tile (y + outer * y_outer + inner * y_inner + column * y_column)
#define out_tile (out + outer * out_outer + inner * out_inner + row * out_row + column * out_column)
        long x_rows[TILE_ROWS];
        strip_t sums[TILE_ROWS];
        UNROLL for (int i = 0; i < TILE_ROWS; i++) {
            x_rows[i] = (row + LESSER(i, height - 1)) * x_row;
            sums[i] = strip(splat)(zero);
        }
        if (y_column == 1 && width == TILE_COLUMNS) {
            ADD_TERMS(load_contiguous, TILE_COLUMNS)
        } else {
            ADD_TERMS(load_strided, width)
        }
        UNROLL for (int i = 0; i < TILE_ROWS; i++)
            if (i < height)
                strip(store_strided)(out_tile + i * out_row, out_column, width, sums[i]);
    }
}
