/* What every scan needs: running totals, and moves between lanes.
 *
 * The generator defines state_t over WIDTH lanes and single_t over one, with neutral() and follow() for each;
 * element(); output(), which takes the states before and after its elements; and finish(), for the last state.
 * follow() need not commute, so its arguments are always in the order of their elements. */

#if LANE_AXIS < KEPT
typedef state_t total_t;
#define FOLLOW_TOTAL follow
#define NO_TOTAL neutral()
#else
typedef single_t total_t;
#define FOLLOW_TOTAL follow_single
#define NO_TOTAL neutral_single()
#endif

/* A total of many terms. They gather in three tiers, so that no float takes small terms after it has grown. */
typedef struct {
    total_t recent, settled; /* `settled` is `oldest` followed by `older` */
    uint terms;
    total_t older, oldest;
} tally_t;

INLINE void tally_start(tally_t *tally, total_t first)
{
    tally->oldest = tally->settled = first;
    tally->older = tally->recent = NO_TOTAL;
    tally->terms = 0;
}

INLINE total_t tally_total(const tally_t *tally)
{
    return FOLLOW_TOTAL(tally->settled, tally->recent);
}

INLINE void tally_add(tally_t *tally, total_t term)
{
    tally->recent = FOLLOW_TOTAL(tally->recent, term);
    if (++tally->terms % BLOCK)
        return;
    tally->older = FOLLOW_TOTAL(tally->older, tally->recent);
    tally->settled = FOLLOW_TOTAL(tally->oldest, tally->older);
    tally->recent = NO_TOTAL;
    if (tally->terms % (BLOCK * BLOCK) == 0) {
        tally->oldest = tally->settled;
        tally->older = NO_TOTAL;
    }
}

/* Starts from the totals of the parts before this one. */
INLINE void tally_resume(tally_t *tally, global const total_t *totals, count_t parts_before)
{
    tally_start(tally, NO_TOTAL);
    for (count_t part = 0; part < parts_before; part++)
        tally_add(tally, totals[part]);
    tally_start(tally, tally_total(tally));
}

INLINE state_t in_every_lane(single_t single)
{
    state_t lanes = neutral();
    UNROLL for (int k = 0; k < WIDTH; k++)
        lanes = state_with_lane(lanes, k, single);
    return lanes;
}

/* Moves each lane up by `distance`, and takes the lowest from `filler`. */
INLINE state_t shift_lanes(state_t lanes, int distance, state_t filler)
{
    UNROLL for (int k = 0; k < WIDTH; k++)
        if (k >= distance)
            filler = state_with_lane(filler, k, state_lane(lanes, k - distance));
    return filler;
}

/* With the lanes past `count` made neutral. */
INLINE state_t padded_element(BUFFER_PARAMETERS, const params_t *p, cursor_t c, int count)
{
    state_t lanes = element(BUFFERS, p, c, count);
    UNROLL for (int k = 1; k < WIDTH; k++)
        lanes = state_with_lane(lanes, k, k < count ? state_lane(lanes, k) : neutral_single());
    return lanes;
}

/* `scanned` holds the scan of these elements alone, and `carry` the total of all before them. */
INLINE void output_lanes(BUFFER_PARAMETERS, const params_t *p, cursor_t c, int count, single_t carry,
                         state_t scanned)
{
    state_t carried = in_every_lane(carry), after = follow(carried, scanned);
    output(BUFFERS, p, c, count, shift_lanes(after, 1, carried), after);
}
