/* One round of one-sided Jacobi. The columns form `players` blocks of `block` columns, and a work-group rotates each
 * column of one block with each of another. In round 0 it also rotates the pairs within those blocks. */

typedef struct {
    part_t xx, yy;
    one_t xy;
} gram_t;

INLINE gram_t both(gram_t a, gram_t b)
{
    a.xx += b.xx;
    a.yy += b.yy;
    a.xy = one(add)(a.xy, b.xy);
    return a;
}

DEFINE_REDUCTION(gram_of_team, gram_t, both)

/* Whether they were far enough from orthogonal to need another sweep. Rotating closer ones too gains accuracy. */
INLINE bool rotate_pair(team_t team, FAST gram_t *scratch, global stored_t *x, global stored_t *y, int length)
{
    reals_t xx = 0, yy = 0;
    many_t xy = many(zero)();
    EACH_RUN(i, 0, length) {
        const many_t left = read_run(team, x + i, length - i), right = read_run(team, y + i, length - i);
        xx = many(plus_square)(xx, left);
        yy = many(plus_square)(yy, right);
        xy = many(plus_product)(xy, many(conjugate)(left), right);
    }
    const gram_t own = {sum_real_lanes(xx), sum_real_lanes(yy), sum_lanes(xy)}, gram = gram_of_team(team, scratch, own);
    const bool turns = one(are_oblique)(gram.xx, gram.yy, gram.xy, EPSILON);
    const one(rotation) r = one(rotation_for)(turns, gram.xx, gram.yy, gram.xy);
    const many(rotation) wide = {many(splat)(r.sine), many(splat)(r.half_tangent)};
    EACH_RUN(i, 0, turns ? length : 0) {
        many_t left = read_run(team, x + i, length - i), right = read_run(team, y + i, length - i);
        many(rotate)(wide, &left, &right);
        write_run(team, x + i, length - i, left);
        write_run(team, y + i, length - i, right);
    }
    return one(are_oblique)(gram.xx, gram.yy, gram.xy, jacobi_tolerance(length));
}

KERNEL void evcl_kernel(PARAMETERS)
{
    FAST gram_t scratch[SCRATCH_LENGTH];
    BEGIN_ROUTINE
    const int n = order, width = block, steps = round_index ? width : 2 * width - 1;
    const long matrix = (long)GROUP_ID / (players / 2);
    const int2 starts = pairing(players, round_index, (long)GROUP_ID % (players / 2)) * width;
    const team_t team = teams_for(width);
    global stored_t *const first = MATRIX(g, matrix);
    const bool is_active = *ELEMENT(state, matrix, IS_ACTIVE, 0);
    for (int turn = 0; turn < steps * width; turn += team.count) {
        const int step = turn / width, pair = turn % width + team.index;
        const int2 own = round_index ? (int2)(pair, width + (pair + step) % width) : pairing(2 * width, step, pair);
        const int x = own.x < width ? starts.x + own.x : starts.y + own.x - width;
        const int y = own.y < width ? starts.x + own.y : starts.y + own.y - width;
        if (rotate_pair(team, scratch, first + x * g_across, first + y * g_across, is_active && x < n && y < n ? n : 0) &&
            !team.member) {
            *ELEMENT(state, matrix, HAS_MOVED, 0) = 1;
            *busy = 1;
        }
        SYNC;
    }
}
