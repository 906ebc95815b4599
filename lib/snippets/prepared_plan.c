#include "snippets/prepared.h"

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

static bool list_array(evi_prepared *prepared, const evi_call *draft, int a)
{
    const evi_handle *handle = evi_handles_find(draft->context, &prepared->values[a]);
    const evi_parameter *parameter =
        a < prepared->snippet->argument_count ? &prepared->snippet->arguments[a] : NULL;
    evi_planned_array array = {a,
                               EVI_NO_BUFFER,
                               parameter && parameter->read,
                               !parameter || parameter->written,
                               handle->block && handle->block->wrapped,
                               {0, 0}};
    evi_array_extent(&prepared->values[a], &array.extent);
    for (size_t b = 0; handle->block && b < draft->buffers.count; b++)
        if (draft->buffers.items[b].block == handle->block)
            array.buffer = (int)b;
    for (size_t i = 0; i < prepared->arrays.count; i++)
        prepared->shares_buffers |= array.buffer >= 0 && prepared->arrays.items[i].buffer == array.buffer;
    return evi_vector_push(&prepared->arrays, array);
}

static bool keep(evi_prepared *prepared, evi_call *draft)
{
    prepared->arrays.count = prepared->buffers.count = prepared->accesses.count = 0;
    prepared->commands.count = prepared->words.count = prepared->scalars.count = 0;
    prepared->shares_buffers = prepared->swapped = false;
    bool kept = evi_vector_copy(&prepared->buffers, &draft->buffers) &&
                evi_vector_copy(&prepared->accesses, &draft->accesses) &&
                evi_vector_copy(&prepared->commands, &draft->commands) &&
                evi_vector_copy(&prepared->words, &draft->words) &&
                evi_vector_copy(&prepared->scalars, &draft->step->variables);
    for (size_t b = 0; b < prepared->buffers.count; b++)
        prepared->buffers.items[b].block = NULL;
    for (int a = 0; kept && a < prepared->count; a++) {
        if (evi_is_scalar(&prepared->values[a]))
            continue;
        if (!evi_handles_find(draft->context, &prepared->values[a]))
            return true; /* it was freed during a compilation, which the next plan will say */
        kept = list_array(prepared, draft, a);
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

/* Whether the arrays that were swapped in lie within buffers of their own, of the kind that was planned for.
 */
static bool swaps_fit(const evi_prepared *prepared, evi_context *context)
{
    const evi_block *blocks[EVI_MAX_PARAMETERS + 1];
    for (size_t i = 0; i < prepared->arrays.count; i++) {
        const evi_planned_array *array = &prepared->arrays.items[i];
        const evi_handle *handle = evi_handles_find(context, &prepared->values[array->argument]);
        blocks[i] = handle ? handle->block : NULL;
        if (!blocks[i] || blocks[i]->wrapped != array->wrapped ||
            !evi_range_covers(handle->bounds, array->extent))
            return false;
        for (size_t k = 0; k < i; k++)
            if (blocks[k] == blocks[i])
                return false;
    }
    return true;
}

/* False, with the call untouched, if an array is gone or out of use. A new plan then finds the words for it.
 */
static bool take_buffers(const evi_prepared *prepared, evi_call *call)
{
    evi_call_buffer *buffers = call->buffers.items;
    for (size_t b = 0; b < prepared->buffers.count; b++)
        buffers[b] = prepared->buffers.items[b];
    for (size_t i = 0; i < prepared->arrays.count; i++) {
        const evi_planned_array *array = &prepared->arrays.items[i];
        const evi_handle *handle = evi_handles_find(call->context, &prepared->values[array->argument]);
        if (!handle || (handle->block && !evi_block_is_available(handle->block, array->read, array->written)))
            return false;
        if (array->buffer >= 0)
            buffers[array->buffer].block = handle->block;
    }
    for (; call->buffers.count < prepared->buffers.count; call->buffers.count++)
        if (buffers[call->buffers.count].block)
            buffers[call->buffers.count].block->owners++;
    return true;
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
    if (prepared->swapped && prepared->planned)
        prepared->planned = swaps_fit(prepared, call->context);
    prepared->swapped = false;
    bool reshaped = prepared->reshaped;
    prepared->reshaped = false;
    if (reshaped) /* and it may be so before every run, when keeping a plan would not pay */
        return load_afresh(prepared, call);
    if (!prepared->planned && !evi_prepared_plan(prepared, call))
        return false;
    if (!evi_vector_reserve(&call->buffers, prepared->buffers.count))
        return evi_fail_host_memory(&call->error);
    if (!take_buffers(prepared, call))
        return load_afresh(prepared, call);
    return (evi_vector_copy(&call->accesses, &prepared->accesses) &&
            evi_vector_copy(&call->commands, &prepared->commands) &&
            evi_vector_copy(&call->words, &prepared->words)) ||
           evi_fail_host_memory(&call->error);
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
        prepared->words.items[use->word] = evi_argument_scalar(value, use->dtype, use->part);
        used = true;
    }
    return used;
}

void evi_prepared_set(evi_prepared *prepared, int index, const evcl_array *value)
{
    prepared->reshaped |= !have_one_layout(&prepared->values[index], value);
    prepared->planned =
        prepared->planned && !prepared->reshaped &&
        (evi_is_scalar(value) ? patch_scalar(prepared, index, value) : !prepared->shares_buffers);
    prepared->swapped |= !evi_is_scalar(value);
    prepared->values[index] = *value;
    prepared->changes++;
}

void evi_prepared_release(evi_context *context, evi_object *object)
{
    evi_prepared *prepared = (evi_prepared *)object;
    (void)context;
    evi_vector_free(&prepared->arrays);
    evi_vector_free(&prepared->buffers);
    evi_vector_free(&prepared->accesses);
    evi_vector_free(&prepared->commands);
    evi_vector_free(&prepared->words);
    evi_vector_free(&prepared->scalars);
    free(prepared);
}
