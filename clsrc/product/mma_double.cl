/* NVIDIA's mma.sync on float64, in the shape that Hopper has. Complex numbers take four instructions. */

#define UNIT_ROWS 16
#define UNIT_COLUMNS 8
#define UNIT_DEPTH 8
#define UNIT_SUMS 4
#define unit_row(lane, i) ((lane) / 4 + (i) / 2 * 8)
#define unit_column(lane, i) ((lane) % 4 * 2 + (i) % 2)

typedef struct {
    cell_t at[4];
} x_fragment_t;

typedef struct {
    cell_t at[2];
} y_fragment_t;

/* One of a lane's two terms. Any order of the terms gives the same products, and this one meets no bank twice,
 * whichever way a tile lies. */
INLINE uint own_term(uint term, uint lane, uint which)
{
    const uint t = lane % 4;
    return COMPLEX_SUMS ? term + 2 * t + which : term / 16 * 16 + 2 * ((2 * t + t / 2) ^ term / 8 % 2) + (t % 2 ^ which);
}

INLINE x_fragment_t load_x_fragment(local const uchar *tile, uint row, uint term, uint lane)
{
    x_fragment_t x;
    UNROLL for (int i = 0; i < 4; i++)
        x.at[i] = LOCAL_AS(cell_t, tile + X_OFFSET(row + i % 2 * 8 + lane / 4, own_term(term, lane, i / 2)));
    return x;
}

INLINE y_fragment_t load_y_fragment(local const uchar *tile, uint column, uint term, uint lane)
{
    y_fragment_t y;
    UNROLL for (int i = 0; i < 2; i++)
        y.at[i] = LOCAL_AS(cell_t, tile + Y_OFFSET(column + lane / 4, own_term(term, lane, i)));
    return y;
}

#if !MODEL
/* The arguments select a part of each number. */
#define MMA(of_sum, of_x, sign, of_y)                                                                               \
    {                                                                                                               \
        double s0 = sums[0] of_sum, s1 = sums[1] of_sum, s2 = sums[2] of_sum, s3 = sums[3] of_sum;                  \
        asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
            : "+d"(s0), "+d"(s1), "+d"(s2), "+d"(s3)                                                                \
            : "d"(x.at[0] of_x), "d"(x.at[1] of_x), "d"(x.at[2] of_x), "d"(x.at[3] of_x), "d"(sign y.at[0] of_y),   \
              "d"(sign y.at[1] of_y));                                                                              \
        sums[0] of_sum = s0, sums[1] of_sum = s1, sums[2] of_sum = s2, sums[3] of_sum = s3;                         \
    }

INLINE void multiply_unit(total_t *sums, x_fragment_t x, y_fragment_t y)
{
#if COMPLEX_SUMS
    MMA(.s0, .s0, +, .s0)
    MMA(.s1, .s0, +, .s1)
    MMA(.s0, .s1, -, .s1)
    MMA(.s1, .s1, +, .s0)
#else
    MMA(, , +, )
#endif
}
#endif
