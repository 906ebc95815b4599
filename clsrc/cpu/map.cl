/* An elementwise kernel on a CPU: each work-item sweeps one contiguous share of the units. */

KERNEL void evcl_kernel(BUFFER_PARAMETERS, params_t params)
{
    const params_t *p = &params;
    count_t unit = GROUP_ID * p->units_per_item;
    count_t end = LESSER(unit + p->units_per_item, (count_t)p->units);
    while (unit < end) {
        index_t left;
        cursor_t c = locate_unit(origin(p), p, 0, unit, &left);
        left = LESSER(left, (index_t)(end - unit) * WIDTH);
        unit += (count_t)(left + WIDTH - 1) / WIDTH;
        while (left > 0) {
#ifdef LEADING_STREAM /* streaming stores need alignment, which a short first vector brings about */
            int count = LESSER(left, WIDTH - (c.at[LEADING_STREAM] & (WIDTH - 1)));
#else
            int count = LESSER(left, WIDTH);
#endif
            if (count == WIDTH) {
                for (; left >= WIDTH; left -= WIDTH, c = advance_lanes(c, p, WIDTH))
                    apply(BUFFERS, p, c, WIDTH);
            } else {
                apply(BUFFERS, p, c, count);
                c = advance_lanes(c, p, count);
                left -= count;
            }
        }
    }
    settle_stores();
}
