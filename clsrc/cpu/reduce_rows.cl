/* A reduction along the axis that is closest in memory, on a CPU. A work-item takes one part of one output, or
 * several whole outputs. */

/* Independent accumulators, each over its own stretch of memory, hide the latency of both the arithmetic and
 * the memory. Elements go into blocks, and blocks into the total, so no float grows over a long chain. */
#define BLOCK (WAYS * CHAIN * WIDTH)

INLINE state_t reduce_block(BUFFER_PARAMETERS, const params_t *p, cursor_t c, index_t vectors)
{
    state_t ways[WAYS];
    UNROLL for (int way = 0; way < WAYS; way++)
        ways[way] = neutral();
    index_t stretch = vectors / WAYS * WIDTH;
    for (index_t done = 0; done < stretch; done += WIDTH)
        UNROLL for (int way = 0; way < WAYS; way++)
            ways[way] = follow(ways[way], element(BUFFERS, p, advance_lanes(c, p, way * stretch + done), WIDTH));
    for (index_t done = WAYS * stretch; done < vectors * WIDTH; done += WIDTH)
        ways[WAYS - 1] = follow(ways[WAYS - 1], element(BUFFERS, p, advance_lanes(c, p, done), WIDTH));
    UNROLL for (int way = WAYS - 1; way > 0; way--)
        ways[(way - 1) / 2] = merge(ways[(way - 1) / 2], ways[way]);
    return ways[0];
}

KERNEL void evcl_kernel(BUFFER_PARAMETERS, params_t params)
{
    const params_t *p = &params;
    count_t part = get_global_id(0) % p->parts, first = get_global_id(0) / p->parts * p->units_per_item;
    count_t last = LESSER(first + p->units_per_item, (count_t)p->units);
    for (count_t output = first; output < last; output++) {
        cursor_t base = locate(origin(p), p, 0, KEPT, output);
        state_t total = neutral();
        single_t tails = neutral_single();
        count_t step = part * p->steps_per_part, end = LESSER(step + p->steps_per_part, (count_t)p->steps);
        while (step < end) {
            index_t left;
            cursor_t c = locate_unit(base, p, KEPT, step, &left);
            left = LESSER(LESSER(left, (index_t)(end - step) * WIDTH), BLOCK);
            step += (count_t)(left + WIDTH - 1) / WIDTH;
            int tail = (count_t)left % WIDTH;
            total = merge(total, reduce_block(BUFFERS, p, c, (count_t)left / WIDTH));
            if (tail) {
                state_t lanes = element(BUFFERS, p, advance_lanes(c, p, left - tail), tail);
                tails = merge_single(tails, follow_lanes(neutral_single(), lanes, tail));
            }
        }
        finish_single(BUFFERS, p, advance(base, p, KEPT, part), 1, merge_single(merge_lanes(total), tails));
    }
}
