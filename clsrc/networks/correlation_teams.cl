/* A correlation with few filters and long sums. A work-group shares out the terms of TILE_COLUMNS sums. A part has
 * `part_length` terms for each work-item. */

KERNEL void evcl_kernel(PARAMETERS)
{
#pragma OPENCL FP_CONTRACT ON
    local number_t shares[TILE_COLUMNS][GROUP];
    BEGIN_TILE(1, TILE_COLUMNS)
    const int item = get_local_id(0);
    spot_t windows[TILE_COLUMNS];
    number_t sums[TILE_COLUMNS] = {0};
    UNROLL for (int i = 0; i < TILE_COLUMNS; i++)
        windows[i] = find_column(p, first_column + i).window;
    filter += first_row * p->filter_row_stride;
    const term_t step = term_at(p, GROUP, INNER_TERMS);
    term_t term = term_at(p, part * p->part_length * GROUP + item, INNER_TERMS);
    for (offset_t done = 0; done < p->part_length && term.outer < OUTER_TERMS; done++) {
        const number_t weight = element(load_one)(filter + find_weight(p, term));
        UNROLL for (int i = 0; i < TILE_COLUMNS; i++)
            sums[i] += weight * input_at(p, in, windows[i], find_term(p, term));
        advance(p, &term, step, INNER_TERMS);
    }
    UNROLL for (int i = 0; i < TILE_COLUMNS; i++)
        shares[i][item] = sums[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int apart = GROUP / 2; apart; apart /= 2) {
        for (int i = 0; i < TILE_COLUMNS && item < apart; i++)
            shares[i][item] += shares[i][item + apart];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = item; i < LESSER(p->columns - first_column, TILE_COLUMNS); i += GROUP)
        result(store_one)(out + (first_row * p->out_row_stride + find_column(p, first_column + i).at), shares[i][0]);
    barrier(CLK_LOCAL_MEM_FENCE);
}
