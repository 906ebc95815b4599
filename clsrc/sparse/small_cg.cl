/* Whole rounds of conjugate gradients in one work-item, for a real system that is so small that a CPU would take
 * longer to launch a round's kernels than to run them. It computes what lib/ops/sparse/cg.c does otherwise. */

#define GET(vector) load_block(vector + i, rows - i)
#define SET(vector, value) WIDE(store_contiguous)(vector + i, 1, LESSER(rows - i, BLOCK), value)
#define EACH_BLOCK for (long i = 0; i < rows; i += BLOCK)
#if JACOBI
#define PRECONDITIONED(residual) (GET(inverse) * (residual))
#else
#define PRECONDITIONED(residual) (residual)
#endif

/* With zeros past the end. */
INLINE WIDE_t load_block(global const REAL_t *at, long left)
{
    if (left >= BLOCK)
        return WIDE(load_contiguous)(at, 1, BLOCK);
    WIDE_t block = 0;
    _Pragma("nounroll") for (int k = 0; k < left; k++)
        block = WIDE(with_lane)(block, k, at[k]);
    return block;
}

INLINE REAL_t total(WIDE_t sums)
{
    REAL_t sum = 0;
    UNROLL for (int k = 0; k < BLOCK; k++)
        sum += WIDE(lane)(sums, k);
    return sum;
}

INLINE REAL_t quotient(REAL_t x, REAL_t y)
{
    return y == 0 ? 0 : x / y;
}

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    /* Another kernel has reported a bad index. Looking once for all these rounds keeps the products unchecked. */
    int is_bad = indptr[0] != 0 || indptr[rows] > capacity;
    for (long row = 0; row < rows; row++)
        is_bad |= indptr[row] > indptr[row + 1];
    for (long k = 0, count = is_bad ? 0 : indptr[rows]; k < count; k++)
        is_bad |= (indices[k] < 0) | (indices[k] >= rows);
    if (is_bad)
        *goes_on = 0;

    for (long left = burst; left > 0 && *goes_on; left--) {
        for (long row = 0, k = 0; row < rows; row++) {
            const long end = indptr[row + 1];
            REAL_t even = 0, odd = 0;
            _Pragma("nounroll") for (; k + 1 < end; k += 2) {
                even += data[k] * p[indices[k]];
                odd += data[k + 1] * p[indices[k + 1]];
            }
            if (k < end)
                even += data[k] * p[indices[k]];
            k = end;
            q[row] = even + odd;
        }
        WIDE_t curvatures = 0, squares = 0, rhos = 0;
        EACH_BLOCK
            curvatures += GET(p) * GET(q);
        const REAL_t alpha = quotient(*rho, total(curvatures)), step = *scale * alpha;
        EACH_BLOCK {
            const WIDE_t next = GET(r) - alpha * GET(q);
            SET(r, next);
            squares += next * next;
            rhos += next * PRECONDITIONED(next);
        }
        const REAL_t beta = quotient(total(rhos), *rho);
        EACH_BLOCK {
            const WIDE_t direction = GET(p);
            SET(x, GET(x) + step * direction);
            SET(p, PRECONDITIONED(GET(r)) + beta * direction);
        }
        *rho = total(rhos);
        *residual = *scale * sqrt(total(squares));
        *goes_on = ++*rounds < maxiter && *residual > *tolerance;
    }
}
