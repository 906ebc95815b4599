/* An elementwise kernel on a GPU: one unit for each work-item, so neighbours touch neighbouring memory. */

KERNEL void evcl_kernel(BUFFER_PARAMETERS, params_t params)
{
    const params_t *p = &params;
    count_t unit = GROUP_ID * GROUP + get_local_id(0);
    if (unit >= (count_t)p->units)
        return;
    index_t left;
    cursor_t c = locate_unit(origin(p), p, 0, unit, &left);
    #ifdef LEADING_STREAM
    /* Unaligned stores cost a third of the bandwidth. So all units move back to a boundary, which shortens the
     * first of each row. */
    int excess = c.at[LEADING_STREAM] & (WIDTH - 1);
    if (left == LENGTH(p, LANE_AXIS)) {
        left = LESSER(left, WIDTH - excess);
    } else {
        c = advance_lanes(c, p, -excess);
        left += excess;
    }
#endif
    if (left >= WIDTH)
        apply(BUFFERS, p, c, WIDTH);
    else if (left > 0)
        apply(BUFFERS, p, c, left);
}
