/* The maximum or the mean of each window. A work-item takes `stretch` neighbouring windows of one line. */

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    const ulong item = GROUP_ID * GROUP + get_local_id(0);
    if (item >= items)
        return;
    const ulong line = item / stretches, plane = line / out_height, image = plane / planes;
    const int first = (item - line * stretches) * stretch, y = line - plane * out_height;
    const int top = y * (int)step_y - (int)padding_y;
    const int first_y = max(top, 0), end_y = min(top + (int)window_y, (int)height);
    in += image * in_image_stride + (plane - image * planes) * in_plane_stride;
    out += image * out_image_stride + (plane - image * planes) * out_plane_stride + y * out_y_stride;
    for (int x = first; x < LESSER(first + stretch, out_width); x++) {
        const int left = x * (int)step_x - (int)padding_x;
        const int first_x = max(left, 0), end_x = min(left + (int)window_x, (int)width);
        element_t total = MEAN ? 0 : element(load_one)(in + first_y * in_y_stride + first_x * in_x_stride);
        for (int i = first_y; i < end_y; i++) {
            element_t sum = 0;
            for (int j = first_x; j < end_x; j++) {
                const element_t next = element(load_one)(in + i * in_y_stride + j * in_x_stride);
#if MEAN
                sum += next;
#else
                total = element(maximum)(total, next);
#endif
            }
            if (MEAN)
                total += sum;
        }
#if MEAN
        total /= window_y * window_x;
#endif
        element(store_one)(out + x * out_x_stride, total);
    }
}
