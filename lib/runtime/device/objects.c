#include "runtime/device/objects.h"

#include "runtime/device/context.h"

#include <stdlib.h>

static int compare_id(const void *id, const void *entry)
{
    uint32_t wanted = *(const uint32_t *)id, found = (*(evi_object *const *)entry)->id;
    return (wanted > found) - (wanted < found);
}

static evi_object **find(const evi_context *context, const void *token, const evi_object_kind *kind)
{
    uint32_t id = (uint32_t)(uintptr_t)token;
    if (evi_object_context_id(token) != context->id || !context->objects.count)
        return NULL;
    evi_object **entry =
        bsearch(&id, context->objects.items, context->objects.count, sizeof(evi_object *), compare_id);
    return entry && (*entry)->kind == kind ? entry : NULL;
}

void *evi_object_add(evi_context *context, evi_object *object, const evi_object_kind *kind, evi_error *error)
{
    *object = (evi_object){kind, ++context->last_id, 1};
    if (evi_context_check_open(context, error) &&
        (evi_vector_push(&context->objects, object) || evi_fail_host_memory(error)))
        return (void *)((uintptr_t)context->id << 32 | object->id); /* NOLINT(performance-no-int-to-ptr) */
    kind->release(context, object);
    return NULL;
}

void *evi_object_use(evi_context *context, const void *token, const evi_object_kind *kind, evi_error *error)
{
    evi_object **entry = find(context, token, kind);
    if (!entry) {
        evi_error_set(error, token ? EVCL_ERROR_HANDLE : EVCL_ERROR_ARGUMENT, "%s %s", kind->name,
                      token ? "was destroyed, or belongs to another context" : "is NULL");
        return NULL;
    }
    (*entry)->users++;
    return *entry;
}

void *evi_object_of_kind(const evi_context *context, const evi_object_kind *kind)
{
    for (size_t i = 0; i < context->objects.count; i++)
        if (context->objects.items[i]->kind == kind)
            return context->objects.items[i];
    return NULL;
}

void evi_object_drop(evi_context *context, void *object)
{
    evi_object *used = object;
    if (used && --used->users == 0)
        used->kind->release(context, used);
}

void evi_objects_release(evi_context *context)
{
    while (context->objects.count)
        evi_object_drop(context, context->objects.items[--context->objects.count]);
    evi_vector_free(&context->objects);
}

void evi_object_destroy(const void *token, const evi_object_kind *kind)
{
    evi_context *context = evi_context_enter(evi_object_context_id(token), NULL);
    if (!context)
        return;
    evi_object **entry = find(context, token, kind);
    if (entry) {
        evi_object *object = *entry;
        evi_vector_splice(&context->objects, (size_t)(entry - context->objects.items), 1, 0);
        evi_object_drop(context, object);
    }
    evi_context_leave(context);
}
