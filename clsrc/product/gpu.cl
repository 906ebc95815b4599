/* A product on a GPU: each work-group computes TILE_ROWS by TILE_COLUMNS of the result. The sums leave by way of local
 * memory, ROUND_ROWS at a time, so that one short loop writes whole lines, whatever the form and the maps. */

#define SUMS_PITCH (TILE_COLUMNS + SUMS_PADDING)

/* Groups that run together go down this many tiles before they go across, and so share operands in the cache. */
#define BAND 16

/* Those of the rows from `first` on. Neighbours go together, in forms that have them. */
INLINE void stage_sums(const sums_t *sums, local any_total_t *staged, int first)
{
    const bool pairs = !COMPLEX_SUMS && sum_row(0, 1) == 0 && sum_column(0, 1) == 1;
    const int row = (int)sum_row(ITEM, 0) - first;
    staged += row * SUMS_PITCH + (int)sum_column(ITEM, 0);
    GPU_UNROLL for (int i = 0; i < SUMS; i += 1 + pairs) {
        local any_total_t *const to = staged + sum_row(0, i) * SUMS_PITCH + sum_column(0, i);
        if (ROUND_ROWS < TILE_ROWS && (uint)(row + sum_row(0, i)) >= ROUND_ROWS)
            continue;
        if (pairs)
            store_pair(to, sums->at[i], sums->at[i + 1]);
        else
            *to = sums->at[i];
    }
}

INLINE bool outputs_are_aligned(BUFFER_PARAMETERS, const params_t *p, cursor_t c)
{
    bool aligned = true;
#define CHECK(s) \
    aligned &= ((size_t)(buffer##s + c.at[s]) | STRIDE(p, s, ROW_AXIS) * sizeof *buffer##s) % \
                   (WIDTH * sizeof *buffer##s) == 0;
    EACH_ALIGNED(CHECK)
    return aligned;
}

/* A work-item stays in its column, and takes every so many rows. */
#define EACH_ROW(width, FINISH, LOAD)                                                                \
    {                                                                                                \
        const int across = LESSER(TILE_COLUMNS / width, GROUP);                                      \
        for (int column = ITEM % across * width; column < columns; column += across * width) {       \
            cursor_t c = move_by(corner, p, ITEM / across, column);                                  \
            _Pragma("unroll 4") for (int row = ITEM / across; row < rows; row += GROUP / across) {   \
                FINISH(BUFFERS, p, c, width, LOAD(sums + row * SUMS_PITCH + column));                \
                c = advance(c, p, ROW_AXIS, GROUP / across);                                         \
            }                                                                                        \
        }                                                                                            \
    }

INLINE void finish_rows(BUFFER_PARAMETERS, const params_t *p, cursor_t corner, local const any_total_t *sums, int rows,
                        int columns)
{
    if (columns % WIDTH == 0 && outputs_are_aligned(BUFFERS, p, corner))
        EACH_ROW(WIDTH, finish, load_sums)
    else
        EACH_ROW(1, finish_single, load_single_sum)
}

#if PLANES > 1
INLINE void mend_rows(BUFFER_PARAMETERS, const params_t *p, cursor_t corner, local any_total_t *sums, int rows, int columns,
                      index_t terms, extremes_t extremes)
{
    ROLLED for (uint i = ITEM; i < rows * TILE_COLUMNS; i += GROUP) {
        const int row = i / TILE_COLUMNS, column = i % TILE_COLUMNS;
        if (column >= columns || !may_be_spoilt(sums[row * SUMS_PITCH + column], terms, extremes))
            continue;
        const cursor_t c = move_by(corner, p, row, column);
        float sum = 0;
        ROLLED for (index_t term = 0; term < terms;) {
            float block = 0;
            _Pragma("unroll 4") for (const index_t end = LESSER(term + 128, terms); term < end; term++)
                block = fma(factor_x(p, buffer0 + c.at[0], term), factor_y(p, buffer1 + c.at[1], term), block);
            sum += block;
        }
        sums[row * SUMS_PITCH + column] = sum;
    }
}
#endif

KERNEL void evcl_kernel(BUFFER_PARAMETERS, params_t params)
{
    const params_t *p = &params;
    DECLARE_MEMORY(memory, MEMORY_BYTES);
#if PLANES > 1
    local uint largest, least;
#endif
    BEGIN_FORM();
    if (GROUP_ID >= (count_t)p->units)
        return;
    const uint down = (LENGTH(p, ROW_AXIS) + TILE_ROWS - 1) / TILE_ROWS;
    const uint across = (LENGTH(p, COLUMN_AXIS) + TILE_COLUMNS - 1) / TILE_COLUMNS;
    const uint part = (uint)GROUP_ID / (down * across), tile = (uint)GROUP_ID % (down * across);
    const uint band = tile / across / BAND * BAND, height = LESSER(down - band, BAND), in_band = tile - band * across;
    const index_t top = (index_t)(band + in_band % height) * TILE_ROWS, left = (index_t)(in_band / height) * TILE_COLUMNS;
    const int rows = LESSER(LENGTH(p, ROW_AXIS) - top, TILE_ROWS);
    const int columns = LESSER(LENGTH(p, COLUMN_AXIS) - left, TILE_COLUMNS);
    index_t terms;
    const cursor_t corner = move_by(locate_part(p, part, &terms), p, top, left);

    sums_t sums = {{0}};
#if PLANES > 1
    extremes_t extremes = {0, UINT_MAX};
    if (ITEM == 0)
        largest = 0, least = UINT_MAX;
#else
    extremes_t extremes = 0;
#endif
    add_terms(p, source_x(p, buffer0 + corner.at[0], rows), source_y(p, buffer1 + corner.at[1], columns), terms, memory,
              &sums, &extremes);
    conclude(&sums);
#if PLANES > 1
    atomic_max(&largest, as_uint(extremes.largest));
    atomic_min(&least, extremes.least);
#endif

    local any_total_t *const staged = (local any_total_t *)memory;
    ROLLED for (int first = 0; first < TILE_ROWS; first += ROUND_ROWS) {
        const cursor_t c = move_by(corner, p, first, 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        stage_sums(&sums, staged, first);
        barrier(CLK_LOCAL_MEM_FENCE);
#if PLANES > 1
        const extremes_t all = {as_float(largest), least};
        if (lost_bits(all) || may_overflow(all))
            mend_rows(BUFFERS, p, c, staged, clamp(rows - first, 0, ROUND_ROWS), columns, terms, all);
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
        finish_rows(BUFFERS, p, c, staged, LESSER(rows - first, ROUND_ROWS), columns);
    }
#if SLOW_BARRIERS
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
}
