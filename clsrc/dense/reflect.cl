/* Applying one of Householder's reflectors to a long column. */

DEFINE_REDUCTION(sum_of_team, one_t, one(add))

/* x = H^H x, where v holds H's vector below its first element. A team with nothing to do passes a length of 0. */
INLINE void reflect(team_t team, FAST one_t *scratch, global const stored_t *v, one_t tau, global stored_t *x, int length)
{
    const one_t head = length ? READ(x) : one(zero)();
    many_t sums = many(zero)();
    for (int top = 1; top < length; top += team.size * LONGEST_RUN) { /* two levels keep a long sum accurate */
        const int bottom = LESSER(top + team.size * LONGEST_RUN, length);
        many_t sum = many(zero)();
        EACH_RUN(i, top, bottom)
            sum = many(plus_product)(sum, many(conjugate)(read_run(team, v + i, bottom - i)), read_run(team, x + i, bottom - i));
        sums = many(add)(sums, sum);
    }
    const one_t weight = one(multiply)(one(conjugate)(tau), one(add)(head, sum_of_team(team, scratch, sum_lanes(sums))));
    if (length && !team.member)
        WRITE(x, one(subtract)(head, weight));
    EACH_RUN(i, 1, length)
        write_run(team, x + i, length - i,
                    many(minus_product)(read_run(team, x + i, length - i), read_run(team, v + i, length - i), many(splat)(weight)));
    SYNC;
}
