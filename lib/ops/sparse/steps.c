#include "ops/sparse/steps.h"

#include "base/scalar.h"
#include "operations.h"
#include "ops/transfer/transfer.h"

const evi_parameter evi_any_operands[] = {ARGUMENT(ARRAY, "x"), {0}};

const evi_term *evi_term_reading(evi_call *call, evcl_array x)
{
    const evi_operand operand = evi_nested_operand(&x);
    return evi_call_ok(call) ? evi_term_load(call->graph, &operand) : NULL;
}

const evi_term *evi_term_pointing(evi_call *call, evcl_array x)
{
    const evi_operand operand = evi_nested_operand(&x);
    return evi_call_ok(call) ? evi_term_pointer(call->graph, &operand) : NULL;
}

evcl_array evi_stored(evi_call *call, const evi_term *term, evcl_shape shape)
{
    evi_operand memory;
    return term && evi_call_temporary(call, term->dtype, &shape, &memory) &&
                   evi_graph_store(call->graph, &memory, term)
               ? evi_nested_array(&memory)
               : (evcl_array){0};
}

evcl_array evi_filled(evi_call *call, evcl_shape shape, evcl_array value, evcl_dtype dtype)
{
    return evi_stored(call, evi_term_cast(call->graph, evi_term_reading(call, value), dtype), shape);
}

evcl_array evi_packed(evi_call *call, evcl_array x, evcl_dtype dtype)
{
    return evcl_is_contiguous(x) && x.dtype == dtype && !(x.flags & (EVCL_ARRAY_SCALAR | EVCL_ARRAY_WEAK))
               ? x
               : evi_filled(call, evi_array_shape(&x), x, dtype);
}

bool evi_set(evi_call *call, evcl_array target, evcl_array value)
{
    const evi_operand memory = evi_nested_operand(&target);
    return evi_graph_store(call->graph, &memory, evi_term_reading(call, value));
}

evcl_array evi_counting(evi_call *call, int64_t length)
{
    const evcl_shape shape = EVCL_SHAPE(length);
    return evi_stored(call, evi_term_positions(call->graph, &shape, &(evi_walk){.strides = {1}}, EVCL_INT64),
                      shape);
}

evcl_array evi_picked(evi_call *call, evcl_array vector, evcl_array positions)
{
    const evcl_array packed = evi_packed(call, vector, vector.dtype);
    const evi_operand source = evi_nested_operand(&packed);
    const evi_term *offsets = evi_term_cast(call->graph, evi_term_reading(call, positions), EVCL_INT64);
    return evi_stored(call, offsets ? evi_term_gather(call->graph, &source, offsets) : NULL,
                      evi_array_shape(&positions));
}

evcl_array evi_places_in(evi_call *call, evcl_array sorted, evcl_array values, bool right)
{
    static const evi_function search = {
        .name = "search", .file = "item/search.cl", .dtypes = 1 << EVCL_BOOL, .takes_vectors = true};
    evi_graph *graph = call->graph;
    if (!sorted.shape[0])
        return evi_filled(call, evi_array_shape(&values), evcl_int(0), EVCL_INT64);
    const evi_term *arguments[] = {
        evi_term_integer(graph, sorted.shape[0], EVCL_INT64),
        evi_term_cast(graph, evi_term_reading(call, values), sorted.dtype), evi_term_pointing(call, sorted),
        evi_term_integer(graph, sorted.strides[0], EVCL_INT64), evi_term_integer(graph, right, EVCL_INT64)};
    return evi_stored(call, evi_term_call(graph, &search, sorted.dtype, arguments, EVI_COUNT(arguments)),
                      evi_array_shape(&values));
}

/* The result has no elements, and the length in its shape. */
static bool plan_wait(evi_call *call, const evi_request *request)
{
    const evi_operand source = evi_nested_operand(request->in[0]);
    evi_operand result;
    int64_t length;
    return evi_call_fetch_now(call, &length, &source) &&
           evi_call_output(call, EVCL_BOOL, &EVCL_SHAPE(EVI_MAX(length, 0), 0), &result);
}

int64_t evi_awaited(evi_call *call, evcl_array length)
{
    static const evi_operation wait = {"length", plan_wait, .parameters = evi_any_operands};
    const evcl_array wide = evi_packed(call, length, EVCL_INT64);
    return evi_result_of(call, &wait, (evi_request){.in = {&wide}}).shape[0];
}

evcl_array evi_concatenated(evi_call *call, const evcl_array *vectors, size_t count)
{
    return evi_do(call, concat, .list = &(evcl_arguments){count, vectors});
}
