/* NVIDIA's mma.sync on 32 bytes of terms, from Ampere on. A unit is two instructions side by side. */

#define UNIT_ROWS 16
#define UNIT_COLUMNS 16
#define UNIT_DEPTH (32 / CELL_BYTES)
#define UNIT_SUMS 8
#define unit_row(lane, i) ((lane) / 4 + (i) / 2 % 2 * 8)
#define unit_column(lane, i) ((i) / 4 * 8 + (lane) % 4 * 2 + (i) % 2)

typedef uint4 x_fragment_t, y_fragment_t;

/* ldmatrix loads four matrices of 8 lines of 16 bytes, and each lane names one line. */
INLINE uint line_offset(bool of_y, uint side, uint term, uint lane)
{
    const uint matrix = lane / 8, line = lane % 8;
    side += (of_y ? matrix / 2 : matrix % 2) * 8;
    term += (of_y ? matrix % 2 : matrix / 2) * (UNIT_DEPTH / 2);
    if (of_y)
        return Y_TILE_ALONG_TERMS ? Y_OFFSET(side + line, term) : Y_OFFSET(side, term + line);
    return X_TILE_ALONG_TERMS ? X_OFFSET(side + line, term) : X_OFFSET(side, term + line);
}

INLINE uint4 load_matrices(local const uchar *tile, bool of_y, uint side, uint term, uint lane)
{
    const bool transposed = !(of_y ? Y_TILE_ALONG_TERMS : X_TILE_ALONG_TERMS);
    uint r[4];
#if MODEL
    for (int matrix = 0; matrix < 4; matrix++) {
        r[matrix] = 0;
        for (int h = 0; h < 2; h++) {
            const uint line = transposed ? lane % 4 * 2 + h : lane / 4, place = transposed ? lane / 4 : lane % 4 * 2 + h;
            local const uchar *at = tile + line_offset(of_y, side, term, 8 * matrix + line) + 2 * place;
            r[matrix] |= (uint)(at[0] | at[1] << 8) << 16 * h;
        }
    }
#else
#define LDMATRIX(how)                                                                   \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" how ".shared.b16 {%0,%1,%2,%3}, [%4];" \
                 : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])                       \
                 : "r"(ADDRESS_OF(tile) + line_offset(of_y, side, term, lane))          \
                 : "memory")
    if (transposed)
        LDMATRIX(".trans");
    else
        LDMATRIX("");
#endif
    return (uint4)(r[0], r[1], r[2], r[3]);
}

#define load_x_fragment(tile, row, term, lane) load_matrices(tile, false, row, term, lane)
#define load_y_fragment(tile, column, term, lane) load_matrices(tile, true, column, term, lane)

#if !MODEL
#define MMA(sums, low, high)                                                                                        \
    asm("mma.sync.aligned.m16n8" PTX_DEPTH ".row.col" PTX_TYPES PTX_SUM " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "  \
        "{%0,%1,%2,%3};"                                                                                            \
        : PTX_REGISTER((sums)[0]), PTX_REGISTER((sums)[1]), PTX_REGISTER((sums)[2]), PTX_REGISTER((sums)[3])        \
        : "r"(x.s0), "r"(x.s1), "r"(x.s2), "r"(x.s3), "r"(low), "r"(high))

INLINE void multiply_unit(total_t *sums, uint4 x, uint4 y)
{
    MMA(sums, y.s0, y.s1);
    MMA(sums + 4, y.s2, y.s3);
}
#endif
