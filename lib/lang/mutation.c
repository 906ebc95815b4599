/* Assignment to arrays. Replacing all of one only gives its storage new content. Anything less has to write
 * its memory, and before that, whatever the program can still reach and would read the old values is
 * computed. */
#include "lang/machine.h"

#include "layout/view_failure.h"

#include <evcl/view.h>

/* NOLINTBEGIN(misc-no-recursion): values and terms have a bounded depth */

static bool add_storage(const evi_machine *m, evi_storage *storage, evi_storages *live)
{
    if (!storage || storage->stamp == m->terms.last_stamp)
        return true;
    storage->stamp = m->terms.last_stamp;
    return evi_vector_push(live, storage) || evi_fail_host_memory(&m->call->error);
}

static bool add_value(const evi_machine *m, evi_value *value, evi_storages *live)
{
    if (!value || value->stamp == m->terms.last_stamp)
        return true;
    value->stamp = m->terms.last_stamp;
    for (int i = 0; i < value->count; i++)
        if (!add_value(m, value->items[i], live))
            return false;
    return add_storage(m, value->storage, live);
}

/* NOLINTEND(misc-no-recursion) */

bool evi_live_storages(evi_machine *m, evi_storages *live)
{
    bool listed = true;
    evi_small_vector_init(live);
    m->terms.last_stamp++;
    for (size_t i = 0; listed && i < m->stack.count; i++)
        listed = add_value(m, m->stack.items[i], live);
    for (size_t i = 0; listed && i < m->slot_count; i++)
        listed = add_value(m, m->slots[i].value, live) && add_storage(m, m->slots[i].bound, live);
    return listed;
}

void evi_discard_dead_temporaries(evi_machine *m)
{
    evi_storages live;
    bool *used = evi_live_storages(m, &live)
                     ? evi_terms_allocate(&m->terms, m->call->buffers.count * sizeof *used)
                     : NULL;
    for (size_t i = 0; used && i < live.count; i++) {
        const evi_storage *storage = live.items[i];
        if (storage->memory.buffer >= 0)
            used[storage->memory.buffer] = true;
        if (storage->content)
            evi_term_mark_loads(&m->terms, storage->content, used);
    }
    for (size_t i = 0; used && i < m->call->buffers.count; i++)
        if (!used[i])
            evi_call_discard(m->call, (int)i);
    evi_vector_free(&live);
}

bool evi_declare_write(evi_machine *m, const char *name, const evi_operand *target)
{
    evi_call *call = m->call;
    evi_range range;
    if (target->buffer < 0 || !evi_array_extent(&target->view, &range))
        return true;
    for (const evi_call_access *access = call->accesses.items;
         access < call->accesses.items + call->accesses.count; access++)
        if (evi_access_writes(access) && access->buffer == target->buffer &&
            evi_range_covers(access->range, range))
            return true;
    return evi_call_check_available(call, name, call->buffers.items[target->buffer].block, true) &&
           evi_call_add_access(call, target->buffer, range, EVI_UPDATES);
}

/* The caller's array is brought up to date. Any other's content goes to a temporary. */
static bool add_rescue(evi_machine *m, evi_storage *storage, evi_stores *stores)
{
    const evi_store store = {storage->content, storage->name ? &storage->memory : NULL};
    bool listed = false;
    for (size_t i = 0; i < stores->count && !store.target; i++)
        listed |= stores->items[i].term == store.term && !stores->items[i].target;
    storage->content = storage->name ? NULL : storage->content;
    return listed || evi_vector_push(stores, store) || evi_fail_host_memory(&m->call->error);
}

static bool rescue_readers(evi_machine *m, const evi_storages *live, const evi_operand *written,
                           evi_stores *stores)
{
    for (size_t i = 0; i < live->count; i++) {
        evi_storage *storage = live->items[i];
        m->terms.last_stamp++;
        if (storage->content && evi_term_reads(&m->terms, storage->content, written) &&
            !add_rescue(m, storage, stores))
            return false;
    }
    return true;
}

bool evi_overwrite(evi_machine *m, const evi_operand *target, evi_term *term)
{
    evi_storages live;
    evi_stores stores;
    evi_small_vector_init(&stores);
    if (term)
        stores.items[stores.count++] = (evi_store){term, target};
    bool ready = evi_live_storages(m, &live) && (term || rescue_readers(m, &live, target, &stores));
    for (size_t i = 0; ready && i < stores.count; i++)
        ready = !stores.items[i].target || rescue_readers(m, &live, stores.items[i].target, &stores);
    ready = ready && evi_fuse(&m->terms, &stores);
    evi_vector_free(&live);
    evi_vector_free(&stores);
    return ready;
}

/* Leaves the storage without content: its values are in its memory. */
static bool bring_to_memory(evi_machine *m, evi_storage *storage)
{
    evi_term *content = storage->content;
    if (!content)
        return true;
    storage->content = NULL;
    if (storage->name)
        return evi_overwrite(m, &storage->memory, content);
    if (!evi_evaluate(&m->terms, content))
        return false;
    if (content->unclaimed) {
        content->unclaimed = false;
        storage->memory = *content->source;
        return true;
    }
    /* A copy of the term, so that others do not come to load from memory that is about to change. */
    evi_term copy = *content;
    evi_stores stores;
    evi_small_vector_init(&stores);
    stores.items[stores.count++] = (evi_store){&copy, &storage->memory};
    return evi_call_temporary(m->call, content->dtype, &content->shape, &storage->memory) &&
           evi_fuse(&m->terms, &stores);
}

static bool check_assignable(evi_machine *m, const evi_value *target)
{
    evi_storage *storage = target->storage;
    const char *fault = target->kind != EVI_VALUE_ARRAY || target->immutable ? "is a scalar"
                        : target->view.flags & EVCL_ARRAY_READ_ONLY          ? "is read-only"
                        : evi_may_overlap_itself(&target->view) ? "has elements that may overlap each other"
                                                                : NULL;
    if (fault)
        return evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT, "%.100s %s, and cannot be changed in place",
                        storage && storage->name ? storage->name : "the target", fault);
    if (storage->name && m->executed < m->waits_end && !m->call->rehearsing)
        return evi_hold_back(m, storage);
    return !storage->name ||
           evi_declare_write(m, storage->name, &(evi_operand){target->view, storage->memory.buffer});
}

bool evi_assign(evi_machine *m, const evi_value *target, evi_term *term)
{
    if (!term || !check_assignable(m, target))
        return false;
    evi_storage *storage = target->storage;
    if (evi_array_size(&target->view) == 0)
        return true;
    if (evi_value_is_whole(target) && !storage->writes_at_once) {
        const evcl_array repeated =
            evcl_broadcast_to(evi_dense_layout(term->dtype, &term->shape), evi_array_shape(&target->view));
        evi_term *content = evi_term_view(&m->terms, term, &repeated);
        storage->content = content;
        storage->memory.buffer = storage->name ? storage->memory.buffer : EVI_NO_BUFFER;
        return content;
    }
    return bring_to_memory(m, storage) &&
           evi_overwrite(m, &(evi_operand){target->view, storage->memory.buffer}, term);
}

bool evi_make_writable(evi_machine *m, const evi_value *array, evi_operand *memory)
{
    if (!check_assignable(m, array) || !bring_to_memory(m, array->storage))
        return false;
    *memory = (evi_operand){array->view, array->storage->memory.buffer};
    return evi_overwrite(m, memory, NULL);
}

bool evi_check_view(evi_machine *m, const evcl_array *view)
{
    if (view->flags & EVCL_ARRAY_FAILED)
        evi_view_explain(view, NULL, &m->call->error);
    return evi_call_ok(m->call);
}

evi_value *evi_view(evi_machine *m, const evi_value *array, evcl_array view)
{
    evi_value *value =
        array && evi_check_view(m, &view) ? evi_value_create(&m->terms, EVI_VALUE_ARRAY) : NULL;
    if (!value)
        return NULL;
    /* NumPy's scalars have no views, only copies. */
    const evi_value *viewed =
        array->immutable ? evi_value_array(&m->terms, evi_value_term(&m->terms, array)) : array;
    if (!viewed)
        return NULL;
    value->view = view;
    value->view.flags &= ~(uint32_t)EVCL_ARRAY_WEAK;
    value->storage = viewed->storage;
    if (!value->storage->name || evi_value_is_whole(value))
        return value;
    value->storage->writes_at_once = true;
    return bring_to_memory(m, value->storage) ? value : NULL;
}
