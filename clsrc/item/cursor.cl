/* The loop nest of a kernel: its arguments, and where each stream stands.
 *
 * Axes [0, KEPT) index the outputs and [KEPT, RANK) are reduced or scanned. Vectors of WIDTH lanes run along
 * LANE_AXIS. Work is counted in units, one vector each: the last of a row may be short. */

/* The host fills this word by word, in lib/codegen/arguments.c. */
typedef struct {
    long units;          /* over the kept axes */
    long units_per_item; /* CPU: how many of them a work-item takes; a GPU's scan skeletons have their own uses */
    long steps;          /* units over the reduced axes */
    long steps_per_part;
    long parts; /* a reduction in several parts leaves one partial result for each */
    long team;  /* GPU: how many work-items share one unit's reduction */
    long phase; /* of a scan: 0 in the first of two launches, and 1 in the last or only one */
    long shape[RANK];
    long offset[STREAMS];
    long stride[STREAMS][RANK]; /* for an output, that of axis KEPT steps from part to part */
    ulong scalar[SCALAR_WORDS];
} params_t;

typedef struct {
    index_t at[STREAMS];
} cursor_t;

#define LENGTH(p, axis) ((index_t)(p)->shape[axis])
#define STRIDE(p, stream, axis) ((index_t)(p)->stride[stream][axis])

INLINE cursor_t origin(const params_t *p)
{
    cursor_t c;
    UNROLL for (int s = 0; s < STREAMS; s++)
        c.at[s] = p->offset[s];
    return c;
}

INLINE cursor_t advance(cursor_t c, const params_t *p, int axis, index_t distance)
{
    UNROLL for (int s = 0; s < STREAMS; s++)
        c.at[s] += distance * STRIDE(p, s, axis);
    return c;
}

/* Along LANE_AXIS, most strides are known to be 0 or 1. */
INLINE index_t lane_stride(const params_t *p, int s)
{
    return CONTIGUOUS_STREAMS >> s & 1 ? 1 : REPEATED_STREAMS >> s & 1 ? 0 : STRIDE(p, s, LANE_AXIS);
}

INLINE cursor_t advance_lanes(cursor_t c, const params_t *p, index_t distance)
{
    UNROLL for (int s = 0; s < STREAMS; s++)
        c.at[s] += distance * lane_stride(p, s);
    return c;
}

/* Ends a CPU's kernel. Its stores that bypass the caches are not ordered with the event's. */
INLINE void settle_stores(void)
{
#if defined(LEADING_STREAM) && defined(EVCL_CLANG_VECTORS)
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}

/* Moves to position `index`, in C order, of axes [begin, end). */
INLINE cursor_t locate(cursor_t c, const params_t *p, int begin, int end, count_t index)
{
    UNROLL for (int axis = RANK - 1; axis >= 0; axis--)
        if (axis >= begin && axis < end) {
            count_t outer = axis == begin ? 0 : index / (count_t)LENGTH(p, axis);
            c = advance(c, p, axis, index - outer * LENGTH(p, axis));
            index = outer;
        }
    return c;
}

INLINE count_t units_per_row(const params_t *p)
{
    return ((count_t)LENGTH(p, LANE_AXIS) + WIDTH - 1) / WIDTH + SPARE_UNITS;
}

/* Moves to unit `unit` of axes [begin, LANE_AXIS], and tells how many elements are left in its row. */
INLINE cursor_t locate_unit(cursor_t c, const params_t *p, int begin, count_t unit, index_t *left)
{
    count_t row = begin == LANE_AXIS ? 0 : unit / units_per_row(p);
    index_t column = (unit - row * units_per_row(p)) * WIDTH;
    *left = LENGTH(p, LANE_AXIS) - column;
    return advance_lanes(locate(c, p, begin, LANE_AXIS, row), p, column);
}

/* On a GPU, unaligned access costs a third of the bandwidth or more. So all units move back to a boundary of the leading
 * stream, which shortens the first of each run and may empty the last. */
INLINE cursor_t align_unit(cursor_t c, const params_t *p, bool first, index_t *left)
{
#ifdef LEADING_STREAM
    int excess = c.at[LEADING_STREAM] & (WIDTH - 1);
    if (first) {
        *left = LESSER(*left, WIDTH - excess);
    } else {
        c = advance_lanes(c, p, -excess);
        *left += excess;
    }
#endif
    return c;
}

INLINE cursor_t locate_aligned_unit(const params_t *p, count_t unit, index_t *left)
{
    cursor_t c = locate_unit(origin(p), p, 0, unit, left);
    return align_unit(c, p, *left == LENGTH(p, LANE_AXIS), left);
}
