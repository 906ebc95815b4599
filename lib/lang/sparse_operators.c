/* Python's operators and the elementwise functions, where an operand is a sparse matrix or a linear operator.
 */
#include "lang/sparse.h"

#include "ir/promote.h"
#include "ops/sparse/sparse.h"

static int arity_of(int op)
{
    return op == EVI_MATMUL ? 2 : evi_op_describe((evi_op)op)->arity;
}

bool evi_has_linear_map(int op, evi_value *const *operands)
{
    for (int i = 0; i < arity_of(op); i++)
        if (operands[i] && evi_value_is_linear_map(operands[i]))
            return true;
    return false;
}

static bool is_sparse(const evi_value *value)
{
    return value->kind == EVI_VALUE_SPARSE;
}

static evi_value *product(evi_machine *m, evi_value *x, evi_value *y)
{
    evi_call *call = m->call;
    evcl_array dense;
    m->subject = "matmul";
    if (x->kind == EVI_VALUE_OPERATOR)
        return evi_apply_operator(m, x, y);
    if (is_sparse(x) && is_sparse(y)) {
        const evcl_csr a = evi_csr_of(m, x), b = evi_csr_of(m, y);
        return evi_sparse_result(m, evi_csr_times_csr(call, &a, &b, 0), x);
    }
    if (!evi_as_array(m, is_sparse(x) ? y : x, "the other factor", &dense) || !evi_call_ok(call))
        return NULL;
    if (y->kind == EVI_VALUE_OPERATOR)
        return evi_refuse_for_any_lengths(m, EVCL_ERROR_ARGUMENT,
                                          "a linear operator must be the left factor");
    evcl_csr a = evi_csr_of(m, is_sparse(x) ? x : y);
    if (is_sparse(x))
        return evi_result_value(m, evi_csr_product(call, &a, dense, false));
    a = evi_csr_transpose(call, &a);
    const evcl_array turned = evi_csr_product(call, &a, evcl_permute_dims(dense, EVCL_DEFAULT_AXES), false);
    return evi_result_value(m, evi_packed(call, evcl_permute_dims(turned, EVCL_DEFAULT_AXES), turned.dtype));
}

/* NOLINTBEGIN(misc-no-recursion): the operands that these pass on are dense */

evi_value *evi_sparse_scaled(evi_machine *m, evi_op op, const evi_value *matrix, evi_value *factors)
{
    evcl_array dense;
    const evcl_csr a = evi_csr_of(m, matrix);
    if (!(factors = evi_as_operand(m, factors, "what a sparse matrix is scaled by")))
        return NULL;
    if (factors->view.ndim && evi_as_array(m, factors, "the factors", &dense))
        factors = evi_result_value(m, evi_csr_at_entries(m->call, &a, dense));
    return factors
               ? evi_sparse_with_data(m, matrix, evi_apply(m, op, (evi_value *[]){matrix->items[0], factors}))
               : NULL;
}

static evi_value *sum(evi_machine *m, evi_op op, evi_value *x, evi_value *y)
{
    if (is_sparse(x) && is_sparse(y)) {
        if (op == EVI_OP_SUBTRACT) /* in the common dtype, which may have room for the sign */
            y = evi_sparse_with_data(
                m, y, evi_converted(m, y->items[0], evi_promote_pair(x->view.dtype, y->view.dtype)));
        const evcl_csr a = evi_csr_of(m, x),
                       b = evi_csr_of(m, y && op == EVI_OP_SUBTRACT ? evi_apply(m, EVI_OP_NEGATIVE, &y) : y);
        return evi_sparse_result(m, evi_csr_add(m->call, &a, &b, &(evi_csr_options){0}), x);
    }
    evi_value *other = is_sparse(x) ? y : x, *matrix = is_sparse(x) ? x : y;
    evi_pin(m, other);
    if (other->kind == EVI_VALUE_NUMBER && other->number.real == 0 && other->number.imag == 0)
        return evi_apply(m, other == x && op == EVI_OP_SUBTRACT ? EVI_OP_NEGATIVE : EVI_OP_POSITIVE, &matrix);
    if (!(other = evi_as_operand(m, other, "what is added to a sparse matrix")))
        return NULL;
    if (!other->view.ndim)
        return evi_refuse_for_any_lengths(m, EVCL_ERROR_ARGUMENT,
                                          "adding a number would fill a sparse matrix; use toarray()");
    evi_value *dense = evi_sparse_to_dense(m, matrix);
    return dense
               ? evi_apply(m, op, (evi_value *[]){is_sparse(x) ? dense : other, is_sparse(x) ? other : dense})
               : NULL;
}

static bool keeps_zeros(int op)
{
    return op == EVI_OP_NEGATIVE || op == EVI_OP_POSITIVE || op == EVI_OP_ABS || op == EVI_OP_CONJ ||
           op == EVI_OP_REAL || op == EVI_OP_IMAG;
}

evi_value *evi_sparse_operate(evi_machine *m, int op, evi_value *const *operands)
{
    evi_value *x = operands[0], *y = operands[arity_of(op) - 1];
    const evi_value *left = evi_value_is_linear_map(x) ? x : y, *other = left == x ? y : x;
    const bool with_axes = other->view.ndim || evi_value_is_sequence(other);
    if (op == EVI_MATMUL || (op == EVI_OP_MULTIPLY && with_axes && (left->text || !is_sparse(left))))
        return product(m, x, y);
    m->subject = evi_op_describe((evi_op)op)->name;
    if (x->kind != EVI_VALUE_OPERATOR && y->kind != EVI_VALUE_OPERATOR) {
        if (keeps_zeros(op))
            return evi_sparse_with_data(m, x, evi_apply(m, (evi_op)op, x->items));
        if (op == EVI_OP_ADD || op == EVI_OP_SUBTRACT)
            return sum(m, (evi_op)op, x, y);
        if (op == EVI_OP_MULTIPLY || (op == EVI_OP_DIVIDE && left == x))
            return evi_sparse_scaled(m, (evi_op)op, left, left == x ? y : x);
    }
    return evi_refuse_for_any_lengths(m, EVCL_ERROR_ARGUMENT, "evcl does not have it for %s%s",
                                      evi_value_kind_name(left),
                                      is_sparse(left) ? "; use toarray(), or its data" : "");
}

/* NOLINTEND(misc-no-recursion) */
