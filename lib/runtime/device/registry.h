/* The process-wide table of contexts and queues.
 *
 * The evcl_context and evcl_queue pointers that programs hold are ids from this table, not addresses, and no
 * id is used twice. That is what turns a use after destruction into an error. */
#ifndef EVI_REGISTRY_H
#define EVI_REGISTRY_H

#include "base/error.h"

typedef struct evi_context evi_context;
typedef struct evi_queue evi_queue;

static inline uint32_t evi_id_of(const void *token)
{
    return (uintptr_t)token <= UINT32_MAX ? (uint32_t)(uintptr_t)token : UINT32_MAX;
}

static inline void *evi_token_of(uint32_t id)
{
    return (void *)(uintptr_t)id; /* NOLINT(performance-no-int-to-ptr): never dereferenced */
}

/* Call it before anything reaches OpenCL without a context. It fails in a forked child. */
bool evi_registry_before_driver_use(evi_error *error);

/* Enters a context, or one of its queues, and sets its id. */
bool evi_registry_add(evi_context *context, evi_queue *queue, evi_error *error);
void evi_registry_remove(uint32_t id);

/* These return the object with its context locked, or NULL. Until the matching leave, the object stays in
 * memory even while the lock is dropped. `error` may be NULL. */
evi_context *evi_context_enter(uint32_t id, evi_error *error);
evi_queue *evi_queue_enter(uint32_t id, evi_error *error);
void evi_context_leave(evi_context *context);
void evi_queue_leave(evi_queue *queue);

/* Calls `visit` inside each context in turn. The caller must hold no lock. */
void evi_registry_each_context(void (*visit)(evi_context *context, void *subject), void *subject);

/* Whether the id names a context now. It takes no context's lock. */
bool evi_context_exists(uint32_t id);

/* Numbers the contexts that EVCL_TRACE applies to, from 1, so that each gets a file of its own. */
unsigned evi_registry_count_trace(void);

/* Exit handlers run in reverse order, and ours must run before the driver's. A driver adds some when it makes
 * a context and more when it first loads or compiles a kernel, so ours is added after each of those. */
typedef enum evi_driver_stage {
    EVI_STAGE_CONTEXT,
    EVI_STAGE_LOADER,
    EVI_STAGE_COMPILER
} evi_driver_stage;
void evi_registry_drain_at_exit(evi_driver_stage stage);

#endif
