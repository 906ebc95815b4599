/* AMD's units on 16 by 16 by 16 floats of 16 bits: MFMA on CDNA, and WMMA on RDNA 3 and 4. Each 16 lanes have a side
 * each, and the same run of its terms. */

#define UNIT_ROWS 16
#define UNIT_COLUMNS 16
#define UNIT_DEPTH 16
#define UNIT_SUMS (256 / TEAM_LANES)
#define unit_column(lane, i) ((lane) % 16)

#if defined(INSTRUCTION_MFMA)
#define RUN 4
#define unit_row(lane, i) ((lane) / 16 * 4 + (i))
#define LOAD_RUN(tile, OFFSET, side, term) LOCAL_AS(uint2, tile + OFFSET(side, term))
#define ON_HALVES(x, y, sums) __builtin_amdgcn_mfma_f32_16x16x16f16(x, y, sums, 0, 0, 0)
#define ON_BFLOATS(x, y, sums) __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(x, y, sums, 0, 0, 0)
#elif defined(INSTRUCTION_WMMA_3)
#define RUN 16
#define unit_row(lane, i) (2 * (i) + (lane) / 16)
#define LOAD_RUN(tile, OFFSET, side, term) \
    (uint8)(LOCAL_AS(uint4, tile + OFFSET(side, term)), LOCAL_AS(uint4, tile + OFFSET(side, term + 8)))
#define ON_HALVES __builtin_amdgcn_wmma_f32_16x16x16_f16_w32
#define ON_BFLOATS __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32
#else
#define RUN 8
#define unit_row(lane, i) ((lane) / 16 * 8 + (i))
#define LOAD_RUN(tile, OFFSET, side, term) LOCAL_AS(uint4, tile + OFFSET(side, term))
#define ON_HALVES __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12
#define ON_BFLOATS __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12
#endif

typedef PASTE(short, RUN) x_fragment_t, y_fragment_t;

#define LOAD_FRAGMENT(tile, OFFSET, side, term, lane) \
    AS(PASTE(short, RUN), LOAD_RUN(tile, OFFSET, side + lane % 16, term + lane / 16 * RUN % 16))

INLINE x_fragment_t load_x_fragment(local const uchar *tile, uint row, uint term, uint lane)
{
    return LOAD_FRAGMENT(tile, X_OFFSET, row, term, lane);
}

INLINE y_fragment_t load_y_fragment(local const uchar *tile, uint column, uint term, uint lane)
{
    return LOAD_FRAGMENT(tile, Y_OFFSET, column, term, lane);
}

#if !MODEL
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

typedef float unit_sums_t __attribute__((ext_vector_type(UNIT_SUMS)));

INLINE void multiply_unit(total_t *sums, x_fragment_t x, y_fragment_t y)
{
    union {
        unit_sums_t all;
        float at[UNIT_SUMS];
    } unit;
    UNROLL for (int i = 0; i < UNIT_SUMS; i++)
        unit.at[i] = sums[i];
#if BFLOAT_CELLS
    unit.all = ON_BFLOATS(x, y, unit.all);
#else
    unit.all = ON_HALVES(AS(PASTE(half, RUN), x), AS(PASTE(half, RUN), y), unit.all);
#endif
    UNROLL for (int i = 0; i < UNIT_SUMS; i++)
        sums[i] = unit.at[i];
}
#endif
