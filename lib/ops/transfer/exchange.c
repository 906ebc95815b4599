/* The course of an exchange. exchange_steps.c has what lies between entries and exits. */
#include "ops/transfer/exchange.h"

#include "runtime/order/event.h"
#include "runtime/order/hold.h"
#include "runtime/submit/submit.h"

#include <stdlib.h>

static size_t uses_of_each(const evi_exchange *exchange)
{
    return (size_t)exchange->count * EVI_TRANSFER_QUEUE_LANES;
}

static void release(evi_exchange *exchange)
{
    for (int m = 0; exchange->members && m < exchange->count; m++) {
        evi_member *member = &exchange->members[m];
        for (int lane = 0; lane < EVI_TRANSFER_QUEUE_LANES; lane++) {
            evi_vector_free(&member->lanes[lane].scratch);
            evi_vector_free(&member->lanes[lane].slots);
        }
        evi_vector_free(&member->aliases);
        free(member->last_uses);
    }
    free(exchange->members);
    free(exchange->operands);
}

bool evi_exchange_init(evi_exchange *exchange, const char *name, int count)
{
    *exchange = (evi_exchange){.count = count,
                               .members = calloc((size_t)count, sizeof(evi_member)),
                               .operands = calloc((size_t)count, sizeof(evi_operand)),
                               .error.operation = name};
    bool ready = exchange->members && exchange->operands;
    for (int m = 0; ready && m < count; m++)
        ready = (exchange->members[m].last_uses = calloc(uses_of_each(exchange), sizeof(evcl_event))) != NULL;
    if (!ready)
        release(exchange);
    return ready;
}

void evi_exchange_blame(evi_exchange *exchange, int member, const evi_error *error)
{
    if (error->status == EVCL_OK || !evi_exchange_ok(exchange))
        return;
    size_t name = strlen(exchange->error.operation);
    if (!exchange->names_members || strncmp(error->message, exchange->error.operation, name) != 0)
        exchange->error = *error;
    else
        evi_error_set(&exchange->error, error->status, "member %d%s", member, error->message + name);
}

evi_call *evi_exchange_lock(const evi_exchange *exchange, int member)
{
    evi_call *call = exchange->members[member].call;
    if (call->context)
        evi_context_lock(call->context);
    return call;
}

void evi_exchange_unlock(evi_exchange *exchange, int member)
{
    evi_call *call = exchange->members[member].call;
    evi_exchange_blame(exchange, member, &call->error);
    if (call->context)
        evi_context_unlock(call->context);
}

void evi_exchange_join(evi_exchange *exchange, int member, evi_call *call)
{
    exchange->members[member].call = call;
    exchange->members[member].admitted =
        evi_call_check_not_recording(call) && evi_transfer_queues_admit(call->context, &call->error);
    evi_exchange_unlock(exchange, member);
}

static void for_each_member(evi_exchange *exchange, void (*action)(evi_exchange *, evi_member *))
{
    for (int m = 0; m < exchange->count && evi_exchange_ok(exchange); m++) {
        evi_exchange_lock(exchange, m);
        action(exchange, &exchange->members[m]);
        evi_exchange_unlock(exchange, m);
    }
}

/* From now on the call writes all of the buffer, and follows its earlier uses in every mode. */
static void claim(evi_call *call, int buffer)
{
    evi_block *block = call->buffers.items[buffer].block;
    call->buffers.items[buffer] = (evi_call_buffer){.block = block, .scratch = true};
    evi_call_add_access(call, buffer, (evi_range){0, (int64_t)block->bytes}, EVI_CLAIMS);
}

static void allocate(evi_call *call)
{
    if (evi_call_ok(call) && evi_submit_allocate(call))
        for (size_t i = 0; i < call->buffers.count; i++)
            if (call->buffers.items[i].new_bytes)
                claim(call, (int)i);
    call->spare_buffers = 0;
}

static void check_and_allocate_outputs(evi_exchange *exchange, evi_member *member)
{
    evi_call *call = member->call;
    evi_submit_make_room(call->queue);
    if (!evi_submit_check_edges(call))
        return;
    /* The only edges left to find are those among members of one context, which nobody could list. */
    if (call->dependencies == EVCL_DEPENDENCIES_CHECKED)
        call->dependencies = EVCL_DEPENDENCIES_INFERRED;
    exchange->held |= evi_any_gated(&call->context->graph, &call->edges);
    allocate(call);
}

/* Gets what the rehearsal found the member to need. */
static void equip(evi_exchange *exchange, evi_member *member)
{
    evi_call *call = member->call;
    size_t host_bytes = 0;
    for (evi_exchange_lane *lane = member->lanes; lane < member->lanes + member->lanes_used; lane++) {
        lane->slot_offset = host_bytes;
        host_bytes += lane->slots.count * lane->slot_bytes;
        for (evi_scratch *scratch = lane->scratch.items;
             scratch && scratch < lane->scratch.items + lane->scratch.count; scratch++) {
            evi_operand bytes;
            if (evi_call_temporary(call, EVCL_UINT8, &EVCL_SHAPE((int64_t)scratch->bytes), &bytes))
                scratch->buffer = bytes.buffer;
        }
    }
    allocate(call);
    if (evi_call_ok(call) && member->lanes_used)
        member->transfer_queue = evi_transfer_queue_take(call->context, &call->edges, exchange->held,
                                                         member->lanes_used, host_bytes, &call->error);
    int buffer = member->transfer_queue && host_bytes
                     ? evi_call_add_block(call, member->transfer_queue->host_memory)
                     : -1;
    if (buffer >= 0)
        claim(call, buffer);
}

static evcl_event event_or_none(const evi_call *call, evi_ticket ticket)
{
    return ticket.serial ? evi_event_of(call->context, ticket) : (evcl_event){0};
}

static void enter(evi_exchange *exchange, evi_member *member)
{
    (void)exchange;
    evi_call *call = member->call;
    call->must_enqueue = call->queue->wrapped; /* which may hold the application's own commands */
    member->entry = event_or_none(call, evi_submit_now(call));
    member->entered = true;
    call->must_enqueue = false;
    call->edges.count = call->commands.count = call->words.count = 0;
}

/* For when there is no exit to stand for the steps, which may still be using the member's memory. */
static void outlast_steps(const evi_exchange *exchange, const evi_member *member)
{
    evi_call *call = member->call;
    if (exchange->held) { /* the caller may have to open the gate, so the memory stays out of the pool */
        for (size_t i = 0; i < call->buffers.count; i++)
            call->buffers.items[i].block->owners++;
        if (member->transfer_queue)
            member->transfer_queue->host_memory = NULL;
        return;
    }
    evi_error ignored = {0};
    evi_context_unlock(call->context);
    for (size_t i = 0; i < uses_of_each(exchange); i++)
        evi_event_wait(member->last_uses[i], "a step", &ignored);
    evi_context_lock(call->context);
}

/* False if the exit cannot wait for an event that is still pending. One that has failed needs no waiting for.
 */
static bool follow_to_the_end(evi_exchange *exchange, int m, evcl_event event)
{
    evi_call *call = exchange->members[m].call;
    evi_error error;
    evi_error_init(&error, exchange->error.operation);
    if (evi_exchange_follow(call, event, &error))
        return true;
    evi_exchange_blame(exchange, m, &error);
    evi_context_unlock(call->context);
    bool ended = evcl_done(event);
    evi_context_lock(call->context);
    return ended;
}

/* Also after an error, since steps may have been enqueued before it. */
static void leave(evi_exchange *exchange, int m)
{
    evi_member *member = &exchange->members[m];
    evi_call *call = evi_exchange_lock(exchange, m);
    evi_error_init(&call->error, exchange->error.operation);
    bool covers_all = follow_to_the_end(exchange, m, member->entry);
    for (size_t i = 0; i < uses_of_each(exchange); i++)
        covers_all &= follow_to_the_end(exchange, m, member->last_uses[i]);
    call->inherits_failure = true;
    evi_ticket ticket = evi_submit_now(call);
    member->exit = event_or_none(call, ticket);
    if (!evi_call_ok(call) || !covers_all)
        outlast_steps(exchange, member);
    if (member->transfer_queue && ticket.serial) {
        member->transfer_queue->last = ticket;
        member->transfer_queue->held = exchange->held;
    }
    evi_exchange_unlock(exchange, m);
}

/* A node of its own, so that what follows only the first member's arrays does not wait for the others. */
static evcl_event join_exits(evi_exchange *exchange)
{
    if (exchange->count == 1)
        return exchange->members[0].exit;
    evi_call join;
    evi_call_init(&join, exchange->error.operation, evi_exchange_lock(exchange, 0)->queue);
    for (int m = 0; m < exchange->count; m++)
        evi_exchange_follow(&join, exchange->members[m].exit, &join.error);
    evcl_event event = event_or_none(&join, evi_call_ok(&join) ? evi_submit_now(&join) : (evi_ticket){0});
    evi_exchange_blame(exchange, 0, &join.error);
    evi_call_release(&join);
    evi_exchange_unlock(exchange, 0);
    return event;
}

static void conclude(evi_exchange *exchange, int m)
{
    evi_member *member = &exchange->members[m];
    evi_call *call = evi_exchange_lock(exchange, m);
    for (size_t i = 0; i < member->aliases.count; i++)
        if (member->aliases.items[i].block)
            evi_pool_disown(&call->context->pool, member->aliases.items[i].block);
    if (member->transfer_queue)
        member->transfer_queue->taken = false;
    if (member->admitted)
        evi_transfer_queues_see_off(call->context);
    /* Other threads may have taken the handles that were reserved. */
    if (evi_exchange_ok(exchange))
        evi_handles_reserve(&call->context->handles, call->new_outputs.count, &exchange->error);
    call->error = exchange->error;
    evi_call_conclude(call, (evi_ticket){0});
}

evcl_event evi_exchange_run(evi_exchange *exchange, void (*schedule)(evi_exchange *, void *plan), void *plan)
{
    for_each_member(exchange, check_and_allocate_outputs);
    exchange->rehearsing = true;
    if (evi_exchange_ok(exchange))
        schedule(exchange, plan);
    exchange->rehearsing = false;
    for_each_member(exchange, equip);
    for_each_member(exchange, enter);
    if (evi_exchange_ok(exchange))
        schedule(exchange, plan);
    for (int m = 0; m < exchange->count; m++)
        if (exchange->members[m].entered)
            leave(exchange, m);
    evcl_event event = evi_exchange_ok(exchange) ? join_exits(exchange) : (evcl_event){0};
    for (int m = 0; m < exchange->count; m++)
        conclude(exchange, m);
    release(exchange);
    return evi_exchange_ok(exchange) ? event : evi_failed_event(exchange->error.status);
}
