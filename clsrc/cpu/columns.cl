/* The loop that reductions and scans across the axis that is closest in memory share, on a CPU. A work-item cuts its
 * columns into tiles, whose totals stay in its cache while take_tile() streams one part of the rows past them.
 *
 * If SOLO, there are so few rows that take_vector() goes down all of them with one total in registers. */

/* The columns of a tile: `whole` vectors from `base`, and `tail` lanes more. */
typedef struct {
    cursor_t base;
    int whole, tail;
    count_t unit, part, step, end;
} columns_t;

/* A short vector loads lane by lane. If OVERLAPS, a row's last moves back instead, and does some columns again. */
#define TAIL_COLUMN(tile) ((tile).whole * WIDTH - (OVERLAPS ? WIDTH - (tile).tail : 0))
#define TAIL_COUNT(tile) (OVERLAPS ? WIDTH : (tile).tail)

INLINE void take_tile(BUFFER_PARAMETERS, const params_t *p, columns_t tile);
INLINE void take_vector(BUFFER_PARAMETERS, const params_t *p, cursor_t c, int count);

INLINE void take_vectors(BUFFER_PARAMETERS, const params_t *p, columns_t tile)
{
    const long middle = (tile.whole + 1) / 2;
    for (long turn = 0; turn < tile.whole; turn++) /* two streams are faster than one */
        take_vector(BUFFERS, p, advance_lanes(tile.base, p, (turn / 2 + turn % 2 * middle) * WIDTH), WIDTH);
    if (tile.tail)
        take_vector(BUFFERS, p, advance_lanes(tile.base, p, TAIL_COLUMN(tile)), TAIL_COUNT(tile));
}

KERNEL void evcl_kernel(BUFFER_PARAMETERS, params_t params)
{
    const params_t *p = &params;
    count_t part = GROUP_ID % p->parts, unit = GROUP_ID / p->parts * p->units_per_item;
    count_t end = LESSER(unit + p->units_per_item, (count_t)p->units), step = part * p->steps_per_part;
    while (unit < end) {
        index_t left;
        cursor_t base = locate_unit(origin(p), p, 0, unit, &left);
        count_t length = LESSER(left, (index_t)LESSER(end - unit, SOLO ? 1 << 20 : TILE) * WIDTH);
        columns_t tile = {base, length / WIDTH, length % WIDTH, unit, part, step, LESSER(step + p->steps_per_part, (count_t)p->steps)};
        if (SOLO)
            take_vectors(BUFFERS, p, tile);
        else
            take_tile(BUFFERS, p, tile);
        unit += (length + WIDTH - 1) / WIDTH;
    }
    settle_stores();
}
