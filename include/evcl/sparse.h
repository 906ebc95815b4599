/* Sparse matrices in compressed sparse row (CSR) form, as SciPy's csr_array. docs/sparse.md has examples.
 *
 * Where the number of entries depends on the data, an operation has two forms, as in <evcl/selection.h>:
 *  - The plain one WAITS for its wait list and its inputs, to learn that number, and cannot be recorded.
 *  - The one that ends in _bounded never waits. Its result has room for params.capacity entries, and the 0-d
 *    int64 `count`, which may be NULL, gets the number that there are, even if that is more. The last ones
 *    are then dropped.
 *
 * An index that is out of range touches no memory, and fails the event with EVCL_ERROR_BOUNDS. So does an
 * indptr that does not start at 0, descends, or ends beyond the entries. No index counts from the end. */
#ifndef EVCL_SPARSE_H
#define EVCL_SPARSE_H

#include <evcl/arguments.h>
#include <evcl/eval.h>

/* Row i has the values data[k] in the columns indices[k], for k from indptr[i] up to indptr[i + 1]. Fill one
 * in from arrays of your own, or let an operation make it. A row may be in any order and repeat a column,
 * whose values then add up. Places from indptr[shape[0]] on are spare, and what they hold does not count.
 *
 * As an output, each of its arrays follows the rules of <evcl/array.h>, so a zeroed matrix is allocated. */
typedef struct evcl_csr {
    int64_t shape[2];
    evcl_array data;    /* a vector of any dtype */
    evcl_array indices; /* a vector of the same length, of int32 or int64 */
    evcl_array indptr;  /* shape[0] + 1 elements of that dtype */
} evcl_csr;

/* Frees its three arrays, and zeroes *matrix. NULL is ignored. */
EVCL_API void evcl_csr_free(evcl_csr *matrix);

typedef struct evcl_csr_params {
    size_t size;

    /* Of a bounded result; other calls refuse one. By default it is the length of an existing output, and
     * else as much as the result can need. */
    int64_t capacity;

    /* EVCL_INT32 or EVCL_INT64. By default that of an existing output, and else int32 if all indices fit. */
    evcl_dtype index_dtype;

    uint32_t reserved; /* zero */
} evcl_csr_params;

typedef evcl_csr_params evcl_csr_from_coo_params, evcl_csr_from_coo_bounded_params,
    evcl_csr_from_dense_params, evcl_csr_from_dense_bounded_params, evcl_csr_from_diagonals_params,
    evcl_csr_add_params, evcl_csr_add_bounded_params, evcl_csr_matmul_csr_params, evcl_csr_kron_params;

/* From three vectors of one length: values[k] goes to row rows[k] and column columns[k], which are of any
 * integer dtypes. Each row comes out sorted, with the values of a repeated column summed. Zeros are kept. */
EVCL_API evcl_event evcl_csr_from_coo(evcl_queue *q, evcl_csr *out, evcl_array values, evcl_array rows,
                                      evcl_array columns, evcl_shape shape,
                                      const evcl_csr_from_coo_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_csr_from_coo_bounded(evcl_queue *q, evcl_csr *out, evcl_array *count,
                                              evcl_array values, evcl_array rows, evcl_array columns,
                                              evcl_shape shape,
                                              const evcl_csr_from_coo_bounded_params *params,
                                              const evcl_wait_list *wait_for);

/* The elements of the matrix x that are not zero, NaN among them. */
EVCL_API evcl_event evcl_csr_from_dense(evcl_queue *q, evcl_csr *out, evcl_array x,
                                        const evcl_csr_from_dense_params *params,
                                        const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_csr_from_dense_bounded(evcl_queue *q, evcl_csr *out, evcl_array *count, evcl_array x,
                                                const evcl_csr_from_dense_bounded_params *params,
                                                const evcl_wait_list *wait_for);

/* Diagonal d lies offsets[d] above the main one. It is a vector of at least that diagonal's length, of which
 * the start is used, or one value for all of it. The dtype is the one that all promote to, and zeros are
 * kept. `offsets` is not needed after the call, which never waits. */
EVCL_API evcl_event evcl_csr_from_diagonals(evcl_queue *q, evcl_csr *out, const evcl_arguments *diagonals,
                                            const int64_t *offsets, evcl_shape shape,
                                            const evcl_csr_from_diagonals_params *params,
                                            const evcl_wait_list *wait_for);

/* Does nothing but check the indices. The operations below do so themselves, for those that they use. */
EVCL_API evcl_event evcl_csr_check(evcl_queue *q, const evcl_csr *a, const evcl_wait_list *wait_for);

EVCL_API evcl_event evcl_csr_to_dense(evcl_queue *q, evcl_array *out, const evcl_csr *a,
                                      const evcl_wait_list *wait_for);

/* The row of each entry, which makes a's COO form with a->data and a->indices. Spare places get shape[0]. */
EVCL_API evcl_event evcl_csr_rows(evcl_queue *q, evcl_array *out, const evcl_csr *a,
                                  const evcl_wait_list *wait_for);

/* Its rows come out sorted. */
EVCL_API evcl_event evcl_csr_transpose(evcl_queue *q, evcl_csr *out, const evcl_csr *a,
                                       const evcl_wait_list *wait_for);

/* The elements [i, i + offset], as a dense vector. */
EVCL_API evcl_event evcl_csr_diagonal(evcl_queue *q, evcl_array *out, const evcl_csr *a, int64_t offset,
                                      const evcl_wait_list *wait_for);

/* Multiplies each entry by the element of `factors` in its place. That broadcasts to a's shape: a scalar
 * scales all entries, a vector the columns, and an array of shape (rows, 1) the rows. `out` may be `a`. */
EVCL_API evcl_event evcl_csr_scale(evcl_queue *q, evcl_csr *out, const evcl_csr *a, evcl_array factors,
                                   const evcl_wait_list *wait_for);

/* a @ x, for a vector or a dense matrix x, in the dtype that both promote to. Long rows are shared among
 * work-groups, and results repeat bit for bit. */
EVCL_API evcl_event evcl_csr_matmul(evcl_queue *q, evcl_array *out, const evcl_csr *a, evcl_array x,
                                    const evcl_wait_list *wait_for);

/* a + b, of one shape. Rows come out as from evcl_csr_from_coo(). */
EVCL_API evcl_event evcl_csr_add(evcl_queue *q, evcl_csr *out, const evcl_csr *a, const evcl_csr *b,
                                 const evcl_csr_add_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_csr_add_bounded(evcl_queue *q, evcl_csr *out, evcl_array *count, const evcl_csr *a,
                                         const evcl_csr *b, const evcl_csr_add_bounded_params *params,
                                         const evcl_wait_list *wait_for);

/* a @ b. It WAITS, and for a while takes memory for every product of two entries. */
EVCL_API evcl_event evcl_csr_matmul_csr(evcl_queue *q, evcl_csr *out, const evcl_csr *a, const evcl_csr *b,
                                        const evcl_csr_matmul_csr_params *params,
                                        const evcl_wait_list *wait_for);

/* The Kronecker product, with sorted rows. It never waits. */
EVCL_API evcl_event evcl_csr_kron(evcl_queue *q, evcl_csr *out, const evcl_csr *a, const evcl_csr *b,
                                  const evcl_csr_kron_params *params, const evcl_wait_list *wait_for);

/* Reads a Matrix Market file of coordinates, or an archive of scipy.sparse.save_npz in any of its formats. As
 * evcl_load(), it blocks while it reads, but never for the wait list. An archive in CSR is loaded as it is.
 * Other entries are sorted into rows on the host as they are read, and those of one place are summed. */
EVCL_API evcl_event evcl_csr_load(evcl_queue *q, evcl_csr *out, const char *path,
                                  const evcl_wait_list *wait_for);

/* As evcl_save(), for scipy.sparse.load_npz if the path ends in .npz, and else in Matrix Market's format.
 * Spare places are left out, and a matrix with a bad index is refused. */
EVCL_API evcl_status evcl_csr_save(evcl_queue *q, const char *path, const evcl_csr *a,
                                   const evcl_wait_list *wait_for);

/* A name in a program starts as *matrix, which must last until the call that gets the binding has returned.
 * The program cannot change its arrays. */
EVCL_API evcl_binding evcl_let_csr(const char *name, const evcl_csr *matrix);

/* The same unless *matrix is zeroed, and it gets the name's last value as an output. If the name also has a
 * binding by evcl_bind(), a dense value goes there instead. */
EVCL_API evcl_binding evcl_bind_csr(const char *name, evcl_csr *matrix);

#endif
