/* A reduction of many short rows, on a CPU. The lanes run down the rows, and each column is a strand with a total of
 * its own, so memory is read once and in order. The strands lie along STRAND_AXIS. If that is kept, each is an
 * output; else they are merged. A work-item takes one part of one set of strands, or several whole sets. */

#define MERGES (STRAND_AXIS == KEPT)

typedef struct {
    state_t front, back; /* of the halves of a run */
    single_t total;
} strand_t;

INLINE void reduce_run(BUFFER_PARAMETERS, const params_t *p, cursor_t c, count_t length, strand_t *strands)
{
    const index_t count = LENGTH(p, STRAND_AXIS), middle = length / (2 * WIDTH) * WIDTH;
    for (index_t k = 0; k < count; k++)
        strands[k].front = strands[k].back = neutral();
    for (index_t done = 0; done < middle; done += WIDTH)
        _Pragma("nounroll") for (index_t k = 0; k < count; k++) {
            const cursor_t at = advance_lanes(advance(c, p, STRAND_AXIS, k), p, done);
            strands[k].front = follow(strands[k].front, element(BUFFERS, p, at, WIDTH));
            strands[k].back = follow(strands[k].back, element(BUFFERS, p, advance_lanes(at, p, middle), WIDTH));
        }
    for (index_t k = 0; k < count; k++) {
        single_t total = merge_lanes(follow(strands[k].front, strands[k].back));
        _Pragma("nounroll") for (index_t done = 2 * middle; done < length; done += WIDTH) {
            const int lanes = LESSER(length - done, WIDTH);
            const cursor_t at = advance_lanes(advance(c, p, STRAND_AXIS, k), p, done);
            total = follow_lanes(total, element(BUFFERS, p, at, lanes), lanes);
        }
        strands[k].total = merge_single(strands[k].total, total);
    }
}

KERNEL void evcl_kernel(BUFFER_PARAMETERS, params_t params)
{
    const params_t *p = &params;
    const index_t count = LENGTH(p, STRAND_AXIS), outputs = MERGES ? 1 : count;
    count_t part = GROUP_ID % p->parts, first = GROUP_ID / p->parts * p->units_per_item;
    count_t last = LESSER(first + p->units_per_item, (count_t)p->units);
    for (count_t output = first; output < last; output += outputs) {
        const cursor_t base = locate(origin(p), p, 0, KEPT, output);
        strand_t strands[MOST_STRANDS];
        for (index_t k = 0; k < count; k++)
            strands[k].total = neutral_single();
        count_t step = part * p->steps_per_part, end = LESSER(step + p->steps_per_part, (count_t)p->steps);
        while (step < end) {
            index_t left;
            cursor_t c = locate_unit(base, p, KEPT + MERGES, step, &left);
            left = LESSER(left, (index_t)(end - step) * WIDTH);
            step += (count_t)(left + WIDTH - 1) / WIDTH;
            reduce_run(BUFFERS, p, c, left, strands);
        }
        for (index_t k = 1; MERGES && k < count; k++)
            strands[0].total = merge_single(strands[0].total, strands[k].total);
        for (index_t k = 0; k < outputs; k++)
            finish_single(BUFFERS, p, advance(advance(base, p, STRAND_AXIS, k), p, KEPT, part), 1, strands[k].total);
    }
}
