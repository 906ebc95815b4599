/* A kernel in tiles, on a CPU. Each work-item has a contiguous share of them, and fills each for take_tile(). */

INLINE void take_tile(BUFFER_PARAMETERS, const params_t *p, tile_t tile, count_t unit);

/* The rows of a tile lie too far apart for a CPU to foresee them, and soon end. */
#define ROWS_AHEAD 4
#define ASK_FOR_ROW(s)                                                                                       \
    if (CONTIGUOUS_STREAMS >> s & 1) {                                                                       \
        _Pragma("nounroll") for (long byte = 0; byte < tile.columns * sizeof(*buffer##s); byte += LINE_BYTES) \
            ASK_FAR(buffer##s + c.at[s], byte);                                                              \
        ASK_FAR(buffer##s + c.at[s] + tile.columns - 1, 0);                                                  \
    }

INLINE void ask_for_row(BUFFER_PARAMETERS, const params_t *p, tile_t tile, int row)
{
    if (FLAT || row >= tile.rows)
        return;
    const cursor_t c = locate_run(p, tile, row);
    EACH_IN_MEMORY(ASK_FOR_ROW)
#ifdef LEADING_STREAM /* only the lines at its ends go through the caches */
    const size_t first = (size_t)(LEADING_BUFFER + c.at[LEADING_STREAM]);
    const size_t end = first + tile.columns * sizeof(*LEADING_BUFFER);
    if (first % LINE_BYTES)
        ASK_FAR(first, 0);
    if (end % LINE_BYTES)
        ASK_FAR(end, 0);
#endif
}

/* The copy of a repeated row is made as tall as any tile, and serves until the row changes. */
#define DECLARE_COPIED(s, type, kind) index_t copied##s = -1;
#define REFILL_COPY(s, type, kind)                         \
    if (kind != TILED_ROW || copied##s != top.at[s]) {     \
        tile.rows = kind == TILED_ROW ? TILE_ROWS(p) : rows; \
        fill_##type(tile##s, (global const element_##type *)buffer##s, patch_of(p, tile, s, table##s), kind, p); \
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
