/* A block is a few rows that a work-item computes together. The compiler loads an element only once if it can see that
 * the places are the same, so EACH_STREAM() tells what the strides and offsets would hide from it:
 *
 *     still         a bit if the stream does not move from row to row, and one for planes
 *     twin          the stream that it keeps a fixed distance from, as the neighbours in a stencil do; or itself
 *     rows, planes  that distance. The part along the lanes is in its loads */

#if KEPT < RANK

/* Of a column reduction. `base` is at the same columns as the cursors. */
INLINE void block_elements(BUFFER_PARAMETERS, const params_t *p, cursor_t base, cursor_t *cursors, int rows, int count,
                           state_t *elements)
{
#define PIN_STILL(s, still, twin, rows, planes) cursors[r].at[s] = still ? base.at[s] : cursors[r].at[s];
    UNROLL for (int r = 0; r < rows; r++) {
        EACH_STREAM(PIN_STILL)
    }
    inner_t inner;
    REDUCE_INNER(cursors, rows, count, inner)
    UNROLL for (int r = 0; r < rows; r++)
        elements[r] = element_in_block(BUFFERS, p, cursors[r], count, &inner, r);
}

#else

#define ROW_AXIS (LANE_AXIS - 1)
#define PLANE_AXIS (RANK > 2 ? LANE_AXIS - 2 : 0)

INLINE void apply_to_block(BUFFER_PARAMETERS, const params_t *p, cursor_t corner)
{
    cursor_t cursors[BLOCK_ROWS * BLOCK_PLANES];
#define PLACE(s, still, twin, rows, planes)                                                       \
    cursors[r].at[s] = corner.at[twin] +                                                          \
                       (still & 1 ? 0 : r % BLOCK_ROWS + rows) * STRIDE(p, twin, ROW_AXIS) +      \
                       (still & 2 ? 0 : r / BLOCK_ROWS + planes) * STRIDE(p, twin, PLANE_AXIS);
    UNROLL for (int r = 0; r < BLOCK_ROWS * BLOCK_PLANES; r++) {
        EACH_STREAM(PLACE)
    }
    inner_t inner;
    results_t results[BLOCK_ROWS * BLOCK_PLANES];
    REDUCE_INNER(cursors, BLOCK_ROWS * BLOCK_PLANES, WIDTH, inner)
    UNROLL for (int r = 0; r < BLOCK_ROWS * BLOCK_PLANES; r++)
        results[r] = compute(BUFFERS, p, cursors[r], WIDTH, &inner, r);
    UNROLL for (int r = 0; r < BLOCK_ROWS * BLOCK_PLANES; r++)
        put(BUFFERS, p, cursors[r], WIDTH, results[r]);
}

#endif
