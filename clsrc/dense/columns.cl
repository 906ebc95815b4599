/* Large matrices whose columns are contiguous. A team of work-items shares a column in runs of LANES elements. On a
 * CPU it is one work-item. On a GPU the members' runs interleave, and serve to have several loads under way. */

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

#define EACH_RUN(i, begin, end) for (int i = (begin) + team.member; i < (end); i += team.size * LANES)
#define LONGEST_RUN (256 * LANES)

/* `count` elements are left in the column. Lanes past them read as zeros. */
INLINE many_t read_run(team_t team, global const stored_t *at, int count)
{
#if TEAMED
    many_t run = many(zero)();
    UNROLL for (int k = 0; k < LANES; k++)
        run = many(with_lane)(run, k, k * team.size < count ? READ(at + k * team.size) : one(zero)());
    return run;
#else
    return many(read)(at, count);
#endif
}

INLINE void write_run(team_t team, global stored_t *at, int count, many_t run)
{
#if TEAMED
    UNROLL for (int k = 0; k < LANES; k++)
        if (k * team.size < count)
            WRITE(at + k * team.size, many(lane)(run, k));
#else
    many(write)(at, count, run);
#endif
}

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

/* Defines a function that gives each member what `combine` makes of all members' values. It has barriers, and calls can
 * follow each other without another. */
#define REDUCED_LENGTH GREATER(GROUP / 8, MOST_TEAMS)
#define SCRATCH_LENGTH (SHUFFLES ? GROUP / 32 : GROUP + 2 * REDUCED_LENGTH)
#if SHUFFLES
#define DEFINE_REDUCTION(function, type, combine)                                  \
    INLINE type function##_of_lanes(type own, int count)                           \
    {                                                                              \
        UNROLL for (int distance = 1; distance < 32; distance *= 2)                \
            if (distance < count) {                                                \
                type other;                                                        \
                SHUFFLE(type, other, own, distance);                               \
                own = combine(own, other);                                         \
            }                                                                      \
        return own;                                                                \
    }                                                                              \
    INLINE type function(team_t team, local type *scratch, type own)               \
    {                                                                              \
        const int warps = team.size / 32;                                          \
        own = function##_of_lanes(own, team.size);                                 \
        if (ITEM % 32 == 0)                                                        \
            scratch[ITEM / 32] = own;                                              \
        SYNC;                                                                      \
        if (warps > 1)                                                             \
            own = scratch[team.index * warps + (ITEM & (warps - 1))];              \
        SYNC;                                                                      \
        return function##_of_lanes(own, warps);                                    \
    }
#elif TEAMED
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
