/* A reduction across the axis that is closest in memory, on a CPU; see columns.cl. Rows come four at a time. Where
 * their order does not matter they are far apart, so that even short ones make four long streams. */

/* Widening and comparing fill the window in which a CPU looks for loads. */
#ifdef EVCL_CLANG_VECTORS
#define ASK_AHEAD(s) __builtin_prefetch((const void *)((size_t)(buffer##s + c.at[s]) + 512));
#else
#define ASK_AHEAD(s)
#endif

INLINE state_t add_rows(BUFFER_PARAMETERS, const params_t *p, state_t total, const cursor_t *rows, int row_count,
                        index_t column, int count)
{
    state_t elements[4];
    cursor_t cursors[4];
    UNROLL for (int k = 0; k < row_count; k++) {
        const cursor_t c = cursors[k] = advance_lanes(rows[k], p, column);
        EACH_CONTIGUOUS_READ(ASK_AHEAD)
    }
    block_elements(BUFFERS, p, cursors[0], cursors, row_count, count, elements);
    return follow(total, row_count == 1 ? elements[0] : follow(follow(elements[0], elements[1]), follow(elements[2], elements[3])));
}

INLINE void take_rows(BUFFER_PARAMETERS, const params_t *p, columns_t tile, int row_count, count_t apart,
                      state_t *totals)
{
    cursor_t rows[4];
    UNROLL for (int k = 0; k < row_count; k++)
        rows[k] = locate(tile.base, p, KEPT, RANK, tile.step + k * apart);
    _Pragma("nounroll") for (int v = 0; v < tile.whole; v++)
        totals[v] = add_rows(BUFFERS, p, totals[v], rows, row_count, v * WIDTH, WIDTH);
    if (tile.tail && OVERLAPS)
        totals[tile.whole] = add_rows(BUFFERS, p, totals[tile.whole], rows, row_count, TAIL_COLUMN(tile), WIDTH);
    for (int k = 0; tile.tail && !OVERLAPS && k < row_count; k++)
        totals[tile.whole] = add_rows(BUFFERS, p, totals[tile.whole], rows + k, 1, TAIL_COLUMN(tile), tile.tail);
}

INLINE void take_tile(BUFFER_PARAMETERS, const params_t *p, columns_t tile)
{
    state_t totals[TILE];
    const int vectors = tile.whole + (tile.tail > 0);
    for (int v = 0; v < vectors; v++)
        totals[v] = neutral();
    const count_t first = tile.step, quarter = (tile.end - first) / 4;
    for (count_t turn = 0; turn < quarter; turn++, tile.step += COMMUTES ? 1 : 4)
        take_rows(BUFFERS, p, tile, 4, COMMUTES ? quarter : 1, totals);
    for (tile.step = first + 4 * quarter; tile.step < tile.end; tile.step++)
        take_rows(BUFFERS, p, tile, 1, 0, totals);
    const cursor_t results = advance(tile.base, p, KEPT, tile.part);
    for (int v = 0; v < vectors; v++)
        finish(BUFFERS, p, advance_lanes(results, p, v < tile.whole ? v * WIDTH : TAIL_COLUMN(tile)),
               v < tile.whole ? WIDTH : TAIL_COUNT(tile), totals[v]);
}

INLINE void take_vector(BUFFER_PARAMETERS, const params_t *p, cursor_t c, int count)
{
    state_t total = neutral();
    _Pragma("nounroll") for (index_t step = 0; step < p->steps; step++)
        total = follow(total, element(BUFFERS, p, advance(c, p, KEPT, step), count));
    finish(BUFFERS, p, c, count, total);
}
