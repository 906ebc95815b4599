/* A product on a CPU. A work-item computes whole blocks of the result, of at most TILE_ROWS by TILE_COLUMNS. For each
 * DEPTH terms it packs y's share, which stays in its second cache, and runs slabs of x past that. The sums of
 * those terms start from zero, so that no float grows over a long chain. */

#define BLOCK_ROWS(p) ((p)->steps)
#define BLOCK_COLUMNS(p) ((p)->team)
#define SUMS_PITCH (TILE_COLUMNS / WIDTH)

INLINE sum_t multiply_add(sum_t x, sum_t y, sum_t sum)
{
#pragma OPENCL FP_CONTRACT ON
#if COMPLEX_SUMS
    sum.re = x.re * y.re + sum.re;
    sum.im = x.re * y.im + sum.im;
    sum.re = sum.re - x.im * y.im;
    sum.im = x.im * y.re + sum.im;
    return sum;
#else
    return x * y + sum;
#endif
}

#define EACH_SUM UNROLL for (int i = 0; i < ROWS; i++) UNROLL for (int j = 0; j < VECTORS; j++)

/* Each half of the terms is a chain of its own, and they join the sums together. */
INLINE void multiply_tile(const sum_t *slab, size_t row, const sum_t *panel, size_t terms, bool first, sum_t *sums,
                          sum_t *halfway)
{
    sum_t tile[ROWS][VECTORS];
    EACH_SUM PREFETCH(sums + i * SUMS_PITCH + j);
    for (size_t term = 0;;) {
        EACH_SUM tile[i][j] = ZEROS;
        _Pragma("unroll 2") for (const size_t end = LESSER(term + DEPTH / 2, terms); term < end; term++)
            UNROLL for (int i = 0; i < ROWS; i++) {
                const sum_t left = X_FACTOR(slab, row + i, term);
                UNROLL for (int j = 0; j < VECTORS; j++)
                    tile[i][j] = multiply_add(left, panel[term * VECTORS + j], tile[i][j]);
            }
        if (term == terms)
            break;
        EACH_SUM halfway[i * VECTORS + j] = tile[i][j];
    }
    if (terms > DEPTH / 2)
        EACH_SUM tile[i][j] = SUM(add)(halfway[i * VECTORS + j], tile[i][j]);
    if (!first)
        EACH_SUM tile[i][j] = SUM(add)(sums[i * SUMS_PITCH + j], tile[i][j]);
    EACH_SUM sums[i * SUMS_PITCH + j] = tile[i][j];
}

INLINE void finish_rows(BUFFER_PARAMETERS, const params_t *p, cursor_t c, const sum_t *sums, int rows, int columns)
{
    for (int row = 0; row < rows; row++, sums += SUMS_PITCH) {
        int column = 0;
        for (; column + WIDTH <= columns; column += WIDTH)
            finish(BUFFERS, p, move_by(c, p, row, column), WIDTH, sums[column / WIDTH]);
        if (column < columns)
            finish(BUFFERS, p, move_by(c, p, row, column), columns - column, sums[column / WIDTH]);
    }
}

INLINE void clear(sum_t *vectors, int count, int step)
{
    for (int i = 0; i < count; i++)
        vectors[i * step] = ZEROS;
}

KERNEL void evcl_kernel(BUFFER_PARAMETERS, params_t params)
{
    const params_t *p = &params;
    sum_t slab[X_VECTORS] __attribute__((aligned(64)));
    sum_t panels[SUMS_PITCH * (DEPTH + 1)] __attribute__((aligned(64)));
    sum_t sums[TILE_ROWS * SUMS_PITCH + ROWS * VECTORS] __attribute__((aligned(64)));
    const count_t down = (LENGTH(p, ROW_AXIS) + BLOCK_ROWS(p) - 1) / BLOCK_ROWS(p);
    const count_t across = (LENGTH(p, COLUMN_AXIS) + BLOCK_COLUMNS(p) - 1) / BLOCK_COLUMNS(p);
    const count_t begin = GROUP_ID * p->units_per_item, end = LESSER(begin + p->units_per_item, (count_t)p->units);
    /* What packing leaves out is multiplied all the same, and stray subnormals would be slow. */
    if (begin < end)
        clear(slab, X_VECTORS, 1);
    for (count_t block = begin; block < end; block++) {
        const index_t top = block / across % down * BLOCK_ROWS(p), left = block % across * BLOCK_COLUMNS(p);
        const int rows = LESSER(LENGTH(p, ROW_AXIS) - top, BLOCK_ROWS(p));
        const int columns = LESSER(LENGTH(p, COLUMN_AXIS) - left, BLOCK_COLUMNS(p));
        index_t all_terms;
        const cursor_t corner = move_by(locate_part(p, block / across / down, &all_terms), p, top, left);
        for (int vector = (columns + WIDTH - 1) / WIDTH; vector % VECTORS; vector++)
            clear(panels + Y_PLACE(vector, 0), LESSER(all_terms, DEPTH), VECTORS);
        for (index_t term = 0; term < all_terms; term += DEPTH) {
            const int terms = LESSER(all_terms - term, DEPTH);
            pack_y(p, buffer1 + corner.at[1] + term * STRIDE(p, 1, TERM_AXIS), columns, terms, panels);
            for (int row = 0; row < rows; row += ROWS) {
                const cursor_t c = move_by(corner, p, row, 0);
                /* With one round of terms, the same few rows serve throughout, and stay in the first cache. */
                sum_t *const own = sums + (all_terms > DEPTH ? row * SUMS_PITCH : 0);
                if (row % SLAB_ROWS == 0)
                    pack_x(p, buffer0 + c.at[0] + term * STRIDE(p, 0, TERM_AXIS), LESSER(rows - row, SLAB_ROWS), terms,
                           slab);
                for (int vector = 0; vector * WIDTH < columns; vector += VECTORS)
                    multiply_tile(slab, row % SLAB_ROWS, panels + Y_PLACE(vector, 0), terms, term == 0, own + vector,
                                  sums + TILE_ROWS * SUMS_PITCH);
                if (term + terms == all_terms)
                    finish_rows(BUFFERS, p, c, own, LESSER(rows - row, ROWS), columns);
            }
        }
    }
}
