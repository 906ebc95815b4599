/* Sparse matrices and linear operators in programs.
 *
 * A sparse matrix's items are its data, indices and indptr, and its `view` has its dtype and shape. One of
 * SciPy's older class csr_matrix, whose `*` is the matrix product, has that name in `text`. An operator's one
 * item is a function, or the matrix of a Jacobi preconditioner; its `view` has its shape, and its dtype or 0.
 */
#ifndef EVI_LANG_SPARSE_H
#define EVI_LANG_SPARSE_H

#include "lang/functions.h"

#include <evcl/sparse.h>

extern const evi_builtin evi_sparse_builtins[], evi_solver_builtins[];

/* sparse_values.c */

enum {
    EVI_CSR_PARTS = 3
};

/* Of those items, which it checks. `like` is NULL, or a matrix of the same class. */
evi_value *evi_sparse_of_parts(evi_machine *m, evi_value *const *parts, const int64_t *shape,
                               const evi_value *like);
/* The same of a result whose arrays are all new. */
evi_value *evi_sparse_result(evi_machine *m, evcl_csr result, const evi_value *like);
/* Zeroed after an error, or for NULL. */
evcl_csr evi_csr_of(evi_machine *m, const evi_value *matrix);
/* With other values in the same places. */
evi_value *evi_sparse_with_data(evi_machine *m, const evi_value *matrix, evi_value *data);
evi_value *evi_sparse_transposed(evi_machine *m, const evi_value *matrix);
evi_value *evi_sparse_to_dense(evi_machine *m, const evi_value *matrix);

evi_value *evi_sparse_attribute(evi_machine *m, evi_value *x, const char *name);

/* sparse_operators.c. `op` is an evi_op or EVI_MATMUL. */

bool evi_has_linear_map(int op, evi_value *const *operands);
evi_value *evi_sparse_operate(evi_machine *m, int op, evi_value *const *operands);
/* Element by element, whatever the matrix's class. */
evi_value *evi_sparse_scaled(evi_machine *m, evi_op op, const evi_value *matrix, evi_value *factors);

/* solvers.c */

/* op @ x */
evi_value *evi_apply_operator(evi_machine *m, const evi_value *op, evi_value *x);

/* sparse_bindings.c. A binding of a sparse matrix becomes plain ones of A.shape, A.data, A.indices and
 * A.indptr, which no program can name. So plans are kept and arrays handed out as for any others. */

typedef struct evi_sparse_bindings {
    evcl_names names;
    struct evi_bound_matrix *matrices;
    size_t count;
    bool has_outputs; /* whose shapes a kept plan would not give */
} evi_sparse_bindings;

/* Leaves *names alone if they have no sparse matrix. Start with zeroed `sparse`, and end it in any case. */
bool evi_sparse_bindings_expand(evi_sparse_bindings *sparse, const evcl_names **names, evi_error *error);
void evi_sparse_bindings_end(evi_sparse_bindings *sparse, bool succeeded);

/* These put each matrix together from those names, and take it apart again. */
bool evi_sparse_bindings_take(evi_machine *m);
bool evi_sparse_bindings_give(evi_machine *m);

#endif
