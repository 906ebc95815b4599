/* Radix selection. A pass counts the next digit of the keys that begin with the prefix found so far, and picks
 * the digit that the rank falls into. The last pass also meets the next element: it has that digit, a later
 * one, or is the least above all that were counted. */

#define DIGITS (1 << DIGIT_BITS)
#define NAN_COUNT DIGITS /* after the digits' counts; not zero if there is a NaN */

/* The last digit may overlap the one before. */
#define PASSES ((KEY_BITS + DIGIT_BITS - 1) / DIGIT_BITS)
#define SHIFT_OF(pass) max(KEY_BITS - DIGIT_BITS * ((int)(pass) + 1), 0)
#define KNOWN_BEFORE(pass) (LAST_ORDER & ~(LAST_ORDER >> DIGIT_BITS * (int)(pass)))

INLINE void clear_counts(local uint *counts)
{
    for (uint digit = ITEM; digit <= NAN_COUNT; digit += GROUP)
        counts[digit] = 0;
}

/* Returns the least of this work-item's keys that lie above those with the prefix. */
#if KEY_LANES == 1
INLINE ORDER_t count_digits(local uint *counts, global const KEY_t *keys, uint size, ORDER_t flip, ORDER_t prefix,
                            int pass)
{
    enum { BATCH = 8 }; /* loads in flight */
    const ORDER_t known = KNOWN_BEFORE(pass);
    const int shift = SHIFT_OF(pass);
    ORDER_t above = LAST_ORDER, greatest = 0;
    for (uint first = ITEM; first < size; first += BATCH * GROUP) {
        KEY_t batch[BATCH];
        UNROLL_ON_GPU for (int i = 0; i < BATCH; i++)
            batch[i] = keys[min(first + i * GROUP, size - 1)];
        UNROLL_ON_GPU for (int i = 0; i < BATCH; i++) {
            const ORDER_t order = orders_of(batch[i], flip), start = order & known;
            if (start == prefix && first + i * GROUP < size)
                atomic_inc(&counts[(order >> shift) & (DIGITS - 1)]);
            above = start > prefix ? min(above, order) : above;
            greatest = max(greatest, order);
        }
    }
    if (IS_NAN(greatest))
        atomic_inc(&counts[NAN_COUNT]);
    return above;
}
#else
INLINE ORDER_t count_digits(local uint *counts, global const KEY_t *keys, uint size, ORDER_t flip, ORDER_t prefix,
                            int pass)
{
    const ORDER_t known = KNOWN_BEFORE(pass);
    const int shift = SHIFT_OF(pass);
    ORDERS_t above = LAST_ORDER, greatest = 0;
    for (uint first = 0; first < size; first += KEY_LANES) {
        const int lanes = LESSER(size - first, KEY_LANES);
        const ORDERS_t orders = orders_of(KEYS(load_contiguous)(keys + first, 1, lanes), flip), starts = orders & known;
        above = (starts > prefix) & (orders < above) ? orders : above;
        greatest = orders > greatest ? orders : greatest;
        if (PASTE(EVERY_, KEY_LANES)(starts != prefix))
            continue;
        const union {
            ORDERS_t all;
            ORDER_t at[KEY_LANES];
        } digits = {(orders >> shift) & (DIGITS - 1)}, matches = {starts == prefix ? ~(ORDERS_t)0 : (ORDERS_t)0};
        for (int k = 0; k < lanes; k++)
            counts[digits.at[k]] -= matches.at[k]; /* Oclgrind cannot turn a comparison of vectors into ones */
    }
    ORDER_t least = LAST_ORDER;
    for (int k = 0; k < KEY_LANES; k++) {
        least = LESSER(least, ORDERS(lane)(above, k));
        counts[NAN_COUNT] += IS_NAN(ORDERS(lane)(greatest, k));
    }
    return least;
}
#endif

typedef struct {
    uint digit, rank; /* among the keys with that digit */
    uint next_digit;  /* of the next element, or DIGITS if it was not counted */
} choice_t;

/* The counts must be visible to all. The choice is so afterwards. */
INLINE void choose_digit(local choice_t *choice, local const uint *counts, local uint *sums, uint rank)
{
    enum { OWN = DIGITS / GROUP };
    uint own = 0;
    for (uint i = 0; i < OWN; i++)
        own += counts[ITEM * OWN + (i + ITEM) % OWN]; /* each starts in another bank */
    const uint through = sum_through(sums, own);
    if (ITEM == GROUP - 1 && through == rank + 1)
        choice->next_digit = DIGITS;
    for (uint digit = ITEM * OWN, before = through - own; before <= rank + 1 && before < through && rank < through; digit++) {
        const uint after = before + counts[digit];
        if (before <= rank && rank < after) {
            choice->digit = digit;
            choice->rank = rank - before;
        }
        if (rank + 1 < after)
            choice->next_digit = digit;
        before = after;
    }
    SYNC();
}

INLINE ORDER_t least_in_group(local ORDER_t *all, ORDER_t own)
{
    all[ITEM] = own;
    SYNC();
    for (uint half_size = GROUP / 2; half_size; half_size /= 2) {
        if (ITEM < half_size)
            all[ITEM] = min(all[ITEM], all[ITEM + half_size]);
        SYNC();
    }
    return all[0];
}

/* After the last pass, whose digit `found` has. */
INLINE ORDER_t next_order(ORDER_t found, uint next_digit, ORDER_t above, bool is_last)
{
    return is_last ? found : next_digit == DIGITS ? above : (found & ~(ORDER_t)(DIGITS - 1)) | next_digit;
}
