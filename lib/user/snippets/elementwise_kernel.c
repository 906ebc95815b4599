#include "user/snippets/plans.h"

#include "base/params.h"

const evi_object_kind evi_elementwise_kind = {"the elementwise kernel", evi_snippet_kernel_release};

static const evi_part_form body = {.label = "body", .scope = EVI_SCOPE_ELEMENT};

evcl_status evcl_elementwise_kernel_create(evcl_elementwise_kernel **kernel, evcl_context *ctx,
                                           const evcl_elementwise_kernel_params *params)
{
    evi_error error = {.operation = __func__};
    evcl_elementwise_kernel_params ours;
    if (kernel)
        *kernel = NULL;
    if (!evi_params_read(&ours, sizeof ours, params, &error))
        return evi_error_report(&error);
    const evi_snippet_text text = {.forms = &body,
                                   .part_count = 1,
                                   .parts = {ours.body},
                                   .arguments = ours.arguments,
                                   .preamble = ours.preamble,
                                   .include_folder_count = ours.include_folder_count,
                                   .include_folders = ours.include_folders,
                                   .name = ours.name};
    if (!kernel || !ours.body)
        evi_error_set(&error, EVCL_ERROR_ARGUMENT, "%s is NULL", kernel ? "params.body" : "kernel");
    else
        *kernel = evi_snippet_kernel_create(ctx, &evi_elementwise_kind, &text, &error);
    return evi_error_report(&error);
}

void evcl_elementwise_kernel_destroy(evcl_elementwise_kernel *kernel)
{
    evi_object_destroy(kernel, &evi_elementwise_kind);
}

bool evi_plan_elementwise(evi_call *call, evi_snippet *snippet, const evcl_arguments *arguments,
                          const evcl_elementwise_run_params *params)
{
    evi_bound bound;
    evi_task task;
    if (!evi_snippet_bind(&bound, call, snippet, arguments, &params->shape, &params->range))
        return false;
    evi_task_begin(&task, call, &bound.shape, 0);
    evi_snippet_apply(&bound, &task, 0, NULL);
    return evi_task_launch(&task) && evi_snippet_finish(&bound);
}

evcl_event evcl_elementwise_run(evcl_queue *q, const evcl_elementwise_kernel *kernel,
                                const evcl_arguments *arguments, const evcl_elementwise_run_params *params,
                                const evcl_wait_list *wait_for)
{
    evi_call call;
    evcl_elementwise_run_params ours;
    evi_call_begin(&call, __func__, q, NULL, wait_for);
    evi_snippet *snippet =
        call.context ? evi_snippet_of(call.context, kernel, &evi_elementwise_kind, &call.error) : NULL;
    if (snippet && evi_params_read(&ours, sizeof ours, params, &call.error))
        evi_plan_elementwise(&call, snippet, arguments, &ours);
    evi_ticket ticket = evi_call_send(&call);
    if (!evi_call_ok(&call))
        evi_snippet_poison(&call, snippet, arguments);
    return evi_call_conclude(&call, ticket);
}
