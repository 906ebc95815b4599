/* Sparse matrices as values, and their attributes. */
#include "lang/sparse.h"

#include "lang/names.h"
#include "ops/sparse/sparse.h"

#include <stdio.h>

evcl_csr evi_csr_of(evi_machine *m, const evi_value *matrix)
{
    evcl_csr a = {0};
    if (!matrix || !evi_as_array(m, matrix->items[0], "data", &a.data) ||
        !evi_as_array(m, matrix->items[1], "indices", &a.indices) ||
        !evi_as_array(m, matrix->items[2], "indptr", &a.indptr))
        return (evcl_csr){0};
    memcpy(a.shape, matrix->view.shape, sizeof a.shape);
    return a;
}

evi_value *evi_sparse_of_parts(evi_machine *m, evi_value *const *parts, const int64_t *shape,
                               const evi_value *like)
{
    evi_value *matrix = evi_value_sequence(&m->graph, EVI_VALUE_SPARSE, parts, EVI_CSR_PARTS);
    if (!matrix)
        return NULL;
    matrix->view = (evcl_array){parts[0]->view.dtype, 2, .shape = {shape[0], shape[1]}};
    matrix->text = like ? like->text : NULL;
    const evcl_csr a = evi_csr_of(m, matrix);
    return evi_csr_check_form(m->call, "the sparse matrix", &a) ? matrix : NULL;
}

evi_value *evi_sparse_result(evi_machine *m, evcl_csr result, const evi_value *like)
{
    evi_value *const parts[] = {evi_result_value(m, result.data), evi_result_value(m, result.indices),
                                evi_result_value(m, result.indptr)};
    return evi_sparse_of_parts(m, parts, result.shape, like);
}

evi_value *evi_sparse_with_data(evi_machine *m, const evi_value *matrix, evi_value *data)
{
    return evi_sparse_of_parts(m, (evi_value *[]){data, matrix->items[1], matrix->items[2]},
                               matrix->view.shape, matrix);
}

evi_value *evi_sparse_transposed(evi_machine *m, const evi_value *matrix)
{
    const evcl_csr a = evi_csr_of(m, matrix);
    return evi_sparse_result(m, evi_csr_transpose(m->call, &a), matrix);
}

evi_value *evi_sparse_to_dense(evi_machine *m, const evi_value *matrix)
{
    const evcl_csr a = evi_csr_of(m, matrix);
    return evi_result_value(m, evi_csr_to_dense(m->call, &a));
}

static evi_value *integer_of(evi_machine *m, int64_t value)
{
    return evi_value_number(&m->graph, evi_number_integer(value), false);
}

/* Matrices share their indices, where SciPy's would have copies. */
static evi_value *read_only(evi_machine *m, const evi_value *array)
{
    return evi_view(m, array, evcl_read_only(array->view));
}

static evi_value *count_of(evi_machine *m, const evcl_csr *a)
{
    evi_value *count = evi_result_value(m, evi_filled(m->call, EVCL_SHAPE_0D, evi_csr_count(a), EVCL_INT64));
    if (count)
        count->view.flags |= EVCL_ARRAY_WEAK;
    return count;
}

/* NULL without an error if there is none. */
static evi_value *matrix_attribute(evi_machine *m, evi_value *x, const char *name)
{
    enum {
        DATA,
        INDICES,
        INDPTR,
        COL,
        ROW,
        NNZ,
        SIZE,
        TRANSPOSE,
        REAL,
        IMAG
    };
    const evcl_csr a = evi_csr_of(m, x);
    const int which = evi_find_choice(name, "data|indices|indptr|col|row|nnz|size|T|real|imag");
    switch (which) {
    case DATA:
        return evi_view(m, x->items[0], x->items[0]->view);
    case INDICES:
    case INDPTR:
    case COL:
        return read_only(m, x->items[which == INDPTR ? 2 : 1]);
    case ROW:
        return evi_result_value(m, evi_in_dtype(m->call, evi_csr_rows(m->call, &a), a.indices.dtype));
    case NNZ:
    case SIZE:
        return count_of(m, &a);
    case TRANSPOSE:
        return evi_sparse_transposed(m, x);
    case REAL:
    case IMAG:
        return evi_apply(m, which == REAL ? EVI_OP_REAL : EVI_OP_IMAG, &x);
    default:
        return NULL;
    }
}

evi_value *evi_sparse_attribute(evi_machine *m, evi_value *x, const char *name)
{
    const bool is_matrix = x->kind == EVI_VALUE_SPARSE;
    if (strcmp(name, "shape") == 0)
        return evi_value_sequence(
            &m->graph, EVI_VALUE_TUPLE,
            (evi_value *[]){integer_of(m, x->view.shape[0]), integer_of(m, x->view.shape[1])}, 2);
    if (strcmp(name, "ndim") == 0)
        return integer_of(m, 2);
    if (strcmp(name, "dtype") == 0 && x->view.dtype)
        return evi_dtype_value(m, x->view.dtype, NULL);
    char method[EVI_PATH_BYTES];
    snprintf(method, sizeof method, "sparse.%s.%s", is_matrix ? "csr_array" : "linalg.LinearOperator", name);
    evi_value *value = is_matrix ? matrix_attribute(m, x, name) : NULL;
    if (value || (value = evi_find_function(m, method, name, x)))
        return value;
    return evi_refuse_for_any_lengths(m, EVCL_ERROR_ARGUMENT, "%s has no attribute '%.100s'%s",
                                      evi_value_kind_name(x), name,
                                      is_matrix ? " in evcl; toarray() gives an array" : "");
}
