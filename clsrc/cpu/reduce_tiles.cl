/* A reduction of operands that lie in different orders, on a CPU; see tile_loop.cl. A tile is one part: of an output
 * for each of its rows if they are kept, and else of a single output. */

INLINE single_t reduce_row(BUFFER_PARAMETERS, const params_t *p, cursor_t c, int left)
{
    state_t lanes = neutral();
    for (; left >= WIDTH; left -= WIDTH, c = advance_lanes(c, p, WIDTH))
        lanes = follow(lanes, element(BUFFERS, p, c, WIDTH));
    return left ? follow_lanes(merge_lanes(lanes), element(BUFFERS, p, c, left), left) : merge_lanes(lanes);
}

INLINE void take_tile(BUFFER_PARAMETERS, const params_t *p, tile_t tile, count_t unit)
{
    const bool keeps_rows = ROW_AXIS < KEPT;
    const count_t bands = keeps_rows ? (LENGTH(p, ROW_AXIS) + TILE_ROWS(p) - 1) / TILE_ROWS(p) : 1;
    const cursor_t results = advance(locate(origin(p), p, 0, ROW_AXIS, unit / p->parts / bands), p, KEPT, unit % p->parts);
    single_t total = neutral_single();
    for (int row = 0; row < tile.rows; row++) {
        ask_for_row(BUFFERS, p, tile, row + ROWS_AHEAD);
        const single_t own = reduce_row(BUFFERS, p, locate_run(p, tile, row), tile.columns);
        if (keeps_rows)
            finish_single(BUFFERS, p, advance(results, p, ROW_AXIS, tile.first_row + row), 1, own);
        else
            total = merge_single(total, own);
    }
    if (!keeps_rows)
        finish_single(BUFFERS, p, results, 1, total);
}
