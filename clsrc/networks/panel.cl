/* A CPU's inner loop: PANEL_ROWS rows of a matrix in memory, times a panel with one vector for each term. The matrix is
 * read number by number, so it needs no packing. */

INLINE lanes_t multiply_add(lanes_t x, lanes_t y, lanes_t z)
{
#pragma OPENCL FP_CONTRACT ON
    return x * y + z;
}

/* Sums past `rows` repeat the last row. */
INLINE void multiply_panel(lanes_t *sums, global const number_t *matrix, long row_stride, long term_stride, long rows,
                           const lanes_t *panel, int terms)
{
    long row_at[PANEL_ROWS];
    UNROLL for (int r = 0; r < PANEL_ROWS; r++) {
        row_at[r] = LESSER(r, rows - 1) * row_stride;
        sums[r] = 0;
    }
    _Pragma("unroll 2") for (int t = 0; t < terms; t++, matrix += term_stride) {
        const lanes_t factor = panel[t];
        UNROLL for (int r = 0; r < PANEL_ROWS; r++)
            sums[r] = multiply_add((lanes_t)matrix[row_at[r]], factor, sums[r]);
    }
}
