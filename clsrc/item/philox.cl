/* Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011).
 *
 * Two runs of BLOCKS blocks are made at once, one block in each lane. */

#define LOW_WORD(x) ((x) & 0xffffffffUL)

#if BLOCKS == 1
typedef ulong2 philox_t;
typedef uint2 words_t;
#define BLOCK_NUMBERS(first, second) ((philox_t)(first, second))
#define NARROW(x) convert_uint2(x)
#define WIDEN(x) convert_ulong2(x)
#define LOW_PRODUCT(x, factor) ((x) * (factor))
#define HIGH_PRODUCT(x, factor) mul_hi(x, (words_t)(factor))
#else
/* Each word is the low half of 64 bits, since a CPU's vector unit multiplies those without any shuffling. */
typedef ulong8 philox_t, words_t;
#define BLOCK_NUMBERS(first, second) ((philox_t)((first) + (ulong4)(0, 1, 2, 3), (second) + (ulong4)(0, 1, 2, 3)))
#define NARROW(x) (x)
#define WIDEN(x) LOW_WORD(x)
#define LOW_PRODUCT(x, factor) (LOW_WORD(x) * (factor))
#define HIGH_PRODUCT(x, factor) (LOW_PRODUCT(x, factor) >> 32)
#endif

typedef struct {
    ulong key, position, substream;
} stream_t;

/* Deals the lanes of two vectors out alternately, to fill runs[0] and then runs[1]. */
#define INTERLEAVE(runs, evens, odds) \
    ((runs)[0].even = (evens).lo, (runs)[0].odd = (odds).lo, (runs)[1].even = (evens).hi, (runs)[1].odd = (odds).hi)

/* The words of the runs that start at blocks `first` and `second`, in order. */
INLINE void philox(philox_t *runs, stream_t stream, ulong first, ulong second)
{
    const philox_t position = stream.position + BLOCK_NUMBERS(first, second);
    words_t a = NARROW(position), b = NARROW(position >> 32);
    words_t c = (words_t)((uint)stream.substream), d = (words_t)((uint)(stream.substream >> 32));
    uint key_low = (uint)stream.key, key_high = (uint)(stream.key >> 32);
    UNROLL for (int turn = 0; turn < 10; turn++) {
        const words_t left = a, right = c;
        a = HIGH_PRODUCT(right, 0xcd9e8d57U) ^ (b ^ key_low);
        c = HIGH_PRODUCT(left, 0xd2511f53U) ^ (d ^ key_high);
        b = LOW_PRODUCT(right, 0xcd9e8d57U);
        d = LOW_PRODUCT(left, 0xd2511f53U);
        key_low += 0x9e3779b9U;
        key_high += 0xbb67ae85U;
    }
    philox_t front = WIDEN(a) | WIDEN(b) << 32, back = WIDEN(c) | WIDEN(d) << 32;
    INTERLEAVE(runs, front, back);
}
