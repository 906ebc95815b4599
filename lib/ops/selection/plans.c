/* Checks the arguments of selection, and finds the shapes of its results. */
#include "ops/selection/selection.h"

#include "ir/promote.h"
#include "launch/copy.h"
#include "ops/indexing/operands.h"
#include "ops/operation.h"
#include "ops/selection/ranking.h"

#include <evcl/view.h>
#include <inttypes.h>

typedef struct selection {
    evi_call *call;
    bool bounded;
    evcl_array *count_out; /* or NULL */
    evcl_selection_params params;
    evi_operand mask, output, counted;
    const evi_operand *count; /* `counted`, or NULL */
    evcl_shape shape;         /* of the result */
    int axis;                 /* of the result, whose length depends on the data */
    evi_census census;
} selection;

/* The variant is whether it is bounded. */
static bool begin(selection *plan, evi_call *call, const evi_request *request, bool has_length)
{
    plan->call = call;
    plan->bounded = request->operation->variant;
    plan->count_out = plan->bounded ? request->out[1] : NULL;
    plan->params = *(const evcl_selection_params *)request->params;
    plan->count = NULL;
    plan->census.length = 0;
    const char *fault = plan->params.capacity < 0 ? "params.capacity is negative"
                        : plan->params.capacity && !(has_length && plan->bounded)
                            ? "params.capacity does not apply to this call"
                            : NULL;
    return !fault || evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "%s", fault);
}

bool evi_mask_matches(const evcl_array *mask, const int64_t *lengths)
{
    for (int axis = 0; axis < mask->ndim; axis++)
        if (mask->shape[axis] != lengths[axis] && mask->shape[axis] != 0)
            return false;
    return true;
}

/* Leaves in plan->shape that of x[mask] for a mask that is all true. */
static bool take_mask(selection *plan, const evcl_array *x, const evcl_array *mask)
{
    evi_error *error = &plan->call->error;
    if (!evi_call_input(plan->call, "mask", mask, &plan->mask) ||
        !evi_choose_axis(plan->call, &plan->params.axes, 0, EVI_MAX(x->ndim, 1), &plan->axis))
        return false;
    if (mask->dtype != EVCL_BOOL)
        return evi_fail(error, EVCL_ERROR_DTYPE, "mask is %s, but must be bool",
                        evcl_dtype_name(mask->dtype));
    if (plan->axis + mask->ndim > x->ndim || !evi_mask_matches(mask, x->shape + plan->axis))
        return evi_fail(error, EVCL_ERROR_SHAPE,
                        "mask, of shape %s, does not match x, of shape %s, from axis %d on",
                        EVI_ARRAY_SHAPE_TEXT(mask), EVI_ARRAY_SHAPE_TEXT(x), plan->axis);
    if (x->ndim - mask->ndim == EVCL_MAX_DIMS)
        return evi_fail(error, EVCL_ERROR_SHAPE, "the selection would have more than %d axes", EVCL_MAX_DIMS);
    const evi_operand selected = evi_with_unit_axes(&(evi_operand){.view = *x}, plan->axis, mask->ndim, 1);
    plan->shape = evi_array_shape(&selected.view);
    plan->shape.dims[plan->axis] = evi_array_size(mask);
    return true;
}

/* Cuts x down to a mask with an empty axis. */
static evi_operand under_mask(const selection *plan, const evi_operand *x)
{
    evi_operand part = *x;
    memcpy(part.view.shape + plan->axis, plan->mask.view.shape,
           (size_t)plan->mask.view.ndim * sizeof(int64_t));
    return part;
}

static bool take_count(selection *plan)
{
    if (!plan->count_out)
        return true;
    plan->count = &plan->counted;
    if (!evi_call_output_to(plan->call, "count", plan->count_out, EVCL_INT64, &EVCL_SHAPE_0D, &plan->counted))
        return false;
    return !evi_operands_overlap(&plan->counted, &plan->output) ||
           evi_fail(&plan->call->error, EVCL_ERROR_ARGUMENT, "count overlaps the other output");
}

static bool take_outputs(selection *plan, evcl_dtype dtype)
{
    return evi_call_output(plan->call, dtype, &plan->shape, &plan->output) && take_count(plan);
}

/* For a result whose length is the capacity, or the count. */
static bool take_sized_outputs(selection *plan, evcl_dtype dtype)
{
    const evcl_array *existing = evi_call_existing_output(plan->call);
    int64_t *length = &plan->shape.dims[plan->axis];
    if (!plan->bounded)
        return evi_count_to_compress(plan->call, length, &plan->mask, &plan->census) &&
               take_outputs(plan, dtype);
    if (plan->params.capacity)
        *length = plan->params.capacity;
    else if (existing && existing->ndim == plan->shape.ndim)
        *length = existing->shape[plan->axis];
    return take_outputs(plan, dtype) &&
           (existing || evi_copy(plan->call, &plan->output, &(evi_operand){evcl_int(0), EVI_NO_BUFFER}));
}

/* `x` is NULL for the positions. */
static bool compress(selection *plan, const evi_operand *out, const evi_operand *count, const evi_operand *x)
{
    const evi_operand source = x ? under_mask(plan, x) : (evi_operand){0};
    return evi_compress(plan->call, out, count, x ? &source : NULL, &plan->mask, x ? plan->axis : 0,
                        &plan->census);
}

static bool take_candidates(selection *plan, const evcl_array *x)
{
    if (plan->params.axes.count)
        return evi_fail(&plan->call->error, EVCL_ERROR_ARGUMENT, "params.axes does not apply to this call");
    return evi_call_input(plan->call, "x", x, &plan->mask);
}

static bool plan_flatnonzero(evi_call *call, const evi_request *request)
{
    const evcl_array *x = request->in[0];
    selection plan;
    if (!begin(&plan, call, request, true) || !take_candidates(&plan, x))
        return false;
    plan.shape = EVCL_SHAPE(evi_array_size(x));
    plan.axis = 0;
    return take_sized_outputs(&plan, EVCL_INT64) && compress(&plan, &plan.output, plan.count, NULL);
}

static evi_operand row_of(const evi_operand *matrix, int row)
{
    evi_operand vector = evi_with_unit_axes(matrix, 0, 1, 0);
    if (evi_array_size(&vector.view))
        vector.view.offset += row * matrix->view.strides[0];
    return vector;
}

/* coordinates[:count] = positions // stride % length */
static bool unravel(evi_call *call, const evi_operand *coordinates, const evi_operand *positions,
                    const evi_operand *count, int64_t stride, int64_t length)
{
    evi_task task;
    const evcl_shape shape = evi_array_shape(&positions->view);
    const evcl_array divisor = evcl_int(stride), modulus = evcl_int(length);
    evcl_dtype dtype = positions->view.dtype;
    evi_body *body = evi_task_begin(&task, call, &shape, 0);
    evi_ref value = evi_task_read(&task, positions, dtype);
    value = evi_body_binary(body, EVI_OP_FLOOR_DIVIDE, value, evi_task_scalar(&task, &divisor, dtype));
    value = evi_body_binary(body, EVI_OP_REMAINDER, value, evi_task_scalar(&task, &modulus, dtype));
    value = evi_body_cast(body, value, coordinates->view.dtype);
    evi_ref place =
        evi_body_cast(body, evi_task_position(&task, &(evi_walk){.strides = {1}}, shape.dims[0]), EVCL_INT64);
    evi_ref used = evi_body_binary(body, EVI_OP_LESS, place, evi_task_read(&task, count, EVCL_INT64));
    evi_task_write(
        &task, coordinates,
        evi_body_where(body, used, value, evi_task_read(&task, coordinates, coordinates->view.dtype)));
    return evi_task_launch(&task);
}

static bool find_coordinates(selection *plan)
{
    evi_call *call = plan->call;
    const evcl_array *x = &plan->mask.view;
    evi_operand positions = row_of(&plan->output, 0), count;
    if (x->ndim == 1)
        return compress(plan, &positions, plan->count, NULL);
    if (!evi_call_temporary(call, evi_array_size(x) <= UINT32_MAX ? EVCL_UINT32 : EVCL_UINT64,
                            &EVCL_SHAPE(plan->shape.dims[1]), &positions) ||
        !evi_call_temporary(call, EVCL_INT64, &EVCL_SHAPE_0D, &count) ||
        !compress(plan, &positions, &count, NULL))
        return false;
    int64_t stride = 1;
    for (int axis = x->ndim - 1; axis >= 0; stride *= x->shape[axis--]) {
        const evi_operand row = row_of(&plan->output, axis);
        if (!unravel(call, &row, &positions, &count, stride, x->shape[axis]))
            return false;
    }
    evi_call_discard(call, positions.buffer);
    return !plan->count || evi_copy(call, plan->count, &count);
}

static bool plan_nonzero(evi_call *call, const evi_request *request)
{
    const evcl_array *x = request->in[0];
    selection plan;
    if (!begin(&plan, call, request, true) || !take_candidates(&plan, x))
        return false;
    if (!x->ndim)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "x is 0-d, and has no coordinates");
    plan.shape = EVCL_SHAPE(x->ndim, evi_array_size(x));
    plan.axis = 1;
    return take_sized_outputs(&plan, EVCL_INT64) && find_coordinates(&plan);
}

static bool take_source(selection *plan, const evcl_array *x, evi_operand *source, evcl_dtype *dtype)
{
    if (!evi_call_input(plan->call, "x", x, source))
        return false;
    *dtype = evi_own_dtype(plan->call, x);
    return evi_check_scalar_fits(x, *dtype, &plan->call->error);
}

static bool plan_select_by_mask(evi_call *call, const evi_request *request)
{
    const evcl_array *x = request->in[0], *mask = request->in[1];
    selection plan;
    evi_operand source;
    evcl_dtype dtype;
    return begin(&plan, call, request, true) && take_source(&plan, x, &source, &dtype) &&
           take_mask(&plan, x, mask) && take_sized_outputs(&plan, dtype) &&
           compress(&plan, &plan.output, plan.count, &source);
}

static bool plan_partition_by_mask(evi_call *call, const evi_request *request)
{
    const evcl_array *x = request->in[0], *mask = request->in[1];
    selection plan;
    evi_operand source;
    evcl_dtype dtype;
    if (!begin(&plan, call, request, false) || !take_source(&plan, x, &source, &dtype) ||
        !take_mask(&plan, x, mask))
        return false;
    if (!evi_array_size(mask) && evi_array_size(x))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "mask is empty, and cannot partition x, of shape %s",
                        EVI_ARRAY_SHAPE_TEXT(x));
    source = under_mask(&plan, &source);
    return take_outputs(&plan, dtype) &&
           evi_partition(call, &plan.output, plan.count, &source, &plan.mask, plan.axis);
}

/* Gives the values the axes of the selection, whose length becomes theirs. */
static bool take_values(selection *plan, evi_operand *values)
{
    /* As in Python's assignments, a program's values may have spare axes of length 1. */
    while (plan->call->nested && values->view.ndim > plan->shape.ndim && values->view.shape[0] == 1)
        values->view = evcl_index(values->view, 0, 0);
    const evcl_array given = values->view;
    int missing = plan->shape.ndim - given.ndim;
    if (missing >= 0) {
        *values = evi_with_unit_axes(values, 0, 0, missing);
        plan->shape.dims[plan->axis] = values->view.shape[plan->axis];
    }
    return evi_broadcasts_to(&given, &plan->shape) ||
           evi_fail(&plan->call->error, EVCL_ERROR_SHAPE,
                    "values, of shape %s, does not broadcast to a selection of shape %s",
                    EVI_ARRAY_SHAPE_TEXT(&given), EVI_SHAPE_TEXT(&plan->shape));
}

static bool check_value_for_each(selection *plan)
{
    int64_t count, given = plan->shape.dims[plan->axis];
    if (plan->bounded || given == 1)
        return true;
    return evi_count_true_now(plan->call, &count, &plan->mask) &&
           (count == given ||
            evi_fail(&plan->call->error, EVCL_ERROR_SHAPE,
                     "there are %" PRId64 " values for %" PRId64 " true elements of the mask", given, count));
}

static bool plan_assign_by_mask(evi_call *call, const evi_request *request)
{
    const evcl_array *mask = request->in[0], *given = request->in[1];
    selection plan;
    evi_operand values;
    evcl_array *x = call->out;
    if (!x)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "x is NULL");
    /* The elements that stay are read and written back. */
    if (!begin(&plan, call, request, false) || !evi_call_input(call, "x", x, &plan.output) ||
        !take_mask(&plan, x, mask) || !evi_call_input(call, "values", given, &values))
        return false;
    const evcl_array *const operands[] = {given, x};
    evcl_dtype dtype = evi_promote(EVI_PROMOTE_COMMON, operands, given->flags & EVCL_ARRAY_WEAK ? 2 : 1,
                                   call->context->default_float);
    const evcl_shape shape = evi_array_shape(x);
    if (!evi_check_scalar_fits(given, dtype, &call->error) ||
        !evi_call_writable(call, "x", x, &plan.output) ||
        !evi_call_check_output(call, "x", x, dtype, &shape) || !take_values(&plan, &values) ||
        !check_value_for_each(&plan) || !take_count(&plan))
        return false;
    const evi_operand target = under_mask(&plan, &plan.output);
    return evi_assign_selected(call, &target, plan.count, &plan.mask, &values, plan.axis);
}

#define PARAMS evcl_selection_params
#define MASKED ARGUMENT(ARRAY, "x"), ARGUMENT(ARRAY, "mask"), FIELD(AXIS, "*axis", axes)
static const evi_parameter whole[] = {ARGUMENT(ARRAY, "x|a"), {0}}, masked[] = {MASKED, {0}};
static const evi_parameter limited[] = {ARGUMENT(ARRAY, "x"), FIELD(COUNT, "*capacity", capacity), {0}};
static const evi_parameter assigned[] = {ARGUMENT(TARGET, "x"),
                                         ARGUMENT(ARRAY, "mask"),
                                         ARGUMENT(VALUES, "values"),
                                         FIELD(AXIS, "*axis", axes),
                                         {0}};

EVI_OPERATION(nonzero, "nonzero|.nonzero", plan_nonzero, false, whole, "nonzero(mask)", .unstacks = true);
EVI_OPERATION(nonzero_bounded, "evcl.nonzero_bounded", plan_nonzero, true, limited,
              "evcl.nonzero_bounded(mask)", .results = "indices|count", .unstacks = true);
EVI_OPERATION(flatnonzero, "flatnonzero", plan_flatnonzero, false, whole, .example = "flatnonzero(mask)");
EVI_OPERATION(flatnonzero_bounded, "evcl.flatnonzero_bounded", plan_flatnonzero, true, limited,
              "evcl.flatnonzero_bounded(mask)", .results = "indices|count");
EVI_OPERATION(select_by_mask, "evcl.select_by_mask", plan_select_by_mask, false, masked,
              .example = "evcl.select_by_mask(v, mask)");
EVI_OPERATION(select_by_mask_bounded, "evcl.select_by_mask_bounded", plan_select_by_mask, true,
              TAKES(MASKED, FIELD(COUNT, "capacity", capacity)), "evcl.select_by_mask_bounded(v, mask)",
              .results = "values|count");
EVI_OPERATION(partition_by_mask, "evcl.partition_by_mask", plan_partition_by_mask, true, masked,
              "evcl.partition_by_mask(v, mask)", .results = "values|count");
EVI_OPERATION(assign_by_mask, "evcl.assign_by_mask", plan_assign_by_mask, false, assigned,
              .example = "evcl.assign_by_mask(v, mask, n[:128])");
EVI_OPERATION(assign_by_mask_bounded, "evcl.assign_by_mask_bounded", plan_assign_by_mask, true, assigned,
              .example = "evcl.assign_by_mask_bounded(v, mask, n[:128])");

static bool plan_argwhere(evi_call *call, const evi_request *request)
{
    return evi_give(call, request->out[0],
                    evcl_matrix_transpose(evi_do(call, nonzero, .in = {request->in[0]})));
}

EVI_OPERATION(argwhere, "argwhere", plan_argwhere, 0, whole, "argwhere(m)", .lowers = true);
