/* The matrix instructions in plain C, so that any device can test the forms. Each says which lane holds an element,
 * and in which slot of its registers, as its vendor's manual does. A lane gets another's fragment by loading it. */

/* Not static: Clang would then put the kernel's local array into the function itself, which PoCL cannot follow. */
#define MODEL_FUNCTION __attribute__((noinline))

#if defined(INSTRUCTION_WGMMA)

INLINE total_t described(local const uchar *memory, ulong descriptor, bool along_terms, uint side, uint term)
{
    const uint start = (descriptor & 0x3fff) << 4, leading = (descriptor >> 16 & 0x3fff) << 4;
    const uint stride = (descriptor >> 32 & 0x3fff) << 4;
    const uint address = start + (along_terms ? side / 8 * stride + side % 8 * 128 + term * CELL_BYTES
                                              : side / 64 * leading + side % 64 * 2 + term / 8 * stride + term % 8 * 128);
    return value_of(LOCAL_AS(cell_t, memory + (address ^ (address >> 7 & 7) << 4)));
}

MODEL_FUNCTION void model_wgmma(total_t *sums, local const uchar *memory, ulong x, ulong y, uint lane)
{
    for (uint row = 0; row < 64; row++)
        for (uint column = 0; row / 16 * 8 + row % 8 == lane / 4 && column < TILE_COLUMNS; column++) {
            if (column % 8 / 2 != lane % 4)
                continue;
            total_t *sum = sums + column / 8 * 4 + row % 16 / 8 * 2 + column % 2, unit = 0;
            for (uint term = 0; term < 32 / CELL_BYTES; term++)
                unit += described(memory, x, X_TILE_ALONG_TERMS, row, term) *
                        described(memory, y, Y_TILE_ALONG_TERMS, column, term);
            *sum += unit;
        }
}

#else

/* Each gives (lane, slot). */
#if defined(INSTRUCTION_MMA) || defined(INSTRUCTION_MMA_DOUBLE)
#define PACKED (UNIT_DEPTH / 8) /* terms in a register */
#define X_HOLDER(row, term) \
    (uint2)(row % 8 * 4 + term / PACKED % 4, (term / PACKED / 4 * 2 + row / 8) * PACKED + term % PACKED)
#define Y_HOLDER(column, term) \
    (uint2)(column % 8 * 4 + term / PACKED % 4, (column / 8 * 2 + term / PACKED / 4) * PACKED + term % PACKED)
#define SUM_HOLDER(row, column) (uint2)(row % 8 * 4 + column % 8 / 2, column / 8 * 4 + row / 8 * 2 + column % 2)
#elif defined(INSTRUCTION_INTEL_8) || defined(INSTRUCTION_INTEL_16)
#define PACKED (UNIT_DEPTH / TEAM_LANES)
#define X_HOLDER(row, term) (uint2)(term / PACKED, row * PACKED + term % PACKED)
#define Y_HOLDER(column, term) (uint2)(column, term)
#define SUM_HOLDER(row, column) (uint2)(column, row)
#elif defined(INSTRUCTION_MFMA)
#define X_HOLDER(row, term) (uint2)(term / 4 * 16 + row, term % 4)
#define Y_HOLDER X_HOLDER
#define SUM_HOLDER(row, column) (uint2)(row / 4 * 16 + column, row % 4)
#elif defined(INSTRUCTION_WMMA_3)
/* Both halves of the wave must hold each factor, so the model takes from either. */
#define X_HOLDER(row, term) (uint2)(term % 2 * 16 + row, term)
#define Y_HOLDER X_HOLDER
#define SUM_HOLDER(row, column) (uint2)(row % 2 * 16 + column, row / 2)
#else
#define X_HOLDER(row, term) (uint2)(term / 4 % 2 * 16 + row, term / 8 * 4 + term % 4)
#define Y_HOLDER X_HOLDER
#define SUM_HOLDER(row, column) (uint2)(row / 8 * 16 + column, row % 8)
#endif

#define SLOTS_OF(fragment_t)                        \
    union {                                         \
        fragment_t all;                             \
        cell_t at[sizeof(fragment_t) / CELL_BYTES]; \
    }

MODEL_FUNCTION void model_unit(total_t *sums, local const uchar *x, uint top, local const uchar *y, uint left, uint first,
                       uint lane)
{
    ROLLED for (uint at = 0; at < UNIT_ROWS * UNIT_COLUMNS; at++) {
        const uint row = at / UNIT_COLUMNS, column = at % UNIT_COLUMNS;
        const uint2 sum = SUM_HOLDER(row, column);
        ROLLED for (uint term = 0; sum.x == lane && term < UNIT_DEPTH; term++) {
            const uint2 of_x = X_HOLDER(row, term), of_y = Y_HOLDER(column, term);
            const SLOTS_OF(x_fragment_t) a = {load_x_fragment(x, top, first, of_x.x)};
            const SLOTS_OF(y_fragment_t) b = {load_y_fragment(y, left, first, of_y.x)};
            sums[sum.y] += product_of(value_of(a.at[of_x.y]), value_of(b.at[of_y.y]));
        }
    }
}

#endif
