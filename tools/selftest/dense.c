/* Checks of dense linear algebra, whose kernels share small matrices between work-items in several ways. */
#include "check.h"

/* Symmetric, and positive definite since the diagonal outweighs the rest of its row. */
static double *definite_matrices(int64_t count, int64_t n)
{
    double *a = whole_numbers(count * n * n, -1, 1);
    for (int64_t at = 0; at < count * n * n; at++) {
        const int64_t i = at / n % n, j = at % n;
        a[at] = i == j ? 2.0 * (double)n : j < i ? a[at + (j - i) * (n - 1)] : a[at];
    }
    return a;
}

/* Element `at` of x @ diag(weights) @ y.mT, for batches of matrices of n by n. `weights` may be NULL. */
static double product_at(const double *x, const double *weights, const double *y, int64_t n, int64_t at)
{
    const int64_t first_row = at / (n * n) * n;
    double sum = 0;
    for (int64_t k = 0; k < n; k++)
        sum += x[at / n * n + k] * (weights ? weights[first_row + k] : 1) * y[(first_row + at % n) * n + k];
    return sum;
}

static void expect_factors(int64_t count, int64_t n)
{
    const int64_t size = count * n * n;
    const tolerance allowed = WITHIN(30 * (double)(n * n) * FLT_EPSILON);
    const double *values = definite_matrices(count, n);
    evcl_array a = to_device(F32, EVCL_SHAPE(count, n, n), values), other = {0}, eigenvalues = {0};

    /* With its rows reversed, a matrix needs pivots. Its solution here is the identity, likewise reversed. */
    const evcl_array reversed = evcl_slice(a, 1, EVCL_NONE, EVCL_NONE, -1);
    evcl_solve(q, fresh(), reversed, evcl_slice(reversed, 2, EVCL_NONE, EVCL_NONE, -1), NULL, NULL);
    EXPECT("solve", result, size, WITHIN(30 * (double)n * FLT_EPSILON), i / n % n + i % n == n - 1);

    evcl_cholesky(q, fresh(), a, NULL, NULL);
    const double *factor = to_host(result);
    EXPECT("L @ L.T", a, size, allowed, product_at(factor, NULL, factor, n, i));

    evcl_qr(q, fresh(), &other, a, NULL, NULL);
    const double *orthonormal = to_host(result), *turned = to_host(evcl_matrix_transpose(other));
    EXPECT("Q @ R", a, size, allowed, product_at(orthonormal, NULL, turned, n, i));

    evcl_eigh(q, &eigenvalues, fresh(), a, NULL, NULL);
    const double *vectors = to_host(result), *weights = to_host(eigenvalues);
    EXPECT("V @ diag(w) @ V.T", a, size, allowed, product_at(vectors, weights, vectors, n, i));
}

static void small_matrices(void)
{
    expect_factors(37, 7);

    evcl_array status = {0};
    const evcl_array pair = evcl_reshape(VECTOR(F32, 1, 0, 0, 1, 1, 1, 1, 1), EVCL_SHAPE(2, 2, 2));
    evcl_inv(q, fresh(), pair, EVCL_PARAMS(inv, .status = &status), NULL);
    EXPECT_LIST("the status of a regular and a singular matrix", status, 0, 2);
}

static void large_matrices(void)
{
    expect_factors(2, 150);
}

static void singular_values(void)
{
    const int64_t n = 70, size = n * n;
    const double *values = whole_numbers(size, -9, 9);
    evcl_array a = to_device(F32, EVCL_SHAPE(n, n), values), u = {0}, s = {0}, vh = {0};
    evcl_svd(q, &u, &s, &vh, a, false, NULL, NULL);
    const double *left = to_host(u), *weights = to_host(s), *right = to_host(evcl_matrix_transpose(vh));
    EXPECT("U @ diag(s) @ Vh", a, size, WITHIN(300 * (double)n * FLT_EPSILON),
           product_at(left, weights, right, n, i));
    for (int64_t i = 0; i < size; i++) {
        const double unit = i / n == i % n, allowed = 30 * (double)n * FLT_EPSILON;
        require(fabs(product_at(left, NULL, left, n, i) - unit) <= allowed &&
                    fabs(product_at(right, NULL, right, n, i) - unit) <= allowed,
                "the singular vectors are not orthonormal");
    }
}

/* Each equation stands twice, with its right side once too high and once too low. */
static void least_squares(void)
{
    const int64_t n = 20;
    const double *square = definite_matrices(1, n), *x = whole_numbers(n, -9, 9);
    double *a = scratch(2 * n * n, sizeof *a), *b = scratch(2 * n, sizeof *b);
    for (int64_t at = 0; at < 2 * n * n; at++) {
        a[at] = square[at % (n * n)];
        b[at / n] += a[at] * x[at % n] + (at < n * n ? 1 : -1);
    }
    evcl_lstsq(q, fresh(), NULL, NULL, NULL, to_device(F32, EVCL_SHAPE(2 * n, n), a),
               to_device(F32, EVCL_SHAPE(2 * n), b), NULL, NULL);
    expect_values("lstsq", result, x, n, WITHIN(300 * (double)n * FLT_EPSILON));
}

const check dense_checks[] = {
    {"small_matrices", "solve, cholesky, qr and eigh of a batch", small_matrices},
    {"factorisations", "the same of matrices that take several panels", large_matrices},
    {"svd", "singular values and vectors", singular_values},
    {"lstsq", "least squares of more equations than unknowns", least_squares},
    {0},
};
