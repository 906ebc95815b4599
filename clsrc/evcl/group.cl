/* Template: the work-group functions of device.h.
 *
 * A few work-items, the rakers, each combine a run of the values, and the first then combines their results.
 * Unlike a tree, that needs no loop or condition around a barrier, which CPU drivers mistranslate. */

#define RAKERS 16

#if IS_FLOAT
#define HIGHEST INFINITY
#define LOWEST (-INFINITY)
#else
#define HIGHEST ((T)-1 < 0 ? (T)((UNSIGNED)-1 >> 1) : (T)-1)
#define LOWEST (~HIGHEST)
#endif

#define DEFINE_REDUCTION(function, combine)                        \
    EVCL_OVERLOADED T function(T x, local T *scratch)              \
    {                                                              \
        uint rank = evcl_group_rank(), size = evcl_group_size();   \
        scratch[rank] = x;                                         \
        barrier(CLK_LOCAL_MEM_FENCE);                              \
        if (rank < RAKERS) {                                       \
            T run = scratch[rank];                                 \
            for (uint i = rank + RAKERS; i < size; i += RAKERS)    \
                run = combine(run, scratch[i]);                    \
            scratch[rank] = run;                                   \
        }                                                          \
        barrier(CLK_LOCAL_MEM_FENCE);                              \
        if (rank == 0) {                                           \
            T whole = scratch[0];                                  \
            for (uint i = 1; i < LESSER(size, RAKERS); i++)        \
                whole = combine(whole, scratch[i]);                \
            scratch[0] = whole;                                    \
        }                                                          \
        barrier(CLK_LOCAL_MEM_FENCE);                              \
        T result = scratch[0];                                     \
        barrier(CLK_LOCAL_MEM_FENCE);                              \
        return result;                                             \
    }

/* Each run is scanned in place, and then the ends of the runs. An odd length spreads the rakers over the banks
 * of local memory. A work-item's result covers the first `rank + inclusive` values. */
#define DEFINE_SCAN(function, combine, neutral, inclusive)                           \
    EVCL_OVERLOADED T function(T x, local T *scratch)                                \
    {                                                                                \
        uint rank = evcl_group_rank(), size = evcl_group_size();                     \
        uint run = (size + RAKERS - 1) / RAKERS | 1;                                 \
        scratch[rank] = x;                                                           \
        barrier(CLK_LOCAL_MEM_FENCE);                                                \
        for (uint i = rank * run + 1; i < LESSER(size, (rank + 1) * run); i++)       \
            scratch[i] = combine(scratch[i - 1], scratch[i]);                        \
        barrier(CLK_LOCAL_MEM_FENCE);                                                \
        if (rank == 0)                                                               \
            for (uint end = 2 * run - 1; end < size; end += run)                     \
                scratch[end] = combine(scratch[end - run], scratch[end]);            \
        barrier(CLK_LOCAL_MEM_FENCE);                                                \
        uint covered = rank + inclusive, in_whole_runs = covered / run * run;        \
        T result = covered ? scratch[covered - 1] : (T)(neutral);                    \
        if (in_whole_runs && in_whole_runs < covered)                                \
            result = combine(scratch[in_whole_runs - 1], result);                    \
        barrier(CLK_LOCAL_MEM_FENCE);                                                \
        return result;                                                               \
    }

#define DEFINE_DOT_N(space)                                                                          \
    EVCL_OVERLOADED T evcl_group_dot_n(space const T *x, space const T *y, long n, local T *scratch) \
    {                                                                                                \
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                                         \
        T own = 0;                                                                                   \
        for (long i = evcl_group_rank(); i < n; i += evcl_group_size())                              \
            own = FN(add)(own, FN(multiply)(x[i], y[i]));                                            \
        return evcl_group_sum(own, scratch);                                                         \
    }

DEFINE_REDUCTION(evcl_group_sum, FN(add))
DEFINE_REDUCTION(evcl_group_min, FN(minimum))
DEFINE_REDUCTION(evcl_group_max, FN(maximum))
DEFINE_SCAN(evcl_group_inclusive_sum, FN(add), 0, 1)
DEFINE_SCAN(evcl_group_inclusive_min, FN(minimum), HIGHEST, 1)
DEFINE_SCAN(evcl_group_inclusive_max, FN(maximum), LOWEST, 1)
DEFINE_SCAN(evcl_group_exclusive_sum, FN(add), 0, 0)
DEFINE_SCAN(evcl_group_exclusive_min, FN(minimum), HIGHEST, 0)
DEFINE_SCAN(evcl_group_exclusive_max, FN(maximum), LOWEST, 0)
DEFINE_DOT_N(global)
DEFINE_DOT_N(local)

EVCL_OVERLOADED T evcl_group_dot(T x, T y, local T *scratch)
{
    return evcl_group_sum(FN(multiply)(x, y), scratch);
}

#undef HIGHEST
#undef LOWEST
