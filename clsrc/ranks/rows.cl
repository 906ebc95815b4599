/* A work-group takes all passes of one search. */

KERNEL void evcl_kernel(PARAMETERS)
{
    local uint counts[NAN_COUNT + 1], sums[GROUP];
    local ORDER_t aboves[GROUP];
    local choice_t choice;
    BEGIN_ROUTINE
    const long row = GROUP_ID / count, wanted = RANK_OF(row, GROUP_ID - row * count);
    ORDER_t prefix = 0, above = 0;
    uint rank = wanted;
    _Pragma("nounroll") for (int pass = 0; pass < PASSES; pass++) {
        clear_counts(counts);
        SYNC();
        above = count_digits(counts, keys + row * row_stride, length, flip, prefix, pass);
        SYNC();
        choose_digit(&choice, counts, sums, rank);
        prefix |= (ORDER_t)choice.digit << SHIFT_OF(pass);
        rank = choice.rank;
    }
    above = least_in_group(aboves, above);
    if (ITEM == 0)
        GIVE(GROUP_ID, prefix, next_order(prefix, choice.next_digit, above, wanted == length - 1), counts[NAN_COUNT]);
    SYNC();
}
