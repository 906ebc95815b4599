/* Template: the type, lanes and comparisons of any dtype that is not complex. */

typedef VECTOR(SCALAR) T;

typedef union {
    T all;
    SCALAR at[LANES];
} FN(lanes);

/* AMD's compiler would move the union to memory for a lane that is chosen at run time. */
#if defined(__AMDGCN__) && LANES > 1
INLINE T1 FN(lane)(T x, int k)
{
    return x[k];
}

INLINE T FN(with_lane)(T x, int k, T1 value)
{
    x[k] = value;
    return x;
}
#else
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
#endif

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
