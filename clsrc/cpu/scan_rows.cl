/* A scan along the axis that is closest in memory, on a CPU. A work-item takes one part of one row, or several
 * whole rows. */

INLINE state_t scan_lanes(state_t lanes)
{
    UNROLL for (int distance = 1; distance < WIDTH; distance *= 2)
        lanes = follow(shift_lanes(lanes, distance, neutral()), lanes);
    return lanes;
}

INLINE void scan_vector(BUFFER_PARAMETERS, const params_t *p, cursor_t c, int count, bool writes, tally_t *tally)
{
    state_t scanned = scan_lanes(padded_element(BUFFERS, p, c, count));
    if (writes)
        output_lanes(BUFFERS, p, c, count, tally_total(tally), scanned);
    tally_add(tally, state_lane(scanned, WIDTH - 1));
}

/* Where the order does not matter, a total needs no moves between lanes until the end. Two streams hide more of the
 * latency of memory than one. Returns how many elements it has taken. */
INLINE index_t add_up_freely(BUFFER_PARAMETERS, const params_t *p, cursor_t c, index_t left, tally_t *tally)
{
    const index_t stretch = 32 * WIDTH, middle = left / (2 * stretch) * stretch;
    for (index_t done = 0; done < middle;) {
        state_t front = neutral(), back = neutral();
        _Pragma("nounroll") for (index_t end = done + stretch; done < end; done += WIDTH) {
            front = follow(front, element(BUFFERS, p, advance_lanes(c, p, done), WIDTH));
            back = follow(back, element(BUFFERS, p, advance_lanes(c, p, middle + done), WIDTH));
        }
        tally_add(tally, state_lane(scan_lanes(follow(front, back)), WIDTH - 1));
    }
    return 2 * middle;
}

INLINE void scan_run(BUFFER_PARAMETERS, const params_t *p, cursor_t c, index_t left, tally_t *tally)
{
    if (COMMUTES && !p->phase) {
        index_t taken = add_up_freely(BUFFERS, p, c, left, tally);
        c = advance_lanes(c, p, taken);
        left -= taken;
    }
    if (p->phase)
        for (; left >= WIDTH; left -= WIDTH, c = advance_lanes(c, p, WIDTH))
            scan_vector(BUFFERS, p, c, WIDTH, true, tally);
    else
        for (; left >= WIDTH; left -= WIDTH, c = advance_lanes(c, p, WIDTH))
            scan_vector(BUFFERS, p, c, WIDTH, false, tally);
    if (WIDTH > 1 && left)
        scan_vector(BUFFERS, p, c, left, p->phase, tally);
}

KERNEL void evcl_kernel(BUFFER_PARAMETERS, params_t params)
{
    const params_t *p = &params;
    count_t part = GROUP_ID % p->parts, first = GROUP_ID / p->parts * p->units_per_item;
    count_t last = LESSER(first + p->units_per_item, (count_t)p->units);
    for (count_t row = first; row < last; row++) {
        global single_t *totals = (global single_t *)SCRATCH + row * p->parts;
        cursor_t base = locate(origin(p), p, 0, KEPT, row);
        tally_t tally;
        tally_resume(&tally, totals, p->phase ? part : 0);
        count_t step = part * p->steps_per_part, end = LESSER(step + p->steps_per_part, (count_t)p->steps);
        while (step < end) {
            index_t left;
            cursor_t c = locate_unit(base, p, KEPT, step, &left);
            left = LESSER(left, (index_t)(end - step) * WIDTH);
            step += (count_t)(left + WIDTH - 1) / WIDTH;
            scan_run(BUFFERS, p, c, left, &tally);
        }
        if (!p->phase)
            totals[part] = tally_total(&tally);
        else if (part == p->parts - 1)
            finish_single(BUFFERS, p, base, 1, tally_total(&tally));
    }
    settle_stores();
}
