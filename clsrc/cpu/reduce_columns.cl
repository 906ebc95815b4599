/* A reduction across the axis that is closest in memory, on a CPU. A work-item keeps a tile of outputs in its
 * cache and streams whole rows past it, four at a time, so memory is read in long runs. */

INLINE state_t four_rows(BUFFER_PARAMETERS, const params_t *p, const cursor_t *rows, index_t column, int count)
{
    state_t elements[4];
    UNROLL for (int k = 0; k < 4; k++)
        elements[k] = element(BUFFERS, p, advance_lanes(rows[k], p, column), count);
    return follow(follow(elements[0], elements[1]), follow(elements[2], elements[3]));
}

INLINE void reduce_tile(BUFFER_PARAMETERS, const params_t *p, cursor_t base, index_t length, count_t part)
{
    state_t totals[TILE];
    int whole = (count_t)length / WIDTH, tail = (count_t)length % WIDTH, vectors = whole + (tail > 0);
    for (int v = 0; v < vectors; v++)
        totals[v] = neutral();
    count_t step = part * p->steps_per_part, end = LESSER(step + p->steps_per_part, (count_t)p->steps);
    while (step < end) {
        int taken = end - step >= 4 ? 4 : 1;
        cursor_t rows[4];
        UNROLL for (int k = 0; k < 4; k++)
            rows[k] = locate(base, p, KEPT, RANK, step + k);
        if (taken == 4)
            for (int v = 0; v < whole; v++)
                totals[v] = follow(totals[v], four_rows(BUFFERS, p, rows, v * WIDTH, WIDTH));
        else
            for (int v = 0; v < whole; v++)
                totals[v] = follow(totals[v], element(BUFFERS, p, advance_lanes(rows[0], p, v * WIDTH), WIDTH));
        for (int k = 0; tail && k < taken; k++) {
            cursor_t c = advance_lanes(locate(base, p, KEPT, RANK, step + k), p, whole * WIDTH);
            totals[whole] = follow(totals[whole], element(BUFFERS, p, c, tail));
        }
        step += taken;
    }
    base = advance(base, p, KEPT, part);
    for (int v = 0; v < vectors; v++)
        finish(BUFFERS, p, advance_lanes(base, p, v * WIDTH), v < whole ? WIDTH : tail, totals[v]);
}

KERNEL void evcl_kernel(BUFFER_PARAMETERS, params_t params)
{
    const params_t *p = &params;
    count_t part = GROUP_ID % p->parts, unit = GROUP_ID / p->parts * p->units_per_item;
    count_t end = LESSER(unit + p->units_per_item, (count_t)p->units);
    while (unit < end) {
        index_t left;
        cursor_t base = locate_unit(origin(p), p, 0, unit, &left);
        left = LESSER(left, (index_t)LESSER(end - unit, TILE) * WIDTH);
        unit += (count_t)(left + WIDTH - 1) / WIDTH;
        reduce_tile(BUFFERS, p, base, left, part);
    }
}
