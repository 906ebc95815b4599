/* The form that any GPU runs: each work-item keeps a few rows by a few columns in registers. They are in runs of
 * WIDTH, so that neighbours read neighbouring vectors of the tiles. */

#define OWN_ROWS (TILE_ROWS / TEAMS_DOWN)
#define OWN_COLUMNS (TILE_COLUMNS / TEAMS_ACROSS)
#define SUMS (OWN_ROWS * OWN_COLUMNS)
#define LAG 0
#define PUBLISH_TILES()

typedef struct {
    total_t at[SUMS];
} sums_t;

/* Each 32 work-items cover a block that is 8 wide, and so read few different vectors. */
#define STRIP LESSER(TEAMS_ACROSS, 8)
#define TEAM_ROW(item) ((item) / STRIP % TEAMS_DOWN)
#define TEAM_COLUMN(item) ((item) / STRIP / TEAMS_DOWN * STRIP + (item) % STRIP)
#define ROW_OF(item, i) (((i) / WIDTH * TEAMS_DOWN + TEAM_ROW(item)) * WIDTH + (i) % WIDTH)
#define COLUMN_OF(item, j) (((j) / WIDTH * TEAMS_ACROSS + TEAM_COLUMN(item)) * WIDTH + (j) % WIDTH)
#define sum_row(item, i) ROW_OF(item, (i) / OWN_COLUMNS)
#define sum_column(item, i) COLUMN_OF(item, (i) % OWN_COLUMNS)

INLINE total_t multiply_add(total_t x, total_t y, total_t sum)
{
#pragma OPENCL FP_CONTRACT ON
#if COMPLEX_SUMS
    sum.x = x.x * y.x + sum.x;
    sum.y = x.x * y.y + sum.y;
    sum.x = sum.x - x.y * y.y;
    sum.y = x.y * y.x + sum.y;
    return sum;
#else
    return x * y + sum;
#endif
}

INLINE void multiply_tiles(sums_t *sums, local const uchar *x, local const uchar *y)
{
    GPU_UNROLL for (int term = 0; term < DEPTH; term++) {
        chunk_t left[OWN_ROWS / WIDTH], right[OWN_COLUMNS / WIDTH];
        UNROLL for (int i = 0; i < OWN_ROWS; i += WIDTH)
            left[i / WIDTH].all = LOCAL_AS(cells_t, x + X_OFFSET(ROW_OF(ITEM, 0), 0) + X_OFFSET(ROW_OF(0, i), term));
        UNROLL for (int j = 0; j < OWN_COLUMNS; j += WIDTH)
            right[j / WIDTH].all = LOCAL_AS(cells_t, y + Y_OFFSET(COLUMN_OF(ITEM, 0), 0) + Y_OFFSET(COLUMN_OF(0, j), term));
        UNROLL for (int i = 0; i < OWN_ROWS; i++)
            UNROLL for (int j = 0; j < OWN_COLUMNS; j++)
                sums->at[i * OWN_COLUMNS + j] = multiply_add(left[i / WIDTH].at[i % WIDTH], right[j / WIDTH].at[j % WIDTH],
                                                             sums->at[i * OWN_COLUMNS + j]);
    }
}

#define settle(sums, last)
#define conclude(sums)
