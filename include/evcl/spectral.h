/* Eigenvalues and singular values of dense matrices, and what follows from them.
 *
 * Views, batches, dtypes and failures are as in <evcl/dense.h>. Here a matrix fails if its iteration does not
 * converge, with a status of 1, or if it has an element that is not finite, with 2. docs/dense.md says which
 * calls go to LAPACKE on the host. */
#ifndef EVCL_SPECTRAL_H
#define EVCL_SPECTRAL_H

#include <evcl/array.h>
#include <evcl/event.h>

typedef struct evcl_eigh_params {
    size_t size;
    evcl_array *status;
    bool upper;          /* which triangle is read; by default the lower one */
    uint8_t reserved[7]; /* zero */
} evcl_eigh_params;

typedef evcl_eigh_params evcl_eigvalsh_params;

/* The real eigenvalues of a Hermitian matrix in ascending order, and its orthonormal eigenvectors as columns.
 * A vector's sign, or phase, need not be NumPy's. */
EVCL_API evcl_event evcl_eigh(evcl_queue *q, evcl_array *eigenvalues, evcl_array *eigenvectors, evcl_array a,
                              const evcl_eigh_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_eigvalsh(evcl_queue *q, evcl_array *out, evcl_array a,
                                  const evcl_eigvalsh_params *params, const evcl_wait_list *wait_for);

typedef struct evcl_eig_params {
    size_t size;
    evcl_array *status;
} evcl_eig_params;

typedef evcl_eig_params evcl_eigvals_params, evcl_svd_params, evcl_svdvals_params;

/* The eigenvalues of any square matrix, in no order, and its eigenvectors as columns of norm 1. Both are
 * always complex. Without LAPACKE these two calls are refused, with EVCL_ERROR_UNSUPPORTED. */
EVCL_API evcl_event evcl_eig(evcl_queue *q, evcl_array *eigenvalues, evcl_array *eigenvectors, evcl_array a,
                             const evcl_eig_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_eigvals(evcl_queue *q, evcl_array *out, evcl_array a,
                                 const evcl_eigvals_params *params, const evcl_wait_list *wait_for);

/* a = u @ diag(s) @ vh for a matrix of m by n, with k = min(m, n) real singular values in descending order. u
 * and vh have shapes (m, k) and (k, n), or with `full_matrices` (m, m) and (n, n). */
EVCL_API evcl_event evcl_svd(evcl_queue *q, evcl_array *u, evcl_array *s, evcl_array *vh, evcl_array a,
                             bool full_matrices, const evcl_svd_params *params,
                             const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_svdvals(evcl_queue *q, evcl_array *out, evcl_array a,
                                 const evcl_svdvals_params *params, const evcl_wait_list *wait_for);

typedef struct evcl_pinv_params {
    size_t size;
    evcl_array *status;

    /* Singular values up to this share of the largest count as zero. It is real, and broadcasts to the batch.
     * By default it is max(m, n) times the dtype's epsilon. */
    evcl_array rtol;
} evcl_pinv_params;

typedef evcl_pinv_params evcl_lstsq_params;

/* The pseudo-inverse, of shape (..., n, m). */
EVCL_API evcl_event evcl_pinv(evcl_queue *q, evcl_array *out, evcl_array a, const evcl_pinv_params *params,
                              const evcl_wait_list *wait_for);

/* The shortest x that minimises the norm of b - a @ x, for b as in evcl_solve(). `residuals` has the square
 * of that norm for each column of b, whatever the rank, and for a vector has one. `rank` is an int32, and `s`
 * has a's singular values. Those three may be NULL. A negative rtol stands for the dtype's rounding error. */
EVCL_API evcl_event evcl_lstsq(evcl_queue *q, evcl_array *x, evcl_array *residuals, evcl_array *rank,
                               evcl_array *s, evcl_array a, evcl_array b, const evcl_lstsq_params *params,
                               const evcl_wait_list *wait_for);

typedef struct evcl_matrix_rank_params {
    size_t size;
    evcl_array *status;
    evcl_array rtol; /* as for evcl_pinv() */
    evcl_array tol;  /* instead of that, the largest value that counts as zero */
} evcl_matrix_rank_params;

/* How many singular values are not zero, as an int64. A vector counts as one row. */
EVCL_API evcl_event evcl_matrix_rank(evcl_queue *q, evcl_array *out, evcl_array a,
                                     const evcl_matrix_rank_params *params, const evcl_wait_list *wait_for);

/* The norms of matrices that have a name instead of a number. */
typedef enum evcl_named_norm {
    EVCL_NORM_UNNAMED = 0,
    EVCL_NORM_FROBENIUS,
    EVCL_NORM_NUCLEAR /* the sum of the singular values */
} evcl_named_norm;

typedef struct evcl_matrix_norm_params {
    size_t size;

    /* A scalar. 1 and inf give the largest sum of magnitudes in a column and in a row, and 2 the largest
     * singular value. Their negatives give the smallest. */
    evcl_array ord;

    evcl_named_norm named; /* instead of `ord` */
    bool keepdims;
    uint8_t reserved[3]; /* zero */
} evcl_matrix_norm_params;

typedef evcl_matrix_norm_params evcl_cond_params;

/* By default the Frobenius norm. */
EVCL_API evcl_event evcl_matrix_norm(evcl_queue *q, evcl_array *out, evcl_array a,
                                     const evcl_matrix_norm_params *params, const evcl_wait_list *wait_for);

/* The condition number: a norm, by default of order 2, times that of the inverse. It is infinite for a
 * singular matrix. Orders 2 and -2 also take matrices that are not square. */
EVCL_API evcl_event evcl_cond(evcl_queue *q, evcl_array *out, evcl_array a, const evcl_cond_params *params,
                              const evcl_wait_list *wait_for);

#endif
