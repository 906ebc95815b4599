/* Template for each operand: copies a block of it into the order in which cpu.cl reads it, as factors. A side is a
 * row of x or a column of y. */

/* Lanes run the way that the operand lies. */
INLINE sum_t OWN(load)(const params_t *p, global const OWN_STORED *at, int count)
{
    const index_t stride = STRIDE(p, OWN_STREAM, OWN_ALONG_TERMS ? TERM_AXIS : OWN_AXIS);
    return OWN(map)(p, OWN_CONTIGUOUS ? INPUT(load_contiguous)(at, 1, count) : INPUT(load_strided)(at, stride, count));
}

/* Sides past the last repeat it or are left out. Their sums are never used. */
INLINE void OWN(pack)(const params_t *p, global const OWN_STORED *from, int sides, int terms, sum_t *to)
{
    const index_t stride = STRIDE(p, OWN_STREAM, OWN_ALONG_TERMS ? OWN_AXIS : TERM_AXIS);
    const index_t step = OWN_CONTIGUOUS ? 1 : STRIDE(p, OWN_STREAM, OWN_ALONG_TERMS ? TERM_AXIS : OWN_AXIS);
    const int lines = OWN_ALONG_TERMS ? sides : terms, span = OWN_ALONG_TERMS ? terms : sides;
#if OWN_STREAM == 1 && OWN_ALONG_TERMS
    for (int side = 0; side < sides; side += WIDTH)
        for (int term = 0; term < terms; term += WIDTH) {
            sum_t square[WIDTH];
            const int count = LESSER(terms - term, WIDTH);
            if (count == WIDTH && side + WIDTH <= sides) {
                UNROLL for (int i = 0; i < WIDTH; i++)
                    square[i] = OWN(load)(p, from + (side + i) * stride + term * step, WIDTH);
            } else {
                ROLLED for (int i = 0; i < WIDTH; i++)
                    square[i] = OWN(load)(p, from + LESSER(side + i, sides - 1) * stride + term * step, count);
            }
            transpose(square);
            UNROLL for (int i = 0; i < WIDTH; i++)
                to[Y_PLACE(side / WIDTH, term + i)] = square[i];
        }
#else
#if OWN_STREAM == 1
#define PACKED(line, vector) to[Y_PLACE(vector, line)]
#else
#define PACKED(line, vector) to[(line) * X_PITCH + (vector)]
#endif
    for (int line = 0; line < lines; line++, from += stride) {
        uint vector = 0;
        for (; vector < span / WIDTH; vector++) {
            PREFETCH(from + LINES_AHEAD * stride + vector * WIDTH * step);
            PACKED(line, vector) = OWN(load)(p, from + vector * WIDTH * step, WIDTH);
        }
        if (span % WIDTH)
            PACKED(line, vector) = OWN(load)(p, from + vector * WIDTH * step, span % WIDTH);
    }
#undef PACKED
#endif
}
