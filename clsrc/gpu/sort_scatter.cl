/* Moves the elements of one chunk to their places in the order of one digit. It takes a tile at a time, and
 * orders that in local memory first, so that neighbouring work-items write neighbouring elements. */

/* A tile has 16 KiB, which keeps the kernel within the 32 KiB of local memory that every device has. NVIDIA
 * has room for twice that. The work-items of narrow warps have few registers. */
#define IS_WIDE ((sizeof(KEY_t) | sizeof(VALUE_t)) & 8)
#if NARROW_WARPS
#define ITEMS ((IS_WIDE ? 6 : 8) - 2 * HAS_VALUES)
#elif NATIVE_WARPS && defined(__NV_CL_C_VERSION)
#define ITEMS (IS_WIDE ? 16 : 32)
#else
#define ITEMS (IS_WIDE ? 8 : 16)
#endif
#define TILE ((uint)(GROUP * ITEMS))

/* Where skipping costs no barrier, the work-items share a short tile evenly. */
#define ITEMS_IN_USE (NATIVE_WARPS ? (min(own->size, TILE) + GROUP - 1) / GROUP : (uint)ITEMS)
#define EACH_ITEM(i) UNROLL_ON_GPU for (uint i = 0; i < ITEMS; i++) if (i < ITEMS_IN_USE)

/* Each work-item keeps the books of a run of digits. */
#define OWN_DIGITS (DIGITS / GROUP)
#define EACH_OWN_DIGIT(k, digit) for (uint k = 0, digit = own->item * OWN_DIGITS; k < OWN_DIGITS; k++, digit++)

typedef struct {
    union {
        KEY_t keys[TILE];
        VALUE_t values[TILE];
        uint masks[USES_MASKS ? WARPS : 1][DIGITS];
    } tile;
    warp_count_t counts[WARPS][DIGITS]; /* later, where each warp's keys of a digit start in the ordered tile */
    OFFSET_t shifts[DIGITS];    /* from a place in the ordered tile to one in the row */
    OFFSET_t sums[WARPS + GROUP];
} shared_t;

/* Of a whole row, before its first tile. */
#if NARROW_WARPS
#define ROW_COUNTS tile.masks[0]
#else
#define ROW_COUNTS counts[0]
#endif

typedef struct {
    uint item, size; /* the size is what is left of the chunk, and may exceed the tile */
    digit_place place;
    KEY_t kept_bits;
    KEY_t keys[ITEMS];
    uint slots[ITEMS];         /* of its keys in the ordered tile */
    OFFSET_t targets[ITEMS];   /* in the row, of the elements that it takes from the ordered tile */
    OFFSET_t next[OWN_DIGITS]; /* the row's first free place for each of its digits */
} own_t;

/* A warp loads a run of the tile, a lane's width at a time. */
INLINE uint first_loaded(const own_t *own)
{
    return own->item / WARP * WARP * ITEMS_IN_USE + own->item % WARP;
}

INLINE bool is_loaded(const own_t *own, uint i)
{
    return own->size >= TILE || first_loaded(own) + i * WARP < own->size;
}

INLINE bool is_written(const own_t *own, uint i)
{
    return own->size >= TILE || i * GROUP + own->item < own->size;
}

/* What lies past the end takes the last digit, and so the last places. */
INLINE uint own_digit(const own_t *own, uint i)
{
    return is_loaded(own, i) ? digit_of(own->keys[i], own->place) : DIGITS - 1;
}

INLINE void load_keys(local shared_t *shared, own_t *own, global const KEY_t *keys)
{
    keys += first_loaded(own);
    EACH_ITEM(i)
        own->keys[i] = is_loaded(own, i) ? keys[i * WARP] : 0;
    CLEAR_DIGITS(shared->counts[own->item / WARP], own->item % WARP, WARP);
    if (USES_MASKS)
        CLEAR_DIGITS(shared->tile.masks[own->item / WARP], own->item % WARP, WARP);
}

/* There are no registers to load them into until the keys are written. NVIDIA's prefetch() does nothing. */
INLINE void prefetch_values(global const VALUE_t *values, uint size)
{
#if HAS_VALUES && defined(__NV_CL_C_VERSION)
    const uint first = ITEM * (128 / sizeof(VALUE_t));
    if (first < size)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(values + first));
#endif
}

INLINE uint count_own_digits(local const shared_t *shared, const own_t *own)
{
    uint total = 0;
    EACH_OWN_DIGIT(k, digit)
        UNROLL_ON_GPU for (int warp = 0; warp < WARPS; warp++)
            total += shared->counts[warp][digit];
    return total;
}

INLINE void lay_out_own_digits(local shared_t *shared, own_t *own, uint start)
{
    EACH_OWN_DIGIT(k, digit) {
        const OFFSET_t shift = shared->shifts[digit] = own->next[k] - start;
        UNROLL_ON_GPU for (int warp = 0; warp < WARPS; warp++) {
            const uint count = shared->counts[warp][digit];
            shared->counts[warp][digit] = start;
            start += count;
        }
        own->next[k] = shift + start;
    }
}

INLINE void order_keys(local shared_t *shared, own_t *own)
{
    EACH_ITEM(i) {
        own->slots[i] += shared->counts[own->item / WARP][own_digit(own, i)];
        shared->tile.keys[own->slots[i]] = own->keys[i];
    }
}

INLINE void write_keys(local const shared_t *shared, own_t *own, global KEY_t *row)
{
    EACH_ITEM(i) {
        const KEY_t key = shared->tile.keys[i * GROUP + own->item];
        own->targets[i] = shared->shifts[digit_of(key, own->place)] + i * GROUP + own->item;
        if (is_written(own, i))
            row[own->targets[i]] = key & own->kept_bits;
    }
}

INLINE void order_values(local shared_t *shared, const own_t *own, global const VALUE_t *values)
{
    values += first_loaded(own);
    EACH_ITEM(i)
        shared->tile.values[own->slots[i]] = is_loaded(own, i) ? values[i * WARP] : 0;
}

INLINE void write_values(local const shared_t *shared, const own_t *own, global VALUE_t *row)
{
    EACH_ITEM(i)
        if (is_written(own, i))
            row[own->targets[i]] = shared->tile.values[i * GROUP + own->item];
}

INLINE void scatter_tile(local shared_t *shared, own_t *own, global KEY_t *key_row, global VALUE_t *value_row,
                         global const KEY_t *keys, global const VALUE_t *values, uint size)
{
    own->size = size;
    load_keys(shared, own, keys);
    prefetch_values(values, min(size, TILE));
    SYNC_WARP();
    EACH_ITEM(i)
        own->slots[i] = rank_in_warp(own_digit(own, i), shared->counts[ITEM / WARP],
                                     shared->tile.masks[USES_MASKS ? ITEM / WARP : 0]);
    SYNC();
    lay_out_own_digits(shared, own, (uint)sum_before(count_own_digits(shared, own), shared->sums));
    SYNC();
    order_keys(shared, own);
    SYNC();
    write_keys(shared, own, key_row);
    SYNC();
#if HAS_VALUES
    order_values(shared, own, values);
    SYNC();
    write_values(shared, own, value_row);
    SYNC();
#endif
}

/* Starts `next` as if the work-item's digits were the first, and returns how often the row has them. Without
 * a table, the chunk is the whole row and has just been counted. */
INLINE OFFSET_t read_counts(local const shared_t *shared, own_t *own, global const OFFSET_t *table, long row,
                           long chunk, long chunks)
{
    const bool has_table = chunks > 1;
    OFFSET_t total = 0;
    EACH_OWN_DIGIT(k, digit) {
        own->next[k] = total + (has_table ? TABLE_ENTRY(row, chunk, digit) : 0);
        total += has_table ? TABLE_ENTRY(row, chunks, digit) : shared->ROW_COUNTS[digit];
    }
    return total;
}

INLINE void skip_lower_digits(own_t *own, OFFSET_t count)
{
    EACH_OWN_DIGIT(k, digit)
        own->next[k] += count;
}

KERNEL void evcl_kernel(PARAMETERS)
{
    local shared_t shared;
    BEGIN_ROUTINE
    BEGIN_CHUNK
    own_t own;
    own.item = ITEM;
    own.place = place;
    own.kept_bits = (KEY_t)kept_bits;
    count_digits(shared.ROW_COUNTS, keys + first, chunks == 1 ? size : 0, place);
    const OFFSET_t total = read_counts(&shared, &own, table, row, chunk, chunks);
    skip_lower_digits(&own, sum_before(total, shared.sums));
    SYNC();
    uint done = 0;
#define SCATTER_TILE(size)                                                                      \
    scatter_tile(&shared, &own, sorted_keys + row * length, sorted_values + row * length, keys + first + done, \
                 values + first + done, size)
#if NATIVE_WARPS /* a copy for whole tiles, from which the tests against the size drop out */
    for (; done + TILE <= size; done += TILE)
        SCATTER_TILE(TILE);
    if (done == size)
        return;
#endif
    do
        SCATTER_TILE(size - done);
    while ((done += TILE) < size);
}
