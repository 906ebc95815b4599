/* On a GPU a team of neighbouring work-items takes one row, or one vector of rows. On a CPU a work-item takes
 * several in turn. */

#define DECLARE_SHARED(k) local single_t_##k shared_##k[TEAM > SHUFFLED ? GROUP / SHUFFLED : 1];
#define RUN_SWEEP(k) sweep_##k(BUFFERS, p, base, lanes, active, &row, held, shared_##k);

KERNEL void evcl_kernel(BUFFER_PARAMETERS, params_t params)
{
    EACH_SWEEP(DECLARE_SHARED)
    const params_t *p = &params;
#if GPU_SCHEDULE
    /* Teams past the end have no row, but must reach the barriers. */
    const count_t own = GROUP_ID * (GROUP / TEAM) + (uint)get_local_id(0) / TEAM;
    const bool active = own < (count_t)p->units;
    const count_t unit = active ? own : 0;
#else
    const bool active = true;
    const count_t first = GROUP_ID * p->units_per_item;
    for (count_t unit = first; unit < LESSER(first + p->units_per_item, (count_t)p->units); unit++)
#endif
    {
#if ACROSS
        index_t rows_left;
        const cursor_t base = locate_unit(origin(p), p, 0, unit, &rows_left);
        const int lanes = LANES_IN(rows_left);
#else
        const cursor_t base = locate(origin(p), p, 0, KEPT, unit);
        const int lanes = 1;
#endif
        row_t row;
        held_t held[DEPTH ? DEPTH : 1];
        EACH_SWEEP(RUN_SWEEP)
#if WRITES_ELEMENTS
        if (active)
            EACH_UNIT(
                if (SWEEPS == 1)
                    fetch_next_row(BUFFERS, p, c);
                if (valid)
                    output(BUFFERS, p, c, count, &row, HELD);)
#endif
        if (active && MEMBER == 0)
            finish(BUFFERS, p, base, lanes, row);
    }
#if !GPU_SCHEDULE
    settle_stores();
#elif TEAM > 1 && SHUFFLED == 1
    barrier(CLK_LOCAL_MEM_FENCE); /* PoCL 3.1 can crash on work-items that diverge after the last one */
#endif
}
