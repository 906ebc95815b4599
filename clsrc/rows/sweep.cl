/* Pasted for each stage of a row kernel: reduces a row, and leaves the results with every member of its team. */

#if TEAM > 1
INLINE single_t OF_SWEEP(merge_team_)(local single_t *shared, single_t own)
{
#if SHUFFLED > 1
    UNROLL for (int distance = 1; distance < SHUFFLED; distance *= 2) {
        single_t other = own;
        SHUFFLE(single_t, other, word_across, distance)
        /* Both merge in one order, so that both get the same bits. */
        own = MEMBER & distance ? merge_single(other, own) : merge_single(own, other);
    }
#endif
#if TEAM > SHUFFLED
    const int entries = TEAM / SHUFFLED, leaders = LESSER(entries, 16);
    shared += (int)get_local_id(0) / TEAM * entries;
    if (MEMBER % SHUFFLED == 0)
        shared[MEMBER / SHUFFLED] = own;
    /* A unit that was repeated may be overwritten by the member that owns it. */
    barrier(CLK_LOCAL_MEM_FENCE | (WRITES_ELEMENTS ? CLK_GLOBAL_MEM_FENCE : 0));
#if TEAM / SHUFFLED > 16
    if (MEMBER < leaders) {
        own = shared[MEMBER];
        for (int k = leaders; k < entries; k += leaders)
            own = merge_single(own, shared[MEMBER + k]);
        shared[MEMBER] = own;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    own = shared[0];
    for (int k = 1; k < leaders; k++)
        own = merge_single(own, shared[k]);
#endif
    return own;
}
#endif

/* A team that is not `active` must touch no memory. It cannot return early, since PoCL mistranslates barriers under
 * conditions. */
INLINE void OF_SWEEP(sweep_)(BUFFER_PARAMETERS, const params_t *p, cursor_t base, int lanes, bool active,
                             row_t *row, held_t *held, local single_t *shared)
{
#if ACROSS
    state_t total = neutral();
    if (active)
        EACH_UNIT(total = follow(total, element(BUFFERS, p, c, count, row, HELD));)
#elif GPU_SCHEDULE
    single_t total = neutral_single();
    if (active)
        EACH_UNIT(total = follow_lanes(total, element(BUFFERS, p, c, count, row, HELD), valid ? count : 0);)
#if TEAM > 1
    total = OF_SWEEP(merge_team_)(shared, total);
#endif
#else
    /* Elements go into blocks, and blocks into a total, so no float grows over a long chain. */
    state_t block = neutral(), blocks = neutral();
    single_t total = neutral_single();
    EACH_UNIT(
        const state_t next = element(BUFFERS, p, c, count, row, HELD);
        if (SWEEP == 1)
            fetch_next_row(BUFFERS, p, c);
        if (count == WIDTH)
            block = follow(block, next);
        else
            total = merge_single(total, follow_lanes(neutral_single(), next, count));
        if (turn % 64 == 63) {
            blocks = merge(blocks, block);
            block = neutral();
        })
    total = merge_single(merge_lanes(merge(blocks, block)), total);
#endif
    if (active)
        settle(BUFFERS, p, base, lanes, row, total);
}
