/* Merges the states of each team within a work-group, in a fixed order. Every work-item must call it.
 *
 * A team has `team` members, a power of two, whose local ids are `spacing` apart. Member 0 gets the result. */

/* Short reductions are SOLO, and have no time for barriers or for dividing by 1. */
#define TEAM(p) (SOLO ? 1 : (p)->team)
#define PART_COUNT(p) (SOLO ? 1 : (count_t)(p)->parts)

#if LANE_AXIS < KEPT
#define SHARED_STATE state_t
#define MERGE_SHARED merge
#else
#define SHARED_STATE single_t
#define MERGE_SHARED merge_single
#endif

INLINE SHARED_STATE merge_team(local SHARED_STATE *shared, SHARED_STATE own, int member, int team, int spacing)
{
#if !SOLO && SUB_GROUP > 1
    const int id = get_local_id(0), together = max(SUB_GROUP / spacing, 1); /* members in one sub-group */
    UNROLL for (int distance = SUB_GROUP / 2; distance > 0; distance /= 2)
        if (distance >= spacing && distance < team * spacing) {
            SHARED_STATE other = own;
            SHUFFLE(SHARED_STATE, other, word_across, distance)
            own = MERGE_SHARED(own, other);
        }
    if (team > together && (member & (together - 1)) == 0)
        shared[id] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int other = together; member == 0 && other < team; other += together)
        own = MERGE_SHARED(own, shared[id + other * spacing]);
#elif !SOLO
    int id = get_local_id(0);
    /* The bound is constant because CPU drivers mistranslate barriers under conditions. */
    for (int distance = GROUP / 2; distance > 0; distance /= 2) {
        if (member >= distance && member < 2 * distance)
            shared[id] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (member < distance && distance < team)
            own = MERGE_SHARED(own, shared[id + distance * spacing]);
    }
#endif
    return own;
}
