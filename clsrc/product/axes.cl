/* Starts every matrix product. Its loop nest is (batch..., rows, columns, terms), and streams 0 and 1 are x and y.
 *
 * The generator writes map_x() and map_y(), which turn WIDTH elements into factors, and finish() and finish_single(),
 * which take sums to the output. FACTOR(f) and SUM(f) name the library's functions for vectors of those dtypes. */

#define ROW_AXIS (RANK - 3)
#define COLUMN_AXIS (RANK - 2)
#define TERM_AXIS (RANK - 1)

/* Moves to one part of the terms of one matrix, and tells how many terms that has. Each part has its own output. */
INLINE cursor_t locate_part(const params_t *p, count_t index, index_t *terms)
{
    const count_t matrix = p->parts == 1 ? index : index / (count_t)p->parts;
    const index_t part = index - matrix * p->parts, first = part * p->steps_per_part;
    cursor_t c = locate(origin(p), p, 0, ROW_AXIS, matrix);
    UNROLL for (int s = 0; s < STREAMS; s++)
        c.at[s] += (s < 2 ? first : part) * STRIDE(p, s, TERM_AXIS);
    *terms = LESSER(LENGTH(p, TERM_AXIS) - first, p->steps_per_part);
    return c;
}

INLINE cursor_t move_by(cursor_t c, const params_t *p, index_t rows, index_t columns)
{
    return advance_lanes(advance(c, p, ROW_AXIS, rows), p, columns);
}
