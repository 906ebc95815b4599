/* A first kernel counts into rows that few or no others share, and a reduction adds those up. */
#include "ops/indexing/tally.h"

#include "launch/copy.h"
#include "launch/device_checks.h"
#include "launch/fold.h"
#include "launch/routine.h"
#include "ops/indexing/atomics.h"
#include "ops/indexing/operands.h"

#include <evcl/view.h>

enum {
    SMALLEST_SHARE = 1 << 14, /* elements that are worth a work-group */
    ELEMENTS_PER_COUNTER = 8, /* at least, which bounds the memory of the rows */
    CPU_GROUPS_PER_UNIT = 4,
    CPU_ROW_GAP = 32, /* counters between rows, which keep them out of each other's cache lines */
    GPU_GROUPS_PER_UNIT = 16,
    GPU_LOCAL_BYTES = 16 << 10,
    GPU_MOST_COPY_BITS = 5
};

bool evi_tally_take(evi_tally *tally, evi_call *call, const evcl_array *x, const evcl_array *weights)
{
    *tally = (evi_tally){0};
    if (!evi_call_input(call, "x", x, &tally->x) || !evi_flatten(call, &tally->x))
        return false;
    if (evi_array_is_zeroed(weights))
        return true;
    const evcl_shape shape = evi_array_shape(x);
    if (!evi_call_input(call, "params.weights", weights, &tally->weights))
        return false;
    if (evi_dtype_is_complex(weights->dtype))
        return evi_fail(&call->error, EVCL_ERROR_DTYPE, "the weights must be real");
    if (!evi_broadcasts_to(weights, &shape))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "the weights, of shape %s, do not broadcast to shape %s",
                        EVI_ARRAY_SHAPE_TEXT(weights), EVI_SHAPE_TEXT(&shape));
    if (!evi_keep_in_memory(call, &tally->weights))
        return false;
    tally->weights.view = evcl_broadcast_to(tally->weights.view, shape);
    return evi_flatten(call, &tally->weights);
}

evcl_dtype evi_tally_float(const evi_call *call, const evi_tally *tally)
{
    return tally->weights.view.dtype == EVCL_FLOAT64 ? EVCL_FLOAT64 : call->context->default_float;
}

static evcl_dtype counter_dtype(const evi_call *call, const evi_tally *tally, evcl_dtype result)
{
    if (!tally->weights.view.dtype)
        return tally->x.view.shape[0] <= UINT32_MAX ? EVCL_UINT32 : EVCL_INT64;
    return evi_dtype_is_inexact(result) ? evi_tally_float(call, tally) : EVCL_INT64;
}

typedef struct sharing {
    int64_t groups, share;
    int copy_bits; /* on a GPU; see gpu/tally.cl */
    evi_operand counters;
} sharing;

static bool share_out(evi_call *call, int64_t count, int64_t bins, evcl_dtype counter, sharing *plan)
{
    const evi_target *target = &call->context->device.target;
    bool gpu = target->gpu_schedule;
    plan->copy_bits = gpu ? GPU_MOST_COPY_BITS : 0;
    while (gpu && plan->copy_bits >= 0 &&
           bins > (int64_t)(GPU_LOCAL_BYTES / evi_dtype_size(counter)) >> plan->copy_bits)
        plan->copy_bits--;
    bool in_place = plan->copy_bits < 0, rounds = counter == EVCL_FLOAT32;
    int64_t most_rows = EVI_MAX(1, count / ELEMENTS_PER_COUNTER / bins);
    int64_t worthwhile = EVI_MIN(count / SMALLEST_SHARE, in_place ? count : most_rows);
    int64_t wanted = (int64_t)target->compute_units * (gpu ? GPU_GROUPS_PER_UNIT : CPU_GROUPS_PER_UNIT);
    /* A float32 counter drifts over a long chain of terms, so it gets as many rows as the memory allows. */
    plan->groups = EVI_MAX(1, rounds ? worthwhile : EVI_MIN(worthwhile, wanted));
    plan->share = (count / plan->groups / target->gpu_group + 1) * target->gpu_group;
    int64_t row_count = in_place && !rounds ? 1 : EVI_MIN(plan->groups, most_rows);
    const evcl_shape rows = EVCL_SHAPE(row_count, bins + (gpu ? 0 : CPU_ROW_GAP));
    if (!evi_call_temporary(call, counter, &rows, &plan->counters))
        return false;
    plan->counters = evi_part_of(&plan->counters, 1, 0, bins);
    return !in_place || evi_copy(call, &plan->counters, &(evi_operand){evcl_int(0), EVI_NO_BUFFER});
}

static void add_binning(evi_routine *routine, const evi_tally *tally)
{
    bool weighted = tally->weights.view.dtype;
    evi_routine_constant(routine, "BY_EDGES", tally->edges != NULL);
    evi_routine_constant(routine, "WEIGHTED", weighted);
    evi_routine_dtype(routine, "element", tally->x.view.dtype, 1);
    evi_routine_input(routine, "x", &tally->x);
    evi_routine_number(routine, "count", tally->x.view.shape[0]);
    evi_routine_number(routine, "stride", tally->x.view.strides[0]);
    if (weighted) {
        evi_routine_dtype(routine, "weight", tally->weights.view.dtype, 1);
        evi_routine_input(routine, "weights", &tally->weights);
        evi_routine_number(routine, "weight_stride", tally->weights.view.strides[0]);
    }
    if (tally->edges) {
        evi_routine_dtype(routine, "edge", tally->edges->view.dtype, 1);
        evi_routine_input(routine, "edges", tally->edges);
    } else {
        evi_routine_template(routine, "item/faults.cl", EVCL_INT64, 1);
        evi_routine_output(routine, "faults", &evi_fault_operand);
    }
    evi_routine_include(routine, "item/bins.cl");
}

static bool count_into_rows(evi_call *call, const evi_tally *tally, const sharing *plan)
{
    const evi_target *target = &call->context->device.target;
    const evcl_array *rows = &plan->counters.view;
    bool gpu = target->gpu_schedule;
    evi_routine routine;
    evi_routine_begin(&routine, call, gpu ? "gpu/tally.cl" : "cpu/tally.cl", gpu ? target->gpu_group : 1);
    evi_routine_dtype(&routine, "counter", rows->dtype, 1);
    add_binning(&routine, tally);
    if (gpu) {
        evi_routine_template(&routine, "item/atomic_add.cl", rows->dtype, 1);
        evi_routine_constant(&routine, "LOCAL_COUNTERS",
                             (int32_t)(GPU_LOCAL_BYTES / evi_dtype_size(rows->dtype)));
        evi_routine_number(&routine, "copy_bits", plan->copy_bits);
        evi_routine_number(&routine, "rows", rows->shape[0]);
    }
    evi_routine_output(&routine, "counters", &plan->counters);
    evi_routine_number(&routine, "bins", rows->shape[1]);
    evi_routine_number(&routine, "pitch", rows->strides[0]);
    evi_routine_number(&routine, "share", plan->share);
    return (!gpu || evi_check_atomic_add(call, rows->dtype)) && evi_routine_launch(&routine, plan->groups);
}

bool evi_tally_into(evi_call *call, const evi_operand *out, evcl_dtype dtype, const evi_tally *tally)
{
    evcl_dtype counter = counter_dtype(call, tally, dtype);
    sharing plan;
    if (out->view.shape[0] == 0)
        return true;
    if (!share_out(call, tally->x.view.shape[0], out->view.shape[0], counter, &plan) ||
        !count_into_rows(call, tally, &plan))
        return false;
    const evcl_shape rows = evi_array_shape(&plan.counters.view);
    evi_task task;
    evi_body *body = evi_task_begin(&task, call, &rows, 1);
    evi_ref sum = evi_task_fold(&task, EVI_OP_ADD, evi_task_read(&task, &plan.counters, counter), EVI_ZERO);
    evi_task_write(&task, out, evi_body_cast(body, sum, dtype));
    bool launched = evi_task_launch(&task);
    evi_call_discard(call, plan.counters.buffer);
    return launched;
}
