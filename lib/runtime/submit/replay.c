#include "runtime/submit/submit.h"
#include "runtime/submit/swaps.h"

enum {
    MOST_EDGES_TO_REPEAT = 8 /* for each step that follows no other */
};

static bool check_buffer(evi_call *whole, const evi_recorded_buffer *buffer, const evi_binding *binding,
                         bool add_access)
{
    const char *name = "an array of the recording";
    if ((buffer->read && !evi_call_check_available(whole, name, binding->block, false)) ||
        (buffer->written && !evi_call_check_available(whole, name, binding->block, true)))
        return false;
    if (!add_access || !binding->block->holds)
        return true;
    /* Not by evi_call_add_block(), whose search would take quadratic time. */
    if (!evi_vector_push(&whole->buffers, (evi_call_buffer){.block = binding->block}))
        return evi_fail_host_memory(&whole->error);
    binding->block->owners++;
    return evi_call_add_access(whole, (int)whole->buffers.count - 1, evi_binding_shift(binding, buffer->used),
                               buffer->written ? EVI_OVERWRITES : EVI_READS);
}

/* All that could refuse one of the steps is found here, before any is enqueued. */
static bool check_whole(evi_call *call, const evi_recording *recording, const evi_swaps *swaps)
{
    for (size_t i = 0; i < recording->outside.count; i++)
        if (!evi_vector_push(&call->edges, recording->outside.items[i]))
            return evi_fail_host_memory(&call->error);
    /* Checked mode needs every access. For failed work, the span of each buffer's is enough. */
    bool checked = call->dependencies == EVCL_DEPENDENCIES_CHECKED;
    evi_call whole;
    evi_call_init(&whole, call->error.operation, call->queue);
    bool loaded = evi_vector_copy(&whole.edges, &call->edges) || evi_fail_host_memory(&whole.error);
    for (size_t i = 0; loaded && i < recording->buffers.count; i++)
        loaded = check_buffer(&whole, &recording->buffers.items[i], &swaps->bindings.items[i], !checked);
    for (size_t i = 0; loaded && checked && i < recording->steps.count; i++)
        loaded = evi_swaps_load_accesses(swaps, recording, recording->steps.items[i], &whole);
    if (!loaded || !evi_submit_check_replay(&whole))
        call->error = whole.error;
    evi_call_release(&whole);
    return evi_call_ok(call);
}

/* `tickets` has those of the earlier steps. */
static evi_ticket submit_step(evi_call *replay, const evi_recording *recording, const evi_swaps *swaps,
                              const evi_step *step, const evi_ticket *tickets)
{
    evi_call call;
    evi_call_init(&call, step->node->name, replay->queue);
    if (call.dependencies == EVCL_DEPENDENCIES_CHECKED)
        call.dependencies = EVCL_DEPENDENCIES_EXPLICIT;
    call.inherits_failure = true; /* so that a replay is enqueued whole or not at all */
    /* Steps without earlier ones follow the wait list, and the others follow them. */
    bool ready = step->node->dependency_count || evi_vector_copy(&call.edges, &replay->edges);
    for (size_t i = 0; ready && i < step->node->dependency_count; i++) {
        evi_ticket earlier = tickets[step->node->dependencies[i].serial - 1];
        ready = !earlier.serial || evi_vector_push(&call.edges, earlier);
    }
    ready =
        (ready || evi_fail_host_memory(&call.error)) && evi_swaps_load_step(swaps, recording, step, &call);
    evi_ticket ticket = ready ? evi_submit_now(&call) : (evi_ticket){0};
    if (!evi_call_ok(&call))
        evi_error_set(&replay->error, call.error.status, "%s", call.error.message);
    evi_call_release(&call);
    return ticket;
}

/* A long recording does not stay in the caches. The pointers of `next` are there from the step before. */
static void prefetch(const evi_step *next, const evi_step *after_next)
{
    const void *const places[] = {next->node,
                                  &next->node->dependencies,
                                  next->node + 1,
                                  next->buffers.items,
                                  next->accesses.items,
                                  next->commands.items,
                                  next->commands.items ? &next->commands.items->kernel : NULL,
                                  next->words.items,
                                  after_next,
                                  &after_next->accesses,
                                  &after_next->words};
    for (size_t i = 0; i < EVI_COUNT(places); i++)
        __builtin_prefetch(places[i]);
}

static evi_ticket submit_steps(evi_call *call, const evi_recording *recording, const evi_swaps *swaps)
{
    size_t count = recording->steps.count;
    EVI_SMALL_VECTOR(evi_ticket, 64) tickets;
    evi_small_vector_init(&tickets);
    if (!evi_vector_reserve(&tickets, count))
        evi_error_set_host_memory(&call->error);
    if (evi_call_ok(call) && call->edges.count > MOST_EDGES_TO_REPEAT) {
        evi_ticket joined = evi_submit_now(call);
        call->edges.items[0] = joined;
        call->edges.count = joined.serial != 0;
    }
    for (size_t i = 0; i < count && evi_call_ok(call); i++) {
        if (i + 2 < count)
            prefetch(recording->steps.items[i + 1], recording->steps.items[i + 2]);
        evi_dag_tidy(call->context);
        tickets.items[i] = submit_step(call, recording, swaps, recording->steps.items[i], tickets.items);
    }

    /* The replay's event joins the steps that no other follows. */
    if (count)
        call->edges.count = 0;
    for (size_t i = 0; i < count && evi_call_ok(call); i++)
        if (!recording->steps.items[i]->has_dependents && tickets.items[i].serial &&
            !evi_vector_push(&call->edges, tickets.items[i]))
            evi_error_set_host_memory(&call->error);
    evi_vector_free(&tickets);
    if (!evi_call_ok(call))
        return (evi_ticket){0};
    call->inherits_failure = true;
    return count && call->edges.count == 1 ? call->edges.items[0] : evi_submit_now(call);
}

evcl_event evcl_replay(evcl_queue *q, const evcl_recording *recording, const evcl_replay_params *params,
                       const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, NULL, wait_for) && evi_call_check_not_recording(&call))
        evi_submit_make_room(call.queue);
    evi_recording *found =
        call.context ? evi_object_use(call.context, recording, &evi_recording_kind, &call.error) : NULL;
    if (!found)
        return evi_call_end(&call);
    evi_swaps swaps;
    evi_ticket ticket = {0};

    evi_small_vector_init(&swaps.bindings);
    if (evi_call_ok(&call) && evi_swaps_resolve(&swaps, &call, found, params) &&
        check_whole(&call, found, &swaps))
        ticket = submit_steps(&call, found, &swaps);
    if (!evi_call_ok(&call))
        evi_swaps_poison_outputs(&swaps, found, call.queue);
    evi_swaps_release(&swaps, call.context);
    evi_object_drop(call.context, found);
    return evi_call_conclude(&call, ticket);
}
