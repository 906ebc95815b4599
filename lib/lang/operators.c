/* Elementwise functions and Python's operators, by the same rules of promotion as the builtins. */
#include "lang/objects.h"
#include "lang/windows.h"

#include "ir/promote.h"
#include "lang/sparse.h"
#include "operations.h"
#include "ops/elementwise/elementwise.h"

/* As in NumPy, x ** 2, x ** 0.5 and x ** -1 do not go through pow(). Only the program's text decides that, so
 * that no kernel depends on a value. */
static evi_op simpler_power(const evi_value *exponent, evcl_dtype dtype)
{
    if (!exponent->literal || exponent->number.kind == EVI_KIND_COMPLEX)
        return EVI_OP_POW;
    double value = exponent->number.real;
    return value == 2                     ? EVI_OP_SQUARE
           : !evi_dtype_is_inexact(dtype) ? EVI_OP_POW
           : value == 0.5                 ? EVI_OP_SQRT
           : value == -1                  ? EVI_OP_RECIPROCAL
                                          : EVI_OP_POW;
}

/* Integers compare exactly, so one that only the device or a replay knows must not take the other's dtype. */
static evi_value *at_full_width(evi_machine *m, evi_value *value, const evi_value *other)
{
    if (value->kind != EVI_VALUE_ARRAY || !evi_is_weak_integer(&value->view) ||
        !evi_dtype_is_integer(other->view.dtype))
        return value;
    evi_value *typed = evi_graph_copy(&m->graph, value, sizeof *value);
    if (typed)
        typed->view.flags &= ~(uint32_t)EVCL_ARRAY_WEAK;
    return typed;
}

evi_value *evi_apply(evi_machine *m, evi_op op, evi_value *const *given)
{
    if (evi_has_linear_map(op, given))
        return evi_sparse_operate(m, op, given);
    const evi_op_facts *facts = evi_op_describe(op);
    evi_value *operands[2] = {0};
    for (int i = 0; i < facts->arity; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): as many are given as it takes */
        if (!(operands[i] = evi_as_operand(m, given[i], "an operand")))
            return NULL;
    for (int i = 0; operands[0] && operands[1] && i < 2; i++) {
        if (facts->promotion == EVI_PROMOTE_TO_COMPARE)
            operands[i] = at_full_width(m, operands[i], operands[1 - i]);
        /* Such a number looks like a float, but must not make one of an integer. */
        else if (facts->result != EVI_RESULT_BOOL && op != EVI_OP_DIVIDE &&
                 evi_value_is_too_wide(operands[i]))
            evi_value_check_fits(&m->graph, operands[i], operands[1 - i]->view.dtype);
    }
    return evi_call_ok(m->call) ? evi_call_operation(m, evi_elementwise_operations[op], operands) : NULL;
}

static evi_value *apply_operator(evi_machine *m, evi_op op, evi_value *x, evi_value *y)
{
    if (op == EVI_OP_POW && x->kind == EVI_VALUE_ARRAY && y->kind == EVI_VALUE_NUMBER) {
        evcl_dtype dtype = evi_promote(EVI_PROMOTE_TO_NUMBER, (const evcl_array *const[]){&x->view, &y->view},
                                       2, m->call->context->default_float);
        op = simpler_power(y, dtype);
        x = op == EVI_OP_POW || x->view.dtype == dtype ? x : evi_converted(m, x, dtype);
    }
    return x ? evi_apply(m, op, (evi_value *const[]){x, y}) : NULL;
}

/* Arithmetic on numbers that only the device knows is still Python's, in which True + True is 2. */
static evi_value *operate_on_weak(evi_machine *m, evi_op op, evi_value *x, evi_value *y)
{
    bool keeps_bool = evi_op_describe(op)->result == EVI_RESULT_BOOL || op == EVI_OP_BITWISE_AND ||
                      op == EVI_OP_BITWISE_OR || op == EVI_OP_BITWISE_XOR;
    if (!keeps_bool && x->view.dtype == EVCL_BOOL && y->view.dtype == EVCL_BOOL &&
        !(x = evi_converted(m, x, EVCL_INT64)))
        return NULL;
    evi_value *result = apply_operator(m, op, x, y);
    if (result) {
        result->view.flags |= EVCL_ARRAY_WEAK;
        evi_derive(m, result, op, x, y);
    }
    return result;
}

static evi_value *operate_on_numbers(evi_machine *m, evi_op op, const evi_value *x, const evi_value *y)
{
    evi_number number;
    evi_value *result = evi_number_apply(op, &x->number, &y->number, &number, &m->call->error)
                            ? evi_value_number(&m->graph, number, x->literal && y->literal)
                            : NULL;
    if (result)
        result->taped = evi_tape_apply(m->tape, op, (const evi_tape_ref[]){x->taped, y->taped},
                                       (const evi_number *const[]){&x->number, &y->number}, &number);
    return result;
}

evi_value *evi_operate(evi_machine *m, int op, evi_value *const *operands)
{
    if (evi_has_linear_map(op, operands))
        return evi_sparse_operate(m, op, operands);
    if (op == EVI_MATMUL) {
        m->subject = "matmul";
        return evi_call_operation(m, &evi_operation_matmul,
                                  (evi_value *[EVI_MAX_PARAMETERS]){operands[0], operands[1]});
    }
    evi_value *x = operands[0], *y = operands[evi_op_describe((evi_op)op)->arity - 1];
    if (x->kind == EVI_VALUE_NUMBER && y->kind == EVI_VALUE_NUMBER)
        return operate_on_numbers(m, (evi_op)op, x, y);
    const bool is_data = (x->kind == EVI_VALUE_ARRAY || x->kind == EVI_VALUE_NUMBER) &&
                         (y->kind == EVI_VALUE_ARRAY || y->kind == EVI_VALUE_NUMBER);
    evi_value *result = is_data ? NULL : evi_operate_on_objects(m, (evi_op)op, x, y);
    if (result || !evi_call_ok(m->call))
        return result;
    m->subject = evi_op_describe((evi_op)op)->name;
    return x->view.flags & y->view.flags & EVCL_ARRAY_WEAK ? operate_on_weak(m, (evi_op)op, x, y)
                                                           : apply_operator(m, (evi_op)op, x, y);
}

evi_value *evi_operate_in_place(evi_machine *m, int op)
{
    evi_value *const *operands = m->stack.items + m->stack.count - 2;
    if (operands[0]->kind == EVI_VALUE_LIST && op == EVI_OP_ADD && operands[1]->kind != EVI_VALUE_ARRAY) {
        const evi_value *more = evi_items_of(m, operands[1], EVI_VALUE_LIST);
        const bool extended = more && evi_list_extend(m, operands[0], more->items, more->count);
        m->stack.count -= 2;
        return extended ? operands[0] : NULL;
    }
    evi_value *target = operands[0], *result = evi_operate(m, op, operands);
    m->stack.count -= 2;
    if (!result || target->kind != EVI_VALUE_ARRAY || target->immutable)
        return result;
    const evcl_shape shape = evi_array_shape(&result->view);
    const char *name = target->storage->name ? target->storage->name : "the target";
    return evi_call_check_output(m->call, name, &target->view, result->view.dtype, &shape) &&
                   evi_assign(m, target, result)
               ? target
               : NULL;
}
