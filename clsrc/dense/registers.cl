/* Matrices of up to ORDER rows on a GPU, where a work-item keeps a row or a column in registers. For that all loops over
 * it are unrolled, and a smaller matrix is filled up with the identity.
 *
 * A team of TEAM work-items shares a tile of as many rows in local memory. The rows are aligned for wide loads, and
 * start in different banks. */

#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE) /* results may replace what others have loaded */
#define PITCH (ORDER + 16 / (int)sizeof(one_t))
#define AT(row, column) tile[(row) * PITCH + (column)]
#define ONE one(of_real)(1)

/* Unrolled barriers take a CPU's compiler minutes. A loop has a fixed length, or it would be left rolled within another. */
#if UNROLLS
#define REPEAT(i, count) UNROLL for (int i = 0; i < (count); i++)
#else
#define REPEAT(i, count) _Pragma("unroll 1") for (int i = 0; i < (count); i++)
#endif
#define EACH(i, begin, end) REPEAT(i, ORDER) if (i >= (begin) && i < (end))

/* Teams past the last unit of work repeat it, and store nothing. */
#define BEGIN_TEAM                                                                    \
    local one_t memory[GROUP * PITCH] __attribute__((aligned(16)));   \
    BEGIN_ROUTINE                                                                     \
    const int member = ITEM % TEAM;                                                   \
    local one_t *const tile = memory + (ITEM - member) * PITCH;                \
    const long own_unit = (long)GROUP_ID * (GROUP / TEAM) + ITEM / TEAM;              \
    const long unit = LESSER(own_unit, units - 1), matrix = strips == 1 ? unit : unit / strips; \
    const int strip = unit - matrix * strips;                                         \
    const bool is_live = own_unit < units;

INLINE one_t identity(int i, int j)
{
    return one(of_real)(i == j ? 1 : 0);
}

/* Past its length it repeats the last element, or the first if there is none. So no load waits for a branch. */
INLINE void load_column(one_t *column, global const stored_t *from, long down, int length)
{
    REPEAT(i, ORDER) {
        column[i] = READ(from);
        from += i + 1 < length ? down : 0;
    }
}

INLINE void store_column(global stored_t *to, long down, int length, const one_t *column)
{
    REPEAT(i, ORDER) {
        if (i < length)
            WRITE(to, column[i]);
        to += down;
    }
}

/* Puts the elements from `begin` to `end` of column j into the tile, and the identity's around them. */
INLINE void put_column(local one_t *tile, int j, const one_t *column, int begin, int end)
{
    if (j < ORDER)
        REPEAT(i, ORDER)
            AT(i, j) = i >= begin && i < end ? column[i] : identity(i, j);
}
