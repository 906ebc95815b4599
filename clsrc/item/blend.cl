/* Template, for floats and complex numbers: weighted means of the corners of one cell of a grid. */

/* One axis of the cell: the positions of its sides, whether each has elements, and the far one's weight. */
#define AXIS(a) \
    const long *a##0, const long *has_##a##0, const long *a##1, const long *has_##a##1, const SCALAR *a##_weight

/* A corner without weight must not bring in its NaN, and a constant grid must stay constant. */
INLINE SCALAR FN(blend_parts)(SCALAR near, SCALAR far, SCALAR weight)
{
    return weight == 0 || (near == far && weight > 0) ? near : near * (1 - weight) + far * weight;
}

INLINE T FN(blend)(T near, T far, SCALAR weight)
{
#if IS_COMPLEX
    return FN(complex)(FN(blend_parts)(near.re, far.re, weight), FN(blend_parts)(near.im, far.im, weight));
#else
    return FN(blend_parts)(near, far, weight);
#endif
}

/* A corner that is not present has a position in the grid all the same. */
INLINE T FN(corner)(global const STORED *at, long present)
{
    const T value = FN(load_repeated)(at, 0, 1);
#if IS_COMPLEX
    return present ? value : FN(complex)(0, 0);
#else
    return present ? value : 0;
#endif
}

#define LINE(at, present) \
    FN(blend)(FN(corner)(at + *k0, present & *has_k0), FN(corner)(at + *k1, present & *has_k1), *k_weight)
#define PLANE(at, present) \
    FN(blend)(LINE(at + *j0, present & *has_j0), LINE(at + *j1, present & *has_j1), *j_weight)

INLINE void FN(bilinear)(T *result, global const STORED *grid, const long *start, AXIS(j), AXIS(k))
{
    *result = PLANE(grid + *start, 1);
}

INLINE void FN(trilinear)(T *result, global const STORED *grid, const long *start, AXIS(i), AXIS(j), AXIS(k))
{
    *result = FN(blend)(PLANE(grid + *start + *i0, *has_i0), PLANE(grid + *start + *i1, *has_i1), *i_weight);
}

#undef AXIS
#undef LINE
#undef PLANE
