/* Template: the rows of a CSR matrix, and their products with a dense one in C order.
 *
 * A product is a map, in which each element adds up its own row. So that long rows cannot hold that up, a
 * kernel runs before it. It walks the *merge path*, on which entry k of row i has the position i + k, and the
 * end of that row the position after its last entry. Each work-group takes an equal *share* of the path, and
 * does nothing more unless it meets a long row. Then it sums all its rows, and leaves:
 *
 *     sums     for each row that ends in the share, the sum of the entries that it has there
 *     tails    for each share, the same for the row that goes on after it
 *     shares   for each granule of the path, twice the index of its share, plus 1 if that has summed
 *
 * Nothing here trusts an index: each is checked or clamped before it is used. */

#ifndef SPARSE_ROWS_CL
#define SPARSE_ROWS_CL

#define GRANULE_BITS 8 /* as in lib/ops/sparse/product.c */

typedef struct {
    global const void *indices, *indptr;
    bool wide; /* they are longs; always a constant */
    long rows, columns, capacity;
    global int *faults; /* or 0, for a matrix that was checked before */
} csr_t;

INLINE long index_at(global const void *array, bool wide, long k)
{
    return wide ? ((global const long *)array)[k] : ((global const int *)array)[k];
}

INLINE long row_start(csr_t a, long row)
{
    return index_at(a.indptr, a.wide, row);
}

/* The column of entry k, or any if that is out of range. `highest` keeps the worst for check_columns(). */
INLINE long column_of(csr_t a, long k, ulong *highest)
{
    const ulong column = index_at(a.indices, a.wide, k);
    *highest = column > *highest ? column : *highest;
    return column < (ulong)a.columns ? column : 0;
}

INLINE void check_columns(csr_t a, ulong highest)
{
    if (highest >= (ulong)a.columns && a.faults)
        report_fault(a.faults, FAULT_INDEX, highest, a.columns);
}

/* The ends of uneven rows keep a CPU from seeing far ahead by itself. A hint may have any address. */
INLINE void prefetch_factors(csr_t a, long k, global const void *x, size_t row_bytes)
{
#if defined(GATHER_AHEAD) && defined(EVCL_CLANG_VECTORS)
    k = min(k + GATHER_AHEAD, a.capacity - 2);
    __builtin_prefetch((const void *)((size_t)x + row_bytes * index_at(a.indices, a.wide, k)));
    __builtin_prefetch((const void *)((size_t)x + row_bytes * index_at(a.indices, a.wide, k + 1)));
#endif
}

/* A CPU's own prefetching falls behind when a row has so little work. */
INLINE void prefetch_entries(csr_t a, long k, global const void *data, size_t value_bytes)
{
#ifdef EVCL_CLANG_VECTORS
    const size_t ahead = k + 256;
    __builtin_prefetch((const void *)((size_t)data + ahead * value_bytes));
    __builtin_prefetch((const void *)((size_t)a.indices + ahead * (a.wide ? 8 : 4)));
#endif
}

INLINE bool find_row(csr_t a, long row, long *begin, long *end)
{
    *begin = row_start(a, row);
    *end = row_start(a, row + 1);
    if ((ulong)*begin <= (ulong)*end && (ulong)*end <= (ulong)a.capacity && (row || !*begin))
        return true;
    if (a.faults)
        report_fault(a.faults, FAULT_ROW_POINTERS, row, a.capacity);
    return false;
}

INLINE bool ends_before(csr_t a, long row, long position)
{
    return row < a.rows && row_start(a, row + 1) < position - row;
}

/* The first entry from a position of the path on, given the first row that does not end before it. */
INLINE long entry_from(csr_t a, long position, long row)
{
    return clamp(min(position - row, row_start(a, a.rows)), 0L, a.capacity);
}

#endif

INLINE T FN(zero)(void)
{
#if IS_COMPLEX
    return FN(complex)(0, 0);
#else
    return 0;
#endif
}

/* The first `count` lanes, which are neighbours in memory. */
INLINE T FN(load_some)(global const STORED *at, int count)
{
#if LANES == 1
    return FN(load_repeated)(at, 0, 1);
#else
    return FN(load_contiguous)(at, 1, count);
#endif
}

INLINE void FN(store_some)(global STORED *at, int count, T value)
{
#if LANES == 1
    FN(store_strided)(at, 0, 1, value);
#else
    FN(store_contiguous)(at, 1, count, value);
#endif
}

/* Entries [begin, end) times the `count` neighbouring columns at x, whose rows are `width` apart. */
INLINE T FN(sum_entries)(csr_t a, global const STORED *data, long begin, long end, global const STORED *x,
                         long width, int count)
{
    T sum = FN(zero)();
#define ADD_PRODUCT(k, column) \
    sum = FN(add)(sum, FN(multiply)(FN(load_repeated)(data + (k), 0, 1), FN(load_some)(x + (column) * width, count)))
    ulong highest = 0;
    long k = begin;
#if GROUP == 1
    prefetch_entries(a, k, data, sizeof *data);
    /* A CPU predicts the branch. More unrolling would cost short rows more than it saves. */
    _Pragma("nounroll") for (; k < end - 1; k += 2) {
        const ulong first = index_at(a.indices, a.wide, k), second = index_at(a.indices, a.wide, k + 1);
        if (first >= (ulong)a.columns || second >= (ulong)a.columns)
            break;
        prefetch_factors(a, k, x, sizeof *x * width);
        ADD_PRODUCT(k, first);
        ADD_PRODUCT(k + 1, second);
    }
    if (k == end)
        return sum;
    prefetch_factors(a, k, x, sizeof *x * width);
    const ulong odd = index_at(a.indices, a.wide, k);
    if (k == end - 1 && odd < (ulong)a.columns)
        return ADD_PRODUCT(k, odd);
    _Pragma("nounroll") /* only a row with a bad index gets here */
#elif LANES == 1
    /* A GPU waits for memory only twice for each batch. Past the row's end it repeats the last entry. */
#ifdef __NV_CL_C_VERSION
    enum { BATCH = sizeof(T) > 8 ? 4 : 8 };
#else
    enum { BATCH = 2 }; /* Intel's GPUs spill with more */
#endif
    _Pragma("nounroll") for (; k < end; k += BATCH) {
        const int left = min(end - k, (long)BATCH);
        long columns[BATCH];
        T values[BATCH], factors[BATCH];
        UNROLL for (int i = 0; i < BATCH; i++) {
            columns[i] = column_of(a, k + min(i, left - 1), &highest);
            values[i] = FN(load_repeated)(data + k + min(i, left - 1), 0, 1);
        }
        UNROLL for (int i = 0; i < BATCH; i++)
            factors[i] = FN(load_some)(x + columns[i] * width, count);
        UNROLL for (int i = 0; i < BATCH; i++)
            if (i < left)
                sum = FN(add)(sum, FN(multiply)(values[i], factors[i]));
    }
#endif
    for (; k < end; k++)
        ADD_PRODUCT(k, column_of(a, k, &highest));
    check_columns(a, highest);
#undef ADD_PRODUCT
    return sum;
}

/* `longest` is the most entries of a row that is not long, or 0 if no kernel ran before. */
INLINE T FN(row_product)(csr_t a, global const STORED *data, long row, global const STORED *x, long width,
                         int count, long longest, global const STORED *sums, global const STORED *tails,
                         global const int *shares)
{
    long begin, end;
    if (!find_row(a, row, &begin, &end))
        return FN(zero)();
    const int first = longest ? shares[(row + begin) >> GRANULE_BITS] : 0;
    if (first & 1) { /* as each share has that a long row touches */
        const int last = shares[(row + end) >> GRANULE_BITS];
        if (first == last || end - begin > longest) {
            T sum = FN(zero)();
            for (int share = first >> 1; share < last >> 1; share++)
                sum = FN(add)(sum, FN(load_some)(tails + share * width, count));
            return FN(add)(sum, FN(load_some)(sums + row * width, count));
        }
    }
    return FN(sum_entries)(a, data, begin, end, x, width, count);
}

/* What maps call, for each type of index. Their numbers are the same in all lanes. */
#define NUMBERS TYPE_OF(int64, LANES)
#define NUMBER(pointer, k) PASTE(lane_, NUMBERS)(*(pointer), k)
#define MATRIX(index_type, faults) \
    {indices, indptr, sizeof(index_type) == 8, NUMBER(rows, 0), NUMBER(columns, 0), NUMBER(capacity, 0), faults}
#define MATRIX_PARAMETERS(index_type)                                                                 \
    global const STORED *data, global const index_type *indices, global const index_type *indptr, \
        const NUMBERS *rows, const NUMBERS *columns, const NUMBERS *capacity
#define PRODUCT_PARAMETERS                                                                               \
    const NUMBERS *longest, global const STORED *x, global const STORED *sums, global const STORED *tails, \
        global const int *shares

/* Lanes past the end of a map hold positions that may be out of range. */
INLINE T FN(matrix_product)(csr_t a, global const STORED *data, const NUMBERS *row, const NUMBERS *column,
                            long width, PRODUCT_PARAMETERS)
{
    const long i = NUMBER(row, 0), j = NUMBER(column, 0);
    const bool together = LANES == 1 || (NUMBER(row, LANES - 1) == i && NUMBER(column, LANES - 1) == j + LANES - 1);
    if (together && (ulong)i < (ulong)a.rows && (ulong)j < (ulong)width)
        return FN(row_product)(a, data, i, x + j, width, LESSER(width - j, LANES), NUMBER(longest, 0), sums + j,
                               tails + j, shares);
    T products = FN(zero)();
    _Pragma("nounroll") for (int k = 0; LANES > 1 && k < LANES; k++) {
        const long own = NUMBER(column, k);
        if ((ulong)NUMBER(row, k) < (ulong)a.rows && (ulong)own < (ulong)width)
            products = FN(with_lane)(products, k,
                                     FN1(row_product)(a, data, NUMBER(row, k), x + own, width, 1,
                                                      NUMBER(longest, 0), sums + own, tails + own, shares));
    }
    return products;
}

INLINE T1 FN(diagonal_element)(csr_t a, global const STORED *data, long row, long column)
{
    T1 sum = FN1(zero)();
    ulong highest = 0;
    long begin, end;
    if (!find_row(a, row, &begin, &end))
        return sum;
    for (long k = begin; k < end; k++)
        if (column_of(a, k, &highest) == column)
            sum = FN1(add)(sum, FN1(load_some)(data + k, 1));
    check_columns(a, highest);
    return sum;
}

#define DEFINE_FUNCTIONS(suffix, index_type)                                                                    \
    INLINE void INSTANCE(csr_matrix_##suffix##_)(T *result, MATRIX_PARAMETERS(index_type), const NUMBERS *row,  \
                                                 PRODUCT_PARAMETERS, global int *faults, const NUMBERS *column, \
                                                 const NUMBERS *width)                                          \
    {                                                                                                           \
        const csr_t a = MATRIX(index_type, faults);                                                             \
        *result = FN(matrix_product)(a, data, row, column, NUMBER(width, 0), longest, x, sums, tails, shares);  \
    }                                                                                                           \
    INLINE void INSTANCE(csr_vector_##suffix##_)(T *result, MATRIX_PARAMETERS(index_type), const NUMBERS *row,  \
                                                 PRODUCT_PARAMETERS, global int *faults)                        \
    {                                                                                                           \
        const csr_t a = MATRIX(index_type, faults);                                                             \
        *result = FN(row_product)(a, data, NUMBER(row, 0), x, 1, 1, NUMBER(longest, 0), sums, tails, shares);   \
    }                                                                                                           \
    INLINE void INSTANCE(checked_csr_vector_##suffix##_)(T *result, MATRIX_PARAMETERS(index_type),              \
                                                         const NUMBERS *row, PRODUCT_PARAMETERS)                \
    {                                                                                                           \
        INSTANCE(csr_vector_##suffix##_)(result, data, indices, indptr, rows, columns, capacity, row, longest,  \
                                         x, sums, tails, shares, 0);                                            \
    }                                                                                                           \
    INLINE void INSTANCE(csr_diagonal_##suffix##_)(T *result, MATRIX_PARAMETERS(index_type), const NUMBERS *row, \
                                                   const NUMBERS *column, global int *faults)                   \
    {                                                                                                           \
        const csr_t a = MATRIX(index_type, faults);                                                             \
        *result = FN(splat)(FN(diagonal_element)(a, data, NUMBER(row, 0), NUMBER(column, 0)));                  \
    }

DEFINE_FUNCTIONS(by_int32, int)
DEFINE_FUNCTIONS(by_int64, long)

#undef DEFINE_FUNCTIONS
#undef MATRIX
#undef MATRIX_PARAMETERS
#undef PRODUCT_PARAMETERS
#undef NUMBER
#undef NUMBERS
