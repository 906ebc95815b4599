/* Linear systems, determinants and factorisations of dense matrices. docs/dense.md says how they are
 * computed.
 *
 * Matrices are the last two axes of any view, and the axes before them are a batch. They are computed, and
 * their results given, in float32, float64, complex64 or complex128: float16 and bfloat16 count as float32,
 * and bool and integers as the default float. A call repeats bit for bit.
 *
 * A matrix that is singular where that matters, or not positive definite, fails the event with
 * EVCL_ERROR_NUMERICAL. The message names it by its place in the batch, counted in C order. With `status` in
 * the params nothing fails. That output gets an int32 for each matrix, in the shape of its batch: 0, or what
 * LAPACK's `info` would be. The results of a matrix that has failed mean nothing. */
#ifndef EVCL_DENSE_H
#define EVCL_DENSE_H

#include <evcl/arguments.h>
#include <evcl/array.h>
#include <evcl/event.h>

typedef struct evcl_solve_params {
    size_t size;
    evcl_array *status; /* the column of the first zero pivot, counted from 1 */
} evcl_solve_params;

typedef evcl_solve_params evcl_inv_params, evcl_lu_factor_params;

/* The x of a @ x = b, by LU with partial pivoting. `a` has shape (..., n, n). `b` has shape (..., n, k),
 * whose batch broadcasts with a's, or it is one vector of n for all. Only a pivot that is exactly zero makes
 * a matrix singular. */
EVCL_API evcl_event evcl_solve(evcl_queue *q, evcl_array *out, evcl_array a, evcl_array b,
                               const evcl_solve_params *params, const evcl_wait_list *wait_for);

/* The inverse. To apply it to a few vectors, evcl_solve() is faster and more accurate. */
EVCL_API evcl_event evcl_inv(evcl_queue *q, evcl_array *out, evcl_array a, const evcl_inv_params *params,
                             const evcl_wait_list *wait_for);

/* The determinant, which is 0 for a singular matrix and 1 for an empty one. */
EVCL_API evcl_event evcl_det(evcl_queue *q, evcl_array *out, evcl_array a, const evcl_wait_list *wait_for);

/* The same as sign * exp(logabsdet), which cannot overflow. A singular matrix gives 0 and -inf. */
EVCL_API evcl_event evcl_slogdet(evcl_queue *q, evcl_array *sign, evcl_array *logabsdet, evcl_array a,
                                 const evcl_wait_list *wait_for);

/* SciPy's lu_factor, of shape (..., m, n). `lu` has U, and below its diagonal L, whose own diagonal is ones.
 * In step i, row i was swapped with row pivots[..., i], an int32. A singular matrix has such factors too, so
 * it only shows in the status. */
EVCL_API evcl_event evcl_lu_factor(evcl_queue *q, evcl_array *lu, evcl_array *pivots, evcl_array a,
                                   const evcl_lu_factor_params *params, const evcl_wait_list *wait_for);

/* Which matrix a system has. */
typedef enum evcl_transposition {
    EVCL_AS_GIVEN = 0,
    EVCL_TRANSPOSED,
    EVCL_CONJUGATE_TRANSPOSED
} evcl_transposition;

typedef struct evcl_lu_solve_params {
    size_t size;
    evcl_array *status; /* as for evcl_solve() */
    evcl_transposition trans;
    uint32_t reserved; /* zero */
} evcl_lu_solve_params;

/* evcl_solve() from the results of evcl_lu_factor(). A pivot that is no row fails the event. */
EVCL_API evcl_event evcl_lu_solve(evcl_queue *q, evcl_array *out, evcl_array lu, evcl_array pivots,
                                  evcl_array b, const evcl_lu_solve_params *params,
                                  const evcl_wait_list *wait_for);

typedef struct evcl_solve_triangular_params {
    size_t size;
    evcl_array *status; /* as for evcl_solve() */
    evcl_transposition trans;
    bool lower;          /* which triangle of `a` is read; by default the upper one */
    bool unit_diagonal;  /* the diagonal counts as ones */
    uint8_t reserved[2]; /* zero */
} evcl_solve_triangular_params;

/* evcl_solve() for a triangle. */
EVCL_API evcl_event evcl_solve_triangular(evcl_queue *q, evcl_array *out, evcl_array a, evcl_array b,
                                          const evcl_solve_triangular_params *params,
                                          const evcl_wait_list *wait_for);

typedef struct evcl_cholesky_params {
    size_t size;
    evcl_array *status;  /* the order of the first leading minor that is not positive, or NaN */
    bool upper;          /* the factor is U, with a = U^H U; by default it is L, with a = L L^H */
    uint8_t reserved[7]; /* zero */
} evcl_cholesky_params;

typedef evcl_cholesky_params evcl_cho_solve_params;

/* Cholesky's factor of a Hermitian positive definite matrix. Only the factor's triangle of `a` is read. */
EVCL_API evcl_event evcl_cholesky(evcl_queue *q, evcl_array *out, evcl_array a,
                                  const evcl_cholesky_params *params, const evcl_wait_list *wait_for);

/* evcl_solve() from such a factor. */
EVCL_API evcl_event evcl_cho_solve(evcl_queue *q, evcl_array *out, evcl_array factor, evcl_array b,
                                   const evcl_cho_solve_params *params, const evcl_wait_list *wait_for);

/* The shapes of Q and R for a matrix of m by n, where k is the lesser of those. */
typedef enum evcl_qr_mode {
    EVCL_QR_REDUCED = 0, /* (m, k) and (k, n) */
    EVCL_QR_COMPLETE,    /* (m, m) and (m, n) */
    EVCL_QR_R            /* no Q, and (k, n) */
} evcl_qr_mode;

typedef struct evcl_qr_params {
    size_t size;
    evcl_qr_mode mode;
    uint32_t reserved; /* zero */
} evcl_qr_params;

/* a = Q R, where Q has orthonormal columns and R is upper triangular, with LAPACK's signs. `orthonormal` may
 * be NULL, which saves half of the work. */
EVCL_API evcl_event evcl_qr(evcl_queue *q, evcl_array *orthonormal, evcl_array *triangular, evcl_array a,
                            const evcl_qr_params *params, const evcl_wait_list *wait_for);

/* The product of n times `a`, by squaring, in a's own dtype. A negative n takes the inverse first. */
EVCL_API evcl_event evcl_matrix_power(evcl_queue *q, evcl_array *out, evcl_array a, int64_t n,
                                      const evcl_wait_list *wait_for);

/* The product of 2 to 63 single matrices of any dtypes, in an order with few multiplications. The first and
 * the last may be vectors. */
EVCL_API evcl_event evcl_multi_dot(evcl_queue *q, evcl_array *out, const evcl_arguments *matrices,
                                   const evcl_wait_list *wait_for);

#endif
