/* Attention on a CPU. Lanes run across queries, so that the softmax never looks at another lane, and keys and
 * values are read as they lie. A work-item has up to STRIPS vectors of queries, which share each tile while it is
 * in the cache. */

#define KEYS (8 * PANEL_ROWS)
#define ROUNDED_SPAN (SPAN + PANEL_ROWS)

/* Lanes past `count` repeat the last query. */
static void pack_queries(lanes_t *panel, global const stored_t *at, long row_stride, long column_stride, int count,
                         int terms)
{
    for (int k = 0; k < VECTOR_LANES; k++)
        for (int t = 0; t < terms; t++)
            ((number_t *)(panel + t))[k] =
                element(load_one)(at + LESSER(k, count - 1) * row_stride + t * column_stride);
}

/* totals = totals * fade + matrix @ panel, or just the product if `fresh`. */
INLINE void add_product(lanes_t *totals, bool fresh, lanes_t fade, global const number_t *matrix, long row_stride,
                        long term_stride, int rows, const lanes_t *panel, int terms)
{
    for (int row = 0; row < rows; row += PANEL_ROWS) {
        lanes_t sums[PANEL_ROWS];
        multiply_panel(sums, matrix + row * row_stride, row_stride, term_stride, rows - row, panel, terms);
        UNROLL for (int r = 0; r < PANEL_ROWS; r++)
            totals[row + r] = fresh ? sums[r] : multiply_add(totals[row + r], fade, sums[r]);
    }
}

/* Turns scores into weights, and returns the factor by which earlier ones fade. The first lane's query sees the keys up
 * to `diagonal`. */
INLINE lanes_t weigh(lanes_t *scores, int count, number_t scale, long diagonal, lanes_t *highest, lanes_t *total)
{
    lanes(lanes) lane;
    for (int k = 0; k < VECTOR_LANES; k++)
        lane.at[k] = k;
    lanes_t top = *highest, sum = 0;
    for (int j = 0; j < count; j++) {
        lanes_t score = scores[j] * scale;
        if (j > diagonal)
            score = lane.all < (number_t)(j - diagonal) ? (lanes_t)-INFINITY : score;
        top = score > top ? score : top;
        scores[j] = score;
    }
    const lanes_t shift = SHIFT_FOR(top), fade = weight_of(*highest - shift);
    for (int j = 0; j < count; j++)
        sum += scores[j] = weight_of(scores[j] - shift);
    *highest = top;
    *total = multiply_add(*total, fade, sum);
    return fade;
}

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ATTENTION(strips * VECTOR_LANES, SPAN)
    lanes_t packed[STRIPS][SPAN], sums[STRIPS][ROUNDED_SPAN], highest[STRIPS], total[STRIPS], scores[KEYS];
    for (int s = 0; s < STRIPS; s++) {
        highest[s] = -INFINITY;
        total[s] = 0;
    }
    for (long first_key = 0; first_key < seen_keys; first_key += KEYS)
        for (int s = 0; s < strips && first_query + s * VECTOR_LANES < queries; s++) {
            const long row = first_query + s * VECTOR_LANES;
            const int count = LESSER((causal ? LESSER(keys, row + VECTOR_LANES) : keys) - first_key, KEYS);
            if (count <= 0)
                continue;
            for (long first = 0; !first || first < depth; first += SPAN) {
                const int terms = LESSER(depth - first, SPAN);
                if (!first_key || depth > SPAN)
                    pack_queries(packed[s], query + row * query_row_stride + first * query_column_stride,
                                 query_row_stride, query_column_stride, LESSER(queries - row, VECTOR_LANES), terms);
                add_product(scores, !first, 1, key + first_key * key_row_stride + first * key_column_stride,
                            key_row_stride, key_column_stride, count, packed[s], terms);
            }
            const lanes_t fade = weigh(scores, count, SCALE, causal ? row - first_key : KEYS, &highest[s], &total[s]);
            add_product(sums[s], !first_key, fade, value + first_key * value_row_stride, value_column_stride,
                        value_row_stride, columns, scores, count);
        }
    for (int s = 0; s < strips && first_query + s * VECTOR_LANES < queries; s++) {
        const long row = first_query + s * VECTOR_LANES;
        for (int c = 0; c < columns; c++)
            sums[s][c] /= total[s];
        for (int k = 0; k < LESSER(queries - row, VECTOR_LANES); k++)
            for (int c = 0; c < columns; c++)
                element(store_one)(out + (row + k) * out_row_stride + c * out_column_stride,
                                   ((const number_t *)&sums[s][c])[k]);
    }
}
