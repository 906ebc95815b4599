/* Waiting for a number that only the device has, where the plan depends on it. */
#include "lang/functions.h"

#include "ops/transfer/transfer.h"

typedef struct fetch_params {
    size_t size;
    int64_t *bits;
} fetch_params;

static bool plan_fetch(evi_call *call, const evi_request *request)
{
    evi_operand number;
    return evi_call_input(call, "x", request->in[0], &number) &&
           evi_call_fetch_now(call, ((const fetch_params *)request->params)->bits, &number);
}

static const evi_operation fetch = {
    .names = "a wait", .plan = plan_fetch, .parameters = TAKES(ARGUMENT(ARRAY, "x"))};

bool evi_may_fetch(const evi_machine *m, const evi_value *value)
{
    /* A number that a rolled loop has moved to the device is better kept on the host; see machine.c. */
    const bool was_moved =
        m->rehearsing && m->moved_numbers && !m->keeps_numbers && (value->view.flags & EVCL_ARRAY_WEAK);
    return value->kind == EVI_VALUE_ARRAY && !value->view.ndim && !evi_is_scalar(&value->view) &&
           m->params.allow_wait && !was_moved && !m->paths.count && !m->probes;
}

bool evi_fetch(evi_machine *m, const evi_value *value, evcl_array *scalar)
{
    int64_t *bits = evi_graph_allocate(&m->graph, 2 * sizeof *bits);
    const evi_operand operand = evi_value_operand(value);
    const evcl_array x = evi_nested_array(&operand), one = evcl_int(1);
    const fetch_params params = {sizeof params, bits};
    m->graph.lengths_decide_form = true;
    if (!bits || !evi_perform(m->call, &(evi_request){.operation = &fetch, .in = {&x}, .params = &params}))
        return false;
    *scalar = m->rehearsing ? evi_scalar_cast(&one, x.dtype) : evcl_scalar(x.dtype, bits);
    if (!(x.flags & EVCL_ARRAY_WEAK))
        return true;
    const evi_number number = evi_number_from_scalar(scalar);
    *scalar = evi_number_to_scalar(&number);
    return true;
}
