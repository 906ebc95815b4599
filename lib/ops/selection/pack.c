#include "ops/selection/pack.h"

#include "codegen/sizes.h"
#include "launch/fold.h"
#include "launch/routine.h"

enum {
    RUN = 16, /* flags that a work-item reads at once */
    PARTS_PER_UNIT = 32,
    CPU_SMALLEST_SHARE = 1 << 15
};

static bool is_dense(const evi_operand *operand)
{
    return operand->buffer >= 0 && evi_array_size(&operand->view) && evi_array_is_dense(&operand->view);
}

bool evi_census_applies(const evi_operand *mask)
{
    return mask->view.dtype == EVCL_BOOL && is_dense(mask) && evi_array_size(&mask->view) <= UINT32_MAX;
}

bool evi_can_pack(const evi_operand *out, const evi_operand *x, const evi_operand *mask)
{
    return evi_census_applies(mask) && is_dense(out) && evi_dtype_is_integer(out->view.dtype) &&
           (!x || (is_dense(x) && x->view.ndim == mask->view.ndim && x->view.dtype == out->view.dtype));
}

static void begin(evi_routine *routine, evi_call *call, const char *cpu_file, const char *gpu_file,
                  const evi_census *census)
{
    const evi_target *target = &call->context->device.target;
    evi_routine_begin(routine, call, target->gpu_schedule ? gpu_file : cpu_file,
                      evi_schedule_group_size(target));
    if (target->gpu_schedule) {
        evi_routine_include(routine, EVI_SUB_GROUP_FILE);
        evi_routine_include(routine, "group/count.cl");
    } else
        evi_routine_dtype(routine, "FLAGS", EVCL_BOOL, RUN);
    evi_routine_number(routine, "length", census->length);
    evi_routine_number(routine, "share", census->share);
}

/* Of a mask, or of the changes in a vector of keys. */
static bool take(evi_call *call, evi_census *census, const evi_operand *x, bool of_changes)
{
    const evi_target *target = &call->context->device.target;
    int64_t granule = target->gpu_schedule ? target->gpu_group * RUN : CPU_SMALLEST_SHARE;
    census->length = evi_array_size(&x->view) + of_changes;
    census->share = evi_divide_up(census->length, granule * target->compute_units * PARTS_PER_UNIT) * granule;
    census->flags = *x;
    int64_t parts = evi_divide_up(census->length, census->share);
    if (!evi_call_temporary(call, EVCL_UINT32, &EVCL_SHAPE(parts), &census->part_counts) ||
        (target->gpu_schedule &&
         !evi_call_temporary(call, EVCL_UINT16, &EVCL_SHAPE(evi_divide_up(census->length, RUN)),
                             &census->flags)))
        return false;
    evi_routine routine;
    begin(&routine, call, "cpu/census.cl", "gpu/census.cl", census);
    evi_routine_constant(&routine, "CHANGES", of_changes);
    if (of_changes)
        evi_routine_dtype(&routine, "KEY", x->view.dtype, 1);
    evi_routine_input(&routine, of_changes ? "keys" : "mask", x);
    evi_routine_output(&routine, "part_counts", &census->part_counts);
    if (target->gpu_schedule)
        evi_routine_output(&routine, "bits", &census->flags);
    return evi_routine_launch(&routine, parts);
}

bool evi_census_take(evi_call *call, evi_census *census, const evi_operand *mask)
{
    return census->length || take(call, census, mask, false);
}

bool evi_census_applies_to_changes(const evi_call *call, const evi_operand *keys)
{
    return call->context->device.target.gpu_schedule && evi_dtype_is_integer(keys->view.dtype) &&
           is_dense(keys) && evi_array_size(&keys->view) < UINT32_MAX;
}

bool evi_census_take_changes(evi_call *call, evi_census *census, const evi_operand *keys)
{
    return take(call, census, keys, true);
}

bool evi_census_total(evi_call *call, const evi_operand *count, const evi_census *census)
{
    evi_task task;
    const evcl_shape shape = evi_array_shape(&census->part_counts.view);
    evi_task_begin(&task, call, &shape, evi_all_axes(1));
    evi_task_write(
        &task, count,
        evi_task_fold(&task, EVI_OP_ADD, evi_task_read(&task, &census->part_counts, EVCL_INT64), EVI_ZERO));
    return evi_task_launch(&task);
}

bool evi_pack(evi_call *call, const evi_operand *out, const evi_operand *distances, const evi_operand *x,
              const evi_census *census)
{
    evi_routine routine;
    begin(&routine, call, "cpu/pack.cl", "gpu/pack.cl", census);
    evi_routine_dtype(&routine, "ELEMENT", out->view.dtype, 1);
    evi_routine_constant(&routine, "POSITIONS", !x);
    evi_routine_constant(&routine, "DISTANCES", distances != NULL);
    evi_routine_input(&routine, call->context->device.target.gpu_schedule ? "bits" : "mask", &census->flags);
    evi_routine_input(&routine, "part_counts", &census->part_counts);
    if (x)
        evi_routine_input(&routine, "x", x);
    evi_routine_output(&routine, "out", out);
    if (distances)
        evi_routine_output(&routine, "distances", distances);
    evi_routine_number(&routine, "capacity", evi_array_size(&out->view));
    return evi_routine_launch(&routine, evi_array_size(&census->part_counts.view));
}
