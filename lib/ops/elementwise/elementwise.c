#include <evcl/elementwise.h>

#include "base/scalar.h"
#include "ir/promote.h"
#include "launch/formula.h"
#include "runtime/submit/recent_calls.h"

/* Checks the inputs and finds the shape that they broadcast to. */
static bool take_inputs(evi_call *call, const char *const *names, const evcl_array *const *arrays, int count,
                        evi_operand *operands, evcl_shape *shape)
{
    *shape = EVCL_SHAPE_0D;
    for (int i = 0; i < count; i++)
        if (!evi_call_input(call, names[i], arrays[i], &operands[i]) ||
            !evi_broadcast_with(shape, arrays[i], &call->error))
            return false;
    return true;
}

static bool plan_builtin(evi_call *call, evi_op op, const evcl_array *const *arrays, bool binary)
{
    evi_operand inputs[2], output;
    evcl_dtype dtypes[2];
    evcl_shape shape;
    if (!take_inputs(call, (const char *const[]){"x", "y"}, arrays, 1 + binary, inputs, &shape) ||
        !evi_resolve_op(op, arrays, call->context->default_float, dtypes, &call->error) ||
        !evi_call_output(call, evi_op_result(op, dtypes[0]), &shape, &output))
        return false;
    evi_formula *formula = evi_formula_begin(call, &shape, inputs, dtypes, 1 + binary, &output);
    if (formula)
        formula->ops[formula->op_count++] = op;
    evi_task task;
    evi_body *body = evi_task_begin(&task, call, &shape, 0);
    evi_ref first = evi_task_read(&task, &inputs[0], dtypes[0]);
    evi_ref result = binary ? evi_body_binary(body, op, first, evi_task_read(&task, &inputs[1], dtypes[1]))
                            : evi_body_unary(body, op, first);
    evi_task_write(&task, &output, result);
    return evi_task_launch(&task);
}

static evcl_event builtin(const char *name, evi_op op, evcl_queue *q, evcl_array *out, const evcl_array *x,
                          const evcl_array *y, const evcl_wait_list *wait_for)
{
    const evcl_array *const arrays[] = {x, y};
    evi_call_signature signature;
    evi_call call;
    if (evi_call_begin(&call, name, q, out, wait_for) &&
        !evi_recent_calls_load(&call, &signature, op, arrays, y ? 2 : 1) &&
        plan_builtin(&call, op, arrays, y != NULL))
        evi_recent_calls_note(&call, &signature);
    return evi_call_end(&call);
}

#define DEFINE_1(function, op)                                                                        \
    evcl_event function(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for) \
    {                                                                                                 \
        return builtin(__func__, op, q, out, &x, NULL, wait_for);                                     \
    }
#define DEFINE_2(function, op)                                                      \
    evcl_event function(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y, \
                        const evcl_wait_list *wait_for)                             \
    {                                                                               \
        return builtin(__func__, op, q, out, &x, &y, wait_for);                     \
    }
#define DEFINE(upper, name, arity, ...) DEFINE_##arity(evcl_##name, EVI_OP_##upper)

EVI_ELEMENTWISE_OPS(DEFINE)

/* The dtype that the arrays promote to, which must hold any integer scalars among them. */
static bool common_dtype(evi_call *call, const evcl_array *const *arrays, int count, evcl_dtype *dtype)
{
    *dtype = evi_promote(EVI_PROMOTE_COMMON, arrays, count, call->context->default_float);
    for (int i = 0; i < count; i++)
        if (!evi_check_scalar_fits(arrays[i], *dtype, &call->error))
            return false;
    return true;
}

evcl_event evcl_where(evcl_queue *q, evcl_array *out, evcl_array condition, evcl_array x, evcl_array y,
                      const evcl_wait_list *wait_for)
{
    const evcl_array *const arrays[] = {&condition, &x, &y};
    evi_operand inputs[3], output;
    evcl_dtype dtype;
    evcl_shape shape;
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for) &&
        take_inputs(&call, (const char *const[]){"condition", "x", "y"}, arrays, 3, inputs, &shape) &&
        common_dtype(&call, arrays + 1, 2, &dtype) && evi_call_output(&call, dtype, &shape, &output)) {
        const evcl_dtype dtypes[] = {EVCL_BOOL, dtype, dtype};
        evi_formula *formula = evi_formula_begin(&call, &shape, inputs, dtypes, 3, &output);
        if (formula)
            formula->ops[formula->op_count++] = EVI_OP_WHERE;
        evi_task task;
        evi_body *body = evi_task_begin(&task, &call, &shape, 0);
        evi_ref values[3];
        for (int i = 0; i < 3; i++)
            values[i] = evi_task_read(&task, &inputs[i], dtypes[i]);
        evi_task_write(&task, &output, evi_body_where(body, values[0], values[1], values[2]));
        evi_task_launch(&task);
    }
    return evi_call_end(&call);
}

static bool is_omitted(const evcl_array *bound, const evcl_array *x, int side)
{
    return (bound->flags & (EVCL_ARRAY_NONE | EVCL_ARRAY_FAILED)) == EVCL_ARRAY_NONE ||
           evi_clip_ignores(bound, x, side > 0);
}

evcl_event evcl_clip(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array low, evcl_array high,
                     const evcl_wait_list *wait_for)
{
    const evcl_array *arrays[3] = {&x};
    const char *names[3] = {"x"};
    int count = 1;
    for (int side = -1; side <= 1; side += 2)
        if (!is_omitted(side < 0 ? &low : &high, &x, side)) {
            arrays[count] = side < 0 ? &low : &high;
            names[count++] = side < 0 ? "low" : "high";
        }
    evi_operand inputs[3], output;
    evcl_dtype dtype;
    evcl_shape shape;
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for) &&
        take_inputs(&call, names, arrays, count, inputs, &shape) &&
        common_dtype(&call, arrays, count, &dtype) && evi_call_output(&call, dtype, &shape, &output)) {
        evi_formula *formula = evi_formula_begin(&call, &shape, inputs,
                                                 (const evcl_dtype[]){dtype, dtype, dtype}, count, &output);
        for (int i = 1; formula && i < count; i++)
            formula->ops[formula->op_count++] = arrays[i] == &low ? EVI_OP_MAXIMUM : EVI_OP_MINIMUM;
        evi_task task;
        evi_body *body = evi_task_begin(&task, &call, &shape, 0);
        /* A bound that only the device knows may lie beyond a narrow dtype. It has no effect then. */
        evcl_dtype working = dtype;
        for (int i = 1; i < count && evi_dtype_is_integer(dtype) && evi_dtype_size(dtype) < 8; i++)
            working = evi_is_weak_integer(arrays[i]) && !evi_is_scalar(arrays[i]) ? EVCL_INT64 : working;
        evi_ref value = evi_task_read(&task, &inputs[0], working);
        for (int i = 1; i < count; i++)
            value = evi_body_binary(body, arrays[i] == &low ? EVI_OP_MAXIMUM : EVI_OP_MINIMUM, value,
                                    evi_task_read(&task, &inputs[i], working));
        evi_task_write(&task, &output, evi_body_cast(body, value, dtype));
        evi_task_launch(&task);
    }
    return evi_call_end(&call);
}
