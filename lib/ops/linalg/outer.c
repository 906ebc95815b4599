#include "operations.h"

#include <evcl/linalg.h>
#include <evcl/view.h>

/* A scalar stays one, so that a replay can swap it. */
static const evi_term *read_along(evi_call *call, const evcl_array *vector, int axis, evcl_dtype dtype)
{
    const evcl_array line = evcl_expand_dims(evi_as_row(call, vector), 1 - axis);
    const evi_operand operand = evi_nested_operand(&line);
    return evi_call_ok(call) ? evi_graph_read(call->graph, &operand, dtype) : NULL;
}

static bool plan_outer(evi_call *call, const evi_request *request)
{
    const evcl_array x = evi_input(call, "x", request->in[0]), y = evi_input(call, "y", request->in[1]);
    evi_reducer product = {.kind = EVI_REDUCE_DOT}; /* whose rules for dtypes hold here too */
    evi_operand out;
    if (!evi_call_ok(call) ||
        !evi_reducer_resolve(&product, call, &x, &y, ((const evcl_outer_params *)request->params)->dtype,
                             0) ||
        !evi_call_output(call, product.result, &EVCL_SHAPE(evi_array_size(&x), evi_array_size(&y)), &out))
        return false;
    const evi_term *factors[2] = {read_along(call, &x, 0, product.result)};
    factors[1] = read_along(call, &y, 1, product.result);
    return evi_graph_store(call->graph, &out, evi_term_map(call->graph, EVI_OP_MULTIPLY, factors));
}

EVI_OPERATION(outer, "outer|linalg.outer", plan_outer, 0,
              TAKES(ARGUMENT(TYPED, "x1|a"), ARGUMENT(TYPED, "x2|b")), "outer(v, first)", .lowers = true);
