/* A correlation on NVIDIA's matrix units. Each warp has DOWN by ACROSS units. The sums leave through local memory, so
 * that neighbouring work-items write neighbouring columns. */

#define ACROSS 2
#define WARPS_ACROSS (TILE_COLUMNS / 16 / ACROSS)
#define DOWN (TILE_ROWS / 16 / (GROUP / 32 / WARPS_ACROSS))
#define ROW_OF(i) ((WARP / WARPS_ACROSS * DOWN + (i)) * 16)
#define COLUMN_OF(j) ((WARP % WARPS_ACROSS * ACROSS + (j)) * 16)
#define EACH_SUM                              \
    UNROLL for (int i = 0; i < DOWN; i++)     \
        UNROLL for (int j = 0; j < ACROSS; j++) \
            UNROLL for (int k = 0; k < UNIT_SUMS; k++)

#define SUM_PITCH (TILE_COLUMNS + 8)
#define FACTOR_RUNS ((TILE_ROWS + TILE_COLUMNS) * PITCH)
#define SUM_RUNS (TILE_ROWS * SUM_PITCH / 4)

KERNEL void evcl_kernel(PARAMETERS)
{
    local uint4 tiles[FACTOR_RUNS > SUM_RUNS ? FACTOR_RUNS : SUM_RUNS];
    DECLARE_EXCHANGE;
    BEGIN_TILE(TILE_ROWS, TILE_COLUMNS)
    local uint4 *const filters = tiles, *const windows = tiles + TILE_ROWS * PITCH;
    float sums[DOWN][ACROSS][UNIT_SUMS] = {{{0}}};
#if CELL_BYTES == 4
    float small[DOWN][ACROSS][UNIT_SUMS] = {{{0}}};
#endif
    fetcher_t fetcher;
    offset_t steps = begin_fetching(&fetcher, p, part, first_column);
    fetch(&fetcher, p, filter, in, first_row);
    do {
        deliver(&fetcher, filters, windows);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (--steps)
            fetch(&fetcher, p, filter, in, first_row);
#if CELL_BYTES == 2
        EACH_UNIT for (int term = 0; term < TILE_RUNS * RUN; term += UNIT_DEPTH) {
            uint4 y[ACROSS];
            EACH_UNIT for (int j = 0; j < ACROSS; j++)
                y[j] = right_factor(windows, COLUMN_OF(j), term);
            EACH_UNIT for (int i = 0; i < DOWN; i++) {
                const uint4 x = left_factor(filters, ROW_OF(i), term);
                EACH_UNIT for (int j = 0; j < ACROSS; j++)
                    multiply_unit(sums[i][j], x, y[j]);
            }
        }
#else
        float large[DOWN][ACROSS][UNIT_SUMS] = {{{0}}};
        EACH_UNIT for (int term = 0; term < TILE_RUNS * RUN; term += UNIT_DEPTH) {
            split_t y[ACROSS];
            EACH_UNIT for (int j = 0; j < ACROSS; j++)
                y[j] = split(right_factor(windows, COLUMN_OF(j), term));
            EACH_UNIT for (int i = 0; i < DOWN; i++) {
                const split_t x = split(left_factor(filters, ROW_OF(i), term));
                EACH_UNIT for (int j = 0; j < ACROSS; j++)
                    multiply_split(large[i][j], small[i][j], x, y[j])
            }
        }
        EACH_SUM sums[i][j][k] += large[i][j][k];
#endif
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (steps);

#if CELL_BYTES == 4
    EACH_SUM sums[i][j][k] = join(sums[i][j][k], small[i][j][k]);
#endif
    local float *const results = (local float *)tiles;
    EACH_SUM results[(ROW_OF(i) + unit_row(LANE, k)) * SUM_PITCH + COLUMN_OF(j) + unit_column(LANE, k)] = sums[i][j][k];
    barrier(CLK_LOCAL_MEM_FENCE);
    const int column = get_local_id(0) % TILE_COLUMNS;
    const int row_count = first_column + column < columns ? LESSER(p->rows - first_row, TILE_ROWS) : 0;
    out += first_row * p->out_row_stride + find_column(p, first_column + column).at;
    _Pragma("unroll 4") for (int row = get_local_id(0) / TILE_COLUMNS; row < row_count; row += GROUP / TILE_COLUMNS)
        result(store_one)(out + row * p->out_row_stride, results[row * SUM_PITCH + column]);
    barrier(CLK_LOCAL_MEM_FENCE);
}
