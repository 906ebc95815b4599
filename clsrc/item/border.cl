/* Where an index past the ends of an axis takes its element from. It also serves as a template for int64. */

/* In the order of evcl_border. */
enum {
    BORDER_ZERO,
    BORDER_CLAMP,
    BORDER_SYMMETRIC,
    BORDER_WRAP,
    BORDER_REFLECT
};

static long source_beyond(long index, long length, int border)
{
    if (border == BORDER_ZERO)
        return -1;
    if (border == BORDER_CLAMP || length == 1)
        return index < 0 ? 0 : length - 1;
    const long period = border == BORDER_WRAP ? length : 2 * length - (border == BORDER_REFLECT ? 2 : 0);
    const long remainder = index % period, phase = remainder < 0 ? remainder + period : remainder;
    return phase < length ? phase : period - phase - (border == BORDER_SYMMETRIC);
}

/* An index within the axis, which is not empty; or -1 where the element is zero. */
INLINE long source_index(long index, long length, int border)
{
    return (ulong)index < (ulong)length ? index : source_beyond(index, length, border);
}

#ifdef NAME
/* Turns an index into a position along the axis, and says whether there is an element. */
INLINE void FN(locate)(long *index, long *present, const long *length, const long *stride, const long *border)
{
    const long source = source_index(*index, *length, (int)*border);
    *present = source >= 0;
    *index = source >= 0 ? source * *stride : 0;
}
#endif
