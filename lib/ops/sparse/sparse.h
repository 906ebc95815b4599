/* Sparse matrices as steps of a graph, for the C functions and for programs. Their arrays stand for operands
 * of the call, as evi_input() gives them. After an error these do nothing, and give zeroed results. */
#ifndef EVI_SPARSE_H
#define EVI_SPARSE_H

#include "ops/sparse/steps.h"

#include <evcl/sparse.h>

/* The flag of an evcl_array that only stands for a sparse matrix, in a struct that has no room for one. */
enum {
    EVI_STANDS_FOR_CSR = 1 << 17
};

/* Of what makes a matrix. */
typedef struct evi_csr_options {
    bool bounded;
    int64_t capacity;       /* 0 for enough */
    evcl_dtype index_dtype; /* or 0 */
    evcl_array count;       /* of a bounded result, once it is made */
} evi_csr_options;

static inline int64_t evi_csr_capacity(const evcl_csr *a)
{
    return a->data.shape[0];
}

/* The number of entries, without axes. */
static inline evcl_array evi_csr_count(const evcl_csr *a)
{
    return evcl_index(a->indptr, 0, -1);
}

/* checks.c */

bool evi_csr_check_shape(evi_call *call, const evcl_shape *shape);
/* Of the dtypes and shapes of its arrays, which all else here relies on. */
bool evi_csr_check_form(evi_call *call, const char *name, const evcl_csr *a);
/* These check on the device. Whatever follows must still be harmless with bad indices. */
bool evi_csr_check_indices(evi_call *call, const evcl_csr *a);
bool evi_check_below(evi_call *call, evcl_array indices, int64_t length);

/* product.c */

/* With arrays in C order, and with data of a dtype in which kernels can sum products of `dtype`. */
evcl_csr evi_csr_for_kernels(evi_call *call, const evcl_csr *a, evcl_dtype dtype);
/* `checked` says that evi_csr_check_indices() came before, which saves the product its check for faults. */
evcl_array evi_csr_product(evi_call *call, const evcl_csr *a, evcl_array x, bool checked);
evcl_array evi_csr_diagonal(evi_call *call, const evcl_csr *a, int64_t offset);

/* assembly.c */

/* Refuses a requested one that is too narrow. */
evcl_dtype evi_csr_index_dtype(evi_call *call, const evcl_shape *shape, int64_t capacity,
                               evcl_dtype requested);
evcl_csr evi_csr_from_coo(evi_call *call, evcl_array values, evcl_array rows, evcl_array columns,
                          const evcl_shape *shape, evi_csr_options *options);
evcl_csr evi_csr_from_dense(evi_call *call, evcl_array x, evi_csr_options *options);
evcl_csr evi_csr_add(evi_call *call, const evcl_csr *a, const evcl_csr *b, evi_csr_options *options);
/* It waits. */
evcl_csr evi_csr_times_csr(evi_call *call, const evcl_csr *a, const evcl_csr *b, evcl_dtype index_dtype);
evcl_csr evi_csr_kron(evi_call *call, const evcl_csr *a, const evcl_csr *b, evcl_dtype index_dtype);

/* diagonals.c */

evcl_csr evi_csr_from_diagonals(evi_call *call, const evcl_arguments *diagonals, const int64_t *offsets,
                                const evcl_shape *shape, evcl_dtype index_dtype);

/* entries.c. Each checks the indices. */

/* As int64, and shape[0] in spare places. */
evcl_array evi_csr_rows(evi_call *call, const evcl_csr *a);
evcl_array evi_csr_to_dense(evi_call *call, const evcl_csr *a);
evcl_csr evi_csr_transpose(evi_call *call, const evcl_csr *a);
/* The elements of x, which broadcasts to a's shape, in the places of its entries; or x if it has no axes. */
evcl_array evi_csr_at_entries(evi_call *call, const evcl_csr *a, evcl_array x);

#endif
