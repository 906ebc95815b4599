/* NumPy's reduceat. The slices may be long and may overlap, so the sums of blocks, and of blocks of those,
 * are joined to the axis, and each slice is put together from a few of each level. */
#include "launch/task.h"
#include "ops/compose.h"
#include "ops/indexing/operands.h"

#include <evcl/reduction.h>

enum {
    BLOCK = 32, /* as in item/slices.cl */
    MOST_LEVELS = 14
};

/* The inputs are the levels, of shape (outer, total, inner), and the starts and the ends of the slices. */
static bool plan_slices(evi_call *call, const evi_request *request)
{
    static const evi_function reduce_slice = {.name = "reduce_slice", .file = "item/slices.cl"};
    evi_operand levels, bounds[2], output;
    for (int i = 0; i < 2; i++) {
        const evcl_array column = evcl_expand_dims(*request->in[1 + i], 1);
        if (!evi_call_input(call, "indices", &column, &bounds[i]))
            return false;
    }
    if (!evi_call_input(call, "x", request->in[0], &levels))
        return false;
    const evcl_array *all = &levels.view;
    const evcl_shape shape = EVCL_SHAPE(all->shape[0], bounds[0].view.shape[0], all->shape[2]);
    if (!evi_call_output(call, all->dtype, &shape, &output))
        return false;
    evi_task task;
    evi_body *body = evi_task_begin(&task, call, &shape, 0);
    const evi_ref arguments[] = {
        evi_body_constant(body, all->dtype, EVI_ZERO),
        evi_task_pointer(&task, &levels, false),
        evi_task_position(&task, &(evi_walk){.strides = {all->strides[0], 0, all->strides[2]}}, INT64_MAX),
        evi_task_integer(&task, all->strides[1]),
        evi_task_integer(&task, request->integers[0]),
        evi_task_read(&task, &bounds[0], EVCL_INT64),
        evi_task_read(&task, &bounds[1], EVCL_INT64),
        evi_task_integer(&task, request->integers[1])};
    const evi_ref reduced = evi_task_call(&task, &reduce_slice, all->dtype, arguments, EVI_COUNT(arguments));
    evi_task_write(&task, &output, evi_task_result(&task, reduced, 0));
    return evi_task_launch(&task);
}

static const evi_operation slices = {
    .names = "reduce_at", .plan = plan_slices, .parameters = TAKES(ARGUMENT(ARRAY, "levels"))};

static evcl_array with_levels(evi_call *call, evcl_array x, const evi_operation *fold)
{
    evcl_array levels[MOST_LEVELS] = {x};
    size_t count = 1;
    for (; levels[count - 1].shape[1] >= BLOCK; count++) {
        const evcl_array *below = &levels[count - 1];
        const int64_t blocks = below->shape[1] / BLOCK;
        const evcl_array whole = evi_reshaped(call, evcl_slice(*below, 1, 0, blocks * BLOCK, 1),
                                              EVCL_SHAPE(x.shape[0], blocks, BLOCK, x.shape[2]));
        levels[count] = evi_cast(call, evi_fold_over(call, fold, whole, EVCL_AXES(2), false), x.dtype);
    }
    return evi_joined(call, levels, count, 1);
}

static evcl_dtype result_dtype(const evcl_reduce_at_params *params, evcl_dtype own)
{
    const bool widens = params->reduction <= EVCL_REDUCE_PROD && !evi_dtype_is_inexact(own);
    return params->dtype                              ? params->dtype
           : !widens                                  ? own
           : evi_dtype_kind(own) == EVI_KIND_UNSIGNED ? EVCL_UINT64
                                                      : EVCL_INT64;
}

static bool plan_reduce_at(evi_call *call, const evi_request *request)
{
    static const evi_operation *const folds[] = {&evi_operation_sum, &evi_operation_prod, &evi_operation_min,
                                                 &evi_operation_max};
    const evcl_reduce_at_params *params = request->params;
    const evcl_array x = evi_array_input(call, "x", request->in[0]),
                     given = evi_array_input(call, "indices", request->in[1]);
    int axis;
    if ((unsigned)params->reduction >= EVI_COUNT(folds))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "params.reduction must be a sum, a product, min or max");
    if (!evi_call_ok(call) || !evi_choose_axis(call, &params->axes, 0, x.ndim, &axis) ||
        !evi_check_integers(call, "indices", &given))
        return false;
    if (given.ndim != 1)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "indices has shape %s, but must be a vector",
                        EVI_ARRAY_SHAPE_TEXT(&given));
    const evcl_dtype dtype = result_dtype(params, x.dtype);
    const int64_t length = x.shape[axis];
    evcl_shape shape = evi_array_shape(&x), folded = EVCL_SHAPE(1, length, 1);
    shape.dims[axis] = given.shape[0];
    if (!evi_call_check_dtype(call, dtype))
        return false;
    if (!length && given.shape[0])
        return evi_fail(&call->error, EVCL_ERROR_BOUNDS, "every index is out of range for length 0");
    evi_require_within(call, given, length);
    const evcl_array starts = evi_index_by_mode(call, given, EVI_MAX(length, 1), EVCL_INDEX_CLIP);
    if (!evi_array_size(&x) || !given.shape[0])
        return evi_give_result(call, request, evi_blank(call, dtype, shape));
    for (int i = 0; i < x.ndim; i++)
        folded.dims[i < axis ? 0 : 2] *= i == axis ? 1 : x.shape[i];

    /* The sum of bools is their maximum. */
    const evcl_reduce_op reduction = dtype != EVCL_BOOL || params->reduction >= EVCL_REDUCE_MIN
                                         ? params->reduction
                                     : params->reduction == EVCL_REDUCE_SUM ? EVCL_REDUCE_MAX
                                                                            : EVCL_REDUCE_MIN;
    const evcl_array converted =
        evi_cast(call, evi_cast(call, x, dtype), dtype == EVCL_BOOL ? EVCL_UINT8 : evi_dtype_widened(dtype));
    const evcl_array levels = with_levels(call, evi_reshaped(call, converted, folded), folds[reduction]);
    const evcl_array ends = evi_joined(call,
                                       (const evcl_array[]){evcl_slice(starts, 0, 1, EVCL_NONE, 1),
                                                            evi_count_from(call, length, 1, EVCL_INT64)},
                                       2, 0);
    const evcl_array reduced = evi_result_of(
        call, &slices, (evi_request){.in = {&levels, &starts, &ends}, .integers = {length, reduction}});
    return evi_give_result(call, request, evi_cast(call, evi_reshaped(call, reduced, shape), dtype));
}

#define PARAMS evcl_reduce_at_params
EVI_OPERATION(reduce_at, "evcl.reduce_at", plan_reduce_at, 0,
              TAKES(ARGUMENT(TYPED, "x"), ARGUMENT(INDICES, "indices"),
                    CHOICE("?reduction", reduction, "sum|prod|min|max"), FIELD(AXIS, "axis", axes),
                    FIELD(DTYPE, "*dtype", dtype)),
              "evcl.reduce_at(v[:16], n[:4])", .lowers = true);
