/* The form for matrix units that take their factors in registers. A team of TEAM_LANES work-items runs one
 * instruction together, on UNIT_ROWS by UNIT_COLUMNS sums and UNIT_DEPTH terms. Each vendor's file defines:
 *
 *     load_x_fragment(), load_y_fragment()   a lane's factors
 *     UNIT_SUMS, unit_row(), unit_column()   a lane's sums, and where they belong
 *     multiply_unit()                        the instruction */

#define LANE (ITEM % TEAM_LANES)
#define UNITS_DOWN (TILE_ROWS / TEAMS_DOWN / UNIT_ROWS)
#define UNITS_ACROSS (TILE_COLUMNS / TEAMS_ACROSS / UNIT_COLUMNS)
#define SUMS (UNITS_DOWN * UNITS_ACROSS * UNIT_SUMS)
#define LAG 0
#define PUBLISH_TILES()

typedef struct {
    total_t at[SUMS];
} sums_t;

#define ROW_OF(item, i) (((item) / TEAM_LANES / TEAMS_ACROSS * UNITS_DOWN + (i)) * UNIT_ROWS)
#define COLUMN_OF(item, j) (((item) / TEAM_LANES % TEAMS_ACROSS * UNITS_ACROSS + (j)) * UNIT_COLUMNS)
#define sum_row(item, i) (ROW_OF(item, (i) / UNIT_SUMS / UNITS_ACROSS) + unit_row((item) % TEAM_LANES, (i) % UNIT_SUMS))
#define sum_column(item, i) \
    (COLUMN_OF(item, (i) / UNIT_SUMS % UNITS_ACROSS) + unit_column((item) % TEAM_LANES, (i) % UNIT_SUMS))

INLINE void multiply_tiles(sums_t *sums, local const uchar *x, local const uchar *y)
{
    GPU_UNROLL for (int term = 0; term < DEPTH; term += UNIT_DEPTH) {
#if MODEL
        ROLLED for (int i = 0; i < UNITS_DOWN * UNITS_ACROSS; i++)
            model_unit(sums->at + i * UNIT_SUMS, x, ROW_OF(ITEM, i / UNITS_ACROSS), y,
                       COLUMN_OF(ITEM, i % UNITS_ACROSS), term, LANE);
#else
        y_fragment_t right[UNITS_ACROSS];
        UNROLL for (int j = 0; j < UNITS_ACROSS; j++)
            right[j] = load_y_fragment(y, COLUMN_OF(ITEM, j), term, LANE);
        UNROLL for (int i = 0; i < UNITS_DOWN; i++) {
            const x_fragment_t left = load_x_fragment(x, ROW_OF(ITEM, i), term, LANE);
            UNROLL for (int j = 0; j < UNITS_ACROSS; j++)
                multiply_unit(sums->at + (i * UNITS_ACROSS + j) * UNIT_SUMS, left, right[j]);
        }
#endif
    }
}

#define settle(sums, last)
#define conclude(sums)
