#include "ops/elementwise/elementwise.h"

#include "base/scalar.h"
#include "ir/promote.h"
#include "operations.h"

#include <math.h>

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

static bool store_map(evi_call *call, const evi_operand *output, evi_op op, const evi_operand *inputs,
                      const evcl_dtype *dtypes, int count)
{
    const evi_term *arguments[3] = {0};
    for (int i = 0; i < count; i++)
        arguments[i] = evi_graph_read(call->graph, &inputs[i], dtypes[i]);
    return evi_graph_store(call->graph, output, evi_term_map(call->graph, op, arguments));
}

static bool plan_builtin(evi_call *call, const evi_request *request)
{
    evi_op op = (evi_op)request->operation->variant;
    const int count = request->in[1] ? 2 : 1;
    evi_operand inputs[2], output;
    evcl_dtype dtypes[2];
    evcl_shape shape;
    return take_inputs(call, (const char *const[]){"x", "y"}, request->in, count, inputs, &shape) &&
           evi_resolve_op(op, request->in, call->context->default_float, dtypes, &call->error) &&
           evi_call_output(call, evi_op_result(op, dtypes[0]), &shape, &output) &&
           store_map(call, &output, op, inputs, dtypes, count);
}

static const evi_parameter takes_1[] = {ARGUMENT(DATA, "x"), {0}};
static const evi_parameter takes_2[] = {ARGUMENT(DATA, "x1"), ARGUMENT(DATA, "x2"), {0}};

/* Integers suit them all. */
#define EXAMPLE_1 "(n)"
#define EXAMPLE_2 "(n, n)"
#define DESCRIBE(upper, name, arity, promotion, kinds, result, other_names)             \
    EVI_OPERATION(name, #name other_names, plan_builtin, EVI_OP_##upper, takes_##arity, \
                  .example = #name EXAMPLE_##arity, .lowers = true, .keeps_plans = true);
EVI_ELEMENTWISE_OPS(DESCRIBE)

#define LIST(upper, name, ...) [EVI_OP_##upper] = &evi_operation_##name,
const evi_operation *const evi_elementwise_operations[] = {EVI_ELEMENTWISE_OPS(LIST)};

bool evi_is_elementwise(const evi_operation *operation)
{
    return operation->plan == plan_builtin;
}

/* The dtype that the arrays promote to, which must hold any integer scalars among them. */
static bool common_dtype(evi_call *call, const evcl_array *const *arrays, int count, evcl_dtype *dtype)
{
    *dtype = evi_promote(EVI_PROMOTE_COMMON, arrays, count, call->context->default_float);
    for (int i = 0; i < count; i++)
        if (!evi_check_scalar_fits(arrays[i], *dtype, &call->error))
            return false;
    return true;
}

static bool plan_where(evi_call *call, const evi_request *request)
{
    evi_operand inputs[3], output;
    evcl_dtype dtype;
    evcl_shape shape;
    return take_inputs(call, (const char *const[]){"condition", "x", "y"}, request->in, 3, inputs, &shape) &&
           common_dtype(call, request->in + 1, 2, &dtype) && evi_call_output(call, dtype, &shape, &output) &&
           store_map(call, &output, EVI_OP_WHERE, inputs, (const evcl_dtype[]){EVCL_BOOL, dtype, dtype}, 3);
}

EVI_OPERATION(where, "where", plan_where, 0,
              TAKES(ARGUMENT(DATA, "condition"), ARGUMENT(DATA, "x1"), ARGUMENT(DATA, "x2")),
              .example = "where(mask, v, 0)", .lowers = true, .keeps_plans = true, .gives_arrays = true);

static bool plan_clip(evi_call *call, const evi_request *request)
{
    const evcl_array *x = request->in[0], *arrays[3] = {x};
    const char *names[3] = {"x"};
    evi_op ops[3];
    int count = 1;
    for (int upper = 0; upper <= 1; upper++) {
        const evcl_array *bound = arrays[count] = request->in[1 + upper];
        names[count] = upper ? "high" : "low";
        ops[count] = upper ? EVI_OP_MINIMUM : EVI_OP_MAXIMUM;
        count += (bound->flags & (EVCL_ARRAY_NONE | EVCL_ARRAY_FAILED)) != EVCL_ARRAY_NONE &&
                 !evi_clip_ignores(bound, x, upper);
    }
    evi_operand inputs[3], output;
    evcl_dtype dtype;
    evcl_shape shape;
    if (!take_inputs(call, names, arrays, count, inputs, &shape) ||
        !common_dtype(call, arrays, count, &dtype) || !evi_call_output(call, dtype, &shape, &output))
        return false;

    /* A bound that only the device knows may lie beyond a narrow dtype. It has no effect then. */
    evcl_dtype working = dtype;
    for (int i = 1; i < count && evi_dtype_is_integer(dtype) && evi_dtype_size(dtype) < 8; i++)
        working = evi_is_weak_integer(arrays[i]) && !evi_is_scalar(arrays[i]) ? EVCL_INT64 : working;
    evi_graph *graph = call->graph;
    const evi_term *value = evi_graph_read(graph, &inputs[0], working);
    for (int i = 1; i < count; i++)
        value = evi_term_map(graph, ops[i],
                             (const evi_term *[]){value, evi_graph_read(graph, &inputs[i], working)});
    return evi_graph_store(graph, &output, evi_term_cast(graph, value, dtype));
}

EVI_OPERATION(clip, "clip|.clip", plan_clip, 0,
              TAKES(ARGUMENT(TYPED, "x"), ARGUMENT(LOW, "?min|a_min"), ARGUMENT(HIGH, "max|a_max")),
              .example = "clip(x, 0, 5)", .lowers = true);

/* As NumPy does it: scale by a power of ten, round, and scale back. */
static bool plan_around(evi_call *call, const evi_request *request)
{
    const evcl_array *x = request->in[0];
    int64_t decimals = request->integers[0];
    if (!decimals || (decimals > 0 && !evi_dtype_is_inexact(x->dtype)))
        return evi_give(call, request->out[0], evi_do(call, round, .in = {x}));
    const evi_operation *const scalings[] = {&evi_operation_divide, &evi_operation_multiply};
    const evcl_array scale = evcl_float(pow(10, fabs((double)decimals)));
    const evcl_array scaled = evi_result_of(call, scalings[decimals > 0], (evi_request){.in = {x, &scale}});
    const evcl_array whole = evi_do(call, round, .in = {&scaled});
    const evcl_array result =
        evi_result_of(call, scalings[decimals < 0], (evi_request){.in = {&whole, &scale}});
    return evi_give(call, request->out[0], evi_do(call, astype, .in = {&result}, .dtype = x->dtype));
}

/* It comes first in the list, and so hides the plain one from programs. */
EVI_OPERATION(around, "round|around|.round", plan_around, 0,
              TAKES(ARGUMENT(TYPED, "x|a"), ARGUMENT(INTEGER, "?decimals")), "round(x, 2)", .lowers = true);
