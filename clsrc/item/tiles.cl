/* A kernel in tiles, for operands that are transposed or have short rows.
 *
 * Axes [ROW_AXIS, COLUMN_AXIS) count a tile's rows, and the axes after them its columns. The awkward streams, which
 * EACH_TILED lists, are first copied into TILE_SPACE in the order that suits their memory. The body then goes
 * through the tile in runs, where it finds them contiguous. A run is a row, or if FLAT, the whole tile. */

#define TILE_ROWS(p) ((int)(p)->steps)
#define TILE_COLUMNS(p) ((int)(p)->steps_per_part)
#define PITCH(p) ((int)(p)->team) /* from row to row of a copy */

/* Columns over several axes always fit in one tile, and a table has their places. */
#define HAS_TABLE (COLUMN_AXIS < LANE_AXIS)

/* How a tiled stream lies. */
#define TILED 0
#define TILED_ACROSS 1 /* closest from row to row: on a CPU, contiguous */
#define TILED_ROW 2    /* all rows are the same */
#define TILED_COLUMN 3 /* all columns are the same */
#define TILED_STACK 4  /* on a CPU, if FLAT: contiguous along the last axis but one, as small transposed matrices are */

typedef struct {
    cursor_t top; /* at the tile's first column, in row 0 of its axes */
    count_t first_row;
    int rows, columns;
} tile_t;

/* The elements of one stream in one tile. */
typedef struct {
    index_t first, down, along;
    TILE_SPACE const index_t *table;
    int rows, columns, pitch;
} patch_t;

INLINE count_t span(const params_t *p, int begin, int end)
{
    count_t count = 1;
    UNROLL for (int axis = 0; axis < RANK; axis++)
        if (axis >= begin && axis < end)
            count *= LENGTH(p, axis);
    return count;
}

INLINE tile_t locate_tile(const params_t *p, count_t unit)
{
    count_t rows = span(p, ROW_AXIS, COLUMN_AXIS), columns = span(p, COLUMN_AXIS, RANK);
    count_t along = FLAT ? 1 : (columns + TILE_COLUMNS(p) - 1) / TILE_COLUMNS(p), band = unit / along;
    count_t down = (rows + TILE_ROWS(p) - 1) / TILE_ROWS(p), block = ROW_AXIS ? band / down : 0;
    count_t column = (unit - band * along) * TILE_COLUMNS(p), row = (band - block * down) * TILE_ROWS(p);
    tile_t tile = {advance(locate(origin(p), p, 0, ROW_AXIS, block), p, LANE_AXIS, column), row,
                   LESSER(rows - row, (count_t)TILE_ROWS(p)), LESSER(columns - column, (count_t)TILE_COLUMNS(p))};
    return tile;
}

INLINE patch_t patch_of(const params_t *p, tile_t tile, int s, TILE_SPACE const index_t *table)
{
    index_t down = STRIDE(p, s, COLUMN_AXIS - 1);
    patch_t patch = {tile.top.at[s] + (index_t)tile.first_row * down, down, STRIDE(p, s, LANE_AXIS), table,
                     tile.rows, tile.columns, PITCH(p)};
    return patch;
}

/* Where the run of a row starts. A tiled stream then counts within its copy. */
INLINE cursor_t locate_run(const params_t *p, tile_t tile, int row)
{
    cursor_t c = locate(tile.top, p, ROW_AXIS, COLUMN_AXIS, tile.first_row + row);
#define START_RUN(s, type, kind) c.at[s] = row * PITCH(p);
    EACH_TILED(START_RUN)
    return c;
}

#define DECLARE_COPY(s, type, kind)                                           \
    TILE_SPACE element_##type tile##s[TILE_ROOM] __attribute__((aligned(64))); \
    TILE_SPACE index_t table##s[HAS_TABLE ? TABLE_ROOM : 1];

#define FILL_TABLE(s, type, kind)                                                                    \
    for (int column = get_local_id(0); HAS_TABLE && column < TILE_COLUMNS(p); column += GROUP) \
        table##s[column] = locate(origin(p), p, COLUMN_AXIS, RANK, column).at[s] - origin(p).at[s];

#define FILL_COPY(s, type, kind) \
    fill_##type(tile##s, (global const element_##type *)buffer##s, patch_of(p, tile, s, table##s), kind);
