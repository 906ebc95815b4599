/* A scan across the axis that is closest in memory, on a CPU; see columns.cl. */

INLINE void scan_vector(BUFFER_PARAMETERS, const params_t *p, cursor_t c, int count, tally_t *tally)
{
    state_t before = tally_total(tally);
    tally_add(tally, element(BUFFERS, p, c, count));
    if (p->phase)
        output(BUFFERS, p, c, count, before, tally_total(tally));
}

INLINE void take_tile(BUFFER_PARAMETERS, const params_t *p, columns_t tile)
{
    global state_t *totals = (global state_t *)SCRATCH + tile.unit * p->parts;
    tally_t tallies[TILE];
    const int vectors = tile.whole + (tile.tail > 0);
    for (int v = 0; v < vectors; v++)
        tally_resume(&tallies[v], totals + v * p->parts, p->phase ? tile.part : 0);
    for (; tile.step < tile.end; tile.step++) {
        const cursor_t row = locate(tile.base, p, KEPT, RANK, tile.step);
        for (int v = 0; v < tile.whole; v++)
            scan_vector(BUFFERS, p, advance_lanes(row, p, v * WIDTH), WIDTH, &tallies[v]);
        if (tile.tail)
            scan_vector(BUFFERS, p, advance_lanes(row, p, TAIL_COLUMN(tile)), TAIL_COUNT(tile), &tallies[tile.whole]);
    }
    for (int v = 0; v < vectors; v++)
        if (!p->phase)
            totals[v * p->parts + tile.part] = tally_total(&tallies[v]);
        else if (tile.part == p->parts - 1)
            finish(BUFFERS, p, advance_lanes(tile.base, p, v < tile.whole ? v * WIDTH : TAIL_COLUMN(tile)),
                   v < tile.whole ? WIDTH : TAIL_COUNT(tile), tally_total(&tallies[v]));
}

INLINE void take_vector(BUFFER_PARAMETERS, const params_t *p, cursor_t c, int count)
{
    state_t total = neutral();
    _Pragma("nounroll") for (index_t step = 0; step < p->steps; step++) {
        const cursor_t at = advance(c, p, KEPT, step);
        const state_t before = total;
        total = follow(before, element(BUFFERS, p, at, count));
        output(BUFFERS, p, at, count, before, total);
    }
    finish(BUFFERS, p, c, count, total);
}
