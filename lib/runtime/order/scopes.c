#include "runtime/order/scopes.h"

#include <evcl/scope.h>

#include <stdlib.h>

static void add(evi_handles *handles, evi_array_scope *scope, evi_handle *handle)
{
    uint32_t link = (uint32_t)(handle - handles->slots.items) + 1;
    handle->scope = scope;
    handle->previous_in_scope = 0;
    handle->next_in_scope = scope->first;
    if (scope->first)
        handles->slots.items[scope->first - 1].previous_in_scope = link;
    scope->first = link;
}

void evi_scopes_adopt(evi_queue *queue, const evcl_array *array)
{
    if (queue->scope)
        add(&queue->context->handles, queue->scope, evi_handles_find(queue->context, array));
}

static void end_innermost(evi_queue *queue, bool frees_arrays)
{
    evi_handles *handles = &queue->context->handles;
    evi_array_scope *scope = queue->scope;
    while (scope->first) {
        evi_handle *handle = &handles->slots.items[scope->first - 1];
        evi_handles_leave_scope(handles, handle);
        if (frees_arrays)
            evi_handles_drop_share(queue->context, handle);
    }
    queue->scope = scope->enclosing;
    free(scope);
}

void evi_scopes_release(evi_queue *queue)
{
    while (queue->scope)
        end_innermost(queue, false);
}

evcl_status evcl_scope_begin(evcl_queue *q)
{
    evi_error error;
    evi_error_init(&error, __func__);
    evi_queue *queue = evi_queue_enter(evi_id_of(q), &error);
    if (!queue)
        return evi_error_report(&error);
    evi_array_scope *scope = malloc(sizeof *scope);
    if (scope) {
        *scope = (evi_array_scope){.enclosing = queue->scope};
        queue->scope = scope;
    } else {
        evi_error_set_host_memory(&error);
        evi_queue_keep_error(queue, &error);
    }
    evi_queue_leave(queue);
    return evi_error_report(&error);
}

static void keep(evi_queue *queue, const evcl_array *array)
{
    evi_handle *handle = evi_handles_find(queue->context, array);
    if (!handle || handle->scope != queue->scope)
        return;
    evi_handles_leave_scope(&queue->context->handles, handle);
    if (queue->scope->enclosing)
        add(&queue->context->handles, queue->scope->enclosing, handle);
}

evcl_status evcl_scope_end(evcl_queue *q, const evcl_arguments *kept)
{
    evi_error error;
    evi_error_init(&error, __func__);
    evi_queue *queue = evi_queue_enter(evi_id_of(q), &error);
    if (!queue)
        return evi_error_report(&error);
    if (!queue->scope)
        evi_error_set(&error, EVCL_ERROR_ARGUMENT, "the queue has no scope; call evcl_scope_begin first");
    else if (kept && kept->count && !kept->values)
        evi_error_set(&error, EVCL_ERROR_ARGUMENT, "kept.values is NULL, but its count is %zu", kept->count);
    if (queue->scope && error.status == EVCL_OK) {
        for (size_t i = 0; kept && i < kept->count; i++)
            keep(queue, &kept->values[i]);
        end_innermost(queue, true);
    } else {
        evi_queue_keep_error(queue, &error);
    }
    evi_queue_leave(queue);
    return evi_error_report(&error);
}
