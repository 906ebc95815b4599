/* An elementwise kernel in tiles, on a CPU; see tile_loop.cl. */

INLINE void take_tile(BUFFER_PARAMETERS, const params_t *p, tile_t tile, count_t unit)
{
    for (int row = 0; row < (FLAT ? 1 : tile.rows); row++) {
        ask_for_row(BUFFERS, p, tile, row + ROWS_AHEAD);
        apply_to_run(BUFFERS, p, locate_run(p, tile, row), FLAT ? tile.rows * tile.columns : tile.columns, !FLAT);
    }
}
