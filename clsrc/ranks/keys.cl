/* What the kernels share that find elements by their rank in a row. Each search gives the element of its rank,
 * and the next one in order, or the last again. Keys are plain bits, KEY_LANES at a time. */

#define ITEM ((uint)get_local_id(0))
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)

/* Unrolled loops keep a GPU's arrays in registers. They take PoCL many seconds to compile. */
#if KEY_LANES == 1 && !defined(POCL_DEVICE_ADDRESS_BITS)
#define UNROLL_ON_GPU UNROLL
#else
#define UNROLL_ON_GPU _Pragma("nounroll")
#endif

#define KEY_SIGN ((ORDER_t)1 << (KEY_BITS - 1))
#define LAST_ORDER (KEY_SIGN | (KEY_SIGN - 1))
#define IS_NAN(order) (FLOAT_KEYS && (order) == LAST_ORDER)

#if KEY_LANES == 1 || KEY_BITS >= 32
#define WIDENED(keys) (keys)
#else
#define WIDENED(keys) CONVERT_VECTOR(PASTE(uint, KEY_LANES), keys)
#endif

/* Unsigned integers that sort as the keys do. `flip` is the sign bit of signed integers. */
INLINE ORDERS_t orders_of(KEYS_t keys, ORDER_t flip)
{
    ORDERS_t bits = WIDENED(keys);
#if FLOAT_KEYS
    const ORDERS_t ascending = 0;
    FLOATS(order_float)(&bits, &ascending);
    return bits;
#else
    return bits ^ flip;
#endif
}

/* The reverse, which gives one zero and one NaN for all. */
INLINE KEY_t key_of(ORDER_t order, ORDER_t flip)
{
    return !FLOAT_KEYS ? order ^ flip : order < KEY_SIGN ? (KEY_SIGN - order) | KEY_SIGN : order - KEY_SIGN;
}

/* A negative `common_rank` says to read the ranks. */
#define RANK_OF(row, k) \
    clamp(common_rank >= 0 ? common_rank : ranks[(row) * ranks_row_stride + (k) * ranks_stride], 0L, length - 1)

#define GIVE(search, low, high, has_nan)                                           \
    do {                                                                           \
        const bool spoiled = nan_spreads && (has_nan);                             \
        lower[search] = key_of(spoiled ? LAST_ORDER : (low), (ORDER_t)flip);       \
        upper[search] = key_of(spoiled ? LAST_ORDER : (high), (ORDER_t)flip);      \
    } while (0)
