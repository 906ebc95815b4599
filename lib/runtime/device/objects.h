/* The things that a context makes for the application and hands out as opaque pointers, such as kernels. Like
 * a context's, such a pointer is only a pair of ids, so a stale one is an error and never a crash. */
#ifndef EVI_OBJECTS_H
#define EVI_OBJECTS_H

#include "base/vector.h"
#include "runtime/device/registry.h"

typedef struct evi_object evi_object;

typedef struct evi_object_kind {
    const char *name; /* for messages: "the kernel" */
    void (*release)(evi_context *context, evi_object *object);
} evi_object_kind;

/* The first member of each. */
struct evi_object {
    const evi_object_kind *kind;
    uint32_t id;
    size_t users; /* the table, and calls that are using it */
};

typedef EVI_VECTOR(evi_object *) evi_objects; /* by id */

/* These need the context's lock. */

/* Returns the pointer to hand out; or NULL, having released the object. */
void *evi_object_add(evi_context *context, evi_object *object, const evi_object_kind *kind, evi_error *error);

/* The object with one more user, which keeps it while the lock is dropped; NULL after an error. */
void *evi_object_use(evi_context *context, const void *token, const evi_object_kind *kind, evi_error *error);

/* For what a context has at most one of: that object, or NULL. */
void *evi_object_of_kind(const evi_context *context, const evi_object_kind *kind);

/* Gives up one use, and releases the object with the last. NULL is ignored. */
void evi_object_drop(evi_context *context, void *object);

void evi_objects_release(evi_context *context);

/* The context that a pointer names, for evi_context_enter(). */
static inline uint32_t evi_object_context_id(const void *token)
{
    return (uint32_t)((uintptr_t)token >> 32);
}

/* All of a public destroy function. NULL and a stale pointer are ignored. */
void evi_object_destroy(const void *token, const evi_object_kind *kind);

#endif
