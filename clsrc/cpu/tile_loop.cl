/* A kernel in tiles, on a CPU. Each work-item has a contiguous share of them, and fills each for take_tile(). */

INLINE void take_tile(BUFFER_PARAMETERS, const params_t *p, tile_t tile, count_t unit);

/* The copy of a repeated row is made as tall as any tile, and serves until the row changes. */
#define DECLARE_COPIED(s, type, kind) index_t copied##s = -1;
#define REFILL_COPY(s, type, kind)                         \
    if (kind != TILED_ROW || copied##s != top.at[s]) {     \
        tile.rows = kind == TILED_ROW ? TILE_ROWS(p) : rows; \
        FILL_COPY(s, type, kind)                           \
        copied##s = FLAT ? top.at[s] : -1;                 \
    }

KERNEL void evcl_kernel(MEMORY_PARAMETERS, params_t params)
{
    const params_t *p = &params;
    count_t unit = GROUP_ID * p->units_per_item;
    count_t end = LESSER(unit + p->units_per_item, (count_t)p->units);
    EACH_TILED(DECLARE_COPY)
    EACH_TILED(DECLARE_COPIED)
    EACH_TILED(FILL_TABLE)
    for (; unit < end; unit++) {
        tile_t tile = locate_tile(p, unit);
        const cursor_t top = tile.top;
        const int rows = tile.rows;
        EACH_TILED(REFILL_COPY)
        tile.rows = rows;
        take_tile(BUFFERS, p, tile, unit);
    }
    settle_stores();
}
