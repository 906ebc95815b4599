/* Steps that one work-item takes on the digits of a radix sort. */

/* Loads come in batches ahead of the stores. A processor that does not guess at aliasing makes every load
 * wait for the addresses of all the stores before it. */
#define BATCH 4

/* Digits are worked out a block at a time, in a loop of their own that the compiler can vectorise. */
#define BLOCK 128

INLINE void find_digits(uint *digits, global const KEY_t *keys, size_t count, digit_place place)
{
    for (size_t i = 0; i < count; i++)
        digits[i] = digit_of(keys[i], place);
}

#ifdef HAS_VALUES

typedef struct {
    global KEY_t *keys;
    global VALUE_t *values;
} row_t;

INLINE row_t row_at(global const KEY_t *keys, global const VALUE_t *values, long first)
{
    return (row_t){(global KEY_t *)keys + first, (global VALUE_t *)values + first};
}

/* No prefetcher follows as many streams as there are digits. */
INLINE void prefetch_next_line(global const void *written)
{
#ifdef EVCL_CLANG_VECTORS
    __builtin_prefetch((const void *)((size_t)written + 64), 1);
#endif
}

INLINE void scatter_batch(row_t to, row_t from, const uint *digits, int count, OFFSET_t *next, bool prefetches)
{
    KEY_t keys[BATCH];
    VALUE_t values[BATCH];
    OFFSET_t slots[BATCH];
    UNROLL for (int k = 0; k < count; k++) {
        keys[k] = from.keys[k];
        if (HAS_VALUES)
            values[k] = from.values[k];
    }
    UNROLL for (int k = 0; k < count; k++)
        slots[k] = next[digits[k]]++;
    UNROLL for (int k = 0; k < count; k++) {
        to.keys[slots[k]] = keys[k];
        if (HAS_VALUES)
            to.values[slots[k]] = values[k];
        if (prefetches)
            prefetch_next_line(to.keys + slots[k]);
        if (prefetches && HAS_VALUES)
            prefetch_next_line(to.values + slots[k]);
    }
}

/* `next` has the first free place for each digit. */
INLINE void scatter(row_t to, row_t from, uint size, digit_place place, OFFSET_t *next, bool prefetches)
{
    for (size_t first = 0; first < size; first += BLOCK) {
        const size_t count = min((size_t)BLOCK, size - first);
        uint digits[BLOCK];
        find_digits(digits, from.keys + first, count, place);
        size_t i = 0;
        for (; i + BATCH <= count; i += BATCH)
            scatter_batch(to, row_at(from.keys, from.values, first + i), digits + i, BATCH, next, prefetches);
        for (; i < count; i++)
            scatter_batch(to, row_at(from.keys, from.values, first + i), digits + i, 1, next, false);
    }
}

#endif
