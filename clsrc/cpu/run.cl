/* Applies a map's body to `left` elements along the lanes, on a CPU. */

INLINE void apply_to_run(BUFFER_PARAMETERS, const params_t *p, cursor_t c, index_t left)
{
    while (left > 0) {
#ifdef LEADING_STREAM /* streaming stores need alignment, which a short first vector brings about */
        int count = LESSER(left, WIDTH - (c.at[LEADING_STREAM] & (WIDTH - 1)));
#else
        int count = LESSER(left, WIDTH);
#endif
        if (count == WIDTH) {
            for (; left >= WIDTH; left -= WIDTH, c = advance_lanes(c, p, WIDTH))
                apply(BUFFERS, p, c, WIDTH);
        } else {
            apply(BUFFERS, p, c, count);
            c = advance_lanes(c, p, count);
            left -= count;
        }
    }
}
