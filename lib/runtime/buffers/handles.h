/* The table behind arrays' handles. A slot's generation changes when its array is freed, which is what every
 * stale view then fails on. Everything here needs the context's lock. */
#ifndef EVI_HANDLES_H
#define EVI_HANDLES_H

#include "runtime/buffers/pool.h"

typedef struct evi_handle {
    evi_block *block; /* NULL for an array that was allocated empty */
    evi_range bounds; /* the bytes of the block that its views may touch */
    uint64_t shares;  /* 0 for a free slot */
    uint32_t generation, next_free;
    evi_attachment *attachment; /* or NULL */

    struct evi_array_scope *scope;             /* which has one of the shares, or NULL; see scopes.h */
    uint32_t previous_in_scope, next_in_scope; /* a slot's index plus 1 */
} evi_handle;

typedef struct evi_handles {
    EVI_VECTOR(evi_handle) slots;
    uint32_t first_free; /* a slot's index plus 1 */
} evi_handles;

/* Makes sure that the next `count` calls of evi_handles_attach() have a slot. */
bool evi_handles_reserve(evi_handles *handles, size_t count, evi_error *error);

/* Gives `array` a new handle, which becomes one more owner of the block. */
void evi_handles_attach(evi_context *context, evcl_array *array, evi_block *block, evi_range bounds);

/* Frees the array with its last share. */
void evi_handles_drop_share(evi_context *context, evi_handle *handle);

/* Frees the table and drops what is attached to it, once the context has no users left. */
void evi_handles_release(evi_handles *handles);

/* The array's handle, or NULL if it has none in this context. */
evi_handle *evi_handles_find(evi_context *context, const evcl_array *array);

enum {
    EVI_ARRAY_NEW_OUTPUT = 1 << 5 /* from evcl_output(); the payload points to the zeroed array */
};

static inline bool evi_is_new_output(const evcl_array *array)
{
    return array->flags == EVI_ARRAY_NEW_OUTPUT;
}

static inline bool evi_array_is_zeroed(const evcl_array *array)
{
    return !array->dtype && !array->ndim && !array->flags && !array->private_.context;
}

/* Checks everything about an operand that was passed as `argument`. Gives its block, NULL for a scalar, and
 * the bytes that it spans. `context` may be NULL for an array that names no live one. */
bool evi_array_check(evi_context *context, const evcl_array *array, const char *argument, evi_block **block,
                     evi_range *extent, evi_error *error);

/* A scope's arrays are linked through their handles, so a freed one leaves at once and adding one cannot
 * fail. */
typedef struct evi_array_scope {
    struct evi_array_scope *enclosing;
    uint32_t first; /* a slot's index plus 1 */
} evi_array_scope;

/* If it is in one. */
void evi_handles_leave_scope(evi_handles *handles, evi_handle *handle);

#endif
