/* Scans from users' snippets. */
#include "ops/scan/scan.h"

#include "base/params.h"
#include "user/snippets/binding.h"

static const evi_object_kind scan_kind = {"the scan kernel", evi_snippet_kernel_release};

enum {
    NEUTRAL,
    INPUT,
    COMBINE,
    SEGMENTS,
    OUTPUT,
    PART_COUNT
};

static const evi_part_form forms[PART_COUNT] = {
    [NEUTRAL] = {"neutral", EVI_SCOPE_NOTHING, NULL, EVI_TYPE_ACCUMULATOR},
    [INPUT] = {"input", EVI_SCOPE_ELEMENT, NULL, EVI_TYPE_ACCUMULATOR},
    [COMBINE] = {"combine", EVI_SCOPE_NOTHING, "accumulator_t a, accumulator_t b", EVI_TYPE_ACCUMULATOR},
    [SEGMENTS] = {"segments", EVI_SCOPE_ELEMENT, NULL, (evi_type)EVCL_BOOL},
    [OUTPUT] = {"output", EVI_SCOPE_ELEMENT, "accumulator_t item, accumulator_t prev_item", 0},
};

evcl_status evcl_scan_kernel_create(evcl_scan_kernel **kernel, evcl_context *ctx,
                                    const evcl_scan_kernel_params *params)
{
    evi_error error = {.operation = __func__};
    evcl_scan_kernel_params ours;
    if (kernel)
        *kernel = NULL;
    if (!evi_params_read(&ours, sizeof ours, params, &error))
        return evi_error_report(&error);
    const evi_snippet_text text = {
        .forms = forms,
        .part_count = PART_COUNT,
        .parts = {ours.neutral, ours.input, ours.combine, ours.segments, ours.output},
        .arguments = ours.arguments,
        .preamble = ours.preamble,
        .include_folder_count = ours.include_folder_count,
        .include_folders = ours.include_folders,
        .name = ours.name,
        .accumulator = ours.accumulator};
    const char *fault = !kernel         ? "kernel is NULL"
                        : !ours.neutral ? "params.neutral is NULL"
                        : !ours.combine ? "params.combine is NULL"
                        : !ours.output  ? "params.output is NULL"
                        : ours.reserved ? "params.reserved must be zero"
                                        : NULL;
    if (fault)
        evi_error_set(&error, EVCL_ERROR_ARGUMENT, "%s", fault);
    else
        *kernel = evi_snippet_kernel_create(ctx, &scan_kind, &text, &error);
    return evi_error_report(&error);
}

void evcl_scan_kernel_destroy(evcl_scan_kernel *kernel)
{
    evi_object_destroy(kernel, &scan_kind);
}

static bool take_axes(const evi_bound *bound, const evcl_scan_run_params *params, evi_axis_set *axes)
{
    evi_error *error = &bound->call->error;
    if (!evi_axes_check(&params->axes, bound->whole.ndim, axes, error))
        return false;
    if (!params->range.step)
        return true;
    if (*axes != evi_all_axes(bound->whole.ndim))
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "a range needs all axes to be scanned");
    *axes = evi_all_axes(1);
    return true;
}

static bool plan(evi_call *call, evi_snippet *snippet, const evcl_arguments *arguments,
                 const evcl_scan_run_params *params)
{
    evi_bound bound;
    evi_axis_set axes;
    if (!evi_snippet_bind(&bound, call, snippet, arguments, &params->shape, &params->range) ||
        !take_axes(&bound, params, &axes))
        return false;
    evi_task task;
    evi_body *body = evi_task_begin_scan(&task, call, &bound.shape, axes);
    evi_ref element = snippet->parts[INPUT].text
                          ? evi_snippet_apply(&bound, &task, INPUT, NULL)
                          : evi_body_cast(body, evi_snippet_first_element(&bound, &task), bound.accumulator);
    evi_state state = evi_task_add_field(&task, element, EVI_ZERO);
    state.field->neutral = evi_snippet_apply(&bound, &task, NEUTRAL, NULL);
    state.field->follow = evi_snippet_apply(&bound, &task, COMBINE, (evi_ref[]){state.left, state.right});
    evi_ref before = state.left;
    if (snippet->parts[SEGMENTS].text) {
        evi_ref starts = evi_snippet_apply(&bound, &task, SEGMENTS, NULL);
        evi_task_segment(&task, starts);
        before = evi_body_where(body, starts, state.field->neutral, before);
    }
    evi_snippet_apply(&bound, &task, OUTPUT, (evi_ref[]){state.right, before});
    return evi_task_launch(&task) && evi_snippet_finish(&bound);
}

evcl_event evcl_scan_run(evcl_queue *q, const evcl_scan_kernel *kernel, const evcl_arguments *arguments,
                         const evcl_scan_run_params *params, const evcl_wait_list *wait_for)
{
    evi_call call;
    evcl_scan_run_params ours;
    evi_snippet *snippet = evi_call_begin(&call, __func__, q, NULL, wait_for)
                               ? evi_snippet_of(call.context, kernel, &scan_kind, &call.error)
                               : NULL;
    if (!snippet || !evi_params_read(&ours, sizeof ours, params, &call.error) ||
        !plan(&call, snippet, arguments, &ours))
        evi_snippet_poison(&call, snippet, arguments);
    return evi_call_end(&call);
}
