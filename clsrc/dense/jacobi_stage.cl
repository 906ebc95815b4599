/* What comes before, between and after the sweeps of jacobi_round.cl. A work-group has one column of g. In each stage
 * it finds a maximum and two sums, and then acts on them. `notes` has five numbers for each column. */

enum { FIND_LARGEST, SCALE, MEASURE, SHIFT, NEXT_SWEEP, EVALUATE, PLACE }; /* as in lib/ops/dense/jacobi.c */
enum { OWN_LARGEST, LARGEST, SIZE, VALUE, OFFSET };

typedef struct {
    part_t most, sum, other;
} tally_t;

INLINE tally_t both(tally_t a, tally_t b)
{
    a.most = GREATER(a.most, b.most);
    a.sum += b.sum;
    a.other += b.other;
    return a;
}

DEFINE_REDUCTION(tally_of_team, tally_t, both)

/* Element i of what starts as column j. */
INLINE one_t source(global const stored_t *a, long down, long across, bool is_hermitian, int i, int j)
{
    if (is_hermitian && i > j)
        return READ(a + i * down + j * across);
    const one_t element = READ(a + j * down + i * across);
    return !is_hermitian ? element : i == j ? one(of_real)(one(re)(element)) : one(conjugate)(element);
}

#define NOTE(which, column) own_notes[(which) * notes_across + (column) * notes_down]
#define SOURCE(i, j) source(first, a_down, a_across, is_hermitian, i, j)

KERNEL void evcl_kernel(PARAMETERS)
{
    FAST tally_t scratch[SCRATCH_LENGTH];
    BEGIN_ROUTINE
    const long matrix = (long)GROUP_ID / columns;
    const int n = order, j = (long)GROUP_ID % columns;
    global const stored_t *const first = MATRIX(a, matrix);
    global stored_t *const column = ELEMENT(g, matrix, 0, j);
    global part_t *const own_notes = MATRIX(notes, matrix);
    const part_t largest = stage > SCALE ? NOTE(LARGEST, j) : 0, direction = is_hermitian ? 1 : -1;
    tally_t tally = {0, 0, 0};
    for (int i = ITEM; i < n && stage != NEXT_SWEEP; i += GROUP) {
        if (stage == FIND_LARGEST) {
            tally.most = GREATER(one(larger_part)(SOURCE(i, j)), tally.most);
        } else if (stage == SCALE) {
            tally.most = GREATER(NOTE(OWN_LARGEST, i), tally.most);
        } else if (stage == SHIFT) {
            tally.most = GREATER(NOTE(SIZE, i), tally.most);
            tally.sum += NOTE(VALUE, i);
        } else if (stage == PLACE) {
            const part_t key = NOTE(VALUE, j) * direction, other = NOTE(VALUE, i) * direction;
            tally.sum += i < j ? other <= key : other < key;
        } else {
            const one_t element = READ(column + i);
            tally.sum = one(plus_square)(tally.sum, element);
            tally.other = stage == MEASURE ? tally.other + one(size)(element)
                                           : one(plus_square)(tally.other, one(scaled)(element, RAISE));
        }
    }
    tally = tally_of_team(teams_for(1), scratch, tally);
    global int *const is_active = ELEMENT(state, matrix, IS_ACTIVE, 0), *const has_moved = ELEMENT(state, matrix, HAS_MOVED, 0);
    if (stage == SCALE) {
        const part_t scale = 1 / one(unit_of)(tally.most);
        for (int i = ITEM; i < n; i += GROUP)
            WRITE(column + i, tally.most < INFINITY ? one(scaled)(SOURCE(i, j), scale) : one(zero)());
    } else if (stage == PLACE && has_vectors) {
        const part_t norm = is_hermitian ? NOTE(SIZE, j) : 1;
        global stored_t *const vector = ELEMENT(vectors, matrix, 0, (int)tally.sum);
        for (int i = ITEM; i < n; i += GROUP)
            WRITE(vector + i * vectors_down, one(divided)(conjugates ? one(conjugate)(READ(column + i)) : READ(column + i), norm));
    }
    const int own_stage = ITEM ? -1 : stage;
    if (own_stage == FIND_LARGEST) {
        NOTE(OWN_LARGEST, j) = tally.most;
    } else if (own_stage == SCALE) {
        NOTE(LARGEST, j) = tally.most;
        NOTE(OFFSET, j) = 0;
        *has_moved = 1;
    } else if (own_stage == MEASURE) {
        NOTE(SIZE, j) = tally.other;
        NOTE(VALUE, j) = tally.sum;
    } else if (own_stage == SHIFT) {
        NOTE(OFFSET, j) = one(definite_shift)(tally.most, tally.sum);
        WRITE(column + j, one(add)(READ(column + j), one(of_real)(NOTE(OFFSET, j))));
    } else if (own_stage == NEXT_SWEEP) {
        *is_active = *has_moved;
        *has_moved = *busy = 0;
    } else if (own_stage == EVALUATE) {
        const one(squares) sums = {tally.other, tally.sum, 0};
        part_t scale;
        const part_t norm = one(scaled_norm)(sums, &scale);
        NOTE(SIZE, j) = norm;
        NOTE(VALUE, j) = norm / scale - NOTE(OFFSET, j);
    } else if (own_stage == PLACE) {
        *ELEMENT(values, matrix, (int)tally.sum, 0) = largest < INFINITY ? NOTE(VALUE, j) * one(unit_of)(largest) : NAN;
        const int info = !(largest < INFINITY) ? NOT_FINITE : *has_moved ? NOT_CONVERGED : 0;
        if (!j)
            GIVE_ITERATION_VERDICT(matrix, info);
    }
    SYNC;
}
