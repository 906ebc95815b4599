/* Joins the results of attention over parts of the keys. `notes` has each part's highest score and total weight for
 * each of the `rows` queries of all heads. */

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    const long item = GROUP_ID * GROUP + get_local_id(0), row = item / width, head = row / queries;
    if (row >= rows)
        return;
    float highest = -INFINITY, sum = 0, total = 0;
    for (long part = 0; part < parts; part++)
        highest = fmax(highest, notes[2 * (part * rows + row)]);
    for (long part = 0; part < parts; part++) {
        global const float *note = notes + 2 * (part * rows + row);
        const float weight = note[1] * exp((note[0] - highest) * as_float((uint)scale_bits));
        const float mean = element(load_one)(partial + part * rows * width + item);
        total += weight;
        sum += note[1] == 0 ? 0 : weight * mean;
    }
    out += head / heads2 * out_stride1 + head % heads2 * out_stride2;
    element(store_one)(out + row % queries * out_row_stride + item % width * out_column_stride, sum / total);
}
