#include "ops/dense/step.h"

#include "base/scalar.h"
#include "ir/promote.h"
#include "launch/copy.h"

#include <evcl/view.h>
#include <inttypes.h>

enum {
    LONGEST_SIDE = 1 << 30,  /* kernels count rows in an int */
    STATUS = EVI_STEP_ARRAYS /* its place among the outputs */
};

/* Without padding, since equal steps are found by their bytes. */
typedef struct step_params {
    size_t size;
    int64_t options, dtype, raises;
    int64_t dtypes[STATUS + 1], rows[STATUS + 1], columns[STATUS + 1];
} step_params;

static bool take_input(evi_call *call, const evcl_array *given, evcl_dtype dtype, evi_operand *stack)
{
    evi_operand original;
    if (!evi_call_input(call, "a", given, &original))
        return false;
    *stack = original;
    if (given->dtype == dtype && !evi_is_scalar(given) && evi_batch_is_regular(given, given->ndim - 2))
        return true;
    const evcl_shape shape = evi_array_shape(given);
    return evi_call_temporary(call, dtype, &shape, stack) && evi_copy(call, stack, &original);
}

/* `stack` is the output itself, or a stand-in for it. */
static bool take_output(evi_call *call, const evi_request *request, int i, evi_operand *output,
                        evi_operand *stack)
{
    const step_params *params = request->params;
    const evcl_dtype dtype = (evcl_dtype)params->dtypes[i];
    evcl_shape shape = evi_array_shape(request->in[i != STATUS && request->in[1]]);
    shape.dims[shape.ndim - 2] = params->rows[i];
    shape.dims[shape.ndim - 1] = params->columns[i];
    if (!evi_call_output_to(call, "out", request->out[i], dtype, &shape, output))
        return false;
    *stack = *output;
    return evi_batch_is_regular(&output->view, shape.ndim - 2) ||
           evi_call_temporary(call, dtype, &shape, stack);
}

static bool fill_for_empty(const evi_job *job)
{
    for (const evi_operand *out = job->out; out < job->out + EVI_STEP_ARRAYS; out++)
        if (evi_is_present(out) && evi_array_size(&out->view))
            evi_copy_parts(job->call, out, out, 0, 0);
    return evi_acquit(job->call, &job->verdicts);
}

bool evi_plan_step(evi_call *call, const evi_request *request)
{
    const step_params *params = request->params;
    evi_job job = {.call = call, .options = (int)params->options, .verdicts.raises = params->raises};
    evi_operand outputs[STATUS + 1],
        *stacks[] = {&job.out[0], &job.out[1], &job.out[2], &job.verdicts.status};
    for (int i = 0; i < EVI_STEP_ARRAYS && request->in[i]; i++)
        take_input(call, request->in[i], i < 2 ? (evcl_dtype)params->dtype : request->in[i]->dtype,
                   &job.in[i]);
    for (int i = 0; i <= STATUS; i++)
        if (params->dtypes[i])
            take_output(call, request, i, &outputs[i], stacks[i]);
    call->can_fail |= job.verdicts.raises || request->in[2]; /* the third input has indices */
    if (call->inferring || !evi_call_ok(call))
        return evi_call_ok(call);
    if (!(evi_array_size(&job.in[0].view) ? ((const evi_method *)request->operation)->run(&job)
                                          : fill_for_empty(&job)))
        return false;
    for (int i = 0; i <= STATUS; i++)
        if (params->dtypes[i] && stacks[i]->buffer != outputs[i].buffer)
            evi_copy(call, &outputs[i], stacks[i]);
    return evi_call_ok(call);
}

bool evi_run_step(evi_call *call, const evi_step_request *step, evcl_array results[EVI_STEP_ARRAYS])
{
    evcl_array status = {0};
    step_params params = {sizeof params,
                          step->options,
                          step->dtype,
                          step->raises && !step->status,
                          .dtypes[STATUS] = step->status ? EVCL_INT32 : 0,
                          .rows[STATUS] = 1,
                          .columns[STATUS] = 1};
    evi_request request = {&step->method->step, .params = &params};
    request.out[STATUS] = &status;
    for (int i = 0; i < EVI_STEP_ARRAYS; i++) {
        results[i] = (evcl_array){0};
        request.in[i] = step->in[i];
        request.out[i] = &results[i];
        params.dtypes[i] = step->out[i].dtype;
        params.rows[i] = step->out[i].rows;
        params.columns[i] = step->out[i].columns;
    }
    return evi_perform(call, &request) &&
           (!step->status || evi_give(call, step->status, evi_as_vectors(evi_as_vectors(status))));
}

evcl_array evi_as_vectors(evcl_array columns)
{
    columns.ndim -= columns.ndim > 0;
    return columns;
}

evcl_array evi_with_axes_last(evi_call *call, const evcl_array *array, const evcl_axes *axes)
{
    evi_axis_set listed;
    evcl_axes order = {0};
    if (!evi_call_ok(call) || !evi_axes_check(axes, array->ndim, &listed, &call->error))
        return (evcl_array){0};
    for (int axis = 0; axis < array->ndim; axis++)
        if (!evi_has_axis(listed, axis))
            order.axis[order.count++] = axis;
    for (int i = 0; i < axes->count; i++)
        order.axis[order.count++] = axes->axis[i];
    return evcl_permute_dims(*array, order);
}

static bool promote(evi_call *call, const char *name, const evcl_array *matrices, evcl_dtype *dtype)
{
    const evcl_dtype own = evi_dtype_is_inexact(matrices->dtype) ? evi_dtype_widened(matrices->dtype)
                                                                 : call->context->default_float;
    *dtype = *dtype ? evi_promote_pair(*dtype, own) : own;
    if (EVI_MAX(evi_height(matrices), evi_width(matrices)) > LONGEST_SIDE)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "%s has shape %s, but a matrix can have at most 2^30 rows and columns", name,
                        EVI_ARRAY_SHAPE_TEXT(matrices));
    return evi_call_check_dtype(call, *dtype);
}

bool evi_take_matrices(evi_call *call, const char *name, const evcl_array *given, bool square,
                       evcl_array *matrices, evcl_dtype *dtype)
{
    *matrices = evi_input(call, name, given);
    if (!evi_call_ok(call))
        return false;
    if (matrices->ndim < 2 || (square && evi_height(matrices) != evi_width(matrices)))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "%s has shape %s, but must end in the two axes of a%s matrix", name,
                        EVI_ARRAY_SHAPE_TEXT(matrices), square ? " square" : "");
    return promote(call, name, matrices, dtype);
}

bool evi_take_sides(evi_call *call, const evcl_array *given, const evcl_array *a, evcl_array *b,
                    evcl_dtype *dtype)
{
    *b = evi_input(call, "b", given);
    if (!evi_call_ok(call))
        return false;
    *b = b->ndim == 1 ? evcl_expand_dims(*b, -1) : *b;
    if (!b->ndim || evi_height(b) != evi_height(a))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "b has shape %s, but for matrices of shape %s must be one vector of %" PRId64
                        ", or matrices of as many rows",
                        EVI_ARRAY_SHAPE_TEXT(given), EVI_ARRAY_SHAPE_TEXT(a), evi_height(a));
    evcl_array like_b = *a;
    like_b.shape[a->ndim - 1] = evi_width(b);
    evcl_shape shape = evi_array_shape(b);
    evi_error unreported;
    evi_error_init(&unreported, NULL);
    if (!evi_broadcast_with(&shape, &like_b, &unreported))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "the leading axes of shapes %s and %s do not broadcast", EVI_ARRAY_SHAPE_TEXT(a),
                        EVI_ARRAY_SHAPE_TEXT(given));
    if (!promote(call, "b", b, dtype) || !evi_shape_check(&shape, *dtype, &call->error))
        return false;
    *b = evcl_broadcast_to(*b, shape);
    return true;
}
