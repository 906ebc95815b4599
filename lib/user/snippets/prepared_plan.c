#include "user/snippets/prepared.h"

#include "base/scalar.h"
#include "codegen/arguments.h"

#include <evcl/replay.h>

#include <stdlib.h>

static bool check_outputs_exist(const evi_prepared *prepared, evi_call *call)
{
    for (int a = 0; a < prepared->count; a++) {
        bool is_out = a == prepared->snippet->argument_count;
        if (evi_is_new_output(&prepared->values[a]) || (is_out && evi_array_is_zeroed(&prepared->values[a])))
            return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "a prepared call cannot allocate %s",
                            is_out ? "out" : prepared->snippet->arguments[a].name);
    }
    return true;
}

/* `values` is a copy, since another thread may change the call while this one compiles. */
static bool plan_afresh(const evi_prepared *prepared, evi_call *call, evcl_array *values)
{
    const evcl_arguments arguments = {(size_t)prepared->snippet->argument_count, values};
    const evcl_reduction_run_params params = prepared->params;
    if (!check_outputs_exist(prepared, call))
        return false;
    if (!prepared->reduces)
        return evi_plan_elementwise(
            call, prepared->snippet, &arguments,
            EVCL_PARAMS(elementwise_run, .range = params.range, .shape = params.shape));
    call->out = &values[arguments.count];
    bool planned = evi_plan_reduction(call, prepared->snippet, &arguments, &params);
    call->out = NULL;
    return planned;
}

_Static_assert(EVI_MAX_PARAMETERS + 1 <= EVI_MOST_KEPT_ARRAYS, "a plan has room for every argument");

static bool keep(evi_prepared *prepared, evi_call *draft)
{
    const evi_snippet *snippet = prepared->snippet;
    prepared->scalars.count = 0;
    bool kept = evi_kept_plan_take(&prepared->plan, draft) &&
                evi_vector_copy(&prepared->scalars, &draft->step->variables);
    for (int a = 0; kept && a < prepared->count; a++) {
        const evi_parameter *parameter = a < snippet->argument_count ? &snippet->arguments[a] : NULL;
        if (evi_is_scalar(&prepared->values[a]))
            continue;
        if (!evi_handles_find(draft->context, &prepared->values[a]))
            return true; /* it was freed during a compilation, which the next plan will say */
        kept = evi_kept_plan_add_array(&prepared->plan, draft, a, &prepared->values[a],
                                       parameter && parameter->read, !parameter || parameter->written);
    }
    prepared->planned = kept;
    return kept || evi_fail_host_memory(&draft->error);
}

/* It is planned as if for a recording, which notes where the variables go. */
bool evi_prepared_plan(evi_prepared *prepared, evi_call *call)
{
    evcl_array values[EVI_MAX_PARAMETERS + 1];
    while (evi_call_ok(call) && !prepared->planned) {
        uint64_t changes = prepared->changes;
        evi_call draft;
        evi_call_init(&draft, call->error.operation, call->queue);
        for (int a = 0; a < prepared->count; a++)
            values[a] = evi_is_scalar(&prepared->values[a]) ? evcl_variable((uint32_t)a, prepared->values[a])
                                                            : prepared->values[a];
        if (!(draft.step = evi_step_create()))
            evi_error_set_host_memory(&draft.error);
        else if (plan_afresh(prepared, &draft, values) && changes == prepared->changes)
            keep(prepared, &draft);
        if (!evi_call_ok(&draft))
            call->error = draft.error;
        evi_call_release(&draft);
    }
    return evi_call_ok(call);
}

static bool load_afresh(const evi_prepared *prepared, evi_call *call)
{
    evcl_array values[EVI_MAX_PARAMETERS + 1];
    memcpy(values, prepared->values, (size_t)prepared->count * sizeof *values);
    return plan_afresh(prepared, call, values);
}

bool evi_prepared_load(evi_prepared *prepared, evi_call *call)
{
    if (call->step || call->context->trace) /* which want more than a plan keeps */
        return load_afresh(prepared, call);
    bool reshaped = prepared->reshaped;
    prepared->reshaped = false;
    if (reshaped) /* and it may be so before every run, when keeping a plan would not pay */
        return load_afresh(prepared, call);
    if (!prepared->planned && !evi_prepared_plan(prepared, call))
        return false;
    const evcl_array *arguments[EVI_MAX_PARAMETERS + 1];
    for (int a = 0; a < prepared->count; a++)
        arguments[a] = &prepared->values[a];
    prepared->planned = evi_kept_plan_load(&prepared->plan, call, arguments);
    return prepared->planned ? evi_call_ok(call) : load_afresh(prepared, call);
}

static bool have_one_layout(const evcl_array *a, const evcl_array *b)
{
    bool same = a->ndim <= EVCL_MAX_DIMS && a->dtype == b->dtype && a->flags == b->flags &&
                a->ndim == b->ndim && a->offset == b->offset;
    for (int axis = 0; same && axis < a->ndim; axis++)
        same = a->shape[axis] == b->shape[axis] && a->strides[axis] == b->strides[axis];
    return same;
}

/* False for a value that the plan's types cannot take, or that the plan does not use and so has not checked.
 */
static bool patch_scalar(evi_prepared *prepared, int index, const evcl_array *value)
{
    bool used = false;
    for (size_t i = 0; i < prepared->scalars.count; i++) {
        const evi_variable_use *use = &prepared->scalars.items[i];
        if (use->id != (uint32_t)index)
            continue;
        if (evi_dtype_is_integer(value->dtype) && evi_dtype_is_integer(use->dtype) &&
            evi_scalar_outside(value, use->dtype))
            return false;
        prepared->plan.words.items[use->word] = evi_argument_scalar(value, use->dtype, use->part);
        used = true;
    }
    return used;
}

void evi_prepared_set(evi_prepared *prepared, int index, const evcl_array *value)
{
    prepared->reshaped |= !have_one_layout(&prepared->values[index], value);
    prepared->planned = prepared->planned && !prepared->reshaped &&
                        (!evi_is_scalar(value) || patch_scalar(prepared, index, value));
    prepared->values[index] = *value;
    prepared->changes++;
}

void evi_prepared_release(evi_context *context, evi_object *object)
{
    evi_prepared *prepared = (evi_prepared *)object;
    (void)context;
    evi_kept_plan_release(&prepared->plan);
    evi_vector_free(&prepared->scalars);
    free(prepared);
}
