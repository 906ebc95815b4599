/* One pass over one chunk of a long row, for one search. Searches of a chunk are neighbours, to share a cache. */

KERNEL void evcl_kernel(PARAMETERS)
{
    local uint counts[NAN_COUNT + 1];
    local ORDER_t least[GROUP];
    BEGIN_ROUTINE
    const long piece = GROUP_ID / count, row = piece / chunks, chunk = piece - row * chunks;
    const long search = row * count + (GROUP_ID - piece * count), first = chunk * chunk_length;
    clear_counts(counts);
    SYNC();
    const ORDER_t own = count_digits(counts, keys + row * row_stride + first, min(chunk_length, length - first), flip,
                                     pass ? states[2 * search] : 0, pass);
    const ORDER_t above = least_in_group(least, own);
    if (ITEM == 0)
        aboves[search * chunks + chunk] = above;
    for (uint digit = ITEM; digit <= NAN_COUNT; digit += GROUP)
        if (counts[digit])
            atomic_add(&table[search * (NAN_COUNT + 1) + digit], counts[digit]);
    SYNC();
}
