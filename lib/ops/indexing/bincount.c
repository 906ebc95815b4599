/* Counting small integers. */
#include "ops/indexing/lengths.h"
#include "ops/indexing/tally.h"
#include "ops/operation.h"

#include <evcl/indexing.h>
#include <inttypes.h>

static bool take_operands(evi_call *call, const evcl_array *x, const evcl_bincount_params *params,
                          evi_tally *tally)
{
    if (!evi_tally_take(tally, call, x, &params->weights))
        return false;
    if (params->minlength < 0)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "minlength is %" PRId64 ", but cannot be negative",
                        params->minlength);
    return !evi_dtype_is_inexact(x->dtype) ||
           evi_fail(&call->error, EVCL_ERROR_DTYPE, "x must be integers, but is %s; use evcl_histogram",
                    evcl_dtype_name(x->dtype));
}

/* One more than the largest element, and at least `minlength`. */
static bool find_length(evi_call *call, const evi_operand *x, int64_t minlength, evi_operand *length)
{
    if (!evi_call_temporary(call, EVCL_INT64, &EVCL_SHAPE_0D, length))
        return false;
    evi_task task;
    evi_body *body = evi_task_begin(&task, call, &EVCL_SHAPE(x->view.shape[0]), 1);
    evi_ref element = evi_task_read(&task, x, EVCL_INT64);
    if (x->view.dtype == EVCL_UINT64) /* whose upper half has wrapped round */
        element = evi_body_where(body, evi_body_unary(body, EVI_OP_SIGNBIT, element),
                                 evi_body_constant(body, EVCL_INT64, EVI_HIGHEST), element);
    evi_ref largest = evi_task_fold(&task, EVI_OP_MAXIMUM, element, EVI_LOWEST);
    largest = evi_body_binary(body, EVI_OP_MINIMUM, largest, evi_task_integer(&task, INT64_MAX - 1));
    evi_ref needed = evi_body_binary(body, EVI_OP_ADD, largest, evi_body_constant(body, EVCL_INT64, EVI_ONE));
    evi_task_write(&task, length,
                   evi_body_binary(body, EVI_OP_MAXIMUM, needed, evi_task_integer(&task, minlength)));
    return evi_task_launch(&task);
}

static bool count_bins(evi_call *call, const evi_tally *tally, int64_t bins, evi_operand *output)
{
    evcl_dtype dtype = tally->weights.view.dtype ? evi_tally_float(call, tally) : EVCL_INT64;
    return evi_call_output(call, dtype, &EVCL_SHAPE(bins), output) &&
           evi_tally_into(call, output, dtype, tally);
}

static bool plan_bincount(evi_call *call, const evi_request *request)
{
    const evcl_bincount_params *params = request->params;
    evi_tally tally;
    evi_operand length, output;
    int64_t bins;
    if (!evi_call_check_not_recording(call) || !take_operands(call, request->in[0], params, &tally))
        return false;
    if (params->capacity)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "params.capacity is only for evcl_bincount_bounded");
    return find_length(call, &tally.x, params->minlength, &length) &&
           evi_fetch_unless_negative(call, &length, &tally.x, &bins) &&
           count_bins(call, &tally, bins, &output);
}

static bool plan_bincount_bounded(evi_call *call, const evi_request *request)
{
    const evcl_bincount_params *params = request->params;
    evcl_array *count = request->out[1];
    evi_tally tally;
    evi_operand length, output;
    int64_t bins;
    return take_operands(call, request->in[0], params, &tally) &&
           evi_choose_capacity(call, params->capacity, 0, &bins) &&
           (!count || find_length(call, &tally.x, params->minlength, &length)) &&
           count_bins(call, &tally, bins, &output) && evi_give_count(call, count, &length, &output);
}

#define PARAMS evcl_bincount_params
#define WEIGHTED FIELD(ARRAY, "?weights", weights), FIELD(INTEGER, "minlength", minlength)
EVI_OPERATION(bincount, "bincount", plan_bincount, 0, TAKES(ARGUMENT(INDICES, "x"), WEIGHTED),
              .example = "bincount(n)");
EVI_OPERATION(bincount_bounded, "evcl.bincount_bounded", plan_bincount_bounded, 0,
              TAKES(ARGUMENT(INDICES, "x"), FIELD(COUNT, "capacity", capacity), WEIGHTED),
              "evcl.bincount_bounded(n, 16)", .results = "counts|count");
