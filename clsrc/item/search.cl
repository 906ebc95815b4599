/* Template: binary search in the order of a sort. Every lane takes the same number of steps, so their loads
 * overlap and nothing branches on the data. */

#define PART_FN(name) PASTE(name##_, TYPE_OF(PART, LANES))

INLINE BOOLS FN(sorts_before)(T x, T y)
{
#if IS_COMPLEX
    /* A NaN part counts first, the real one most. Then parts that are both NaN count as equal. */
    const BOOLS x_nans = PART_FN(not_equal)(x.re, x.re) * (BOOLS)2 + PART_FN(not_equal)(x.im, x.im);
    const BOOLS y_nans = PART_FN(not_equal)(y.re, y.re) * (BOOLS)2 + PART_FN(not_equal)(y.im, y.im);
    const BOOLS by_parts = PART_FN(less)(x.re, y.re) | (~PART_FN(less)(y.re, x.re) & PART_FN(less)(x.im, y.im));
    return TO_BOOL(x_nans < y_nans) | (TO_BOOL(x_nans == y_nans) & by_parts);
#else
    return FN(less)(x, y) | (FN(not_equal)(y, y) & FN(equal)(x, x));
#endif
}

#define PLACES TYPE_OF(int64, LANES)
#define PLACE(name) PASTE(name##_, PLACES)

/* All ones where the value belongs after the element at `places`, and else zero. */
INLINE PLACES FN(belongs_after)(T value, global const STORED *sorted, PLACES places, long stride, bool right)
{
    T element = value;
    UNROLL for (int k = 0; k < LANES; k++)
        element = FN(with_lane)(element, k, FN1(load_repeated)(sorted + PLACE(lane)(places, k) * stride, 0, 1));
    const BOOLS after = right ? FN(sorts_before)(value, element) ^ (BOOLS)1 : FN(sorts_before)(element, value);
    return -CONVERT(VECTOR(long), after);
}

/* `places` comes in as the length, which is not 0. */
INLINE void FN(search)(PLACES *places, const T *value, global const STORED *sorted, const PLACES *strides,
                       const PLACES *side)
{
    const long stride = PLACE(lane)(*strides, 0);
    const bool right = PLACE(lane)(*side, 0);
    PLACES first = 0;
    for (long length = PLACE(lane)(*places, 0); length > 1; length -= length / 2)
        first += FN(belongs_after)(*value, sorted, first + length / 2, stride, right) & length / 2;
    *places = first - FN(belongs_after)(*value, sorted, first, stride, right);
}

/* Goes down one level of the tree, which has `length` elements. */
INLINE PLACES FN(descend)(PLACES passed, T value, global const STORED *level, long length, long stride, bool right)
{
    passed *= 16;
    UNROLL for (long step = 8; step; step /= 2) {
        const PLACES next = passed + (step - 1), inside = (next - length) >> 63;
        passed += FN(belongs_after)(value, level, next & inside, stride, right) & inside & step;
    }
    return passed;
}

/* The same through a tree, of which searchsorted.c has the layout. `places` comes in as the length. */
INLINE void FN(search_tree)(PLACES *places, const T *value, global const STORED *sorted, const PLACES *strides,
                            const PLACES *side, global const STORED *tree)
{
    const long length = PLACE(lane)(*places, 0);
    const bool right = PLACE(lane)(*side, 0);
    PLACES passed = 0;
    for (int shift = (63 - clz(length)) / 4 * 4; shift; shift -= 4) {
        passed = FN(descend)(passed, *value, tree, length >> shift, 1, right);
        tree += ((length >> shift) + 15) / 16 * 16;
    }
    *places = FN(descend)(passed, *value, sorted, length, PLACE(lane)(*strides, 0), right);
}

#undef PART_FN
#undef PLACES
#undef PLACE
