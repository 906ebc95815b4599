#include "graph/redirect.h"

bool evi_loads_whole_temporary(const evi_call *call, const evi_term *term)
{
    if (term->kind != EVI_TERM_LOAD || term->source->buffer < 0)
        return false;
    const evi_operand *source = term->source;
    for (size_t i = 0; i < call->new_outputs.count; i++)
        if (call->new_outputs.items[i].operand.buffer == source->buffer)
            return false;
    return evi_array_is_dense(&source->view) &&
           call->buffers.items[source->buffer].new_bytes == evcl_nbytes(source->view);
}

bool evi_needs_old_values(evi_terms *terms, const evi_stores *stores, const evi_operand *memory)
{
    const evi_call *call = terms->call;
    for (size_t i = 0; i < call->commands.count; i++)
        for (int b = 0; b < call->commands.items[i].buffer_count; b++)
            if (call->commands.items[i].buffers[b] == memory->buffer)
                return true;
    terms->last_stamp++;
    for (size_t i = 0; i < stores->count; i++)
        if (evi_term_reads(terms, stores->items[i].term, memory))
            return true;
    return false;
}

/* The commands were planned for the start of a buffer of the pool's, which nothing else uses. */
static bool can_redirect(evi_terms *terms, const evi_stores *stores, const evi_store *store)
{
    const evi_operand *target = store->target;
    const evi_block *block = target->buffer >= 0 ? terms->call->buffers.items[target->buffer].block : NULL;
    if (!block || block->wrapped || !evi_loads_whole_temporary(terms->call, store->term) ||
        !evi_same_elements(&target->view, &store->term->source->view))
        return false;
    for (const evi_store *other = stores->items; other < stores->items + stores->count; other++)
        if (other != store && other->target->buffer == target->buffer)
            return false;
    return !evi_needs_old_values(terms, stores, target);
}

static void redirect(evi_call *call, int temporary, int target)
{
    for (evi_command *command = call->commands.items; command < call->commands.items + call->commands.count;
         command++)
        for (int b = 0; b < command->buffer_count; b++)
            command->buffers[b] = command->buffers[b] == temporary ? target : command->buffers[b];
    call->buffers.items[temporary].new_bytes = 1; /* its index has to stay */
}

bool evi_fuse_last(evi_terms *terms, evi_stores *stores)
{
    evi_call *call = terms->call;
    size_t buffers = call->buffers.count;
    int *targets = evi_terms_allocate(terms, buffers * sizeof *targets); /* plus 1 */
    /* A replay may swap the output for memory that not every kernel can be moved to. */
    for (size_t i = stores->count; targets && !call->step && i-- > 0;) {
        const evi_store *store = &stores->items[i];
        if (!can_redirect(terms, stores, store) || targets[store->term->source->buffer])
            continue;
        targets[store->term->source->buffer] = store->target->buffer + 1;
        evi_vector_splice(stores, i, 1, 0);
    }
    if (!targets || !evi_fuse(terms, stores))
        return false;
    for (size_t i = 0; i < buffers; i++)
        if (targets[i])
            redirect(call, (int)i, targets[i] - 1);
    return true;
}
