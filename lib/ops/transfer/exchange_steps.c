/* The steps of an exchange, and the ways by which their sources reach them. */
#include "ops/transfer/exchange.h"

#include "launch/copy.h"
#include "runtime/buffers/aliases.h"
#include "runtime/order/event.h"

enum {
    FEWEST_SLOTS = 3, /* one being filled, one being emptied, and one for the time that news takes to cross */
    SLOT_ALIGNMENT = 256
};

/* A call on one lane of a member's transfer queue. That member's context is locked from its begin to its end.
 */
typedef struct step {
    evi_exchange *exchange;
    int member, lane;
    evi_call call;
} step;

static evi_context *context_of(const evi_exchange *exchange, int member)
{
    return exchange->members[member].call->context;
}

static evi_block *block_of(const evi_exchange *exchange, const evi_part *part)
{
    return exchange->members[part->member].call->buffers.items[part->operand.buffer].block;
}

static size_t bytes_of(const evcl_array *view)
{
    return (size_t)evi_array_size(view) * evi_dtype_size(view->dtype);
}

/* The part's block as the member's context knows it, or NULL. */
static evi_block *find_readable(evi_exchange *exchange, int reader, const evi_part *part)
{
    evi_member *member = &exchange->members[reader];
    evi_context *context = context_of(exchange, reader), *origin = context_of(exchange, part->member);
    evi_block *block = block_of(exchange, part);
    if (context == origin)
        return block;
    for (size_t i = 0; i < member->aliases.count; i++)
        if (member->aliases.items[i].origin == block)
            return member->aliases.items[i].block;
    if (!evi_vector_reserve(&member->aliases, 1)) {
        evi_error_set_host_memory(&exchange->error);
        return NULL;
    }
    evi_context_lock(context);
    evi_alias alias = {block, evi_alias_create(context, origin, block)};
    evi_context_unlock(context);
    member->aliases.items[member->aliases.count++] = alias;
    return alias.block;
}

bool evi_exchange_reaches(evi_exchange *exchange, int member, const evi_part *part)
{
    return evi_exchange_ok(exchange) && find_readable(exchange, member, part);
}

bool evi_exchange_follow(evi_call *call, evcl_event event, evi_error *error)
{
    evi_ticket ticket;
    return evi_event_resolve_plainly(call->context, event, "work that it follows", &ticket, error) &&
           (!ticket.serial || evi_vector_push(&call->edges, ticket) || evi_fail_host_memory(error));
}

static void follow(step *s, evcl_event event)
{
    if (!s->exchange->rehearsing && evi_call_ok(&s->call))
        evi_exchange_follow(&s->call, event, &s->call.error);
}

static evcl_event *last_use(const evi_exchange *exchange, int owner, int user, int lane)
{
    return &exchange->members[owner].last_uses[user * EVI_TRANSFER_QUEUE_LANES + lane];
}

/* The first step of a lane that touches a member's memory waits for that member's entry. */
static void follow_entry(step *s, int owner)
{
    if (!evi_event_has_node(*last_use(s->exchange, owner, s->member, s->lane)))
        follow(s, s->exchange->members[owner].entry);
}

static void begin_step(step *s, evi_exchange *exchange, int m, int lane)
{
    evi_member *member = &exchange->members[m];
    evi_call *own = evi_exchange_lock(exchange, m);
    s->exchange = exchange;
    s->member = m;
    s->lane = lane;
    evi_call_init(&s->call, exchange->error.operation,
                  member->transfer_queue ? member->transfer_queue->queue : own->queue);
    s->call.lane = lane;
    member->lanes_used = EVI_MAX(member->lanes_used, lane + 1);
    /* An edge as well as the lane's order, so that failures travel and the lane's last step stands for all.
     */
    evcl_event previous = *last_use(exchange, m, m, lane);
    follow(s, previous);
    /* An entry may copy an input aside, which any member of its context may be about to overwrite. */
    for (int other = 0; other < exchange->count && !evi_event_has_node(previous); other++)
        if (context_of(exchange, other) == own->context)
            follow(s, exchange->members[other].entry);
}

static evi_operand operand_over(step *s, evi_block *block, const evi_part *part)
{
    if (s->call.context->trace) {
        evi_summary_add(&s->call.summary, &part->operand.view,
                        (evi_range){0, (int64_t)bytes_of(&part->operand.view)});
    }
    return (evi_operand){part->operand.view, evi_call_add_block(&s->call, block)};
}

/* The steps of a lane run in order, so they all have the same memory for their temporaries. */
static void place_temporaries(step *s)
{
    evi_exchange_lane *lane = &s->exchange->members[s->member].lanes[s->lane];
    const evi_call *own = s->exchange->members[s->member].call;
    size_t placed = 0;
    for (size_t i = 0; i < s->call.buffers.count; i++) {
        evi_call_buffer *buffer = &s->call.buffers.items[i];
        if (!buffer->new_bytes)
            continue;
        if (placed == lane->scratch.count && !evi_vector_push(&lane->scratch, (evi_scratch){0})) {
            evi_error_set_host_memory(&s->call.error);
            return;
        }
        evi_scratch *scratch = &lane->scratch.items[placed++];
        if (s->exchange->rehearsing) {
            scratch->bytes = EVI_MAX(scratch->bytes, buffer->new_bytes);
        } else {
            *buffer = (evi_call_buffer){.block = own->buffers.items[scratch->buffer].block};
            buffer->block->owners++;
        }
    }
}

/* The event is zeroed if nothing was enqueued. */
static evcl_event end_step(step *s)
{
    evi_exchange *exchange = s->exchange;
    evcl_event event = {0};
    if (evi_call_ok(&s->call))
        place_temporaries(s);
    evi_ticket ticket = exchange->rehearsing ? (evi_ticket){0} : evi_call_send(&s->call);
    if (ticket.serial)
        *last_use(exchange, s->member, s->member, s->lane) = event = evi_event_of(s->call.context, ticket);
    evi_exchange_blame(exchange, s->member, &s->call.error);
    evi_call_release(&s->call);
    evi_exchange_unlock(exchange, s->member);
    return event;
}

/* Between a slot and a dense operand. */
static bool add_transfer(step *s, evi_command_kind kind, const evi_operand *operand, void *slot,
                         int slot_owner)
{
    const evcl_array *view = &operand->view;
    follow_entry(s, slot_owner);
    return evi_call_add_command(&s->call,
                                &(evi_command){.kind = kind,
                                               .buffer_count = 1,
                                               .buffers = {operand->buffer},
                                               .host = slot,
                                               .pinned = slot_owner == s->member,
                                               .offset = (size_t)view->offset * evi_dtype_size(view->dtype),
                                               .bytes = bytes_of(view)});
}

static bool dense_like(step *s, const evcl_array *view, evi_operand *dense)
{
    const evcl_shape shape = evi_array_shape(view);
    return evi_call_temporary(&s->call, view->dtype, &shape, dense);
}

/* Memory is pinned for one context only. An upload needs that most: some drivers read other memory too early.
 */
static int slot_owner(const evi_exchange *exchange, int sender, int receiver)
{
    return evi_context_computes_in_host_memory(context_of(exchange, receiver)) ? sender : receiver;
}

/* Gives the sender the next slot of a lane's ring, which the rehearsal lets grow to `most`. */
static void take_slot(evi_exchange *exchange, evi_member *sender, evi_member *owner, int lane_index,
                      size_t most, size_t bytes)
{
    evi_exchange_lane *lane = &owner->lanes[lane_index];
    if (exchange->rehearsing) {
        lane->slot_bytes =
            EVI_MAX(lane->slot_bytes, (bytes + SLOT_ALIGNMENT - 1) / SLOT_ALIGNMENT * SLOT_ALIGNMENT);
        if (lane->slots.count < most && !evi_vector_push(&lane->slots, (evcl_event){0}))
            evi_error_set_host_memory(&exchange->error);
        return;
    }
    size_t index = lane->next_slot++ % lane->slots.count;
    sender->slot = &lane->slots.items[index];
    sender->slot_memory =
        (char *)owner->transfer_queue->host_memory->host + lane->slot_offset + index * lane->slot_bytes;
}

/* Downloads a source of a step that has `count` of them into a slot. */
static void send(evi_exchange *exchange, const evi_part *source, int count, int receiver, int receiving_lane)
{
    evi_member *sender = &exchange->members[source->member];
    int owner = slot_owner(exchange, source->member, receiver), lane = receiving_lane + 1;
    size_t most = owner == receiver ? EVI_MAX(2 * (size_t)(count - 1), FEWEST_SLOTS) : FEWEST_SLOTS;
    take_slot(exchange, sender, &exchange->members[owner], owner == receiver ? receiving_lane : lane, most,
              bytes_of(&source->operand.view));
    step s;
    begin_step(&s, exchange, source->member, lane);
    follow(&s, source->ready);
    if (sender->slot)
        follow(&s, *sender->slot);
    const evi_operand from = operand_over(&s, block_of(exchange, source), source);
    evi_operand dense = from;
    if (evi_call_ok(&s.call) && (evi_array_is_dense(&from.view) ||
                                 (dense_like(&s, &from.view, &dense) && evi_copy(&s.call, &dense, &from))))
        add_transfer(&s, EVI_COMMAND_DOWNLOAD, &dense, sender->slot_memory, owner);
    sender->sent = end_step(&s);
    if (evi_event_has_node(sender->sent))
        *last_use(exchange, owner, source->member, lane) = sender->sent;
}

/* Makes a source an operand of the step. One that was sent lands in `landing`, or in a temporary. */
static bool receive(step *s, const evi_part *source, const evi_operand *landing, evi_operand *operand)
{
    const evi_member *sender = &s->exchange->members[source->member];
    if (sender->read_from) {
        follow_entry(s, source->member);
        follow(s, source->ready);
        *operand = operand_over(s, sender->read_from, source);
        return evi_call_ok(&s->call);
    }
    follow(s, sender->sent);
    if (landing)
        *operand = *landing;
    return (landing || dense_like(s, &source->operand.view, operand)) &&
           add_transfer(s, EVI_COMMAND_UPLOAD, operand, sender->slot_memory,
                        slot_owner(s->exchange, source->member, s->member));
}

void evi_exchange_step(evi_exchange *exchange, evi_part *to, const evi_part *sources, int count,
                       const evi_step_work *work)
{
    int lane = 2 * (int)work->phase;
    for (int i = 0; i < count && evi_exchange_ok(exchange); i++)
        if (!(exchange->members[sources[i].member].read_from =
                  find_readable(exchange, to->member, &sources[i])))
            send(exchange, &sources[i], count, to->member, lane);
    if (!evi_exchange_ok(exchange))
        return;
    step s;
    begin_step(&s, exchange, to->member, lane);
    const evi_operand target = operand_over(&s, block_of(exchange, to), to);
    bool lands =
        !work->plan && !exchange->members[sources->member].read_from && evi_array_is_dense(&target.view);
    for (int i = 0; i < count && evi_call_ok(&s.call); i++)
        receive(&s, &sources[i], lands ? &target : NULL, &exchange->operands[i]);
    if (evi_call_ok(&s.call) && work->plan)
        work->plan(&s.call, &target, exchange->operands, count, work->detail);
    else if (evi_call_ok(&s.call) && !lands)
        evi_copy(&s.call, &target, exchange->operands);
    to->ready = end_step(&s);
    for (int i = 0; i < count && evi_event_has_node(to->ready); i++) {
        const evi_member *sender = &exchange->members[sources[i].member];
        int touched =
            sender->read_from ? sources[i].member : slot_owner(exchange, sources[i].member, to->member);
        *last_use(exchange, touched, to->member, lane) = to->ready;
        if (!sender->read_from)
            *sender->slot = to->ready;
    }
}
