/* out[i] = sum over j of weights[j] * x[i + j - lead], on four axes, of which the last two are tiled.
 *
 * A work-group computes one tile of the output. It takes the weights in chunks, and first stages each chunk
 * in local memory, with the part of x that it meets. So strides and borders stay out of the inner loop, and
 * weights of any size fit. Each chunk's sum starts from what the last one's lost to rounding.
 *
 * A unit is RUN vectors side by side in one row. A tile has GROUP * UNITS of them, `1 << across_bits` to a
 * row. A CPU has wide vectors and many units for its one work-item. A GPU has scalars, an odd RUN that keeps
 * neighbours in different banks, and TAPS steps unrolled, which share their loads. */

#if GROUP > 1
#define SYNCHRONISE() barrier(CLK_LOCAL_MEM_FENCE)
#else
#define SYNCHRONISE()
#endif

#define TAPS (WIDTH > 1 ? 1 : 9)
#define UNIT (RUN * WIDTH)
#define PARTS (sizeof(value_t) / sizeof(part_t))
#define OF_AXIS(name, axis) params->name##axis

typedef struct {
    long at[4];        /* its first element in the output */
    int rows, columns; /* as far as the output reaches */
} tile_t;

typedef struct {
    long at[4]; /* its first weight */
    int rows, columns;
} chunk_t;

INLINE int item(void)
{
    return GROUP > 1 ? (int)get_local_id(0) : 0;
}

/* Work-items move rows together, as many to each as suit its length. */
#define MOVER_BITS (GROUP > 1 ? LESSER((int)params->across_bits + 2, 31 - clz(GROUP)) : 0)
#define EACH_ROW(row, rows) for (int row = item() >> MOVER_BITS; row < (rows); row += GROUP >> MOVER_BITS)
#define EACH_VECTOR(column, columns)                                                  \
    for (int column = (item() & ((1 << MOVER_BITS) - 1)) * WIDTH; column < (columns); \
         column += WIDTH << MOVER_BITS)

INLINE tile_t find_tile(const params_t *params)
{
    const int across = UNIT << params->across_bits, down = GROUP * UNITS >> params->across_bits;
    const count_t band = GROUP_ID / params->tiles_across, plane = band / params->tiles_down;
    tile_t tile;
    tile.at[0] = plane / params->out_length1;
    tile.at[1] = plane - tile.at[0] * params->out_length1;
    tile.at[2] = (band - plane * params->tiles_down) * down;
    tile.at[3] = (GROUP_ID - band * params->tiles_across) * across;
    tile.rows = (int)LESSER(params->out_length2 - tile.at[2], down);
    tile.columns = (int)LESSER(params->out_length3 - tile.at[3], across);
    return tile;
}

INLINE void next_chunk(const params_t *params, chunk_t *chunk)
{
    chunk->at[3] += chunk->columns;
    const bool row_ends = chunk->at[3] == params->taps3;
    chunk->at[2] += row_ends ? chunk->rows : 0;
    const bool plane_ends = chunk->at[2] == params->taps2;
    chunk->at[1] += plane_ends;
    const bool volume_ends = chunk->at[1] == params->taps1;
    chunk->at[0] += volume_ends;
    chunk->at[1] = volume_ends ? 0 : chunk->at[1];
    chunk->at[2] = plane_ends ? 0 : chunk->at[2];
    chunk->at[3] = row_ends ? 0 : chunk->at[3];
}

INLINE value_t load_weight(const params_t *params, global const stored_t *weights, long a, long b, long c,
                           long d)
{
    global const stored_t *at = weights + a * params->weight_stride0 + b * params->weight_stride1 +
                                c * params->weight_stride2 + d * params->weight_stride3;
    return value(conjugate_if)(value(load_repeated)(at, 0, 1), params->conjugate);
}

INLINE void stage_weights(const params_t *params, global const stored_t *weights, const chunk_t *chunk,
                          local part_t *staged)
{
    for (int i = item(); i < chunk->rows * chunk->columns; i += GROUP)
        value(stage)(staged + i, CHUNK,
                     load_weight(params, weights, chunk->at[0], chunk->at[1], chunk->at[2] + i / chunk->columns,
                                 chunk->at[3] + i % chunk->columns));
}

#define FIRST(axis) (tile->at[axis] + chunk->at[axis] - OF_AXIS(lead, axis))
#define SOURCE(axis, step) source_index(FIRST(axis) + (step), OF_AXIS(length, axis), (int)params->border)

INLINE void stage_elements(const params_t *params, global const stored_t *x, const tile_t *tile,
                           const chunk_t *chunk, local part_t *staged)
{
    const long volume = SOURCE(0, 0), plane = SOURCE(1, 0), first = FIRST(3);
    const int columns = (tile->columns + UNIT - 1) / UNIT * UNIT + chunk->columns - 1;
    EACH_ROW (row, tile->rows + chunk->rows - 1) {
        const long line = SOURCE(2, row);
        const bool present = (volume | plane | line) >= 0;
        const long start = volume * params->stride0 + plane * params->stride1 + line * params->stride2;
        EACH_VECTOR (column, columns) {
            local part_t *to = staged + row * (int)params->pitch + column;
            const long from = first + column;
            if (present && from >= 0 && from + WIDTH <= params->length3) {
                values(stage)(to, CAPACITY,
                              values(load_run)(x + start + from * params->stride3, params->stride3));
                continue;
            }
            for (int k = 0; k < WIDTH; k++) {
                const long source = present ? SOURCE(3, column + k) : -1;
                value(stage)(to + k, CAPACITY,
                             source < 0 ? value(zero)()
                                        : value(load_repeated)(x + start + source * params->stride3, 0, 1));
            }
        }
    }
}

/* Where one of this work-item's units starts in local memory, or -1 if it lies outside the output. */
INLINE int find_unit(const params_t *params, const tile_t *tile, int own)
{
    const int unit = own * GROUP + item(), bits = (int)params->across_bits;
    const int row = unit >> bits, column = (unit & ((1 << bits) - 1)) * UNIT;
    return row < tile->rows && column < tile->columns ? row * (int)params->pitch + column : -1;
}

INLINE void add_tap(values_t *sums, local const part_t *elements, local const part_t *weights, int tap)
{
    const value_t weight = value(staged)(weights + tap, CHUNK);
    UNROLL for (int r = 0; r < RUN; r++)
        sums[r] = values(add_product)(sums[r], values(staged)(elements + (tap + r * WIDTH), CAPACITY), weight);
}

/* Unrolled by hand, since some compilers decline a loop with two exits, and print a warning. */
#define TAP(tap)                       \
    if (chunk->columns - first <= tap) \
        break;                         \
    add_tap(sums, elements + first, weights + first, tap);

INLINE void add_chunk(const chunk_t *chunk, local const part_t *elements, int pitch,
                      local const part_t *weights, values_t *totals, values_t *remainders)
{
    values_t sums[RUN];
    UNROLL for (int r = 0; r < RUN; r++)
        sums[r] = remainders[r];
    for (int row = 0; row < chunk->rows; row++, elements += pitch, weights += chunk->columns)
        for (int first = 0;; first += TAPS) {
            TAP(0)
#if TAPS > 1
            TAP(1) TAP(2) TAP(3) TAP(4) TAP(5) TAP(6) TAP(7) TAP(8)
#endif
        }
    UNROLL for (int r = 0; r < RUN; r++)
        remainders[r] = values(add_with_remainder)(&totals[r], sums[r]);
}

#define ORIGIN(axis) (at[axis] - OF_AXIS(lead, axis))
#define INSIDE(axis) (ORIGIN(axis) >= 0 && ORIGIN(axis) + OF_AXIS(taps, axis) <= OF_AXIS(length, axis))
#define EACH_TAP_INSIDE(tap, axis)          \
    for (long tap = max(-ORIGIN(axis), 0L); \
         tap < LESSER(OF_AXIS(taps, axis), OF_AXIS(length, axis) - ORIGIN(axis)); tap++)

/* A staged zero times an infinite weight is NaN, where there should be no term at all. */
INLINE value_t without_border(const params_t *params, global const stored_t *x, global const stored_t *weights,
                              const long *at, value_t sum)
{
    if (params->border != BORDER_ZERO || value(has_no_nan)(sum) ||
        (INSIDE(0) && INSIDE(1) && INSIDE(2) && INSIDE(3)))
        return sum;
    sum = value(zero)();
    EACH_TAP_INSIDE (a, 0)
        EACH_TAP_INSIDE (b, 1)
            EACH_TAP_INSIDE (c, 2)
                EACH_TAP_INSIDE (d, 3) {
                    const long from = (ORIGIN(0) + a) * params->stride0 + (ORIGIN(1) + b) * params->stride1 +
                                      (ORIGIN(2) + c) * params->stride2 + (ORIGIN(3) + d) * params->stride3;
                    sum = value(add_product)(sum, value(load_repeated)(x + from, 0, 1),
                                             load_weight(params, weights, a, b, c, d));
                }
    return sum;
}

INLINE void store_tile(const params_t *params, global const stored_t *x, global const stored_t *weights,
                       const tile_t *tile, local const part_t *staged, global stored_t *out)
{
    out += tile->at[0] * params->out_stride0 + tile->at[1] * params->out_stride1 +
           tile->at[2] * params->out_stride2 + tile->at[3] * params->out_stride3;
    EACH_ROW (row, tile->rows)
        EACH_VECTOR (column, tile->columns) {
            local const part_t *from = staged + row * (int)params->pitch + column;
            global stored_t *to = out + row * params->out_stride2 + column * params->out_stride3;
            const values_t sums = values(staged)(from, CAPACITY);
            if (column + WIDTH <= tile->columns && params->out_stride3 == 1 && values(has_no_nan)(sums)) {
                values(store_run)(to, sums);
                continue;
            }
            for (int k = 0; k < LESSER(WIDTH, tile->columns - column); k++) {
                const long at[4] = {tile->at[0], tile->at[1], tile->at[2] + row, tile->at[3] + column + k};
                value(store_run)(to + k * params->out_stride3,
                                 without_border(params, x, weights, at, value(staged)(from + k, CAPACITY)));
            }
        }
}

KERNEL void evcl_kernel(PARAMETERS)
{
    local part_t elements[PARTS * CAPACITY], staged_weights[PARTS * CHUNK];
    BEGIN_ROUTINE
    const tile_t tile = find_tile(&params);
    values_t totals[UNITS][RUN], remainders[UNITS][RUN];
    for (int own = 0; own < UNITS; own++)
        UNROLL for (int r = 0; r < RUN; r++)
            totals[own][r] = remainders[own][r] = values(zero)();
    chunk_t chunk = {{0, 0, 0, 0}, 0, 0};
    do {
        chunk.rows = (int)LESSER(chunk_rows, taps2 - chunk.at[2]);
        chunk.columns = (int)LESSER(chunk_columns, taps3 - chunk.at[3]);
        stage_weights(&params, weights, &chunk, staged_weights);
        stage_elements(&params, x, &tile, &chunk, elements);
        SYNCHRONISE();
        for (int own = 0; own < UNITS; own++) {
            const int start = find_unit(&params, &tile, own);
            if (start >= 0)
                add_chunk(&chunk, elements + start, (int)pitch, staged_weights, totals[own], remainders[own]);
        }
        SYNCHRONISE();
        next_chunk(&params, &chunk);
    } while (chunk.at[0] < taps0);

    /* Results go back through local memory, so that neighbouring work-items store neighbouring elements. */
    for (int own = 0; own < UNITS; own++) {
        const int start = find_unit(&params, &tile, own);
        if (start >= 0)
            UNROLL for (int r = 0; r < RUN; r++)
                values(stage)(elements + start + r * WIDTH, CAPACITY, totals[own][r]);
    }
    SYNCHRONISE();
    store_tile(&params, x, weights, &tile, elements, out);
    SYNCHRONISE(); /* without it, PoCL sends all work-items down the path by which the first one returns */
}
