/* A reduction across the axis that is closest in memory, on a GPU. Neighbouring work-items take neighbouring
 * outputs, and the members of each one's team take turns over the rows. */

/* Single elements are small, so more of them have to be on their way. */
#define LOADS_IN_FLIGHT (WIDTH == 1 ? 8 : 4)

INLINE state_t reduce_share(BUFFER_PARAMETERS, const params_t *p, cursor_t base, int count, count_t step,
                            count_t end)
{
    state_t total = neutral();
    count_t team = TEAM(p);
    for (; step + (LOADS_IN_FLIGHT - 1) * team < end; step += LOADS_IN_FLIGHT * team) {
        state_t elements[LOADS_IN_FLIGHT];
        cursor_t rows[LOADS_IN_FLIGHT];
        UNROLL for (int k = 0; k < LOADS_IN_FLIGHT; k++)
            rows[k] = locate(base, p, KEPT, RANK, step + k * team);
        block_elements(BUFFERS, p, base, rows, LOADS_IN_FLIGHT, count, elements);
        UNROLL for (int k = 0; k < LOADS_IN_FLIGHT; k += 4)
            total = follow(total, follow(follow(elements[k], elements[k + 1]), follow(elements[k + 2], elements[k + 3])));
    }
    for (; step < end; step += team)
        total = follow(total, element(BUFFERS, p, locate(base, p, KEPT, RANK, step), count));
    return total;
}

KERNEL void evcl_kernel(BUFFER_PARAMETERS, params_t params)
{
    local state_t shared[GROUP];
    const params_t *p = &params;
    uint team = TEAM(p), across = GROUP / team, member = (uint)get_local_id(0) / across;
    count_t strips = ((count_t)p->units + across - 1) / across;
    count_t part = strips ? GROUP_ID / strips : 0;
    count_t unit = (GROUP_ID - part * strips) * across + (uint)get_local_id(0) % across;
    bool active = unit < (count_t)p->units && part < (count_t)p->parts;
    index_t left;
    cursor_t base = locate_aligned_unit(p, active ? unit : 0, &left);
    active = active && left > 0;
    int count = LESSER(left, WIDTH);
    count_t first = part * (count_t)p->steps_per_part;
    count_t end = active ? LESSER(first + (count_t)p->steps_per_part, (count_t)p->steps) : 0;
    /* Whole vectors get a loop of their own, with no branch between its loads. */
    state_t total = WIDTH == 1 || count == WIDTH ? reduce_share(BUFFERS, p, base, WIDTH, first + member, end)
                                                 : reduce_share(BUFFERS, p, base, count, first + member, end);
    total = merge_team(shared, total, member, team, across);
    if (active && member == 0)
        finish(BUFFERS, p, advance(base, p, KEPT, part), count, total);
}
