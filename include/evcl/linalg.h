/* Matrix products, for every dtype and on any view. docs/linalg.md says how they are computed. */
#ifndef EVCL_LINALG_H
#define EVCL_LINALG_H

#include <evcl/arguments.h>
#include <evcl/array.h>
#include <evcl/event.h>

typedef struct evcl_matmul_params {
    size_t size;

    /* The dtype that both operands are converted to, which is also the result's; by default the one that they
     * promote to. Integers wrap in it, float16 is summed as float32, and bool gives any(x & y). */
    evcl_dtype dtype;

    /* Lets matrix units cut float32 operands to TF32's 11 significant bits, which is several times faster. */
    bool allow_tf32;

    uint8_t reserved[3]; /* zero */
} evcl_matmul_params;

typedef evcl_matmul_params evcl_outer_params;

/* x @ y: shapes (..., m, k) and (..., k, n) give (..., m, n), and the leading axes broadcast. A vector x
 * counts as one row and a vector y as one column, and the result lacks that axis. If k is 0 the result is
 * zeros. */
EVCL_API evcl_event evcl_matmul(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                const evcl_matmul_params *params, const evcl_wait_list *wait_for);

/* out[i, j] = x[i] * y[j]. An operand that is no vector is taken in C order, as by NumPy. */
EVCL_API evcl_event evcl_outer(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                               const evcl_outer_params *params, const evcl_wait_list *wait_for);

typedef struct evcl_tensordot_params {
    size_t size;

    /* The axes to sum over, in pairs of equal length. With only one list, the other is as many of the last
     * axes of x, or of the first axes of y. With neither it is two of each, and EVCL_NO_AXES sums over none.
     */
    evcl_axes x_axes, y_axes;

    evcl_dtype dtype;  /* as for evcl_matmul() */
    uint32_t reserved; /* zero */
} evcl_tensordot_params;

/* The sum of products over pairs of axes. The result has the other axes of x, and then those of y. */
EVCL_API evcl_event evcl_tensordot(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                   const evcl_tensordot_params *params, const evcl_wait_list *wait_for);

typedef struct evcl_einsum_params {
    size_t size;
    evcl_dtype dtype;  /* as for evcl_matmul() */
    uint32_t reserved; /* zero */
} evcl_einsum_params;

typedef evcl_einsum_params evcl_inner_params, evcl_kron_params, evcl_matvec_params, evcl_vecmat_params;

/* numpy.einsum of up to 64 operands: evcl_einsum(q, &z, "ij,jk->ik", EVCL_ARGS(x, y), NULL, NULL). It
 * multiplies them in pairs, in an order with few multiplications. The result is never a view. */
EVCL_API evcl_event evcl_einsum(evcl_queue *q, evcl_array *out, const char *subscripts,
                                const evcl_arguments *operands, const evcl_einsum_params *params,
                                const evcl_wait_list *wait_for);

/* The sum of products over the last axis of each, without conjugating. The result has the other axes of x,
 * and then those of y. An operand without axes just multiplies the other. */
EVCL_API evcl_event evcl_inner(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                               const evcl_inner_params *params, const evcl_wait_list *wait_for);

/* The Kronecker product: a block y for each element of x, multiplied by that. The two may have 16 axes
 * together that are longer than 1. */
EVCL_API evcl_event evcl_kron(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                              const evcl_kron_params *params, const evcl_wait_list *wait_for);

/* Matrices times vectors: shapes (..., m, k) and (..., k) give (..., m), and the leading axes broadcast. */
EVCL_API evcl_event evcl_matvec(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                const evcl_matvec_params *params, const evcl_wait_list *wait_for);

/* Conjugated vectors times matrices: shapes (..., k) and (..., k, n) give (..., n). */
EVCL_API evcl_event evcl_vecmat(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                const evcl_vecmat_params *params, const evcl_wait_list *wait_for);

#endif
