/* Views of arrays, and assignment to them. */
#include "lang/functions.h"

#include "layout/view_failure.h"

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

/* A change to one of the caller's arrays may be one to those that overlap it. True if any of them is frozen.
 */
static bool change_aliases(const evi_machine *m, const evi_storage *storage)
{
    bool frozen = false;
    for (const evi_slot *slot = m->slots; storage->aliased && slot < m->slots + m->slot_count; slot++)
        if (slot->aliased && slot->bound && slot->bound->storage != storage) {
            slot->bound->storage->version++;
            frozen |= slot->bound->storage->frozen;
        }
    return frozen;
}

bool evi_make_writable(evi_machine *m, const evi_value *target)
{
    evi_storage *storage = target->storage;
    const bool frozen = storage && (change_aliases(m, storage) || storage->frozen);
    m->met_frozen |= frozen;
    if (frozen && storage->seen_as && !storage->name)
        return evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT,
                        "the target is the caller's '%.100s' on some paths through a branch or a loop, and "
                        "cannot be changed "
                        "in place; start with a copy(), or set params.donates_inputs",
                        storage->seen_as);
    const char *fault = !storage || target->immutable               ? "is a scalar"
                        : target->view.flags & EVCL_ARRAY_READ_ONLY ? "is read-only"
                        : evi_may_overlap_itself(&target->view) ? "has elements that may overlap each other"
                        : storage->copy_of ? "is x[i] with an i that the device counts, so is no view"
                        : frozen ? "has two names on some paths through a branch or a loop (use copy())"
                                 : NULL;
    if (fault)
        return evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT, "%.100s %s, and cannot be changed in place",
                        storage && storage->name ? storage->name : "the target", fault);
    storage->version++;
    if (storage->name && m->graph.origin < m->waits_end && !m->rehearsing)
        return m->probes || evi_hold_back(m, storage);
    return !storage->name ||
           evi_declare_write(m, storage->name, &(evi_operand){target->view, storage->buffer});
}

bool evi_assign(evi_machine *m, const evi_value *target, const evi_value *value)
{
    if (!evi_make_writable(m, target))
        return false;
    const evi_operand memory = evi_value_operand(target);
    return evi_graph_store(&m->graph, &memory, evi_value_read(&m->graph, value, target->view.dtype));
}

bool evi_check_view(evi_machine *m, const evcl_array *view)
{
    if (view->flags & EVCL_ARRAY_FAILED)
        evi_view_explain(view, NULL, &m->call->error);
    return evi_call_ok(m->call);
}

evi_value *evi_view(evi_machine *m, const evi_value *array, evcl_array view)
{
    if (!array || !evi_check_view(m, &view))
        return NULL;
    /* NumPy's scalars have no views, only copies. */
    const evi_value *viewed = array->immutable ? evi_converted(m, array, array->view.dtype) : array;
    evi_value *value = viewed ? evi_value_create(&m->graph, EVI_VALUE_ARRAY) : NULL;
    if (value) {
        value->view = view;
        value->view.flags &= ~(uint32_t)(EVCL_ARRAY_WEAK | EVCL_ARRAY_SCALAR);
        value->view.private_ = viewed->view.private_;
        value->storage = viewed->storage;
    }
    return value;
}
