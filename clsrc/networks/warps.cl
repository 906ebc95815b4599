/* What a warp does on the matrix units, with factors that it holds in registers. Under MODEL the lanes exchange them
 * through local memory, so all warps of a group must take the same steps. */

#define LANE ((uint)get_local_id(0) % 32)
#define WARP ((uint)get_local_id(0) / 32)

#if MODEL
#define EACH_UNIT ROLLED
#define DECLARE_EXCHANGE local uint8 exchange[GROUP]

static void add_modelled_unit(float *sums, local const uint8 *lanes)
{
    for (uint at = 0; at < UNIT_ROWS * UNIT_COLUMNS; at++) {
        const uint row = at / UNIT_COLUMNS, column = at % UNIT_COLUMNS;
        const uint2 sum = SUM_HOLDER(row, column);
        for (uint term = 0; sum.x == LANE && term < UNIT_DEPTH; term++) {
            const uint2 of_x = X_HOLDER(row, term), of_y = Y_HOLDER(column, term);
            const SLOTS_OF(uint4) x = {lanes[of_x.x].lo};
            const SLOTS_OF(uint4) y = {lanes[of_y.x].hi};
            sums[sum.y] += value_of(x.at[of_x.y]) * value_of(y.at[of_y.y]);
        }
    }
}

INLINE void publish(local uint8 *exchange, uint8 words)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    exchange[get_local_id(0)] = words;
    barrier(CLK_LOCAL_MEM_FENCE);
}

#define multiply_unit(sums, x, y) (publish(exchange, (uint8)(x, y)), add_modelled_unit(sums, exchange + WARP * 32))
#define from_lane(value, flipped) (publish(exchange, as_uint(value)), \
                                   as_float(exchange[get_local_id(0) ^ (flipped)].s0))
#define fast_exp2 exp2
#else
#define EACH_UNIT UNROLL
#define DECLARE_EXCHANGE local uint8 *const exchange = 0

/* The value in the lane whose index differs in the bits of `flipped`. */
INLINE float from_lane(float value, uint flipped)
{
    asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+f"(value) : "r"(flipped));
    return value;
}

INLINE float fast_exp2(float x)
{
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}
#endif

/* Units of a tile whose rows hold terms, as the left and as the right factor. */
#define right_factor(tile, side, term) load_y_fragment((local const uchar *)(tile), side, term, LANE)
#define left_factor(tile, side, term) right_factor(tile, side, term).s0213

#if CELL_BYTES == 2
/* The same of a tile whose columns hold terms. */
#define transposed_right_factor(tile, side, term) load_x_fragment((local const uchar *)(tile), side, term, LANE).s0213

INLINE uint round_pair(float low, float high)
{
    uint pair;
#if MODEL && BFLOAT_CELLS
    const uint2 bits = as_uint2((float2)(low, high));
    const uint2 rounded = isnan((float2)(low, high)) ? (uint2)0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    pair = rounded.x | rounded.y << 16;
#elif MODEL
    pair = cell_of(low) | (uint)cell_of(high) << 16;
#elif BFLOAT_CELLS
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
#else
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
#endif
    return pair;
}
#else
/* A float32 is its nearest TF32 plus a rest, which the units cut to TF32 too. Of the four products, that of the
 * rests is below a float32's last bit. */
typedef struct {
    uint4 nearest, rest;
} split_t;

INLINE split_t split(uint4 bits)
{
    const uint4 nearest = (bits + 0x1000) & 0xffffe000;
    const split_t parts = {nearest, as_uint4(as_float4(bits) - as_float4(nearest))};
    return parts;
}

/* The units round towards zero, so `large` must soon be added to a sum outside them. */
#define multiply_split(large, small, x, y)        \
    {                                             \
        multiply_unit(small, x.rest, y.nearest);  \
        multiply_unit(large, x.nearest, y.nearest); \
        multiply_unit(small, x.nearest, y.rest);  \
    }

/* An infinity has no rest, so its small products are NaN. */
INLINE float join(float large, float small)
{
    return fabs(large) == INFINITY ? large : large + small;
}
#endif
