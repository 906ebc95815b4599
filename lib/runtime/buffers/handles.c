#include "runtime/buffers/handles.h"

#include "base/scalar.h"
#include "layout/view_failure.h"
#include "runtime/device/context.h"

#include <inttypes.h>

bool evi_handles_reserve(evi_handles *handles, size_t count, evi_error *error)
{
    for (uint32_t next = handles->first_free; count && next; count--)
        next = handles->slots.items[next - 1].next_free;
    for (; count; count--) {
        if (handles->slots.count == UINT32_MAX ||
            !evi_vector_push(&handles->slots,
                             (evi_handle){.generation = 1, .next_free = handles->first_free}))
            return evi_fail_host_memory(error);
        handles->first_free = (uint32_t)handles->slots.count;
    }
    return true;
}

void evi_handles_attach(evi_context *context, evcl_array *array, evi_block *block, evi_range bounds)
{
    uint32_t slot = context->handles.first_free - 1;
    evi_handle *handle = &context->handles.slots.items[slot];
    context->handles.first_free = handle->next_free;
    *handle = (evi_handle){.block = block, .bounds = bounds, .shares = 1, .generation = handle->generation};
    if (block) {
        block->owners++;
        block->arrays++;
    }
    array->private_.context = context->id;
    array->private_.slot = slot;
    array->private_.generation = handle->generation;
}

static void detach(evi_pool *pool, evi_handle *handle)
{
    evi_block *block = handle->block;
    if (handle->attachment)
        evi_list_append(block ? &block->attachments : &pool->due_attachments, &handle->attachment->link);
    handle->attachment = NULL;
    if (block) {
        block->arrays--;
        evi_pool_disown(pool, block);
    }
}

void evi_handles_drop_share(evi_context *context, evi_handle *handle)
{
    evi_handles *handles = &context->handles;
    if (--handle->shares)
        return;
    evi_handles_leave_scope(handles, handle);
    detach(&context->pool, handle);
    /* A slot that has run out of generations is never used again. */
    if (++handle->generation != 0) {
        handle->next_free = handles->first_free;
        handles->first_free = (uint32_t)(handle - handles->slots.items) + 1;
    }
}

void evi_handles_release(evi_handles *handles)
{
    for (size_t i = 0; i < handles->slots.count; i++)
        evi_attachment_drop(handles->slots.items[i].attachment);
    evi_vector_free(&handles->slots);
}

evi_handle *evi_handles_find(evi_context *context, const evcl_array *array)
{
    if (!context || array->private_.context != context->id ||
        array->private_.slot >= context->handles.slots.count)
        return NULL;
    evi_handle *handle = &context->handles.slots.items[array->private_.slot];
    return handle->shares && handle->generation == array->private_.generation ? handle : NULL;
}

static bool fail_without_handle(const evi_context *context, const evcl_array *array, const char *argument,
                                evi_error *error)
{
    uint32_t owner = array->private_.context;
    const char *cause = context && owner == context->id ? "was freed"
                        : evi_context_exists(owner)
                            ? "belongs to another context; evcl_copy brings an array over"
                        : owner ? "belongs to a context that was destroyed"
                                : "has no buffer";
    return evi_fail(error, EVCL_ERROR_HANDLE, "%s %s", argument, cause);
}

bool evi_array_check(evi_context *context, const evcl_array *array, const char *argument, evi_block **block,
                     evi_range *extent, evi_error *error)
{
    *block = NULL;
    if (array->flags & EVCL_ARRAY_FAILED) {
        evi_view_explain(array, argument, error);
        return false;
    }
    if (array->flags & EVCL_ARRAY_NONE)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "%s cannot be omitted", argument);
    if (evi_is_new_output(array))
        return evi_fail(error, EVCL_ERROR_ARGUMENT,
                        "%s cannot be allocated by this call, but is from evcl_output", argument);
    if (evi_array_is_zeroed(array))
        return evi_fail(error, EVCL_ERROR_HANDLE, "%s is a zeroed array: it was freed, or never allocated",
                        argument);
    if (!evi_array_extent(array, extent))
        return evi_fail(error, EVCL_ERROR_BOUNDS,
                        "%s has an invalid dtype or shape, or strides that overflow", argument);
    if (evi_is_scalar(array))
        return true;
    const evi_handle *handle = evi_handles_find(context, array);
    if (!handle)
        return fail_without_handle(context, array, argument, error);
    if (extent->begin < extent->end && !evi_range_covers(handle->bounds, *extent))
        return evi_fail(error, EVCL_ERROR_BOUNDS,
                        "%s, of shape %s, reaches past its buffer: it spans bytes %" PRId64 " to %" PRId64
                        " of %" PRId64,
                        argument, EVI_ARRAY_SHAPE_TEXT(array), extent->begin - handle->bounds.begin,
                        extent->end - handle->bounds.begin, handle->bounds.end - handle->bounds.begin);
    *block = handle->block;
    return true;
}

evcl_status evcl_array_status(evcl_array array)
{
    evi_error error = {.operation = __func__};
    evi_block *block;
    evi_range extent;
    evi_context *context = evi_context_enter(array.private_.context, NULL);
    evi_array_check(context, &array, "the array", &block, &extent, &error);
    if (context)
        evi_context_leave(context);
    return evi_error_report(&error);
}

void evcl_free(evcl_array *array)
{
    if (!array)
        return;
    evi_context *context = evi_context_enter(array->private_.context, NULL);
    evi_handle *handle = evi_handles_find(context, array);
    if (handle)
        evi_handles_drop_share(context, handle);
    if (context)
        evi_context_leave(context);
    *array = (evcl_array){0};
}

evcl_array evcl_retain(evcl_array array)
{
    if (evi_is_scalar(&array))
        return array;
    evi_context *context = evi_context_enter(array.private_.context, NULL);
    evi_handle *handle = evi_handles_find(context, &array);
    if (handle)
        handle->shares++;
    else if (evi_view_begin(&array, EVI_VIEW_RETAIN))
        array = evi_view_fail(&array, EVI_VIEW_RETAIN, EVI_CAUSE_GONE, 0, 0);
    if (context)
        evi_context_leave(context);
    return array;
}

void evi_handles_leave_scope(evi_handles *handles, evi_handle *handle)
{
    if (!handle->scope)
        return;
    if (handle->next_in_scope)
        handles->slots.items[handle->next_in_scope - 1].previous_in_scope = handle->previous_in_scope;
    if (handle->previous_in_scope)
        handles->slots.items[handle->previous_in_scope - 1].next_in_scope = handle->next_in_scope;
    else
        handle->scope->first = handle->next_in_scope;
    handle->scope = NULL;
}
