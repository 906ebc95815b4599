/* A reduction along the axis that is closest in memory, on a GPU. A team of neighbouring work-items reads one
 * part of one output's row together; short rows get small teams, several to a group. */

INLINE single_t reduce_share(BUFFER_PARAMETERS, const params_t *p, cursor_t base, count_t step, count_t end)
{
    single_t total = neutral_single();
    count_t team = TEAM(p);
    /* Whole vectors first, four loads in flight and no branch between them. */
#if RANK == KEPT + 1
    count_t whole = LESSER(end, (count_t)LENGTH(p, LANE_AXIS) / WIDTH);
#else
    count_t whole = LENGTH(p, LANE_AXIS) % WIDTH ? 0 : end;
#endif
    for (; step + 3 * team < whole; step += 4 * team) {
        state_t elements[4];
        index_t left;
        UNROLL for (int k = 0; k < 4; k++)
            elements[k] = element(BUFFERS, p, locate_unit(base, p, KEPT, step + k * team, &left), WIDTH);
        UNROLL for (int k = 0; k < 4; k++)
            total = follow_lanes(total, elements[k], WIDTH);
    }
    for (; step < end; step += team) {
        index_t left;
        cursor_t c = locate_unit(base, p, KEPT, step, &left);
        int count = LESSER(left, WIDTH);
        total = follow_lanes(total, element(BUFFERS, p, c, count), count);
    }
    return total;
}

KERNEL void evcl_kernel(BUFFER_PARAMETERS, params_t params)
{
    local single_t shared[GROUP];
    const params_t *p = &params;
    uint team = TEAM(p), member = (uint)get_local_id(0) % team;
    count_t part = GROUP_ID % PART_COUNT(p);
    count_t output = GROUP_ID / PART_COUNT(p) * (GROUP / team) + (uint)get_local_id(0) / team;
    bool active = output < (count_t)p->units;
    cursor_t base = locate(origin(p), p, 0, KEPT, active ? output : 0);
    count_t first = part * (count_t)p->steps_per_part;
    count_t end = active ? LESSER(first + (count_t)p->steps_per_part, (count_t)p->steps) : 0;
    single_t total = merge_team(shared, reduce_share(BUFFERS, p, base, first + member, end), member, team, 1);
    if (active && member == 0)
        finish_single(BUFFERS, p, advance(base, p, KEPT, part), 1, total);
}
