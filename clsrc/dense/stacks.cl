/* Finding a matrix in a stack, as lib/ops/dense/stacks.c describes it, and giving a verdict on it. */

#define ITEM ((int)get_local_id(0))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

/* A CPU's gathers and scatters are slower than plain loads and stores. */
#if TEAMED
#define SCALAR_LOOP
#else
#define SCALAR_LOOP _Pragma("clang loop vectorize(disable) unroll_count(4)")
#endif

#if LANES == 1
#define ANY(condition) (condition)
#else
#define ANY(condition) any(condition)
#endif

#if SHUFFLES
/* Gives `to` the value of `from` in the lane of an NVIDIA warp whose index differs in the bits of `distance`. */
#define SHUFFLE(type, to, from, distance)                                                                         \
    do {                                                                                                          \
        union {                                                                                                   \
            type value;                                                                                           \
            uint words[sizeof(type) / 4];                                                                         \
        } traded = {from};                                                                                        \
        UNROLL for (int word = 0; word < sizeof(type) / 4; word++)                                                \
            asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(traded.words[word]) : "r"(distance));    \
        to = traded.value;                                                                                        \
    } while (0)

INLINE uint votes_of_warp(int vote)
{
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %0, 0; vote.sync.ballot.b32 %0, p, -1; }" : "+r"(vote));
    return vote;
}
#endif

INLINE long place_in_stack(long index, long inner, long inner_step, long outer_step)
{
    return index < inner ? index * inner_step : index % inner * inner_step + index / inner * outer_step;
}

/* The first element of a matrix, and any of its elements. */
#define MATRIX(name, index) (name + place_in_stack(index, name##_inner, name##_inner_step, name##_outer_step))
#define ELEMENT(name, index, row, column) (MATRIX(name, index) + (row) * name##_down + (column) * name##_across)

#define READ(at) one(read)(at, 1)
#define WRITE(at, value) one(write)(at, 1, value)

/* `info` is as in LAPACK. With `keeps`, an earlier failure of the matrix stays in its status. */
#define GIVE_VERDICT(index, kind, info, detail, keeps)                       \
    do {                                                                     \
        if (has_status && !((keeps) && *MATRIX(status, index)))              \
            *MATRIX(status, index) = (info);                                 \
        if (raises && (info))                                                \
            report_fault(faults, kind, is_batch ? (index) : -1, detail);     \
    } while (0)

/* The statuses of the iterations. */
enum { NOT_CONVERGED = 1, NOT_FINITE };

#define GIVE_ITERATION_VERDICT(index, info) \
    GIVE_VERDICT(index, FAULT_NOT_CONVERGED, info, (info) == NOT_FINITE ? -1 : 0, false)

/* The base-2 logarithm of the least power of two that is not below `count`. */
INLINE int bits_for(int count)
{
    return count > 1 ? 32 - (int)clz((uint)(count - 1)) : 0;
}

/* A round robin: in `players` - 1 rounds, each of an even number of players meets each other. */
INLINE int2 pairing(int players, int round, int pair)
{
    const int last = players - 1, up = round + pair, down = round - pair;
    return (int2)(up < last ? up : up - last, !pair ? last : down < 0 ? down + last : down);
}

/* The cosine below which vectors of this length are orthogonal, as far as rounding can tell. */
INLINE part_t jacobi_tolerance(int length)
{
    return EPSILON * (2 + sqrt((part_t)length) / 2);
}
