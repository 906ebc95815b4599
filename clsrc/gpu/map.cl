/* An elementwise kernel on a GPU: one unit for each work-item, so neighbours touch neighbouring memory. */

KERNEL void evcl_kernel(BUFFER_PARAMETERS, params_t params)
{
    const params_t *p = &params;
    count_t unit = GROUP_ID * GROUP + get_local_id(0);
    if (unit >= (count_t)p->units)
        return;
    index_t left;
    cursor_t c = locate_aligned_unit(p, unit, &left);
    if (left >= WIDTH)
        apply(BUFFERS, p, c, WIDTH);
    else if (left > 0)
        apply(BUFFERS, p, c, left);
}
