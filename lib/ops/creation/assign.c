/* Copying, filling and converting whole arrays. */
#include "ir/promote.h"
#include "launch/copy.h"
#include "ops/operation.h"
#include "ops/transfer/copy_across.h"

#include <evcl/creation.h>

/* The variant is whether it fills. */
static bool plan_assignment(evi_call *call, const evi_request *request)
{
    const char *argument = request->operation->variant ? "value" : "x";
    const evcl_array *value = request->in[0], *out = evi_call_existing_output(call);
    evi_operand source;
    call->may_narrow = true;
    if (!evi_call_input(call, argument, value, &source))
        return false;

    /* A weak scalar takes the output's dtype if it is of that kind or a lower one, as in numpy.copyto. */
    const evcl_array *operands[] = {value, out};
    bool adapts = out && (value->flags & EVCL_ARRAY_WEAK);
    evcl_dtype dtype =
        evi_promote(EVI_PROMOTE_COMMON, operands, adapts ? 2 : 1, call->context->default_float);
    const evcl_shape shape = evi_array_shape(out ? out : value);
    return evi_produce(call, dtype, &shape, argument, &source);
}

static bool plan_astype(evi_call *call, const evi_request *request)
{
    evi_operand source;
    call->may_narrow = true;
    if (!evi_call_input(call, "x", request->in[0], &source))
        return false;
    const evcl_shape shape = evi_array_shape(&source.view);
    return evi_produce(call, evi_creation_dtype(call, request->dtype, &source.view), &shape, "x", &source);
}

EVI_OPERATION(copy, "copy|.copy", plan_assignment, false, TAKES(ARGUMENT(TYPED, "x|a")), "copy(x)",
              .lowers = true, .gives_arrays = true);
EVI_OPERATION(fill, "evcl.fill|.fill", plan_assignment, true,
              TAKES(ARGUMENT(TARGET, "x"), ARGUMENT(VALUES, "value")), "evcl.fill(x, 7)", .lowers = true);
EVI_OPERATION(astype, "astype", plan_astype, 0, TAKES(ARGUMENT(TYPED, "x"), ARGUMENT(DTYPE, "dtype")),
              "astype(x, int32)", .lowers = true, .gives_arrays = true);

/* These C functions are written out, since their source may be of another context. */
static evcl_event assign(const char *name, evcl_queue *q, const evi_request *request,
                         const evcl_wait_list *wait_for)
{
    evi_call call;
    bool fills = request->operation == &evi_operation_fill,
         converts = request->operation == &evi_operation_astype;
    if (evi_call_begin(&call, name, q, request->out[0], wait_for) && fills &&
        !evi_call_existing_output(&call))
        evi_error_set(&call.error, EVCL_ERROR_ARGUMENT,
                      "out is a zeroed array, which has no shape to fill; use evcl_full");
    if (!evi_is_of_another_context(&call, request->in[0]))
        return evi_call_end_performing(&call, request);
    const evcl_array *out = evi_call_existing_output(&call);
    const evcl_shape shape = out ? evi_array_shape(out) : EVCL_SHAPE_0D;
    call.may_narrow = true;
    return evi_call_end_with_copy_across(
        &call, converts && !request->dtype && out ? out->dtype : request->dtype,
        out && !converts ? &shape : NULL, fills ? "value" : "x", request->in[0], wait_for);
}

evcl_event evcl_copy(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for)
{
    return assign(__func__, q, &(evi_request){&evi_operation_copy, {out}, .in = {&x}}, wait_for);
}

evcl_event evcl_fill(evcl_queue *q, evcl_array *out, evcl_array value, const evcl_wait_list *wait_for)
{
    return assign(__func__, q, &(evi_request){&evi_operation_fill, {out}, .in = {&value}}, wait_for);
}

evcl_event evcl_astype(evcl_queue *q, evcl_array *out, evcl_array x, evcl_dtype dtype,
                       const evcl_wait_list *wait_for)
{
    return assign(__func__, q, &(evi_request){&evi_operation_astype, {out}, {&x}, .dtype = dtype}, wait_for);
}
