#include "user/snippets/plans.h"

#include "base/params.h"
#include "ops/reduction/reduction.h"

const evi_object_kind evi_reduction_kind = {"the reduction kernel", evi_snippet_kernel_release};

enum {
    NEUTRAL,
    MAP,
    REDUCE,
    FINAL,
    PART_COUNT
};

static const evi_part_form forms[PART_COUNT] = {
    [NEUTRAL] = {"neutral", EVI_SCOPE_NOTHING, NULL, EVI_TYPE_ACCUMULATOR},
    [MAP] = {"map", EVI_SCOPE_ELEMENT, NULL, EVI_TYPE_ACCUMULATOR},
    [REDUCE] = {"reduce", EVI_SCOPE_NOTHING, "accumulator_t a, accumulator_t b", EVI_TYPE_ACCUMULATOR},
    [FINAL] = {"final", EVI_SCOPE_SCALARS, "accumulator_t a", EVI_TYPE_RESULT},
};

evcl_status evcl_reduction_kernel_create(evcl_reduction_kernel **kernel, evcl_context *ctx,
                                         const evcl_reduction_kernel_params *params)
{
    evi_error error = {.operation = __func__};
    evcl_reduction_kernel_params ours;
    if (kernel)
        *kernel = NULL;
    if (!evi_params_read(&ours, sizeof ours, params, &error))
        return evi_error_report(&error);
    const evi_snippet_text text = {.forms = forms,
                                   .part_count = PART_COUNT,
                                   .parts = {ours.neutral, ours.map, ours.reduce, ours.final},
                                   .arguments = ours.arguments,
                                   .preamble = ours.preamble,
                                   .include_folder_count = ours.include_folder_count,
                                   .include_folders = ours.include_folders,
                                   .name = ours.name,
                                   .accumulator = ours.accumulator,
                                   .result = ours.result};
    const char *missing = !kernel         ? "kernel"
                          : !ours.neutral ? "params.neutral"
                          : !ours.reduce  ? "params.reduce"
                                          : NULL;
    if (missing)
        evi_error_set(&error, EVCL_ERROR_ARGUMENT, "%s is NULL", missing);
    else
        *kernel = evi_snippet_kernel_create(ctx, &evi_reduction_kind, &text, &error);
    return evi_error_report(&error);
}

void evcl_reduction_kernel_destroy(evcl_reduction_kernel *kernel)
{
    evi_object_destroy(kernel, &evi_reduction_kind);
}

static bool take_axes(evi_reduction *reduction, const evi_bound *bound,
                      const evcl_reduction_run_params *params)
{
    evi_error *error = &bound->call->error;
    reduction->call = bound->call;
    reduction->shape = bound->whole;
    if (!evi_axes_check(&params->axes, bound->whole.ndim, &reduction->axes, error))
        return false;
    if (params->range.step && reduction->axes != evi_all_axes(bound->whole.ndim))
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "a range needs all axes to be reduced");
    if (!evi_reduction_output(reduction, bound->result, params->keepdims ? reduction->axes : 0))
        return false;
    if (params->range.step) {
        reduction->shape = bound->shape;
        reduction->axes = 1;
    }
    return true;
}

bool evi_plan_reduction(evi_call *call, evi_snippet *snippet, const evcl_arguments *arguments,
                        const evcl_reduction_run_params *params)
{
    evi_bound bound;
    evi_reduction reduction;
    evi_task own, *task = &own;
    if (!evi_snippet_bind(&bound, call, snippet, arguments, &params->shape, &params->range) ||
        !take_axes(&reduction, &bound, params))
        return false;
    evi_body *body = evi_task_begin(task, call, &reduction.shape, reduction.axes);
    evi_ref element = snippet->parts[MAP].text
                          ? evi_snippet_apply(&bound, task, MAP, NULL)
                          : evi_body_cast(body, evi_snippet_first_element(&bound, task), bound.accumulator);
    evi_state state = evi_task_add_field(task, element, EVI_ZERO);
    state.field->neutral = evi_snippet_apply(&bound, task, NEUTRAL, NULL);
    state.field->follow = state.field->merge =
        evi_snippet_apply(&bound, task, REDUCE, (evi_ref[]){state.left, state.right});
    bound.n = 1;
    for (int axis = 0; axis < reduction.shape.ndim; axis++)
        bound.n *= evi_has_axis(reduction.axes, axis) ? reduction.shape.dims[axis] : 1;
    evi_ref value =
        snippet->parts[FINAL].text ? evi_snippet_apply(&bound, task, FINAL, &state.left) : state.left;
    evi_task_write(task, &reduction.output, evi_body_cast(body, value, bound.result));
    return evi_task_launch(task);
}

evcl_event evcl_reduction_run(evcl_queue *q, evcl_array *out, const evcl_reduction_kernel *kernel,
                              const evcl_arguments *arguments, const evcl_reduction_run_params *params,
                              const evcl_wait_list *wait_for)
{
    evi_call call;
    evcl_reduction_run_params ours;
    evi_snippet *snippet = evi_call_begin(&call, __func__, q, out, wait_for)
                               ? evi_snippet_of(call.context, kernel, &evi_reduction_kind, &call.error)
                               : NULL;
    if (snippet && evi_params_read(&ours, sizeof ours, params, &call.error))
        evi_plan_reduction(&call, snippet, arguments, &ours);
    return evi_call_end(&call);
}
