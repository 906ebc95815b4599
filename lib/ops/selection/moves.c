/* The kernels of selection, over checked operands. */
#include "ops/selection/selection.h"

#include "base/scalar.h"
#include "launch/copy.h"
#include "launch/fold.h"
#include "ops/indexing/operands.h"
#include "ops/selection/ranking.h"
#include "ops/transfer/transfer.h"

static bool count_with(evi_call *call, const evi_operand *count, const evi_operand *mask, evi_census *census)
{
    if (evi_census_applies(mask))
        return evi_census_take(call, census, mask) && evi_census_total(call, count, census);
    evi_task task;
    const evcl_shape shape = evi_array_shape(&mask->view);
    evi_body *body = evi_task_begin(&task, call, &shape, evi_all_axes(shape.ndim));
    evcl_dtype counter = evi_array_size(&mask->view) <= UINT32_MAX ? EVCL_UINT32 : EVCL_UINT64;
    evi_ref element = evi_body_cast(body, evi_task_read(&task, mask, EVCL_BOOL), counter);
    evi_task_write(&task, count, evi_task_fold(&task, EVI_OP_ADD, element, EVI_ZERO));
    return evi_task_launch(&task);
}

bool evi_count_true(evi_call *call, const evi_operand *count, const evi_operand *mask)
{
    return count_with(call, count, mask, &(evi_census){0});
}

static bool count_aside(evi_call *call, evi_operand *count, const evi_operand *mask)
{
    return evi_call_temporary(call, EVCL_INT64, &EVCL_SHAPE_0D, count) && evi_count_true(call, count, mask);
}

bool evi_count_to_compress(evi_call *call, int64_t *count, const evi_operand *mask, evi_census *census)
{
    evi_operand counted;
    return evi_call_check_not_recording(call) &&
           evi_call_temporary(call, EVCL_INT64, &EVCL_SHAPE_0D, &counted) &&
           count_with(call, &counted, mask, census) && evi_call_fetch_now(call, count, &counted);
}

bool evi_count_true_now(evi_call *call, int64_t *count, const evi_operand *mask)
{
    return evi_count_to_compress(call, count, mask, &(evi_census){0});
}

static void move_as_bits(evi_operand *to, evi_operand *from)
{
    if (to->view.dtype != from->view.dtype || evi_is_scalar(&from->view))
        return;
    *to = evi_as_bits(to);
    *from = evi_as_bits(from);
}

bool evi_compress(evi_call *call, const evi_operand *out, const evi_operand *count, const evi_operand *x,
                  const evi_operand *mask, int axis, evi_census *census)
{
    const evcl_shape shape = evi_array_shape(x ? &x->view : &mask->view);
    if (evi_array_size(&out->view) == 0)
        return !count || evi_count_true(call, count, mask);
    evi_operand target = *out, source = x ? *x : *mask, flags = *mask;
    if (!evi_keep_apart(call, &flags, out) || (x && !evi_keep_apart(call, &source, out)))
        return false;
    if (flags.buffer != mask->buffer) /* a census may refer to the mask */
        *census = (evi_census){0};
    if (x)
        move_as_bits(&target, &source);
    if (evi_can_pack(&target, x ? &source : NULL, &flags))
        return evi_census_take(call, census, &flags) &&
               evi_pack(call, &target, NULL, x ? &source : NULL, census) &&
               (!count || evi_census_total(call, count, census));
    evi_ranking ranking;
    evi_ranking_begin(&ranking, call, &shape, &flags, axis, &target);
    evi_ref value =
        x ? evi_task_read(&ranking.task, &source, target.view.dtype) : evi_ranking_position(&ranking);
    evi_ranking_put(&ranking, ranking.rank, evi_ranking_fits(&ranking), value);
    /* With other axes, each of their rows would write the count. */
    bool counts_itself = count && shape.ndim == mask->view.ndim;
    if (counts_itself)
        evi_task_write(&ranking.task, count, ranking.rank);
    return evi_task_launch(&ranking.task) && (!count || counts_itself || evi_count_true(call, count, &flags));
}

bool evi_select(evi_call *call, const evi_operand *out, const evi_operand *count, const evi_operand *x,
                const evi_operand *mask, int axis)
{
    return evi_compress(call, out, count, x, mask, axis, &(evi_census){0});
}

static bool split(evi_call *call, const evi_operand *out, const evi_operand *count, const evi_operand *x,
                  const evi_operand *mask, int axis)
{
    evi_operand target = *out, source = *x, flags = *mask;
    if (!evi_keep_apart(call, &flags, out) || !evi_keep_apart(call, &source, out))
        return false;
    move_as_bits(&target, &source);
    evi_ranking ranking;
    const evcl_shape shape = evi_array_shape(&x->view);
    evi_ranking_begin(&ranking, call, &shape, &flags, axis, &target);
    evi_body *body = ranking.body;
    evi_ref value = evi_task_read(&ranking.task, &source, target.view.dtype);
    evi_ref passed_over =
        evi_body_binary(body, EVI_OP_SUBTRACT, evi_ranking_position(&ranking), ranking.rank);
    evi_ref behind = evi_body_binary(body, EVI_OP_ADD, passed_over,
                                     evi_task_read(&ranking.task, count, evi_body_dtype(body, ranking.rank)));
    evi_ref place = evi_body_where(body, ranking.selected, ranking.rank, behind);
    evi_ranking_put(&ranking, place, evi_body_constant(body, EVCL_BOOL, EVI_ONE), value);
    return evi_task_launch(&ranking.task);
}

bool evi_partition(evi_call *call, const evi_operand *out, const evi_operand *count, const evi_operand *x,
                   const evi_operand *mask, int axis)
{
    evi_operand counted;
    return count_aside(call, &counted, mask) &&
           (evi_array_size(&out->view) == 0 || split(call, out, &counted, x, mask, axis)) &&
           (!count || evi_copy(call, count, &counted));
}

static bool assign_alike(evi_call *call, const evi_operand *x, const evi_operand *mask,
                         const evi_operand *values, int axis)
{
    evi_task task;
    const evcl_shape shape = evi_array_shape(&x->view);
    const evi_operand flags = evi_mask_over(mask, shape.ndim, axis),
                      repeated = evi_with_unit_axes(values, axis, 1, mask->view.ndim);
    evi_body *body = evi_task_begin(&task, call, &shape, 0);
    evi_ref old = evi_task_read(&task, x, x->view.dtype), flag = evi_task_read(&task, &flags, EVCL_BOOL);
    evi_task_write(&task, x, evi_body_where(body, flag, evi_task_read(&task, &repeated, x->view.dtype), old));
    return evi_task_launch(&task);
}

static bool assign_in_turn(evi_call *call, const evi_operand *x, const evi_operand *mask,
                           const evi_operand *values, int axis)
{
    evi_ranking ranking;
    const evcl_shape shape = evi_array_shape(&x->view);
    evi_ranking_begin(&ranking, call, &shape, mask, axis, values);
    evi_ref old = evi_task_read(&ranking.task, x, x->view.dtype), fits = evi_ranking_fits(&ranking);
    evi_ref value = evi_body_cast(ranking.body, evi_ranking_get(&ranking, ranking.rank, fits), x->view.dtype);
    evi_task_write_each(&ranking.task, x, evi_body_where(ranking.body, fits, value, old));
    return evi_task_launch(&ranking.task);
}

bool evi_assign_selected(evi_call *call, const evi_operand *x, const evi_operand *count,
                         const evi_operand *mask, const evi_operand *values, int axis)
{
    evi_operand counted, target = *x, source = *values;
    if (count && !count_aside(call, &counted, mask))
        return false;
    move_as_bits(&target, &source);
    bool idle = evi_array_size(&x->view) == 0 || evi_array_size(&values->view) == 0;
    return (idle || (values->view.shape[axis] == 1 ? assign_alike : assign_in_turn)(call, &target, mask,
                                                                                    &source, axis)) &&
           (!count || evi_copy(call, count, &counted));
}
