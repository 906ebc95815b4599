/* One-sided Jacobi: rotates pairs of a square matrix's rows until all are orthogonal. lib/ops/dense/jacobi.c says what
 * the results are. A member takes a whole pair, so a round needs one barrier.
 *
 * The tile has two more columns, for numbers about each row. */

#define FIRST_NOTE(i) AT(i, n)
#define SECOND_NOTE(i) AT(i, n + 1)

/* A CPU takes all pairs of a round through each stage, so that the divisions of one overlap those of the next. */
#define MOST_PAIRS (TEAMED ? 1 : LARGEST_TILE / 2)

typedef struct {
    reals_t xx, yy;
    many_t xy;
} gram_t;

INLINE gram_t gram_of(FAST const many_t *x, FAST const many_t *y, int n)
{
    reals_t xx[2] = {0, 0}, yy[2] = {0, 0};
    many_t xy[2] = {many(zero)(), many(zero)()};
    for (int j = 0; j < n; j += 2) /* an odd row ends in a note that is zero */
        UNROLL for (int k = 0; k < 2; k++) {
            xx[k] = many(plus_square)(xx[k], x[j + k]);
            yy[k] = many(plus_square)(yy[k], y[j + k]);
            xy[k] = many(plus_product)(xy[k], many(conjugate)(x[j + k]), y[j + k]);
        }
    const gram_t gram = {xx[0] + xx[1], yy[0] + yy[1], many(add)(xy[0], xy[1])};
    return gram;
}

INLINE void rotate_pair(FAST many_t *x, FAST many_t *y, int n, many(rotation) r)
{
    for (int j = 0; j < n; j += 2) {
        many_t pair[4] = {x[j], y[j], x[j + 1], y[j + 1]};
        many(rotate)(r, &pair[0], &pair[1]);
        many(rotate)(r, &pair[2], &pair[3]);
        x[j] = pair[0];
        y[j] = pair[1];
        x[j + 1] = pair[2];
        y[j + 1] = pair[3];
    }
}

/* Takes `count` of a round's pairs from `first` on, and tells whether any was oblique. */
INLINE bool rotate_pairs(team_t team, FAST many_t *tile, int n, int round, int first, int count, part_t tolerance)
{
    int2 rows[MOST_PAIRS];
    gram_t grams[MOST_PAIRS];
    many(mask) turns[MOST_PAIRS], any_turns = 0;
    many(rotation) rotations[MOST_PAIRS];
    for (int p = 0; p < count; p++) {
        rows[p] = pairing(n + n % 2, round, first + p);
        grams[p] = gram_of(&AT(rows[p].x, 0), &AT(rows[p].y, 0), n);
        turns[p] = many(are_oblique)(grams[p].xx, grams[p].yy, grams[p].xy, tolerance);
        any_turns |= turns[p];
    }
    if (!ANY(any_turns))
        return false;
    for (int p = 0; p < count; p++)
        rotations[p] = many(rotation_for)(turns[p], grams[p].xx, grams[p].yy, grams[p].xy);
    for (int p = 0; p < count; p++)
        if (ANY(turns[p])) {
            rotate_pair(&AT(rows[p].x, 0), &AT(rows[p].y, 0), n, rotations[p]);
            SECOND_NOTE(rows[p].x) = many(either)(turns[p], many(of_real)((reals_t)1), SECOND_NOTE(rows[p].x));
        }
    return true;
}

/* v^H A v, from A's lower triangle. */
INLINE reals_t quadratic_form(FAST const many_t *v, int n, global const stored_t *const *a, long down, long across,
                              reals_t scale)
{
    reals_t total = 0;
    for (int i = 0; i < n; i++) {
        many_t sum = many(zero)(), element = sum;
        for (int j = 0; j <= i; j++) {
            UNROLL for (int lane = 0; lane < LANES; lane++)
                element = many(with_lane)(element, lane, READ(a[lane] + i * down + j * across));
            element = many(scaled)(element, scale);
            if (j < i)
                sum = many(plus_product)(sum, element, v[j]);
        }
        sum = many(add)(many(add)(sum, sum), many(scaled)(v[i], many(re)(element)));
        total += many(re)(many(multiply)(many(conjugate)(v[i]), sum));
    }
    return total;
}

KERNEL void evcl_kernel(PARAMETERS)
{
    FAST volatile int last_busy; /* or PoCL keeps it in a register across barriers */
    BEGIN_TEAM
    const int n = order, players = n + n % 2;
    LOAD(tile, a, n, n);
    last_busy = -1;
    SYNC;
    if (is_hermitian) /* row i becomes column i of the whole matrix */
        EACH_CELL(i, j, n, n) {
            if (j < i) {
                AT(j, i) = AT(i, j);
                AT(i, j) = many(conjugate)(AT(i, j));
            } else if (j == i) {
                AT(i, i) = many(of_real)(many(re)(AT(i, i)));
            }
        }
    SYNC;
    EACH(i, 0, n) {
        reals_t largest = 0;
        for (int j = 0; j < n; j++)
            largest = GREATER(many(larger_part)(AT(i, j)), largest);
        SECOND_NOTE(i) = many(of_real)(largest);
    }
    SYNC;
    reals_t largest = 0;
    for (int i = 0; i < n; i++)
        largest = GREATER(many(re)(SECOND_NOTE(i)), largest);
    const reals_t unit = many(unit_of)(largest), scale = 1 / unit;
    SYNC;
    EACH(i, 0, n) {
        reals_t sum = 0, squares = 0;
        for (int j = 0; j < n; j++) {
            const many_t element = many(either)(largest < INFINITY, many(scaled)(AT(i, j), scale), many(zero)());
            sum += many(size)(element);
            squares = many(plus_square)(squares, element);
            AT(i, j) = element;
        }
        FIRST_NOTE(i) = many(of_real)(sum);
        SECOND_NOTE(i) = many(of_real)(squares);
    }
    SYNC;
    reals_t widest = 0, squares = 0;
    for (int i = 0; i < n; i++) {
        widest = GREATER(many(re)(FIRST_NOTE(i)), widest);
        squares += many(re)(SECOND_NOTE(i));
    }
    const reals_t shift = is_hermitian ? many(definite_shift)(widest, squares) : (reals_t)0;
    SYNC;
    EACH(i, 0, n) {
        AT(i, i) = many(add)(AT(i, i), many(of_real)(shift));
        FIRST_NOTE(i) = many(zero)();
    }
    const part_t tolerance = jacobi_tolerance(n);
    for (int sweep = 0, goes_on = 1; goes_on; sweep++) {
        EACH(i, 0, n)
            SECOND_NOTE(i) = many(zero)();
        SYNC;
        for (int round = 0; round < players - 1; round++) {
            for (int pair = n % 2 + team.member; pair < players / 2; pair += MOST_PAIRS << team.bits)
                if (rotate_pairs(team, tile, n, round, pair, TEAMED ? 1 : players / 2 - pair, tolerance))
                    last_busy = sweep;
            SYNC;
        }
        goes_on = last_busy == sweep && sweep + 1 < MOST_SWEEPS;
        SYNC;
    }
    global const stored_t *sources[LANES];
    EACH_LANE(lane)
        sources[lane] = MATRIX(a, UNIT(lane));
    EACH(i, 0, n) {
        many(squares) sums = many(no_squares)();
        for (int j = 0; j < n; j++)
            sums = many(add_square)(sums, AT(i, j));
        reals_t norm_scale, value = many(scaled_norm)(sums, &norm_scale);
        if (is_hermitian) {
            const reals_t norm = value;
            value = quadratic_form(&AT(i, 0), n, sources, a_down, a_across, scale) / sums.plain;
            for (int j = 0; j < n; j++)
                AT(i, j) = many(divided)(conjugates ? many(conjugate)(AT(i, j)) : AT(i, j), norm);
        } else {
            value /= norm_scale;
        }
        FIRST_NOTE(i) = many(of_real)(largest < INFINITY ? value : (reals_t)0);
    }
    SYNC;
    const reals_t direction = is_hermitian ? 1 : -1;
    EACH(i, 0, n) {
        const reals_t value = many(re)(FIRST_NOTE(i)), key = value * direction;
        reals_t rank = 0;
        for (int j = 0; j < n; j++) {
            const reals_t other = many(re)(FIRST_NOTE(j)) * direction;
            rank += (j < i ? other <= key : other < key) ? (reals_t)1 : (reals_t)0;
        }
        const reals_t result = largest < INFINITY ? value * unit : (reals_t)NAN;
        EACH_LIVE_LANE(lane) {
            const int place = (int)reals(lane)(rank, lane);
            *ELEMENT(values, first_unit + lane, place, 0) = reals(lane)(result, lane);
            global stored_t *const vector = ELEMENT(vectors, first_unit + lane, 0, place);
            for (int j = 0; has_vectors && j < n; j++)
                vector[j * vectors_down] = many(get)(&AT(i, j), lane);
        }
    }
    if (!team.member) {
        reals_t moved = 0;
        for (int i = 0; i < n; i++)
            moved += many(re)(SECOND_NOTE(i));
        EACH_LIVE_LANE(lane) {
            const int info = !(reals(lane)(largest, lane) < INFINITY) ? NOT_FINITE
                             : reals(lane)(moved, lane) > 0           ? NOT_CONVERGED
                                                                      : 0;
            GIVE_ITERATION_VERDICT(first_unit + lane, info);
        }
    }
    SYNC;
}
