/* What the kernels of a sort share. Keys and values travel as plain bits, of the types KEY_t and VALUE_t, in
 * rows that lie side by side. Without HAS_VALUES the pointers to values are stand-ins. */

#define DIGIT_BITS 8
#define DIGITS (1 << DIGIT_BITS)

/* Unrolled loops keep a GPU's arrays in registers. Among barriers they take PoCL many seconds to compile, and
 * Intel's CPU runtime minutes with its widest sub-groups. */
#if defined(POCL_DEVICE_ADDRESS_BITS) || (EVCL_SUB_GROUP == 64 && !defined(__AMDGCN__))
#define UNROLL_ON_GPU _Pragma("nounroll")
#else
#define UNROLL_ON_GPU UNROLL
#endif

#if KEY_BYTES == 8
#define ORDER ulong
#else
#define ORDER uint
#endif

/* An unsigned integer that sorts as the key should. */
INLINE ORDER order_of(KEY_t key, ORDER flip)
{
#if FLOAT_PARTS == 2
    uint real = (uint)key, imag = (uint)(key >> 32), part_flip = (uint)flip;
    FLOAT(order_complex)(&real, &imag, &part_flip);
    return upsample(real, imag);
#elif FLOAT_PARTS == 1
    ORDER bits = key;
    FLOAT(order_float)(&bits, &flip);
    return bits;
#else
    return key ^ flip;
#endif
}

typedef struct {
    ORDER flip;
    uint first_bit;
} digit_place;

#define DIGIT_PLACE(bit) ((digit_place){(ORDER)flip, (uint)(bit)})

INLINE uint digit_of(KEY_t key, digit_place place)
{
    return (uint)(order_of(key, place.flip) >> place.first_bit) & (DIGITS - 1);
}

/* A pass cuts each row into `chunks` chunks, one for each work-group. The table of counts has DIGITS
 * entries for each chunk, and as many more for each row. A CPU keeps those of a chunk together, and a GPU those of a
 * digit. */
#define BEGIN_CHUNK                                                       \
    const long row = GROUP_ID / chunks, chunk = GROUP_ID - row * chunks;  \
    const long first = row * length + chunk * chunk_length;               \
    const uint size = (uint)min(chunk_length, length - chunk * chunk_length); \
    const digit_place place = DIGIT_PLACE(first_bit);

#define TABLE_LINE(row, chunk) (table + ((row) * (chunks + 1) + (chunk)) * DIGITS)
#define TABLE_ENTRY(row, chunk, digit) table[((row) * DIGITS + (digit)) * (chunks + 1) + (chunk)]
