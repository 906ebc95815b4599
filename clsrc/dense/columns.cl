/* Large matrices whose columns are contiguous. A team of work-items shares a column in runs of LANES elements. On a
 * CPU it is one work-item, and on a GPU a run is one element. */

#if TEAMED
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define SYNC
#endif

typedef struct {
    int index, count; /* of the teams in the work-group */
    int member, size;
} team_t;

#define MOST_TEAMS 32

/* Splits the work-group into about `wanted` teams. */
INLINE team_t teams_for(int wanted)
{
    const int count = TEAMED ? LESSER(1 << bits_for(wanted), LESSER(GROUP, MOST_TEAMS)) : 1;
    const int bits = bits_for(GROUP) - bits_for(count);
    const team_t team = {TEAMED ? ITEM >> bits : 0, count, ITEM & ((1 << bits) - 1), 1 << bits};
    return team;
}

#define EACH_RUN(i, begin, end) for (int i = (begin) + team.member * LANES; i < (end); i += team.size * LANES)
#define LONGEST_RUN (256 * LANES)

#define SUM_LANES(function, type, vector_type, lane_of, plus) \
    INLINE type function(vector_type run)                     \
    {                                                         \
        type sum = lane_of(run, 0);                           \
        UNROLL for (int k = 1; k < LANES; k++)                \
            sum = plus(sum, lane_of(run, k));                 \
        return sum;                                           \
    }
SUM_LANES(sum_lanes, one_t, many_t, many(lane), one(add))
SUM_LANES(sum_real_lanes, part_t, reals_t, reals(lane), part(add))

/* Defines a function that gives each member what `combine` makes of all members' values. Each of its three stages has
 * its own part of the scratch memory, so calls can follow each other without a barrier. */
#define REDUCED_LENGTH GREATER(GROUP / 8, MOST_TEAMS)
#define SCRATCH_LENGTH (GROUP + 2 * REDUCED_LENGTH)
#if TEAMED
#define DEFINE_REDUCTION(function, type, combine)                                                          \
    INLINE type function##_stage(local const type *from, int count, int step)                              \
    {                                                                                                      \
        type result = from[0];                                                                             \
        for (int k = 1; k < count; k++)                                                                    \
            result = combine(result, from[k * step]);                                                      \
        return result;                                                                                     \
    }                                                                                                      \
    INLINE type function(team_t team, local type *scratch, type own)                                       \
    {                                                                                                      \
        const int middle = GREATER(team.size / 8, 1), last = GREATER(middle / 16, LESSER(middle, 4));      \
        local type *const firsts = scratch + team.index * team.size;                                       \
        local type *const seconds = scratch + GROUP + team.index * middle;                                 \
        local type *const thirds = scratch + GROUP + REDUCED_LENGTH + team.index * last;                   \
        firsts[team.member] = own;                                                                         \
        SYNC;                                                                                              \
        if (team.member < middle)                                                                          \
            seconds[team.member] = function##_stage(firsts + team.member, team.size / middle, middle);     \
        SYNC;                                                                                              \
        if (team.member < last)                                                                            \
            thirds[team.member] = function##_stage(seconds + team.member, middle / last, last);            \
        SYNC;                                                                                              \
        return function##_stage(thirds, last, 1);                                                          \
    }
#else
#define DEFINE_REDUCTION(function, type, combine)                  \
    INLINE type function(team_t team, private type *scratch, type own) \
    {                                                              \
        return own;                                                \
    }
#endif
