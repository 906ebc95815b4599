#include "runtime/device/registry.h"

#include "base/os.h"
#include "runtime/order/queue.h"

typedef struct entry {
    uint32_t id;
    evi_context *context;
    evi_queue *queue; /* NULL for the context's own entry */
} entry;

/* Lock order: a context's lock, then this one. */
static struct {
    evi_mutex lock;
    EVI_VECTOR(entry) entries; /* by increasing id */
    uint32_t last_id;
    atomic_bool forked;
    atomic_uint traces;
    atomic_bool drains_after[EVI_STAGE_COMPILER + 1];
} registry = {.lock = EVI_MUTEX_INITIALIZER};

static void note_fork(void)
{
    registry.forked = true;
}

static void watch_for_forks(void)
{
    evi_os_in_forked_child(note_fork);
}

/* A child has neither the driver's threads nor any way to release the locks that others held. */
static bool check_not_forked(evi_error *error)
{
    if (registry.forked && error)
        evi_error_set(error, EVCL_ERROR_FORKED,
                      "OpenCL does not survive fork(); fork before the first use of evcl, or exec");
    return !registry.forked;
}

bool evi_registry_before_driver_use(evi_error *error)
{
    static evi_once once = EVI_ONCE_INITIALIZER;
    evi_run_once(&once, watch_for_forks);
    return check_not_forked(error);
}

static bool is_older(const void *listed, const void *id)
{
    return ((const entry *)listed)->id < *(const uint32_t *)id;
}

/* The first entry whose id is not below `id`. */
static size_t position_of(uint32_t id)
{
    return evi_vector_bisect(&registry.entries, is_older, &id);
}

static const entry *find(uint32_t id)
{
    size_t at = position_of(id);
    return at < registry.entries.count && registry.entries.items[at].id == id ? &registry.entries.items[at]
                                                                              : NULL;
}

bool evi_registry_add(evi_context *context, evi_queue *queue, evi_error *error)
{
    evi_mutex_lock(&registry.lock);
    bool added = registry.last_id < UINT32_MAX - 1 &&
                 evi_vector_push(&registry.entries, (entry){registry.last_id + 1, context, queue});
    if (added)
        *(queue ? &queue->id : &context->id) = ++registry.last_id;
    evi_mutex_unlock(&registry.lock);
    return added || evi_fail_host_memory(error);
}

void evi_registry_remove(uint32_t id)
{
    evi_mutex_lock(&registry.lock);
    if (find(id))
        evi_vector_splice(&registry.entries, position_of(id), 1, 0);
    evi_mutex_unlock(&registry.lock);
}

static entry enter(uint32_t id, bool is_queue, evi_error *error)
{
    entry entered = {0};
    if (!check_not_forked(error))
        return entered;
    evi_mutex_lock(&registry.lock);
    const entry *found = find(id);
    if (found && (found->queue != NULL) == is_queue) {
        entered = *found;
        entered.context->users++;
        if (entered.queue)
            entered.queue->users++;
    }
    evi_mutex_unlock(&registry.lock);
    if (entered.context)
        evi_context_lock(entered.context);
    else if (error)
        evi_error_set(error, id ? EVCL_ERROR_HANDLE : EVCL_ERROR_ARGUMENT, "the %s %s",
                      is_queue ? "queue" : "context", id ? "was destroyed" : "is NULL");
    return entered;
}

evi_context *evi_context_enter(uint32_t id, evi_error *error)
{
    return enter(id, false, error).context;
}

evi_queue *evi_queue_enter(uint32_t id, evi_error *error)
{
    return enter(id, true, error).queue;
}

void evi_context_leave(evi_context *context)
{
    evi_list due = context->pool.due_attachments;
    context->pool.due_attachments = (evi_list){0};
    evi_context_unlock(context);
    if (due.first)
        context->hooks->drop_attachments(&due);
    if (--context->users == 0)
        context->hooks->release(context);
}

bool evi_context_exists(uint32_t id)
{
    if (registry.forked)
        return false;
    evi_mutex_lock(&registry.lock);
    bool exists = find(id) != NULL;
    evi_mutex_unlock(&registry.lock);
    return exists;
}

static uint32_t next_id(uint32_t after)
{
    evi_mutex_lock(&registry.lock);
    size_t at = position_of(after + 1);
    uint32_t id = at < registry.entries.count ? registry.entries.items[at].id : 0;
    evi_mutex_unlock(&registry.lock);
    return id;
}

void evi_registry_each_context(void (*visit)(evi_context *context, void *subject), void *subject)
{
    if (registry.forked)
        return;
    for (uint32_t id = next_id(0); id; id = next_id(id)) {
        evi_context *context = evi_context_enter(id, NULL);
        if (!context)
            continue;
        visit(context, subject);
        evi_context_leave(context);
    }
}

static void quiesce(evi_context *context, void *unused)
{
    (void)unused;
    context->hooks->quiesce(context);
}

/* A driver that is torn down under running work can crash the exiting process. */
static void drain_contexts(void)
{
    evi_registry_each_context(quiesce, NULL);
}

void evi_registry_drain_at_exit(evi_driver_stage stage)
{
    if (!atomic_exchange(&registry.drains_after[stage], true))
        evi_os_at_exit(drain_contexts);
}

unsigned evi_registry_count_trace(void)
{
    return ++registry.traces;
}
