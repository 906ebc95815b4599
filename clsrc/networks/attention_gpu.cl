/* Attention on any GPU. Both products go through the same two tiles in local memory, TERMS terms at a time. */

#define BLOCK (ITEM_ROWS * SIDE) /* queries of a group, and keys of a tile */
#define TERMS (TILE_RUNS * RUN)
#define ITEM_COLUMNS (SPAN / SIDE)

/* Fills `tile_rows` rows, with zeros past `rows` and `terms`. Neighbouring work-items read along the shorter stride. */
INLINE void stage(local uint4 *tile, const int tile_rows, global const stored_t *at, long row_stride,
                  long term_stride, long rows, long terms)
{
    const bool along_rows = abs(row_stride) < abs(term_stride);
    for (int i = get_local_id(0); i < tile_rows * TILE_RUNS; i += GROUP) {
        const int row = along_rows ? i % tile_rows : i / TILE_RUNS, slot = along_rows ? i / tile_rows : i % TILE_RUNS;
        tile[row * PITCH + slot] = gather_run(at + row * row_stride + slot * RUN * term_stride, term_stride,
                                              row < rows ? first_terms(terms - slot * RUN) : 0);
    }
}

INLINE local number_t *row_of(local uint4 *tile, int i)
{
    return (local number_t *)(tile + (ITEM_ROW + SIDE * i) * PITCH);
}

ROOMY KERNEL void evcl_kernel(PARAMETERS)
{
    local uint4 left[BLOCK * PITCH], right[SPAN * PITCH];
    BEGIN_ATTENTION(BLOCK, SPAN)
    number_t sums[ITEM_ROWS * ITEM_COLUMNS] = {0}, total[ITEM_ROWS] = {0}, highest[ITEM_ROWS];
    UNROLL for (int i = 0; i < ITEM_ROWS; i++)
        highest[i] = -INFINITY;

    for (long first_key = 0; first_key < seen_keys; first_key += BLOCK) {
        number_t scores[ITEM_ROWS][ITEM_ROWS] = {{0}};
        long first = 0;
        do {
            stage(left, BLOCK, query + first_query * query_row_stride + first * query_column_stride, query_row_stride,
                  query_column_stride, queries - first_query, depth - first);
            stage(right, BLOCK, key + first_key * key_row_stride + first * key_column_stride, key_row_stride,
                  key_column_stride, seen_keys - first_key, depth - first);
            barrier(CLK_LOCAL_MEM_FENCE);
            multiply_tiles(scores[0], ITEM_ROWS, left, right);
            barrier(CLK_LOCAL_MEM_FENCE);
        } while ((first += TERMS) < depth);

        UNROLL for (int i = 0; i < ITEM_ROWS; i++) {
            const long row = first_query + ITEM_ROW + SIDE * i;
            const int visible = clamp((causal ? LESSER(keys, row + 1) : keys) - first_key, 0L, (long)BLOCK);
            number_t top = highest[i];
            UNROLL for (int j = 0; j < ITEM_ROWS; j++) {
                scores[i][j] = ITEM_COLUMN + SIDE * j < visible ? scores[i][j] * SCALE : -INFINITY;
                top = fmax(top, scores[i][j]);
            }
            row_of(left, i)[ITEM_COLUMN] = top;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (int i = 0; i < ITEM_ROWS; i++) {
            number_t top = -INFINITY;
            for (int j = 0; j < SIDE; j++)
                top = fmax(top, row_of(left, i)[j]);
            const number_t shift = SHIFT_FOR(top), fade = exp(highest[i] - shift);
            highest[i] = top;
            total[i] *= fade;
            UNROLL for (int j = 0; j < ITEM_COLUMNS; j++)
                sums[i * ITEM_COLUMNS + j] *= fade;
            UNROLL for (int j = 0; j < ITEM_ROWS; j++)
                total[i] += scores[i][j] = exp(scores[i][j] - shift);
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        /* A tile's own sums keep the rounding errors of long rows small. */
        number_t added[ITEM_ROWS * ITEM_COLUMNS] = {0};
        for (int done = 0; done < BLOCK; done += TERMS) {
            UNROLL for (int i = 0; i < ITEM_ROWS; i++)
                UNROLL for (int j = 0; j < ITEM_ROWS; j++)
                    if (SIDE * j / TERMS == done / TERMS)
                        row_of(left, i)[ITEM_COLUMN + SIDE * j % TERMS] = scores[i][j];
            stage(right, SPAN, value + (first_key + done) * value_row_stride, value_column_stride, value_row_stride,
                  columns, seen_keys - first_key - done);
            barrier(CLK_LOCAL_MEM_FENCE);
            multiply_tiles(added, ITEM_COLUMNS, left, right);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        UNROLL for (int i = 0; i < ITEM_ROWS * ITEM_COLUMNS; i++)
            sums[i] += added[i];
    }

    UNROLL for (int i = 0; i < ITEM_ROWS; i++)
        row_of(left, i)[ITEM_COLUMN] = total[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int i = 0; i < ITEM_ROWS; i++) {
        const long row = first_query + ITEM_ROW + SIDE * i;
        number_t whole = 0;
        for (int j = 0; j < SIDE; j++)
            whole += row_of(left, i)[j];
        UNROLL for (int j = 0; j < ITEM_COLUMNS; j++)
            if (row < queries && ITEM_COLUMN + SIDE * j < columns)
                element(store_one)(out + row * out_row_stride + (ITEM_COLUMN + SIDE * j) * out_column_stride,
                                   sums[i * ITEM_COLUMNS + j] / whole);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}
