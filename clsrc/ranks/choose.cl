/* Ends a pass of one search in a long row, and clears its counts for the next. Its state is its prefix, and its
 * rank among the keys that have that. */

KERNEL void evcl_kernel(PARAMETERS)
{
    local uint counts[NAN_COUNT + 1], sums[GROUP];
    local ORDER_t least[GROUP];
    local choice_t choice;
    BEGIN_ROUTINE
    const long search = GROUP_ID, row = search / count, wanted = RANK_OF(row, search - row * count);
    const ORDER_t before = pass ? states[2 * search] : 0;
    const uint rank = pass ? states[2 * search + 1] : wanted;
    for (uint digit = ITEM; digit <= NAN_COUNT; digit += GROUP) {
        counts[digit] = table[search * (NAN_COUNT + 1) + digit];
        table[search * (NAN_COUNT + 1) + digit] = 0;
    }
    ORDER_t own = LAST_ORDER;
    for (long chunk = ITEM; pass == PASSES - 1 && chunk < chunks; chunk += GROUP)
        own = min(own, aboves[search * chunks + chunk]);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const ORDER_t above = least_in_group(least, own);
    choose_digit(&choice, counts, sums, rank);
    if (ITEM == 0) {
        const ORDER_t prefix = before | (ORDER_t)choice.digit << SHIFT_OF(pass);
        states[2 * search] = prefix;
        states[2 * search + 1] = choice.rank;
        if (pass == PASSES - 1)
            GIVE(search, prefix, next_order(prefix, choice.next_digit, above, wanted == length - 1), counts[NAN_COUNT]);
    }
    SYNC();
}
