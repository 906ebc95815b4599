#include "ops/indexing/lengths.h"

#include "launch/copy.h"
#include "ops/indexing/operands.h"
#include "ops/transfer/transfer.h"

#include <inttypes.h>

bool evi_fetch_unless_negative(evi_call *call, const evi_operand *length, const evi_operand *integers,
                               int64_t *fetched)
{
    evi_operand least, both;
    int64_t values[2];
    if (!evi_fold_all(call, integers, EVCL_INT64, EVI_OP_MINIMUM, &least) ||
        !evi_call_temporary(call, EVCL_INT64, &EVCL_SHAPE(2), &both))
        return false;
    const evi_operand first = evi_part_of(&both, 0, 0, 1), second = evi_part_of(&both, 0, 1, 1);
    if (!evi_copy(call, &first, length) || !evi_copy(call, &second, &least) ||
        !evi_call_fetch_now(call, values, &both))
        return false;
    *fetched = values[0];
    if (values[1] < 0 && integers->view.dtype == EVCL_UINT64)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "a bin or a count is %" PRIu64 ", which is too large",
                        (uint64_t)values[1]);
    if (values[1] < 0)
        evi_fault_explain(&(evi_fault){.kind = EVI_FAULT_NEGATIVE, .value = values[1]}, &call->error);
    return evi_call_ok(call);
}

bool evi_choose_capacity(evi_call *call, int64_t requested, int axis, int64_t *capacity)
{
    const evcl_array *out = evi_call_existing_output(call);
    *capacity = out && axis < out->ndim ? out->shape[axis] : requested;
    if (out && requested && requested != *capacity)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "params.capacity is %" PRId64 ", but out has shape %s", requested,
                        EVI_ARRAY_SHAPE_TEXT(out));
    if (!out && requested <= 0)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "a new output needs a positive params.capacity");
    return evi_call_ok(call);
}

bool evi_give_count(evi_call *call, evcl_array *count, const evi_operand *length, const evi_operand *other)
{
    evi_operand output;
    if (!count)
        return true;
    if (!evi_call_output_to(call, "count", count, EVCL_INT64, &EVCL_SHAPE_0D, &output))
        return false;
    return evi_check_apart(call, "out", other, "count", &output) && evi_copy(call, &output, length);
}
