/* Programs that wait for the device in their middle.
 *
 * One can still be refused after a wait, and must then have changed nothing. So until its last wait, its
 * changes to the caller's arrays go to copies. A copy has the offsets of its original, so that all views of
 * it stay valid. */
#include "lang/machine.h"

bool evi_check_may_wait(evi_machine *m)
{
    return (!m->paths.count && !m->probes) ||
           evi_fail_for_any_lengths(&m->call->error, EVCL_ERROR_ARGUMENT,
                                    "the result's shape depends on data, which it cannot in a branch or a "
                                    "loop that the device decides");
}

bool evi_launch_before_wait(evi_graph *graph)
{
    evi_machine *m = (evi_machine *)graph;
    size_t origin = graph->origin;
    if (!evi_check_may_wait(m))
        return false;
    evi_keep_reachable(m);
    for (size_t i = m->older_buffers; i < graph->buffers.count; i++)
        graph->buffers.items[i].kept = true;
    bool launched = evi_graph_optimise(graph) && evi_graph_launch(graph);
    graph->origin = origin;
    return launched;
}

static bool shares_buffer(const evi_slot *slot, const evi_storage *storage, int buffer)
{
    const evi_storage *own = slot->bound ? slot->bound->storage : NULL;
    return own && (own == storage || slot->aliased) && !own->held_back && own->buffer == buffer;
}

/* Names that may overlap have to move to the copy together, also those that the program has not used yet. */
static bool load_aliases(evi_machine *m, const evi_block *block)
{
    for (evi_slot *slot = m->slots; slot < m->slots + m->slot_count; slot++) {
        const evi_handle *handle =
            slot->aliased && slot->first_value ? evi_handles_find(m->call->context, slot->first_value) : NULL;
        if (handle && handle->block == block) {
            slot->value = evi_bindings_load(m, slot);
            slot->first_value = NULL;
        }
    }
    return evi_call_ok(m->call);
}

static bool move(evi_machine *m, const evi_value *bound, int buffer)
{
    const evi_operand from = evi_value_operand(bound);
    bound->storage->buffer = buffer;
    return evi_graph_store(&m->graph, &(evi_operand){from.view, buffer}, evi_term_load(&m->graph, &from));
}

bool evi_hold_back(evi_machine *m, evi_storage *storage)
{
    int buffer = storage->buffer;
    storage->changed = true;
    if (storage->held_back || buffer < 0)
        return true;
    const evi_block *block = m->call->buffers.items[buffer].block;
    if (!evi_call_check_available(m->call, storage->name, block, true) || !load_aliases(m, block))
        return false;

    int64_t bytes = 0;
    for (const evi_slot *slot = m->slots; slot < m->slots + m->slot_count; slot++) {
        evi_range extent;
        if (shares_buffer(slot, storage, buffer) && evi_array_extent(&slot->bound->view, &extent))
            bytes = EVI_MAX(bytes, extent.end);
    }
    int copy = evi_call_add_virtual(m->call, (uint64_t)bytes);
    for (const evi_slot *slot = m->slots; evi_call_ok(m->call) && slot < m->slots + m->slot_count; slot++)
        if (shares_buffer(slot, storage, buffer)) {
            slot->bound->storage->held_back = true;
            slot->bound->storage->original = buffer;
            move(m, slot->bound, copy);
        }
    return evi_call_ok(m->call);
}

bool evi_hold_back_all(evi_machine *m)
{
    if (m->rehearsing || m->probes || m->paths.count || !m->waits_end)
        return true;
    for (evi_slot *slot = m->slots; slot < m->slots + m->script->words.count; slot++) {
        if (slot->first_value && !evi_is_scalar(slot->first_value) && !evi_bindings_load(m, slot))
            return false;
        const evi_value *bound = slot->bound;
        if (!bound || (bound->view.flags & EVCL_ARRAY_READ_ONLY) || evi_may_overlap_itself(&bound->view))
            continue;
        bool changed = bound->storage->changed;
        if (!evi_hold_back(m, bound->storage))
            return false;
        bound->storage->changed = changed;
    }
    return true;
}

bool evi_release_writes(evi_machine *m)
{
    for (const evi_slot *slot = m->slots; evi_call_ok(m->call) && slot < m->slots + m->slot_count; slot++) {
        evi_storage *storage = slot->bound ? slot->bound->storage : NULL;
        if (!storage || !storage->held_back)
            continue;
        storage->held_back = false;
        if (storage->changed &&
            evi_declare_write(m, storage->name, &(evi_operand){slot->bound->view, storage->original}))
            move(m, slot->bound, storage->original);
        storage->buffer = storage->original;
    }
    return evi_call_ok(m->call);
}

void evi_poison_held_writes(const evi_machine *m)
{
    for (const evi_slot *slot = m->slots; slot < m->slots + m->slot_count; slot++)
        if (slot->bound && slot->bound->storage->held_back && slot->bound->storage->changed)
            evi_queue_poison(m->call->queue, m->call->buffers.items[slot->bound->storage->original].block);
}
