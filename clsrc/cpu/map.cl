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
        apply_to_run(BUFFERS, p, c, left, false);
    }
    settle_stores();
}
