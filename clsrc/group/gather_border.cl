/* The adjoint of extending one axis of a dense array past its ends, in place: each of the `before` and `after`
 * elements of border is added to the one that it stands for. A work-item has a whole line, so the order is
 * fixed and nothing needs to be atomic. */
KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    const long line = GROUP_ID * GROUP + get_local_id(0);
    if (line >= lines)
        return;
    const long first = (line / stride * (before + length + after) + before) * stride + line % stride;
    for (long i = -before; i < after; i++) {
        const long outside = i < 0 ? i : length + i;
        const long from = first + outside * stride;
        const long to = first + source_index(outside, length, (int)border) * stride;
        value(store_strided)(extended + to, 1, 1,
                             value(add)(value(load_repeated)(extended + to, 0, 1),
                                        value(load_repeated)(extended + from, 0, 1)));
    }
}
