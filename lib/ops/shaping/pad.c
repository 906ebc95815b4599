/* Padding: x goes into the middle, and then the margins of one axis after another are filled from there. */
#include "ir/promote.h"
#include "launch/copy.h"
#include "ops/indexing/operands.h"
#include "ops/operation.h"
#include "ops/shaping/assembly.h"
#include "ops/shaping/shaping.h"
#include "ops/shaping/shifted.h"

#include <evcl/view.h>

#include <inttypes.h>

typedef struct padding {
    evcl_pad_params params;
    evi_operand inputs[2]; /* x and the constant */
    int64_t before[EVCL_MAX_DIMS];
    evcl_shape shape;
} padding;

static evi_operand reversed(evi_operand operand, int axis)
{
    operand.view = evcl_flip(operand.view, EVCL_AXES(axis));
    return operand;
}

/* Fills the rest of an axis of `line`, whose first `length` places have x's elements. */
static bool extend(evi_call *call, const padding *work, const evi_operand *line, int axis, int64_t length)
{
    evcl_pad_mode mode = work->params.mode;
    int64_t total = line->view.shape[axis], filled = length, period = length;
    if (total == length)
        return true;
    evi_operand to = evi_part_of(line, axis, length, total - length), from = work->inputs[1];
    if (mode == EVCL_PAD_CONSTANT)
        return evi_copy(call, &to, &from);
    if (mode == EVCL_PAD_EDGE || length == 1) {
        from = evi_part_of(line, axis, length - 1, 1);
        return evi_copy(call, &to, &from);
    }
    if (mode != EVCL_PAD_WRAP) {
        int64_t mirrored = length - (mode == EVCL_PAD_REFLECT), count = EVI_MIN(mirrored, total - length);
        to = evi_part_of(line, axis, length, count);
        from = reversed(evi_part_of(line, axis, mirrored - count, count), axis);
        filled += count;
        period = 2 * mirrored;
        evi_copy(call, &to, &from);
    }
    /* From here on it is periodic, and each copy doubles what there is. */
    while (filled < total) {
        int64_t distance = filled - filled % period, count = EVI_MIN(distance, total - filled);
        to = evi_part_of(line, axis, filled, count);
        from = evi_part_of(line, axis, filled - distance, count);
        filled += count;
        evi_copy(call, &to, &from);
    }
    return evi_call_ok(call);
}

/* All of the target on the first `widened` axes, and just x's part of the others. */
static evi_operand region(const padding *work, evi_operand target, int widened)
{
    for (int axis = widened; axis < work->shape.ndim; axis++)
        target = evi_part_of(&target, axis, work->before[axis], work->inputs[0].view.shape[axis]);
    return target;
}

static bool pad(evi_call *call, const padding *work, const evi_operand *target)
{
    const evi_operand middle = region(work, *target, 0);
    evi_copy(call, &middle, &work->inputs[0]);
    for (int axis = 0; axis < work->shape.ndim && evi_call_ok(call); axis++) {
        const evi_operand line = region(work, *target, axis + 1);
        int64_t before = work->before[axis], length = work->inputs[0].view.shape[axis];
        const evi_operand onwards = evi_part_of(&line, axis, before, work->shape.dims[axis] - before);
        const evi_operand backwards = reversed(evi_part_of(&line, axis, 0, before + length), axis);
        extend(call, work, &onwards, axis, length);
        extend(call, work, &backwards, axis, length);
    }
    return evi_call_ok(call);
}

static bool widen(evi_call *call, padding *work, int axis, int64_t before, int64_t after)
{
    int64_t *length = &work->shape.dims[axis];
    if (before < 0 || after < 0)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "a margin is %" PRId64 ", but cannot be negative",
                        EVI_MIN(before, after));
    if (*length == 0 && (before || after) && work->params.mode != EVCL_PAD_CONSTANT)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "axis %d is empty, so only a constant can widen it",
                        axis);
    work->before[axis] = before;
    return !(__builtin_add_overflow(*length, before, length) ||
             __builtin_add_overflow(*length, after, length)) ||
           evi_fail_too_long(call);
}

static bool check_margins(evi_call *call, const char *argument, const evcl_shape *margins, int axes)
{
    return margins->ndim == 1 || margins->ndim == axes ||
           evi_fail(&call->error, EVCL_ERROR_SHAPE, "%s has %d margins, for %d axes", argument, margins->ndim,
                    axes);
}

static bool measure(evi_call *call, padding *work, const evcl_shape *before, const evcl_shape *after)
{
    const evcl_axes *axes = &work->params.axes;
    evi_axis_set listed;
    work->shape = evi_array_shape(&work->inputs[0].view);
    if (!evi_axes_check(axes, work->shape.ndim, &listed, &call->error))
        return false;
    int count = __builtin_popcount(listed);
    if (!check_margins(call, "before", before, count) || !check_margins(call, "after", after, count))
        return false;
    for (int i = 0; i < count; i++)
        widen(call, work, axes->count ? evi_axis_normalise(axes->axis[i], work->shape.ndim) : i,
              before->dims[before->ndim == 1 ? 0 : i], after->dims[after->ndim == 1 ? 0 : i]);
    return evi_call_ok(call);
}

static bool take_value(evi_call *call, padding *work)
{
    const evcl_pad_params *params = &work->params;
    work->inputs[1] = (evi_operand){evcl_int(0), EVI_NO_BUFFER};
    if ((unsigned)params->mode > EVCL_PAD_REFLECT)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "params.mode is %d, which is no evcl_pad_mode",
                        (int)params->mode);
    if (evi_array_is_zeroed(&params->value))
        return true;
    if (params->mode != EVCL_PAD_CONSTANT)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "a value only goes with the constant mode");
    if (!evi_call_input(call, "params.value", &params->value, &work->inputs[1]))
        return false;
    return params->value.ndim
               ? evi_fail(&call->error, EVCL_ERROR_SHAPE, "the value has shape %s, not ()",
                          EVI_ARRAY_SHAPE_TEXT(&params->value))
               : evi_check_scalar_fits(&params->value, work->inputs[0].view.dtype, &call->error);
}

static bool plan_pad(evi_call *call, const evi_request *request)
{
    padding work = {.params = *(const evcl_pad_params *)request->params};
    evi_assembly result;
    return evi_call_input(call, "x", request->in[0], &work.inputs[0]) &&
           evi_keep_in_memory(call, &work.inputs[0]) && take_value(call, &work) &&
           measure(call, &work, request->shapes[0], request->shapes[1]) &&
           evi_assembly_begin(&result, call, work.inputs[0].view.dtype, &work.shape, work.inputs, 2) &&
           pad(call, &work, &result.target) && evi_assembly_finish(&result, call);
}

static bool has_narrow_margins(const padding *work)
{
    const evcl_array *x = &work->inputs[0].view;
    for (int axis = 0; axis < x->ndim; axis++)
        if (EVI_MAX(work->before[axis], work->shape.dims[axis] - x->shape[axis] - work->before[axis]) >=
            x->shape[axis])
            return false;
    return true;
}

static bool lower_pad(evi_call *call, const evi_request *request)
{
    if (!evi_suits_shifted_loads(call, request->in[0]))
        return evi_perform_whole(call, request, plan_pad);
    padding work = {.params = *(const evcl_pad_params *)request->params};
    if (!evi_call_input(call, "x", request->in[0], &work.inputs[0]) || !take_value(call, &work) ||
        !measure(call, &work, request->shapes[0], request->shapes[1]))
        return false;
    return has_narrow_margins(&work) ? evi_give_shifted(call, &work.inputs[0], &work.shape, work.before,
                                                        work.params.mode, &work.inputs[1])
                                     : evi_perform_whole(call, request, plan_pad);
}

/* The plan refuses these, which hands the call to lang/library/padding.py. */
#define COMPUTED_MODES "maximum|minimum|mean|median|linear_ramp|empty"

#define PARAMS evcl_pad_params
EVI_OPERATION(pad, "pad", lower_pad, 0,
              TAKES(ARGUMENT(ARRAY, "x|array"), ARGUMENT(MARGINS, "pad_width"),
                    CHOICE("?mode", mode, "constant|edge|symmetric|wrap|reflect|" COMPUTED_MODES),
                    FIELD(ARRAY, "*constant_values", value)),
              .example = "pad(v, (2, 3))", .lowers = true);
