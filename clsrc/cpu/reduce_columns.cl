/* A reduction across the axis that is closest in memory, on a CPU; see columns.cl. Rows come a few at a time. Where
 * their order does not matter they are far apart, so that even short ones make long streams. */

/* Widening and comparing fill the window in which a CPU looks for loads. */
#define ASK_AHEAD(s) ASK_NEAR(buffer##s + c.at[s], bytes_ahead(p, s, sizeof(*buffer##s), vectors));

/* A stream that soon ends asks for the same place of the next row that it will read, or of the next small matrix. */
INLINE long bytes_ahead(const params_t *p, int s, long size, long vectors)
{
    const long next_row = (COMMUTES ? 1 : 4) * STRIDE(p, s, RANK - 1);
    long bytes = !SOLO && next_row > (vectors + 1) * WIDTH ? next_row * size : 0;
    UNROLL for (int axis = 0; axis < KEPT - 1; axis++)
        if (STRIDE(p, s, axis) > STRIDE(p, s, RANK - 1) && STRIDE(p, s, axis) * size <= 128 << 10)
            bytes = STRIDE(p, s, axis) * size;
    return bytes > 2048 ? bytes : 2048;
}

/* Sums of bytes take twice as many rows, and widen only what those add up to. */
#ifdef SUM_OF_BYTES
#define ROWS 8
INLINE state_t join_rows(const state_t *elements)
{
    PASTE(short, WIDTH) sum = 0;
    UNROLL for (int k = 0; k < ROWS; k++)
        sum += CONVERT_VECTOR(PASTE(short, WIDTH), elements[k].field0);
    const state_t state = {CONVERT_VECTOR(PASTE(SUM_OF_BYTES, WIDTH), sum)};
    return state;
}
#else
#define ROWS 4
INLINE state_t join_rows(const state_t *elements)
{
    return follow(follow(elements[0], elements[1]), follow(elements[2], elements[3]));
}
#endif

INLINE state_t add_rows(BUFFER_PARAMETERS, const params_t *p, state_t total, const cursor_t *rows, int row_count,
                        int vectors, index_t column, int count)
{
    state_t elements[ROWS];
    cursor_t cursors[ROWS];
    UNROLL for (int k = 0; k < ROWS; k++)
        if (k < row_count) {
            const cursor_t c = cursors[k] = advance_lanes(rows[k], p, column);
            EACH_CONTIGUOUS_READ(ASK_AHEAD)
        }
    UNROLL for (int k = 0; k < ROWS; k += 4)
        if (k < row_count)
            block_elements(BUFFERS, p, cursors[0], cursors + k, LESSER(row_count, 4), count, elements + k);
    return follow(total, row_count == 1 ? elements[0] : join_rows(elements));
}

INLINE void take_rows(BUFFER_PARAMETERS, const params_t *p, columns_t tile, int row_count, count_t apart,
                      state_t *totals)
{
    cursor_t rows[ROWS];
    UNROLL for (int k = 0; k < ROWS; k++)
        rows[k] = locate(tile.base, p, KEPT, RANK, tile.step + k * apart);
    _Pragma("nounroll") for (int v = 0; v < tile.whole; v++)
        totals[v] = add_rows(BUFFERS, p, totals[v], rows, row_count, tile.whole, v * WIDTH, WIDTH);
    if (tile.tail && OVERLAPS)
        totals[tile.whole] = add_rows(BUFFERS, p, totals[tile.whole], rows, row_count, tile.whole, TAIL_COLUMN(tile), WIDTH);
    for (int k = 0; tile.tail && !OVERLAPS && k < row_count; k++)
        totals[tile.whole] = add_rows(BUFFERS, p, totals[tile.whole], rows + k, 1, tile.whole, TAIL_COLUMN(tile), tile.tail);
}

INLINE void take_tile(BUFFER_PARAMETERS, const params_t *p, columns_t tile)
{
    state_t totals[TILE];
    const int vectors = tile.whole + (tile.tail > 0);
    for (int v = 0; v < vectors; v++)
        totals[v] = neutral();
    const count_t first = tile.step, turns = (tile.end - first) / ROWS;
    for (count_t turn = 0; turn < turns; turn++, tile.step += COMMUTES ? 1 : ROWS)
        take_rows(BUFFERS, p, tile, ROWS, COMMUTES ? turns : 1, totals);
    for (tile.step = first + ROWS * turns; tile.step < tile.end; tile.step++)
        take_rows(BUFFERS, p, tile, 1, 0, totals);
    const cursor_t results = advance(tile.base, p, KEPT, tile.part);
    for (int v = 0; v < vectors; v++)
        finish(BUFFERS, p, advance_lanes(results, p, v < tile.whole ? v * WIDTH : TAIL_COLUMN(tile)),
               v < tile.whole ? WIDTH : TAIL_COUNT(tile), totals[v]);
}

/* Where the terms of each output lie together, each step asks for a vector's worth of the later outputs'. */
#define ASK_FOR_TERMS(s)                                                                    \
    ASK_NEAR(buffer##s + (CONTIGUOUS_STREAMS >> s & 1 ? at.at[s] : c.at[s] + step * WIDTH), \
             CONTIGUOUS_STREAMS >> s & 1 ? bytes_ahead(p, s, sizeof(*buffer##s), 1) : 4096);

INLINE void take_vector(BUFFER_PARAMETERS, const params_t *p, cursor_t c, int count)
{
    state_t total = neutral();
    _Pragma("nounroll") for (index_t step = 0; step < p->steps; step++) {
        const cursor_t at = advance(c, p, KEPT, step);
        EACH_IN_MEMORY(ASK_FOR_TERMS)
        total = follow(total, element(BUFFERS, p, at, count));
    }
    finish(BUFFERS, p, c, count, total);
}
