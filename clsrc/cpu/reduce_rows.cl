/* A reduction along the axis that is closest in memory, on a CPU. A work-item takes one part of one output, or
 * several whole outputs. */

#define SHORT_ROW 4096 /* vectors */

/* Reads a run in WAYS places at once, because each stream has only so many cache lines on their way. In a short row those
 * would end before a CPU has got going on them, so there they are neighbours. Elements go into blocks, and blocks into
 * the total, so no float grows over a long chain. */
INLINE state_t reduce_run(BUFFER_PARAMETERS, const params_t *p, cursor_t c, count_t vectors, state_t total)
{
    const index_t way = vectors / WAYS * WIDTH;
    const index_t apart = p->steps <= SHORT_ROW ? WIDTH : way, pace = p->steps <= SHORT_ROW ? WAYS : 1;
    for (index_t done = 0; done < way;) {
        state_t blocks[WAYS];
        UNROLL for (int k = 0; k < WAYS; k++)
            blocks[k] = neutral();
        _Pragma("nounroll") for (index_t end = LESSER(done + BLOCK / WAYS * WIDTH, way); done < end; done += WIDTH)
            UNROLL for (int k = 0; k < WAYS; k++)
                blocks[k] = follow(blocks[k], element(BUFFERS, p, advance_lanes(c, p, k * apart + done * pace), WIDTH));
        UNROLL for (int k = 1; k < WAYS; k++)
            blocks[0] = merge(blocks[0], blocks[k]);
        total = merge(total, blocks[0]);
    }
    _Pragma("nounroll") for (index_t done = WAYS * way; done < vectors * WIDTH; done += WIDTH)
        total = merge(total, element(BUFFERS, p, advance_lanes(c, p, done), WIDTH));
    return total;
}

KERNEL void evcl_kernel(BUFFER_PARAMETERS, params_t params)
{
    const params_t *p = &params;
    count_t part = GROUP_ID % p->parts, first = GROUP_ID / p->parts * p->units_per_item;
    count_t last = LESSER(first + p->units_per_item, (count_t)p->units);
    for (count_t output = first; output < last; output++) {
        cursor_t base = locate(origin(p), p, 0, KEPT, output);
        state_t total = neutral();
        single_t tails = neutral_single();
        count_t step = part * p->steps_per_part, end = LESSER(step + p->steps_per_part, (count_t)p->steps);
        while (step < end) {
            index_t left;
            cursor_t c = locate_unit(base, p, KEPT, step, &left);
            left = LESSER(left, (index_t)(end - step) * WIDTH);
            step += (count_t)(left + WIDTH - 1) / WIDTH;
            int tail = (count_t)left % WIDTH;
            total = reduce_run(BUFFERS, p, c, (count_t)left / WIDTH, total);
            if (tail) {
                state_t lanes = element(BUFFERS, p, advance_lanes(c, p, left - tail), tail);
                tails = merge_single(tails, follow_lanes(neutral_single(), lanes, tail));
            }
        }
        finish_single(BUFFERS, p, advance(base, p, KEPT, part), 1, merge_single(merge_lanes(total), tails));
    }
}
