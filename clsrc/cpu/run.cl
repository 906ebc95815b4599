/* Applies a map's body to `left` elements along the lanes, on a CPU. */

#define LEADING_BUFFER PASTE(buffer, LEADING_STREAM)

/* Streaming stores need alignment, which short vectors bring about. Memory is slow to take a part of a line from them, so
 * if the next run will not go on where this one ends, short vectors take all of such a part. */
INLINE void apply_to_run(BUFFER_PARAMETERS, const params_t *p, cursor_t c, index_t left, bool is_apart)
{
    while (left > 0) {
#ifdef LEADING_STREAM
        const int line = LINE_BYTES / sizeof(*LEADING_BUFFER), unit = is_apart && line > WIDTH ? line : WIDTH;
        const int room = unit - (c.at[LEADING_STREAM] & (unit - 1));
#else
        const int unit = WIDTH, room = WIDTH;
#endif
        const int count = LESSER(left, room);
        if (count == unit) {
            for (; left >= unit; left -= unit)
                _Pragma("nounroll") for (int done = 0; done < unit; done += WIDTH, c = advance_lanes(c, p, WIDTH))
                    apply(BUFFERS, p, c, WIDTH);
        } else {
            const int lanes = LESSER(count, WIDTH > 1 ? WIDTH - 1 : 1);
            apply(BUFFERS, p, c, lanes);
            c = advance_lanes(c, p, lanes);
            left -= lanes;
        }
    }
}
