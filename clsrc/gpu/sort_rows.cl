/* Sorts as many whole rows as fit a work-group's local memory. Each work-item sorts ITEMS elements, and then
 * makes as many of each merge of two runs. Rows are padded to whole work-items with the last of all orders. A
 * row may be sorted onto itself. */

#define EACH_ITEM(i) UNROLL_ON_GPU for (uint i = 0; i < ITEMS; i++)

typedef struct {
    ORDER orders[GROUP * ITEMS + 1]; /* a merge looks one past its end */
    ushort origins[GROUP * ITEMS];
} shared_t;

typedef struct {
    uint item, size, length; /* the size counts the work-group's real elements */
    uint pitch;              /* the padded length */
    uint row, column;        /* where the work-item's elements start */
    ORDER orders[ITEMS];
    uint origins[ITEMS];
    KEY_t keys[ITEMS];
    VALUE_t values[ITEMS];
} own_t;

INLINE void load_orders(local shared_t *shared, const own_t *own, global const KEY_t *keys, digit_place place)
{
    EACH_ITEM(i) {
        const uint at = i * GROUP + own->item;
        if (at < own->size)
            shared->orders[at] = order_of(keys[at], place.flip) >> place.first_bit;
    }
}

/* Only neighbours are exchanged, which keeps it stable. */
INLINE void sort_own_run(local const shared_t *shared, own_t *own)
{
    EACH_ITEM(i) {
        const uint at = own->origins[i] = own->row * own->length + own->column + i;
        own->orders[i] = own->column + i < own->length && at < own->size ? shared->orders[at] : ~(ORDER)0;
    }
    EACH_ITEM(round)
        UNROLL_ON_GPU for (uint i = round % 2; i + 1 < ITEMS; i += 2) {
            const ORDER a = own->orders[i], b = own->orders[i + 1];
            const uint origin_a = own->origins[i], origin_b = own->origins[i + 1];
            own->orders[i] = min(a, b);
            own->orders[i + 1] = max(a, b);
            own->origins[i] = b < a ? origin_b : origin_a;
            own->origins[i + 1] = b < a ? origin_a : origin_b;
        }
}

INLINE void share_own_run(local shared_t *shared, const own_t *own)
{
    EACH_ITEM(i) {
        shared->orders[own->item * ITEMS + i] = own->orders[i];
        shared->origins[own->item * ITEMS + i] = (ushort)own->origins[i];
    }
}

/* How many of the first `count` elements of the merge come from the left run. */
INLINE uint split_merge(local const ORDER *orders, uint begin, uint middle, uint end, uint count)
{
    uint low = count - min(count, end - middle), high = min(count, middle - begin);
    while (low < high) {
        const uint guess = (low + high) / 2;
        if (orders[begin + guess] <= orders[middle + count - 1 - guess])
            low = guess + 1;
        else
            high = guess;
    }
    return low;
}

/* Each of the two runs is that of `items` work-items, as far as the row reaches. */
INLINE void merge_own_part(local const shared_t *shared, own_t *own, uint items)
{
    const uint count = (own->column / ITEMS & (2 * items - 1)) * ITEMS, begin = own->item * ITEMS - count;
    const uint row_end = min((own->row + 1) * own->pitch, (uint)(GROUP * ITEMS));
    const uint middle = min(begin + items * ITEMS, row_end), end = min(middle + items * ITEMS, row_end);
    const uint from_left = split_merge(shared->orders, begin, middle, end, count);
    uint left = begin + from_left, right = middle + count - from_left;
    ORDER a = shared->orders[left], b = shared->orders[right];
    EACH_ITEM(i) {
        const bool takes_left = right == end || (left < middle && a <= b);
        const uint taken = takes_left ? left : right;
        const ORDER following = shared->orders[taken + 1];
        own->orders[i] = takes_left ? a : b;
        own->origins[i] = shared->origins[taken];
        a = takes_left ? following : a;
        b = takes_left ? b : following;
        left += takes_left;
        right += !takes_left;
    }
}

INLINE void share_without_padding(local shared_t *shared, const own_t *own)
{
    EACH_ITEM(i)
        if (own->column + i < own->length)
            shared->origins[own->row * own->length + own->column + i] = (ushort)own->origins[i];
}

INLINE void gather(local const shared_t *shared, own_t *own, global const KEY_t *keys,
                   global const VALUE_t *values)
{
    EACH_ITEM(i) {
        const uint at = i * GROUP + own->item;
        if (at < own->size)
            own->keys[i] = keys[shared->origins[at]];
        if (HAS_VALUES && at < own->size)
            own->values[i] = values[shared->origins[at]];
    }
}

INLINE void store(const own_t *own, global KEY_t *keys, global VALUE_t *values, KEY_t kept_bits)
{
    EACH_ITEM(i) {
        const uint at = i * GROUP + own->item;
        if (at < own->size)
            keys[at] = own->keys[i] & kept_bits;
        if (HAS_VALUES && at < own->size)
            values[at] = own->values[i];
    }
}

KERNEL void evcl_kernel(PARAMETERS)
{
    local shared_t shared;
    BEGIN_ROUTINE
    const long first = GROUP_ID * rows_per_group * length;
    const uint items_per_row = ((uint)length + ITEMS - 1) / ITEMS;
    own_t own;
    own.item = (uint)get_local_id(0);
    own.size = (uint)min(rows_per_group * length, rows * length - first);
    own.length = (uint)length;
    own.pitch = items_per_row * ITEMS;
    own.row = own.item / items_per_row;
    own.column = (own.item - own.row * items_per_row) * ITEMS;
    load_orders(&shared, &own, keys + first, DIGIT_PLACE(first_bit));
    barrier(CLK_LOCAL_MEM_FENCE);
    sort_own_run(&shared, &own);
    uint items = 1;
    do {
        barrier(CLK_LOCAL_MEM_FENCE);
        share_own_run(&shared, &own);
        barrier(CLK_LOCAL_MEM_FENCE);
        merge_own_part(&shared, &own, items);
    } while ((items *= 2) < items_per_row);
    barrier(CLK_LOCAL_MEM_FENCE);
    share_without_padding(&shared, &own);
    barrier(CLK_LOCAL_MEM_FENCE);
    gather(&shared, &own, keys + first, values + first);
    barrier(CLK_GLOBAL_MEM_FENCE);
    store(&own, sorted_keys + first, sorted_values + first, (KEY_t)kept_bits);
}
