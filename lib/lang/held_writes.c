/* A program can still be refused after a wait, and must then have changed nothing. So until its last wait,
 * its changes to the caller's arrays go to copies. A copy has the offsets of its original, so that all views
 * of it stay valid. */
#include "lang/machine.h"

#include "launch/copy.h"

static bool shares_buffer(const evi_slot *slot, const evi_storage *storage, int buffer)
{
    return slot->bound && (slot->bound == storage || slot->aliased) && !slot->bound->held_back &&
           slot->bound->memory.buffer == buffer;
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
    evi_call_nest(m->call, NULL);
    return evi_call_ok(m->call);
}

static bool move_to_copy(evi_machine *m, evi_storage *storage, int copy)
{
    const evi_operand original = storage->memory;
    storage->held_back = true;
    storage->original = original.buffer;
    storage->memory.buffer = copy;
    if (storage->writes_at_once)
        return evi_copy(m->call, &storage->memory, &original);
    storage->content = evi_term_load(&m->terms, &original);
    return storage->content;
}

bool evi_hold_back(evi_machine *m, evi_storage *storage)
{
    int buffer = storage->memory.buffer;
    storage->changed = true;
    if (storage->held_back || buffer < 0)
        return true;
    const evi_block *block = m->call->buffers.items[buffer].block;
    if (!evi_call_check_available(m->call, storage->name, block, true) || !load_aliases(m, block))
        return false;
    int64_t bytes = 0;
    for (const evi_slot *slot = m->slots; slot < m->slots + m->slot_count; slot++) {
        evi_range extent;
        if (shares_buffer(slot, storage, buffer) && evi_array_extent(&slot->bound->memory.view, &extent))
            bytes = EVI_MAX(bytes, extent.end);
    }
    evi_operand copy;
    bool moved = evi_call_temporary(m->call, EVCL_UINT8, &EVCL_SHAPE(bytes), &copy);
    for (const evi_slot *slot = m->slots; moved && slot < m->slots + m->slot_count; slot++)
        moved = !shares_buffer(slot, storage, buffer) || move_to_copy(m, slot->bound, copy.buffer);
    return moved;
}

static bool move_back(evi_machine *m, evi_storage *storage)
{
    evi_term *values = storage->content ? storage->content : evi_term_load(&m->terms, &storage->memory);
    storage->held_back = false;
    storage->memory.buffer = storage->original;
    if (!storage->changed || !values)
        return values;
    if (!evi_declare_write(m, storage->name, &storage->memory))
        return false;
    storage->content = storage->writes_at_once ? NULL : values;
    return storage->content || evi_overwrite(m, &storage->memory, values);
}

bool evi_release_writes(evi_machine *m)
{
    for (const evi_slot *slot = m->slots; slot < m->slots + m->slot_count; slot++)
        if (slot->bound && slot->bound->held_back && !move_back(m, slot->bound))
            return false;
    return true;
}
