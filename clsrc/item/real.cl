/* Template: the type, lanes and comparisons of any dtype that is not complex. */

typedef VECTOR(SCALAR) T;

typedef union {
    T all;
    SCALAR at[LANES];
} FN(lanes);

INLINE T1 FN(lane)(T x, int k)
{
    FN(lanes) lanes;
    lanes.all = x;
    return lanes.at[k];
}

INLINE T FN(with_lane)(T x, int k, T1 value)
{
    FN(lanes) lanes;
    lanes.all = x;
    lanes.at[k] = value;
    return lanes.all;
}

INLINE T FN(splat)(T1 value)
{
    return (T)value;
}

INLINE T FN(where)(BOOLS condition, T x, T y)
{
    return CONVERT(INTS, condition) != (INTS)0 ? x : y;
}

INLINE BOOLS FN(equal)(T x, T y)
{
    return TO_BOOL(x == y);
}

INLINE BOOLS FN(not_equal)(T x, T y)
{
    return TO_BOOL(x != y);
}

INLINE BOOLS FN(less)(T x, T y)
{
    return TO_BOOL(x < y);
}

INLINE BOOLS FN(less_equal)(T x, T y)
{
    return TO_BOOL(x <= y);
}
