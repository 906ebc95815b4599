/* Copying, filling and converting whole arrays. */
#include <evcl/creation.h>

#include "ir/promote.h"
#include "launch/copy.h"
#include "ops/transfer/copy_across.h"

static void assign(evi_call *call, const char *argument, const evcl_array *value)
{
    evi_operand source;
    const evcl_array *out = evi_call_existing_output(call);
    if (!evi_call_input(call, argument, value, &source))
        return;
    /* A weak scalar takes the output's dtype if it is of that kind or a lower one, as in numpy.copyto. */
    const evcl_array *operands[] = {value, out};
    bool adapts = out && (value->flags & EVCL_ARRAY_WEAK);
    evcl_dtype dtype =
        evi_promote(EVI_PROMOTE_COMMON, operands, adapts ? 2 : 1, call->context->default_float);
    const evcl_shape shape = evi_array_shape(out ? out : value);
    evi_produce(call, dtype, &shape, argument, &source);
}

static evcl_event end_assigning(evi_call *call, const char *argument, const evcl_array *value,
                                const evcl_wait_list *wait_for)
{
    call->may_narrow = true;
    if (evi_is_of_another_context(call, value)) {
        const evcl_array *out = evi_call_existing_output(call);
        const evcl_shape shape = out ? evi_array_shape(out) : EVCL_SHAPE_0D;
        return evi_call_end_with_copy_across(call, EVCL_DTYPE_DEFAULT, out ? &shape : NULL, argument, value,
                                             wait_for);
    }
    if (evi_call_ok(call))
        assign(call, argument, value);
    return evi_call_end(call);
}

evcl_event evcl_copy(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for)
{
    evi_call call;
    evi_call_begin(&call, __func__, q, out, wait_for);
    return end_assigning(&call, "x", &x, wait_for);
}

evcl_event evcl_fill(evcl_queue *q, evcl_array *out, evcl_array value, const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for) && !evi_call_existing_output(&call))
        evi_error_set(&call.error, EVCL_ERROR_ARGUMENT,
                      "out is a zeroed array, which has no shape to fill; use evcl_full");
    return end_assigning(&call, "value", &value, wait_for);
}

evcl_event evcl_astype(evcl_queue *q, evcl_array *out, evcl_array x, evcl_dtype dtype,
                       const evcl_wait_list *wait_for)
{
    evi_call call;
    evi_operand source;
    evi_call_begin(&call, __func__, q, out, wait_for);
    call.may_narrow = true;
    if (evi_is_of_another_context(&call, &x)) {
        const evcl_array *existing = evi_call_existing_output(&call);
        return evi_call_end_with_copy_across(&call, !dtype && existing ? existing->dtype : dtype, NULL, "x",
                                             &x, wait_for);
    }
    if (evi_call_ok(&call) && evi_call_input(&call, "x", &x, &source)) {
        const evcl_shape shape = evi_array_shape(&x);
        evi_produce(&call, evi_creation_dtype(&call, dtype, &x), &shape, "x", &source);
    }
    return evi_call_end(&call);
}
