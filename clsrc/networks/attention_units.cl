/* Attention on NVIDIA's matrix units. The next tiles of keys and values arrive in local memory while the present ones
 * are used. Their rows are padded with zeros to SPAN. */

#define TILE_SIZE (KEYS * ROW_RUNS)
#define ALIGNMENT (ON_WGMMA ? 1024 : 16)

#define SLOTS (TILE_RUNS <= 4 ? 4 : TILE_RUNS <= 8 ? 8 : TILE_RUNS <= 16 ? 16 : 32)
#define OWN_SLOT (int)((uint)get_local_id(0) % SLOTS)
#define OWN_ROW (int)((uint)get_local_id(0) / SLOTS)

INLINE void stage(local uint4 *tile, const int tile_rows, global const stored_t *at, long row_stride,
                  long column_stride, long rows, int columns, bool whole_runs)
{
    if (OWN_SLOT >= TILE_RUNS)
        return;
    const int rows_left = OWN_SLOT * RUN < columns ? (int)LESSER(rows, tile_rows) - OWN_ROW : 0;
    tile += RUN_AT(tile_rows, OWN_ROW, OWN_SLOT);
    if (whole_runs) {
        at += OWN_ROW * row_stride + OWN_SLOT * RUN;
        UNROLL for (int row = 0; row < tile_rows; row += GROUP / SLOTS)
            COPY_ASYNC("cg", 16, (local uchar *)(tile + RUN_AT(tile_rows, row, 0)), at + row * row_stride,
                       (row < rows_left ? 16 : 0));
    } else {
        at += OWN_ROW * row_stride + OWN_SLOT * RUN * column_stride;
        ROLLED for (int row = 0; row < tile_rows; row += GROUP / SLOTS)
            tile[RUN_AT(tile_rows, row, 0)] = gather_run(at + row * row_stride, column_stride,
                                           row < rows_left ? first_terms(columns - OWN_SLOT * RUN) : 0);
    }
}

INLINE void await_tiles(void)
{
    COMMIT_COPIES();
    AWAIT_COPIES(0);
#if ON_WGMMA
    PUBLISH_TILES();
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void unstage(global stored_t *at, long row_stride, long column_stride, long rows, int columns, bool whole_runs,
                    local const uint4 *tile)
{
    for (int row = OWN_ROW; row < LESSER(rows, BLOCK) && OWN_SLOT * RUN < columns; row += GROUP / SLOTS) {
        const run_t run = {tile[RUN_AT(BLOCK, row, OWN_SLOT)]};
        global stored_t *to = at + row * row_stride + OWN_SLOT * RUN * column_stride;
        if (whole_runs)
            *(global uint4 *)to = run.bits;
        UNROLL for (int k = 0; k < RUN; k++)
            if (!whole_runs && OWN_SLOT * RUN + k < columns)
                *(global staged_t *)(to + k * column_stride) = run.at[k];
    }
}

#define STAGE(tile, tile_rows, array, first, end, columns)                                                          \
    stage(tile, tile_rows, array + (first) * array##_row_stride, array##_row_stride, array##_column_stride, \
          (end) - (first), columns, WHOLE_RUNS && is_aligned(array))

/* Turns scores into weights, and gives the factor by which earlier ones fade. Each lane totals its own weights. */
INLINE void weigh(scores_t scores, float to_exponent, per_query_t highest, per_query_t total, per_query_t fade,
                  local uint8 *exchange)
{
    EACH_STRIP {
        float top[2] = {highest[s][0], highest[s][1]}, shift[2], added[2] = {0};
        EACH_SUM(KEY_UNITS) top[HALF_OF(i)] = fmax(top[HALF_OF(i)], scores[s][u][i]);
        EACH_UNIT for (int h = 0; h < 2; h++) {
            EACH_UNIT for (uint flipped = 1; flipped < 4; flipped *= 2) {
                const float other = from_lane(top[h], flipped);
                top[h] = fmax(top[h], other);
            }
            shift[h] = SHIFT_FOR(top[h]);
            fade[s][h] = fast_exp2((highest[s][h] - shift[h]) * to_exponent);
            highest[s][h] = top[h];
        }
        EACH_SUM(KEY_UNITS)
            added[HALF_OF(i)] += scores[s][u][i] = fast_exp2((scores[s][u][i] - shift[HALF_OF(i)]) * to_exponent);
        UNROLL for (int h = 0; h < 2; h++)
            total[s][h] = fma(total[s][h], fade[s][h], added[h]);
    }
}

KERNEL void evcl_kernel(PARAMETERS)
{
    local uint4 memory[4 * TILE_SIZE + BLOCK * ROW_RUNS + ALIGNMENT / 16 - 1];
    DECLARE_EXCHANGE;
    BEGIN_FORM();
    BEGIN_ATTENTION(BLOCK, SPAN)
    local uint4 *const tiles = memory + (-ADDRESS_OF(memory) & (ALIGNMENT - 16)) / 16;
    local uint4 *const query_tile = tiles + 4 * TILE_SIZE;
    sums_t sums = {{{0}}};
    per_query_t total = {{0}}, highest;
    EACH_STRIP highest[s][0] = highest[s][1] = -INFINITY;

    STAGE(query_tile, BLOCK, query, first_query, queries, depth);
    STAGE(tiles, KEYS, key, 0, seen_keys, depth);
    STAGE(tiles + TILE_SIZE, KEYS, value, 0, seen_keys, columns);
    long first_key = 0;
    uint present = 0;
    do {
        const uint next = 2 * TILE_SIZE - present;
        await_tiles();
        if (first_key + KEYS < seen_keys) {
            STAGE(tiles + next, KEYS, key, first_key + KEYS, seen_keys, depth);
            STAGE(tiles + next + TILE_SIZE, KEYS, value, first_key + KEYS, seen_keys, columns);
        }
        scores_t scores;
        per_query_t fade;
        score_tile(scores, query_tile, tiles + present, exchange);
        if (first_key + KEYS > (causal ? LESSER(keys, first_query + 1) : seen_keys)) {
            const int last = LESSER(seen_keys - first_key, KEYS) - 1;
            const int diagonal = causal ? LESSER(first_query - first_key, KEYS) : KEYS;
            EACH_STRIP EACH_SUM(KEY_UNITS)
                if ((int)(16 * u + unit_column(LANE, i)) > min(last, diagonal + (int)QUERY_OF(s, i)))
                    scores[s][u][i] = -INFINITY;
        }
        weigh(scores, SCALE * M_LOG2E_F, highest, total, fade, exchange);
        add_values(sums, fade, scores, tiles + present + TILE_SIZE, exchange);
        present = next;
    } while ((first_key += KEYS) < seen_keys);

    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_STRIP {
        EACH_UNIT for (int h = 0; h < 2; h++) {
            EACH_UNIT for (uint flipped = 1; flipped < 4; flipped *= 2) {
                const float other = from_lane(total[s][h], flipped);
                total[s][h] += other;
            }
#if IN_PARTS
            const long row = first_query + QUERY_OF(s, 2 * h);
            if (LANE % 4 == 0 && row < queries)
                vstore2((float2)(highest[s][h], total[s][h]), head * queries + row, notes);
#endif
            total[s][h] = 1 / total[s][h];
        }
        EACH_SUM(VALUE_UNITS) {
            local uint *run = (local uint *)(query_tile + RUN_AT(BLOCK, QUERY_OF(s, i), VALUE_OF(u, i) / RUN));
            const float share = total[s][HALF_OF(i)];
#if CELL_BYTES == 2
            if (i % 2 == 0)
                run[VALUE_OF(u, i) % RUN / 2] = round_pair(sums[s][u][i] * share, sums[s][u][i + 1] * share);
#else
            run[VALUE_OF(u, i) % RUN] = as_uint(sums[s][u][i] * share);
#endif
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    unstage(out + first_query * out_row_stride, out_row_stride, out_column_stride, queries - first_query, columns,
            WHOLE_RUNS && is_aligned(out), query_tile);
    barrier(CLK_LOCAL_MEM_FENCE);
}
