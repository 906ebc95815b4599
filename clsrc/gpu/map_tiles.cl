/* An elementwise kernel in tiles, on a GPU: one for each work-group. */

KERNEL void evcl_kernel(MEMORY_PARAMETERS, params_t params)
{
    EACH_TILED(DECLARE_COPY)
    const params_t *p = &params;
    bool active = GROUP_ID < (count_t)p->units;
    tile_t tile = locate_tile(p, active ? GROUP_ID : 0);
    tile.rows = active ? tile.rows : 0;
#if HAS_TABLE
    EACH_TILED(FILL_TABLE)
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    EACH_TILED(FILL_COPY)
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint length = FLAT ? tile.rows * tile.columns : tile.columns;
    const uint vectors = (length + WIDTH - 1) / WIDTH + SPARE_UNITS, inverse = inverse_of(vectors);
    for (uint index = get_local_id(0); index < (FLAT ? 1 : tile.rows) * vectors; index += GROUP) {
        uint row = FLAT ? 0 : quotient(index, inverse), column = (index - row * vectors) * WIDTH;
        index_t left = (int)(length - column);
        cursor_t c = align_unit(advance_lanes(locate_run(p, tile, row), p, column), p, column == 0, &left);
        if (left >= WIDTH)
            apply(BUFFERS, p, c, WIDTH);
        else if (left > 0)
            apply(BUFFERS, p, c, left);
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* PoCL 3.1 crashes on work-items that diverge after the last one */
}
