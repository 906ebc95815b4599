/* Template: loads at computed offsets. Only the first `count` of those are in range. */

#if LANES == 1
#define DEFINE_GATHER(name, offset_t)                                             \
    INLINE T INSTANCE(name##_)(global const STORED *array, offset_t offset, int count) \
    {                                                                             \
        return FN(load_repeated)(array + offset, 0, 1);                           \
    }
#else

/* Away from borders the lanes are mostly neighbours, which a CPU loads at once. A GPU has no use for the branch. */
#ifdef EVCL_CLANG_VECTORS
#define EACH_LANE _Pragma("unroll 4")
#define ARE_NEIGHBOURS(offsets, steps) EVERY((offsets).all - (steps).all == (offsets).at[0])
#else
#define EACH_LANE UNROLL
#define ARE_NEIGHBOURS(offsets, steps) false
#endif

/* For lanes that are known to be neighbours. Only a GPU loads aligned ones faster. */
INLINE T FN(gather_run)(global const STORED *at, int count)
{
#ifndef EVCL_CLANG_VECTORS
    if ((size_t)at % (LANES * sizeof(STORED)) == 0)
        return FN(load_aligned)(at, 1, count);
#endif
    return FN(load_contiguous)(at, 1, count);
}

#define DEFINE_GATHER(name, offset_t)                                                             \
    INLINE T INSTANCE(name##_)(global const STORED *array, VECTOR(offset_t) given, int count)     \
    {                                                                                             \
        union {                                                                                   \
            VECTOR(offset_t) all;                                                                 \
            offset_t at[LANES];                                                                   \
        } offsets = {given}, steps, none = {(VECTOR(offset_t))0};                        \
        UNROLL for (int k = 0; k < LANES; k++)                                                    \
            steps.at[k] = k;                                                                      \
        if (count == LANES && ARE_NEIGHBOURS(offsets, steps))                                     \
            return FN(load_contiguous)(array + given.s0, 1, LANES);                               \
        T lanes = FN(load_repeated)(array + given.s0, 0, 1);                                      \
        if (ARE_NEIGHBOURS(offsets, none)) /* as where they are held at an edge */                \
            return lanes;                                                                         \
        T1 values[LANES];                                                                         \
        EACH_LANE for (int k = 0; k < LANES; k++)                                                 \
            values[k] = FN1(load_repeated)(array + offsets.at[k < count ? k : 0], 0, 1);          \
        UNROLL for (int k = 1; k < LANES; k++)                                                    \
            lanes = FN(with_lane)(lanes, k, values[k]);                                           \
        return lanes;                                                                             \
    }
#endif

DEFINE_GATHER(gather_by_int32, int)
DEFINE_GATHER(gather_by_int64, long)

#undef DEFINE_GATHER
#undef EACH_LANE
#undef ARE_NEIGHBOURS
