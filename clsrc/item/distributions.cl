/* Template: from Philox's bits to two vectors of values, as <evcl/random.h> defines them. Each element takes 64
 * bits if WIDE, and otherwise 32. */

#if WIDE
#define BITS_TYPE VECTOR(ulong)
#define MASK_TYPE VECTOR(long)
#else
#define BITS_TYPE VECTOR(uint)
#define MASK_TYPE VECTOR(int)
#endif

/* Of integers. A span of 0 is 2^64, and a product whose low part is below `unfair` is rejected. */
typedef struct {
    ulong low, span, unfair;
} range_t;

#if DISTRIBUTION == UNIFORM

INLINE T fraction(BITS_TYPE bits)
{
    const int digits = WIDE ? 53 : IS_BFLOAT ? 8 : IS_HALF ? 11 : 24;
    return CONVERT(VECTOR(SCALAR), AS(MASK_TYPE, bits >> (BITS - digits))) * ((SCALAR)1 / (1L << digits));
}

INLINE void draw(T *values, stream_t stream, ulong first, ulong second, range_t range)
{
    philox_t runs[2];
    philox(runs, stream, first, second);
    values[0] = fraction(AS(BITS_TYPE, runs[0]));
    values[1] = fraction(AS(BITS_TYPE, runs[1]));
}

#elif DISTRIBUTION == NORMAL && BY_SERIES

INLINE T quick_root(T x)
{
#ifdef __NV_CL_C_VERSION
    FN(lanes) lanes = {x};
    UNROLL for (int k = 0; k < LANES; k++) {
        float lane = lanes.at[k];
        asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(lane)); /* within one ulp */
        lanes.at[k] = lane;
    }
    return lanes.all;
#else
    return x * rsqrt(fmax(x, FLT_MIN));
#endif
}

/* Whole half turns come off the angle, and only change the sign. Adding `shifter` leaves their number in the low bits. */
INLINE void draw(T *values, stream_t stream, ulong first, ulong second, range_t range)
{
    philox_t runs[2];
    philox(runs, stream, first, second);
    const BITS_TYPE front = AS(BITS_TYPE, runs[0]), back = AS(BITS_TYPE, runs[1]);
    const T area = CONVERT(VECTOR(float), (BITS_TYPE)(front.even, back.even)) + 1.0f;
    const T angle = CONVERT(VECTOR(float), (BITS_TYPE)(front.odd, back.odd)) * (M_PI_F * 0x1p-31f);
    const T shifter = 0x1.8p23f, shifted = fma(angle, (T)M_1_PI_F, shifter), half_turns = shifted - shifter;
    const T rest = fma(half_turns, (T)0x1.777a5cp-24f, fma(half_turns, (T)-M_PI_F, angle));
    const T square = -2.0f * FN(normal_log)(area, (T)-32), length = quick_root(square);
    const T radius = AS(VECTOR(float), AS(BITS_TYPE, length) ^ AS(BITS_TYPE, shifted) << 31);
    const T across = radius * FN(near_sine)(M_PI_2_F - fabs(rest)), up = radius * FN(near_sine)(rest);
    INTERLEAVE(values, across, up);
}

#elif DISTRIBUTION == NORMAL

INLINE void draw(T *values, stream_t stream, ulong first, ulong second, range_t range)
{
#if WIDE
    const double unit = 0x1p-64, pi = M_PI;
#else
    const float unit = 0x1p-32f, pi = M_PI_F;
#endif
    philox_t runs[2];
    philox(runs, stream, first, second);
    BITS_TYPE front = AS(BITS_TYPE, runs[0]), back = AS(BITS_TYPE, runs[1]);
    T area = (CONVERT(VECTOR(SCALAR), (BITS_TYPE)(front.even, back.even)) + (T)1) * unit;
    T angle = CONVERT(VECTOR(SCALAR), (BITS_TYPE)(front.odd, back.odd)) * (2 * pi * unit);
    T radius = FN(sqrt)(FN(abs)((T)2 * FN(log)(area)));
    T across = radius * FN(cos)(angle), up = radius * FN(sin)(angle);
    INTERLEAVE(values, across, up);
}

#elif DISTRIBUTION == NUMBERED

/* The low bits, those below the span, give way to the element's position. */
INLINE void draw(T *values, stream_t stream, ulong first, ulong second, range_t range)
{
    philox(values, stream, first, second);
    FN(lanes) places;
    UNROLL for (int k = 0; k < LANES; k++)
        places.at[k] = k;
    values[0] = (values[0] & -range.span) | (2 * first + places.all);
    values[1] = (values[1] & -range.span) | (2 * second + places.all);
}

#else

/* Fills the lanes that are not done yet, and returns those that are now. */
INLINE MASK_TYPE scale_to_range(BITS_TYPE *scaled, MASK_TYPE done, BITS_TYPE bits, range_t range)
{
#if WIDE
    BITS_TYPE high = range.span ? mul_hi(bits, (BITS_TYPE)range.span) : bits;
    MASK_TYPE fair = bits * range.span >= range.unfair;
#else
    BITS_TYPE high =
        range.span >> 32 ? bits : CONVERT(BITS_TYPE, CONVERT(VECTOR(ulong), bits) * LOW_WORD(range.span) >> 32);
    MASK_TYPE fair = bits * (uint)range.span >= (uint)range.unfair;
#endif
    *scaled = done ? *scaled : high;
    return done | fair;
}

INLINE void draw(T *values, stream_t stream, ulong first, ulong second, range_t range)
{
    BITS_TYPE scaled[2] = {(BITS_TYPE)0, (BITS_TYPE)0};
    MASK_TYPE done[2] = {(MASK_TYPE)0, (MASK_TYPE)0}, both;
    do {
        philox_t runs[2];
        philox(runs, stream, first, second);
        UNROLL for (int i = 0; i < 2; i++)
            done[i] = scale_to_range(&scaled[i], done[i], AS(BITS_TYPE, runs[i]), range);
        both = done[0] & done[1];
        stream.substream += 0x9e3779b97f4a7c15UL;
    } while (!EVERY(both));
    UNROLL for (int i = 0; i < 2; i++)
        values[i] = CONVERT(VECTOR(SCALAR), scaled[i]) + (SCALAR)range.low;
}

#endif

enum { RUN = LANES }; /* elements from each run of blocks */

INLINE bool is_aligned(global const STORED *row)
{
    return (size_t)row % sizeof(T) == 0;
}

/* For runs that lie wholly within an aligned row. */
INLINE void draw_whole_runs(global STORED *row, stream_t stream, long first, long second, range_t range)
{
    T values[2];
    draw(values, stream, first * BLOCKS, second * BLOCKS, range);
    FN(store_aligned)(row + first * RUN, 1, RUN, values[0]);
    FN(store_aligned)(row + second * RUN, 1, RUN, values[1]);
}

/* Draws and stores runs `first` and `second` of a row of `count` elements. */
INLINE void draw_runs(global STORED *row, long count, stream_t stream, long first, long second, range_t range,
                      bool bypass_caches)
{
    T values[2];
    draw(values, stream, first * BLOCKS, second * BLOCKS, range);
    bool aligned = is_aligned(row);
    UNROLL for (int i = 0; i < 2; i++) {
        long start = (i ? second : first) * RUN;
        if (start + RUN > count) {
            if (start < count)
                FN(store_strided)(row + start, 1, count - start, values[i]);
        } else if (!aligned) {
            FN(store_contiguous)(row + start, 1, RUN, values[i]);
        } else if (bypass_caches) {
            FN(store_streaming)(row + start, 1, RUN, values[i]);
        } else {
            FN(store_aligned)(row + start, 1, RUN, values[i]);
        }
    }
}
