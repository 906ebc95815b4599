/* How a CPU keeps its packed blocks. A tile of the sums is TEAMS_DOWN rows by TEAMS_ACROSS vectors, in registers. */

#define VECTORS TEAMS_ACROSS
#define ROWS TEAMS_DOWN
#define PANEL_COLUMNS (VECTORS * WIDTH)
#define ROLLED _Pragma("nounroll")

/* y is in panels as wide as a tile. The spare term keeps them from sharing the sets of a cache. */
#define Y_PLACE(vector, term) (((vector) / VECTORS * (DEPTH + 1) + (term)) * VECTORS + (vector) % VECTORS)

/* x is in slabs of a few tiles' rows, and lies as it does in memory. */
#if X_ALONG_TERMS
#define SLAB_ROWS ROWS
#define X_PITCH (DEPTH / WIDTH + 1)
#define X_VECTORS (SLAB_ROWS * X_PITCH)
#define X_FACTOR(slab, row, term) factor_at(slab + (row) * X_PITCH, term)
#else
#define SLAB_ROWS 48
#define X_PITCH (SLAB_ROWS / WIDTH)
#define X_VECTORS (DEPTH * X_PITCH)
#define X_FACTOR(slab, row, term) factor_at(slab + (term) * X_PITCH, row)
#endif

#define LINES_AHEAD 6
#ifdef EVCL_CLANG_VECTORS
#define PREFETCH(at) __builtin_prefetch((const void *)(size_t)(at), 0, 2)
#else
#define PREFETCH(at)
#endif

#if COMPLEX_SUMS
#define ZEROS SUM(complex)(0, 0)
#else
#define ZEROS (sum_t)0
#endif

typedef SUM_PART __attribute__((may_alias)) part_t;

/* Lane `index` of a run of vectors, in every lane. */
INLINE sum_t factor_at(const sum_t *vectors, size_t index)
{
#if COMPLEX_SUMS
    const part_t *real = (const part_t *)(vectors + index / WIDTH) + index % WIDTH;
    return SUM(complex)(real[0], real[WIDTH]);
#else
    return ((const part_t *)vectors)[index];
#endif
}

INLINE void transpose(sum_t *square)
{
    UNROLL for (int round = 1; round < WIDTH; round *= 2) {
        sum_t next[WIDTH];
        UNROLL for (int i = 0; i < WIDTH / 2; i++) {
            const sum_t a = square[2 * i], b = square[2 * i + 1];
#if COMPLEX_SUMS
#define HALVES(which) SUM(complex)((SUM_PARTS)(a.re.which, b.re.which), (SUM_PARTS)(a.im.which, b.im.which))
#else
#define HALVES(which) (sum_t)(a.which, b.which)
#endif
            next[i] = HALVES(even);
            next[i + WIDTH / 2] = HALVES(odd);
        }
        UNROLL for (int i = 0; i < WIDTH; i++)
            square[i] = next[i];
    }
}
