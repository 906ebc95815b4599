/* A correlation without tiles, for groups of so few filters that tiles would be mostly empty. A work-item has the sums
 * of a few columns, which share each weight. A part has `part_length` outer digits. */

#define ITEM_COLUMNS (TILE_COLUMNS / GROUP)

KERNEL void evcl_kernel(PARAMETERS)
{
#pragma OPENCL FP_CONTRACT ON
    BEGIN_TILE(1, TILE_COLUMNS)
    column_t own[ITEM_COLUMNS];
    number_t totals[ITEM_COLUMNS] = {0};
    UNROLL for (int i = 0; i < ITEM_COLUMNS; i++)
        own[i] = find_column(p, first_column + i * GROUP + (int)get_local_id(0));
    filter += first_row * p->filter_row_stride;
    const int end = LESSER((part + 1) * p->part_length, OUTER_TERMS);
    for (term_t term = {part * p->part_length}; term.outer < end; term.outer++)
        for (term.middle = 0; term.middle < (FEW_TAPS ? FEW_TAPS : MIDDLE_TERMS); term.middle++)
            for (term.inner = 0; term.inner < (FEW_CHANNELS ? FEW_CHANNELS : INNER_TERMS); term.inner++) {
                const number_t weight = element(load_one)(filter + find_weight(p, term));
                UNROLL for (int i = 0; i < ITEM_COLUMNS; i++)
                    totals[i] += weight * input_at(p, in, own[i].window, find_term(p, term));
            }
    UNROLL for (int i = 0; i < ITEM_COLUMNS; i++)
        if (first_column + i * GROUP + (int)get_local_id(0) < p->columns)
            result(store_one)(out + (first_row * p->out_row_stride + own[i].at), totals[i]);
}
