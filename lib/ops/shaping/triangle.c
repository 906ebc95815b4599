/* The lower and the upper triangle of matrices. */
#include "ops/shaping/triangle.h"

#include "ops/indexing/operands.h"
#include "ops/operation.h"
#include "ops/shaping/shaping.h"

const evi_term *evi_against_diagonal(evi_graph *graph, evi_op comparison, const evcl_shape *shape,
                                     int64_t diagonal)
{
    const evcl_shape sides = EVCL_SHAPE(shape->dims[shape->ndim - 2], shape->dims[shape->ndim - 1]);
    const evcl_dtype dtype = sides.dims[0] <= INT32_MAX - sides.dims[1] ? EVCL_INT32 : EVCL_INT64;
    const evi_walk columns = {.strides = {0, 1}},
                   crossings = {EVI_MAX(-sides.dims[0], EVI_MIN(diagonal, sides.dims[1])), {1, 0}};
    return evi_term_of(graph, comparison, evi_term_positions(graph, &sides, &columns, dtype),
                       evi_term_positions(graph, &sides, &crossings, dtype));
}

/* The variant is the comparison that the elements inside pass. */
static bool plan_triangle(evi_call *call, const evi_request *request)
{
    const evcl_array *x = request->in[0];
    const evcl_tril_params *params = request->params;
    evi_operand source, output;
    if (!evi_call_input(call, "x", x, &source))
        return false;
    if (x->ndim == 0)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "x has no axes, and so no diagonal");
    const evcl_shape shape = x->ndim == 1 ? EVCL_SHAPE(x->shape[0], x->shape[0]) : evi_array_shape(x);
    const evcl_dtype dtype = evi_own_dtype(call, x);
    if (!evi_call_output(call, dtype, &shape, &output) || evi_array_size(&output.view) == 0)
        return evi_call_ok(call);
    evi_graph *graph = call->graph;
    const evi_term *const choice[] = {
        evi_against_diagonal(graph, (evi_op)request->operation->variant, &shape, params->diagonal),
        evi_graph_read(graph, &source, dtype), evi_term_integer(graph, 0, dtype)};
    return evi_graph_store(graph, &output, evi_term_map(graph, EVI_OP_WHERE, choice));
}

#define PARAMS evcl_tril_params
static const evi_parameter parameters[] = {ARGUMENT(ARRAY, "x|m"), FIELD(INTEGER, "?k", diagonal), {0}};

EVI_OPERATION(tril, "tril", plan_triangle, EVI_OP_LESS_EQUAL, parameters, .example = "tril(m)",
              .lowers = true);
EVI_OPERATION(triu, "triu", plan_triangle, EVI_OP_GREATER_EQUAL, parameters, .example = "triu(m, 1)",
              .lowers = true);
