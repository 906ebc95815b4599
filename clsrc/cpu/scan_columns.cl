/* A scan across the axis that is closest in memory, on a CPU. A work-item keeps the totals of a tile of columns
 * in its cache, and streams rows past it. */

INLINE void scan_vector(BUFFER_PARAMETERS, const params_t *p, cursor_t c, int count, tally_t *tally)
{
    state_t before = tally_total(tally);
    tally_add(tally, element(BUFFERS, p, c, count));
    if (p->phase)
        output(BUFFERS, p, c, count, before, tally_total(tally));
}

INLINE void scan_tile(BUFFER_PARAMETERS, const params_t *p, cursor_t base, index_t length, count_t part,
                      global state_t *totals)
{
    tally_t tallies[TILE];
    int whole = (count_t)length / WIDTH, tail = (count_t)length % WIDTH, vectors = whole + (tail > 0);
    for (int v = 0; v < vectors; v++)
        tally_resume(&tallies[v], totals + v * p->parts, p->phase ? part : 0);
    count_t step = part * p->steps_per_part, end = LESSER(step + p->steps_per_part, (count_t)p->steps);
    for (; step < end; step++) {
        cursor_t c = locate(base, p, KEPT, RANK, step);
        for (int v = 0; v < whole; v++, c = advance_lanes(c, p, WIDTH))
            scan_vector(BUFFERS, p, c, WIDTH, &tallies[v]);
        if (tail)
            scan_vector(BUFFERS, p, c, tail, &tallies[whole]);
    }
    for (int v = 0; v < vectors; v++)
        if (!p->phase)
            totals[v * p->parts + part] = tally_total(&tallies[v]);
        else if (part == p->parts - 1)
            finish(BUFFERS, p, advance_lanes(base, p, v * WIDTH), v < whole ? WIDTH : tail, tally_total(&tallies[v]));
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
        scan_tile(BUFFERS, p, base, left, part, (global state_t *)SCRATCH + unit * p->parts);
        unit += (count_t)(left + WIDTH - 1) / WIDTH;
    }
    settle_stores();
}
