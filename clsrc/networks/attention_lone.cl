/* Attention of a lone query on a CPU. Lanes run along the rows, which are contiguous and whole vectors long. */

#define KEYS (4 * VECTOR_LANES)

INLINE number_t sum_of_lanes(lanes_t x)
{
#if VECTOR_LANES == 16
    x.lo += x.hi;
#endif
    x.s0123 += x.s4567;
    return (x.s0 + x.s2) + (x.s1 + x.s3);
}

#define LOAD(row, vector) elements(load_contiguous)((row) + (vector) * VECTOR_LANES, 1, VECTOR_LANES)

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ATTENTION(1, SPAN)
    const int query_vectors = depth / VECTOR_LANES, value_vectors = columns / VECTOR_LANES;
    lanes_t own[SPAN / VECTOR_LANES], sums[SPAN / VECTOR_LANES] = {0}, total = 0;
    number_t highest = -INFINITY;
    for (int c = 0; c < query_vectors; c++)
        own[c] = LOAD(query + first_query * query_row_stride, c);
    for (long first_key = 0; first_key < seen_keys; first_key += KEYS) {
        const int count = LESSER(seen_keys - first_key, KEYS);
        union {
            lanes_t vectors[KEYS / VECTOR_LANES];
            number_t at[KEYS];
        } scores;
        number_t top = highest;
        for (int j = 0; j < KEYS; j++) {
            lanes_t sum = 0;
            for (int c = 0; c < query_vectors && j < count; c++)
                sum = multiply_add(own[c], LOAD(key + (first_key + j) * key_row_stride, c), sum);
            scores.at[j] = j < count ? sum_of_lanes(sum) * SCALE : -INFINITY;
            top = scores.at[j] > top ? scores.at[j] : top;
        }
        const number_t shift = SHIFT_FOR(top);
        const lanes_t fade = weight_of((lanes_t)(highest - shift));
        highest = top;
        total *= fade;
        for (int i = 0; i < KEYS / VECTOR_LANES; i++)
            total += scores.vectors[i] = weight_of(scores.vectors[i] - shift);
        lanes_t added[SPAN / VECTOR_LANES] = {0};
        for (int j = 0; j < count; j++)
            for (int c = 0; c < value_vectors; c++)
                added[c] = multiply_add((lanes_t)scores.at[j], LOAD(value + (first_key + j) * value_row_stride, c),
                                        added[c]);
        for (int c = 0; c < value_vectors; c++)
            sums[c] = multiply_add(sums[c], fade, added[c]);
    }
    for (int c = 0; c < value_vectors; c++)
        elements(store_strided)(out + first_query * out_row_stride + c * VECTOR_LANES * out_column_stride,
                                out_column_stride, VECTOR_LANES, sums[c] / sum_of_lanes(total));
}
