/* Elementwise functions and Python's operators, by the same rules of promotion as the builtins. */
#include "lang/functions.h"

#include "ir/promote.h"

/* The dtype that each operand is converted to. */
static bool resolve(evi_call *call, evi_op op, const evcl_array *const *views, evcl_dtype *dtypes)
{
    if (op != EVI_OP_WHERE)
        return evi_resolve_op(op, views, call->context->default_float, dtypes, &call->error);
    dtypes[0] = EVCL_BOOL;
    dtypes[1] = dtypes[2] = evi_promote(EVI_PROMOTE_COMMON, views + 1, 2, call->context->default_float);
    return true;
}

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

evi_value *evi_at_full_width(evi_machine *m, evi_value *value)
{
    return evi_value_is_unknown_integer(value) ? evi_value_result(&m->terms, evi_value_term(&m->terms, value))
                                               : value;
}

static evi_value *apply(evi_machine *m, evi_op op, evi_value *const *given, bool is_operator)
{
    evi_call *call = m->call;
    int arity = evi_op_describe(op)->arity;
    evi_value *operands[3] = {0};
    const evcl_array *views[3] = {0};
    evcl_dtype dtypes[3] = {0};
    evi_term *arguments[3] = {0};
    evcl_shape shape = EVCL_SHAPE_0D;
    for (int i = 0; i < arity; i++) {
        if (!(operands[i] = evi_as_operand(m, given[i], "an operand")) ||
            !evi_broadcast_with(&shape, &operands[i]->view, &call->error))
            return NULL;
        views[i] = &operands[i]->view;
    }
    /* Integers compare exactly, whether or not one fits the other's dtype. */
    for (int i = 0; arity == 2 && evi_op_describe(op)->promotion == EVI_PROMOTE_TO_COMPARE && i < arity;
         i++) {
        if (evi_dtype_is_integer(views[1 - i]->dtype) && !(operands[i] = evi_at_full_width(m, operands[i])))
            return NULL;
        views[i] = &operands[i]->view;
    }
    /* Such a number looks like a float, but must not make one of an integer. */
    for (int i = 0;
         arity == 2 && evi_op_describe(op)->result != EVI_RESULT_BOOL && op != EVI_OP_DIVIDE && i < arity;
         i++)
        if (evi_value_is_too_wide(operands[i]) &&
            !evi_value_term_as(&m->terms, operands[i], views[1 - i]->dtype))
            return NULL;
    if (!resolve(call, op, views, dtypes))
        return NULL;
    op = is_operator && op == EVI_OP_POW && arity == 2 ? simpler_power(operands[1], dtypes[0]) : op;
    for (int i = 0; i < arity; i++)
        arguments[i] = evi_value_term_as(&m->terms, operands[i], dtypes[i]);
    return evi_value_result(&m->terms, evi_term_map(&m->terms, op, arguments, &shape));
}

evi_value *evi_apply(evi_machine *m, evi_op op, evi_value *const *operands)
{
    return apply(m, op, operands, false);
}

/* Arithmetic on numbers that only the device knows is still Python's, in which True + True is 2. */
static evi_value *operate_on_weak(evi_machine *m, evi_op op, evi_value *x, evi_value *y)
{
    bool keeps_bool = evi_op_describe(op)->result == EVI_RESULT_BOOL || op == EVI_OP_BITWISE_AND ||
                      op == EVI_OP_BITWISE_OR || op == EVI_OP_BITWISE_XOR;
    if (!keeps_bool && x->view.dtype == EVCL_BOOL && y->view.dtype == EVCL_BOOL &&
        !(x = evi_converted(m, x, EVCL_INT64)))
        return NULL;
    evi_value *result = apply(m, op, (evi_value *const[3]){x, y}, true);
    if (result)
        result->view.flags |= EVCL_ARRAY_WEAK;
    return result;
}

static evi_value *operate_on_numbers(evi_machine *m, evi_op op, const evi_value *x, const evi_value *y)
{
    evi_number number;
    evi_value *result = evi_number_apply(op, &x->number, &y->number, &number, &m->call->error)
                            ? evi_value_number(&m->terms, number, x->literal && y->literal)
                            : NULL;
    if (result)
        result->taped = evi_tape_apply(m->tape, op, (const evi_tape_ref[]){x->taped, y->taped},
                                       (const evi_number *const[]){&x->number, &y->number}, &number);
    return result;
}

evi_value *evi_operate(evi_machine *m, int op, evi_value *const *operands)
{
    if (op == EVI_MATMUL)
        return evi_matmul(m, operands[0], operands[1]);
    evi_value *x = operands[0], *y = operands[evi_op_describe((evi_op)op)->arity - 1];
    if (x->kind == EVI_VALUE_NUMBER && y->kind == EVI_VALUE_NUMBER)
        return operate_on_numbers(m, (evi_op)op, x, y);
    /* Python would join or repeat a list, which is never what an expression means. */
    if (x->kind != EVI_VALUE_ARRAY && y->kind != EVI_VALUE_ARRAY &&
        (evi_value_is_sequence(x) || evi_value_is_sequence(y)))
        return evi_refuse(m, EVCL_ERROR_ARGUMENT,
                          "operators do not apply to tuples and lists; use asarray()");
    m->subject = evi_op_describe((evi_op)op)->name;
    return x->view.flags & y->view.flags & EVCL_ARRAY_WEAK ? operate_on_weak(m, (evi_op)op, x, y)
                                                           : apply(m, (evi_op)op, operands, true);
}

evi_value *evi_operate_in_place(evi_machine *m, int op)
{
    evi_value *const *operands = m->stack.items + m->stack.count - 2;
    evi_value *target = operands[0], *result = evi_operate(m, op, operands);
    m->stack.count -= 2;
    if (!result || target->kind != EVI_VALUE_ARRAY || target->immutable)
        return result;
    const evcl_shape shape = evi_array_shape(&result->view);
    const char *name = target->storage->name ? target->storage->name : "the target";
    return evi_call_check_output(m->call, name, &target->view, result->view.dtype, &shape) &&
                   evi_assign(m, target, evi_value_term_as(&m->terms, result, target->view.dtype))
               ? target
               : NULL;
}
