/* The public functions of prepared calls. */
#include "user/snippets/prepared.h"

#include "base/params.h"

#include <stdlib.h>

static const evi_object_kind kind = {"the prepared call", evi_prepared_release};

/* `out` is NULL for an elementwise call. */
static evcl_prepared *prepare(evi_call *call, const void *kernel, const evcl_arguments *arguments,
                              const evcl_array *out, const evcl_reduction_run_params *params)
{
    evi_snippet *snippet = evi_snippet_of(call->context, kernel,
                                          out ? &evi_reduction_kind : &evi_elementwise_kind, &call->error);
    if (!snippet || !evi_snippet_check_count(call, snippet, arguments))
        return NULL;
    int count = snippet->argument_count + (out != NULL);
    evi_prepared *prepared = malloc(sizeof *prepared + (size_t)count * sizeof(evcl_array));
    if (!prepared) {
        evi_error_set_host_memory(&call->error);
        return NULL;
    }
    *prepared = (evi_prepared){.snippet = snippet, .reduces = out, .params = *params, .count = count};
    memcpy(prepared->values, arguments->values, arguments->count * sizeof(evcl_array));
    if (out)
        prepared->values[count - 1] = *out;
    if (evi_prepared_plan(prepared, call))
        return evi_object_add(call->context, &prepared->object, &kind, &call->error);
    evi_prepared_release(call->context, &prepared->object);
    return NULL;
}

static bool begin(evi_call *call, const char *name, evcl_queue *q, evcl_prepared **prepared)
{
    if (prepared)
        *prepared = NULL;
    return evi_call_begin(call, name, q, NULL, NULL) &&
           (prepared || evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "prepared is NULL"));
}

static evcl_status end(evi_call *call)
{
    evi_call_conclude(call, (evi_ticket){0});
    return call->error.status;
}

evcl_status evcl_elementwise_prepare(evcl_queue *q, evcl_prepared **prepared,
                                     const evcl_elementwise_kernel *kernel, const evcl_arguments *arguments,
                                     const evcl_elementwise_run_params *params)
{
    evi_call call;
    evcl_elementwise_run_params ours;
    if (begin(&call, __func__, q, prepared) && evi_params_read(&ours, sizeof ours, params, &call.error))
        *prepared = prepare(&call, kernel, arguments, NULL,
                            EVCL_PARAMS(reduction_run, .range = ours.range, .shape = ours.shape));
    return end(&call);
}

evcl_status evcl_reduction_prepare(evcl_queue *q, evcl_prepared **prepared, evcl_array out,
                                   const evcl_reduction_kernel *kernel, const evcl_arguments *arguments,
                                   const evcl_reduction_run_params *params)
{
    evi_call call;
    evcl_reduction_run_params ours;
    if (begin(&call, __func__, q, prepared) && evi_params_read(&ours, sizeof ours, params, &call.error))
        *prepared = prepare(&call, kernel, arguments, &out, &ours);
    return end(&call);
}

/* Sets either the range, or the argument. */
static evcl_status change(const char *name, evcl_prepared *token, const evcl_range *range, size_t index,
                          const evcl_array *value)
{
    evi_error error;
    evi_error_init(&error, name);
    if (!token)
        evi_error_set(&error, EVCL_ERROR_ARGUMENT, "%s is NULL", kind.name);
    evi_context *context = evi_context_enter(evi_object_context_id(token), &error);
    if (!context)
        return evi_error_report(&error);
    evi_prepared *prepared = evi_object_use(context, token, &kind, &error);
    if (prepared && range) {
        prepared->reshaped |= memcmp(&prepared->params.range, range, sizeof *range) != 0;
        prepared->planned &= !prepared->reshaped;
        prepared->params.range = *range;
        prepared->changes++;
    } else if (prepared && index < (size_t)prepared->count) {
        evi_prepared_set(prepared, (int)index, value);
    } else if (prepared) {
        evi_error_set(&error, EVCL_ERROR_ARGUMENT, "the index is %zu, but the call's last is %d", index,
                      prepared->count - 1);
    }
    evi_object_drop(context, prepared);
    evi_context_leave(context);
    return evi_error_report(&error);
}

evcl_status evcl_prepared_set_argument(evcl_prepared *prepared, size_t index, evcl_array value)
{
    return change(__func__, prepared, NULL, index, &value);
}

evcl_status evcl_prepared_set_range(evcl_prepared *prepared, evcl_range range)
{
    return change(__func__, prepared, &range, 0, NULL);
}

static void poison_outputs(evi_call *call, const evi_prepared *prepared)
{
    const evi_snippet *snippet = prepared->snippet;
    evi_snippet_poison(call, snippet, &(evcl_arguments){(size_t)snippet->argument_count, prepared->values});
    if (prepared->reduces)
        evi_call_poison(call, &prepared->values[snippet->argument_count]);
}

evcl_event evcl_prepared_run(evcl_queue *q, evcl_prepared *prepared, const evcl_wait_list *wait_for)
{
    evi_call call;
    evi_call_begin(&call, __func__, q, NULL, wait_for);
    evi_prepared *found = call.context ? evi_object_use(call.context, prepared, &kind, &call.error) : NULL;
    if (!found)
        return evi_call_end(&call);
    if (found->snippet->text.name)
        call.error.operation = found->snippet->operation;
    evi_ticket ticket =
        evi_call_ok(&call) && evi_prepared_load(found, &call) ? evi_call_send(&call) : (evi_ticket){0};
    if (!evi_call_ok(&call))
        poison_outputs(&call, found);
    evi_object_drop(call.context, found);
    return evi_call_conclude(&call, ticket);
}

void evcl_prepared_destroy(evcl_prepared *prepared)
{
    evi_object_destroy(prepared, &kind);
}
