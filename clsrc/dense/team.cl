/* Small matrices, each in a tile of fast memory whose rows are `pitch` apart.
 *
 * With TEAMED, a team of work-items shares a tile in local memory, and a work-group has several teams. Otherwise one
 * work-item has a private tile of vectors, with another matrix in each lane. So the kernels choose by selecting and
 * never by branching, and keep indices that depend on data as reals. */

#if TEAMED
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE) /* results may replace what others have loaded */
#define TEAM_BITS ((int)team_bits)
#else
#define SYNC
#define TEAM_BITS 0
#endif

typedef struct {
    int member, bits, pitch;
} team_t;

#define BEGIN_TEAM                                                                   \
    FAST many_t memory[CAPACITY];                                                    \
    BEGIN_ROUTINE                                                                    \
    const team_t team = {ITEM & ((1 << TEAM_BITS) - 1), TEAM_BITS, (int)tile_pitch}; \
    const int own_team = TEAMED ? ITEM >> TEAM_BITS : 0;                             \
    FAST many_t *const tile = memory + own_team * (int)tile_room;                    \
    const long first_unit = ((long)GROUP_ID * (GROUP >> TEAM_BITS) + own_team) * LANES;

#define AT(row, column) tile[(row) * team.pitch + (column)]

/* Shares a range out among the members. */
#define EACH(i, begin, end) for (int i = (begin) + team.member; i < (end); i += 1 << team.bits)

/* Lanes and teams past the last unit of work repeat it, and store nothing. */
#define EACH_LANE(lane) for (int lane = 0; lane < LANES; lane++)
#define EACH_LIVE_LANE(lane) for (int lane = 0; lane < LANES && first_unit + lane < units; lane++)
#define UNIT(lane) LESSER(first_unit + (lane), units - 1)

/* The members as a rectangle that suits a number of columns. */
typedef struct {
    int row, height, column, width;
} grid_t;

INLINE grid_t grid_for(team_t team, int columns)
{
    const int bits = TEAMED ? LESSER(team.bits, bits_for(columns)) : 0;
    const grid_t grid = {team.member >> bits, 1 << (team.bits - bits), team.member & ((1 << bits) - 1), 1 << bits};
    return grid;
}

#define EACH_CELL(i, j, rows, columns)                                                    \
    for (grid_t grid = grid_for(team, columns); grid.column < (columns); grid.column += grid.width) \
        for (int i = grid.row, j = grid.column; i < (rows); i += grid.height)

/* Copies one lane's matrix in or out, with neighbouring members at neighbouring addresses. With `lower` it may leave
 * out what is above the diagonal. */
INLINE void move(team_t team, bool loads, FAST many_t *tile, int lane, global stored_t *matrix, long down, long across,
                 int rows, int columns, bool lower)
{
    const bool turns = columns == 1 || (rows > 1 && abs(down) < abs(across));
    const int lines = turns ? columns : rows, length = turns ? rows : columns;
    const int line_pitch = turns ? 1 : team.pitch, pitch = turns ? team.pitch : 1;
    const long line_step = turns ? across : down, step = turns ? down : across;
#if TEAMED
    EACH_CELL(i, j, lines, length) {
#else
    for (int i = 0; i < lines; i++)
        SCALAR_LOOP for (int j = lower && turns ? i : 0; j < (lower && !turns ? i + 1 : length); j++) {
#endif
        if (loads)
            many(put)(tile + i * line_pitch + j * pitch, lane, matrix[i * line_step + j * step]);
        else
            matrix[i * line_step + j * step] = many(get)(tile + i * line_pitch + j * pitch, lane);
    }
}

#define MOVE(loads, tile, lane, name, first, rows, columns) \
    move(team, loads, tile, lane, (global stored_t *)(first), name##_down, name##_across, rows, columns, false)
#define LOAD_LOWER(name, order) \
    EACH_LANE(lane) move(team, true, tile, lane, MATRIX(name, UNIT(lane)), name##_down, name##_across, order, order, true)
#define LOAD(tile, name, rows, columns) \
    EACH_LANE(lane) MOVE(true, tile, lane, name, MATRIX(name, UNIT(lane)), rows, columns)
#define STORE(tile, name, rows, columns) \
    EACH_LIVE_LANE(lane) MOVE(false, tile, lane, name, MATRIX(name, UNIT(lane)), rows, columns)

/* While it computes, a CPU fetches a row of the matrices that it will load next (1), or store to (0). */
#if !TEAMED && defined(EVCL_CLANG_VECTORS)
#define FETCH_ROW(name, ahead, row, columns)                                                           \
    for (int lane = 0; lane < LANES && name##_across == 1 && (columns) * sizeof(stored_t) >= 64; lane++) \
        for (int at = 0; at < (columns); at += 64 / sizeof(stored_t))                                  \
            __builtin_prefetch((const void *)(size_t)ELEMENT(name, UNIT((ahead) * LANES + lane), row, at), 0, 2)
#else
#define FETCH_ROW(name, ahead, row, columns)
#endif

/* A CPU takes several sums at once, to hide the latency of each. */
#define MOST_DOTS (sizeof(one_t) == sizeof(part_t) ? 8 : 4)
#define EACH_DOT(k) UNROLL for (int k = 0; k < MOST_DOTS; k++) if (k < dots)

/* out[c] -= sum of shared[p] * others[p, c] over p < depth, for each c < count, all in the tile. Both `out` and `others`
 * take `step` from one c to the next. */
INLINE void subtract_dots(team_t team, FAST many_t *out, int count, int step, FAST const many_t *shared, int shared_step,
                          FAST const many_t *others, int others_step, int depth)
{
    int c = team.member;
    UNROLL for (int dots = TEAMED ? 0 : MOST_DOTS; dots >= 4; dots /= 2)
        for (; c + dots <= count; c += dots) {
            many_t sums[MOST_DOTS];
            EACH_DOT(k)
                sums[k] = out[(c + k) * step];
            _Pragma("unroll 1") for (int p = 0; p < depth; p++)
                EACH_DOT(k)
                    sums[k] = many(minus_product)(sums[k], shared[p * shared_step], others[p * others_step + (c + k) * step]);
            EACH_DOT(k)
                out[(c + k) * step] = sums[k];
        }
    for (; c < count; c += 1 << team.bits) {
        many_t sum = out[c * step];
        _Pragma("unroll 4") for (int p = 0; p < depth; p++)
            sum = many(minus_product)(sum, shared[p * shared_step], others[p * others_step + c * step]);
        out[c * step] = sum;
    }
}

/* Takes the `depth` columns from `from` on out of a part of a row, or out of a part of a column. */
#define CATCH_UP_ROW(row, left, right, from, depth) \
    subtract_dots(team, &AT(row, left), (right) - (left), 1, &AT(row, from), 1, &AT(from, left), team.pitch, depth)
#define CATCH_UP_COLUMN(column, top, bottom, from, depth)                                                          \
    subtract_dots(team, &AT(top, column), (bottom) - (top), team.pitch, &AT(from, column), team.pitch, &AT(top, from), 1, \
                  depth)

/* A substitution for fewer right-hand sides goes by columns, since a row would keep too little busy. */
#define FEW_SIDES 4
