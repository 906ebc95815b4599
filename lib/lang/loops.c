/* `for` and `while`. A round is either *unrolled*, as if its text stood there, or the start of the *rolled*
 * rest: one body, which the device repeats.
 *
 * To roll a loop, its body is *probed*: run without planning anything, until each name that it changes has a
 * home. If that fails, say because a type changes in this round, the round is unrolled, and the next tried.
 */
#include "lang/flow.h"

#include "graph/summary.h"
#include "lang/objects.h"
#include "lang/windows.h"
#include "runtime/submit/control.h"

#include <inttypes.h>

enum {
    FEW_ROUNDS = 4,     /* which are not worth rolling, and fuse if they are not */
    MANY_ROUNDS = 1024, /* which are not unrolled by choice */
    MOST_TRIES = 3,
    LISTED_ROUNDS = 2
};

typedef struct loop {
    evi_machine *m;
    const evi_instruction *header, *body;
    int length;
    bool counts; /* it is a `for` */
    evi_scope scope;
    evi_join end;
    size_t outer_paths;
    uint64_t round, rounds;
    evi_wide_integer start, step;
    evi_counter *counter; /* while it is being rolled */
    size_t origin;
    int tries;
    bool muted; /* in the summary, after `listed` steps */
    size_t listed;
    evi_error *obstacle; /* to rolling it */
} loop;

static evi_value *integer(const loop *l, evi_wide_integer value)
{
    return evi_value_number(&l->m->graph, evi_number_integer(value), false);
}

static bool needs_counter(const loop *l)
{
    return l->counts && (!l->body->last_use || l->m->slots[l->body->operand].output);
}

/* What it goes through, unless that is a range. */
static evi_value **items_of(const loop *l)
{
    return &l->m->slots[l->header->operand + 1].value;
}

static bool set_counter(const loop *l)
{
    return !needs_counter(l) ||
           (l->m->slots[l->header->operand].value = integer(l, l->start + l->step * l->round));
}

/* Pushes the value that the body stores in the loop's variable. */
static bool advance_counter(const loop *l)
{
    evi_machine *m = l->m;
    evi_value **counter = &m->slots[l->header->operand].value;
    evi_value *value = *counter ? *counter : integer(l, 0), *step = integer(l, l->step);
    if (l->counter && value && value->kind == EVI_VALUE_ARRAY)
        value = evi_counted(m, value, l->counter);
    int64_t length = 0;
    if (*items_of(l) && !(evi_check_usable(m, *items_of(l)) && evi_length_of(m, *items_of(l), &length)))
        return false;
    if (*items_of(l) && (uint64_t)length != l->rounds)
        return evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT,
                        "the list grows while the loop goes through it");
    m->graph.origin = l->origin;
    if (*counter && *items_of(l))
        value = evi_item_at(m, *items_of(l), value);
    if (!step || !value || !(evi_vector_push(&m->stack, value) || evi_fail_host_memory(&m->call->error)))
        return false;
    return !*counter || (*counter = evi_operate(m, EVI_OP_ADD, (evi_value *const[]){*counter, step}));
}

static evi_flow run_body(const loop *l)
{
    evi_join end = {.source = l->header, .subject = "the paths through the loop"};
    evi_scope scope = l->scope;
    scope.after_round = &end;
    if (l->counts && !advance_counter(l))
        return EVI_STOPS;
    return evi_pass_join(l->m, &end, evi_run_block(l->m, &scope, l->body, l->length));
}

/* Of a `while`. */
static evi_flow run_condition(const loop *l, evi_value **flag)
{
    evi_machine *m = l->m;
    evi_flow flow = evi_run_block(m, &l->scope, l->header + 1, l->header->operand);
    m->graph.origin = l->origin;
    if (flow != EVI_GOES_ON)
        return flow;
    if (!evi_can_see_on(m) || !(*flag = evi_truth(m, m->stack.items[--m->stack.count], false)))
        return EVI_STOPS;
    return (*flag)->kind == EVI_VALUE_NUMBER && !(*flag)->number.integer ? evi_leave_for(m, &l->end)
                                                                         : EVI_GOES_ON;
}

/* A body and the condition after it. `flag` is NULL unless the device has that. */
static evi_flow run_round(const loop *l, evi_value **flag)
{
    evi_flow flow = run_body(l);
    *flag = NULL;
    if (flow == EVI_GOES_ON && !l->counts)
        flow = run_condition(l, flag);
    *flag = *flag && (*flag)->kind == EVI_VALUE_ARRAY ? *flag : NULL;
    return flow;
}

typedef struct probe {
    evi_path before;
    size_t statements, buffers, paths, frozen, cuts;
} probe;

static bool begin_probe(evi_machine *m, probe *p)
{
    *p = (probe){.statements = m->graph.statements.count,
                 .buffers = m->graph.buffers.count,
                 .paths = m->paths.count,
                 .frozen = m->frozen.count,
                 .cuts = m->cuts};
    bool begun = evi_path_take(m, &p->before);
    m->probes += begun;
    return begun;
}

static void undo_probe(evi_machine *m, const probe *p)
{
    m->probes--;
    m->graph.statements.count = p->statements;
    m->paths.count = p->paths;
    m->last_path_is_open = false;
    m->cuts = p->cuts;
    evi_path_enter(m, &p->before);
}

static void thaw(evi_machine *m, size_t count)
{
    while (m->frozen.count > count)
        m->frozen.items[--m->frozen.count]->frozen = false;
}

/* Forgets an error that unrolling may mend, and otherwise meets again. */
static bool forgive(evi_machine *m)
{
    evi_error *error = &m->call->error;
    if (error->status == EVCL_ERROR_OUT_OF_MEMORY || evi_is_exhausted(m))
        return false;
    evi_error_init(error, error->operation);
    m->located = false;
    return true;
}

/* Runs the round if it has no work for the device, and else changes nothing. */
static bool run_on_host(const loop *l, evi_flow *flow)
{
    evi_machine *m = l->m;
    evi_value *flag;
    probe p;
    *flow = EVI_STOPS;
    if (!begin_probe(m, &p))
        return true;
    *flow = run_round(l, &flag);
    if (*flow == EVI_STOPS ? !forgive(m) : m->graph.statements.count == p.statements && m->cuts == p.cuts) {
        m->probes--;
        return true;
    }
    undo_probe(m, &p);
    thaw(m, p.frozen);
    return false;
}

static bool has_value(const evi_held *held)
{
    return held->first_value || (held->value && held->value->kind != EVI_VALUE_CONFLICT);
}

/* Makes `head`, the values at the start of each round, fit those at the end of this one too. `next` gets the
 * same, and the names that only have a value by now. True if `head` has changed. */
static bool widen(evi_machine *m, evi_join *join, evi_path *head, evi_path *next)
{
    bool changed = false;
    for (size_t i = 0; i < m->slot_count && evi_call_ok(m->call); i++) {
        evi_held *first = &head->values[i], *last = &next->values[i];
        if (first->value == last->value && first->first_value == last->first_value)
            continue;
        if (!has_value(last)) {
            changed |= has_value(first);
            *first = *last;
        } else if (!has_value(first)) {
            last->value = evi_apart_from_homes(m, join, last->value);
        } else {
            evi_value *before = evi_path_value(m, head, i),
                      *value = evi_unite(m, join, m->slots[i].name->text, before, evi_path_value(m, next, i));
            changed |= value && evi_check_usable(m, value) && value != before;
            *first = *last = (evi_held){value, NULL};
        }
    }
    return changed;
}

/* One round from `head`, up to where all is in its home again. */
static evi_flow run_rolled_round(const loop *l, evi_join *join, evi_path *head, evi_value **flag,
                                 bool *changed)
{
    evi_machine *m = l->m;
    evi_path next, kept = *head;
    kept.join = join;
    evi_path_enter(m, head);
    evi_flow flow = evi_path_keep(m, &kept) ? run_round(l, flag) : EVI_STOPS;
    if (flow != EVI_GOES_ON)
        return flow;
    if (!evi_path_take(m, &next))
        return EVI_STOPS;
    *changed = widen(m, join, head, &next);
    return evi_goes_on_if(evi_call_ok(m->call) && evi_move_in(m, &next));
}

/* Whether the round has frozen an array that it may have changed in place before. */
static bool froze_older(const evi_machine *m, const probe *p)
{
    for (size_t i = p->frozen; i < m->frozen.count; i++)
        if (m->frozen.items[i]->buffer < EVI_FIRST_VIRTUAL_BUFFER + (int)p->buffers &&
            m->frozen.items[i]->buffer >= 0)
            return true;
    return false;
}

static bool find_homes(const loop *l, evi_join *join, evi_path *head)
{
    evi_machine *m = l->m;
    if (!evi_path_take(m, head))
        return false;
    for (bool changed = true; changed;) {
        evi_value *flag;
        probe p;
        if (!begin_probe(m, &p))
            return false;
        changed = false;
        bool ran = evi_move_in(m, head) && run_rolled_round(l, join, head, &flag, &changed) != EVI_STOPS;
        changed |= froze_older(m, &p);
        undo_probe(m, &p);
        if (!ran)
            return false;
    }
    return true;
}

static uint64_t rounds_left(const loop *l)
{
    return l->rounds - l->round;
}

static int line_of(const loop *l)
{
    return l->m->script->instructions.items[l->origin].place.line;
}

static void summarise_start(const loop *l, evi_graph_summary *summary)
{
    if (l->counts)
        evi_summary_note(summary, "line %d: a loop of %" PRIu64 " rounds, each with these steps:", line_of(l),
                         l->counter->rounds);
    else
        evi_summary_note(summary, "line %d: a loop, each round with these steps:", line_of(l));
    summary->depth++;
    summary->has_loops = true;
}

/* A summary only lists the first rounds that are unrolled. */
static void mute(loop *l, bool muted)
{
    evi_graph_summary *summary = evi_summary_of(l->m);
    if (!summary || muted == l->muted)
        return;
    l->muted = muted;
    summary->muted += muted ? 1 : -1;
    if (!muted && summary->steps > l->listed)
        evi_summary_note(summary,
                         "%zu to %zu. more rounds of the loop in line %d, which is planned round by round",
                         l->listed + 1, summary->steps, line_of(l));
    l->listed = summary->steps;
}

static evi_flow roll(const loop *l, evi_join *join, evi_path *head)
{
    evi_machine *m = l->m;
    evi_call *call = m->call;
    bool dry = evi_is_dry(m), changed = false;
    if (!evi_hold_back_all(m) || !evi_move_in(m, head) || !evi_cut(m, NULL))
        return EVI_STOPS;
    size_t count = call->commands.count, own_path = m->paths.count;
    if (!dry && !(evi_call_add_count(call, l->counter->rounds) &&
                  (l->counts || evi_call_add_counted(call, EVI_COMMAND_LIMIT, count))))
        return EVI_STOPS;
    evi_graph_summary *summary = evi_summary_of(m);
    if (summary)
        summarise_start(l, summary);
    evi_value *flag = NULL;
    evi_flow flow = run_rolled_round(l, join, head, &flag, &changed);
    if (flow == EVI_STOPS)
        return flow;
    if (changed) /* the probes have seen the same */
        return evi_goes_on_if(evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "the loop's names do not settle"));
    if (flow == EVI_GOES_ON) {
        if (!(flag ? evi_fork(m, flag, &l->end) : evi_cut(m, NULL)) ||
            !(dry ||
              (l->counts ? evi_call_add_counted(call, EVI_COMMAND_REPEAT, count) : evi_call_add_jump(call))))
            return EVI_STOPS;
        if (!dry)
            evi_call_aim(call, call->commands.count - 1, count + 1);
    }
    if (summary)
        summary->depth--;
    evi_vector_splice(&m->paths, own_path, 1, 0);
    return l->counts ? flow : EVI_LEAVES;
}

/* False if the loop cannot be rolled from this round on, which changes nothing. */
static bool try_to_roll(loop *l, evi_flow *flow)
{
    evi_machine *m = l->m;
    evi_join join = {.source = l->header, .subject = "the rounds of the loop", .exact = true};
    evi_path head;
    size_t frozen = m->frozen.count;
    const evi_counter counter = {l->start + l->step * l->round, l->step, rounds_left(l), false};
    if ((l->counter = evi_graph_copy(&m->graph, &counter, sizeof counter)) && find_homes(l, &join, &head)) {
        l->counter->settled = true;
        mute(l, false);
        *flow = roll(l, &join, &head);
        l->round += l->counter->rounds;
        l->counter = NULL;
        if (*flow == EVI_GOES_ON && rounds_left(l) && !set_counter(l))
            *flow = EVI_STOPS;
        return true;
    }
    l->counter = NULL;
    thaw(m, frozen);
    if (!m->located)
        evi_error_locate(&m->call->error, m->script->instructions.items[l->origin].place, NULL);
    m->located = true;
    const evi_error error = m->call->error;
    *flow = EVI_STOPS;
    if (!forgive(m))
        return true;
    if (l->tries++ != 1) /* the first round's types often differ, which is no obstacle */
        return false;
    return !(l->obstacle = evi_graph_copy(&m->graph, &error, sizeof error));
}

static evi_flow give_up(const loop *l)
{
    l->m->call->error = *l->obstacle;
    l->m->located = true;
    return EVI_STOPS;
}

/* The `while` has had all the rounds that the params allow. */
static evi_flow exceed_limit(const loop *l)
{
    evi_machine *m = l->m;
    if (!evi_cut(m, NULL))
        return EVI_STOPS;
    size_t count = m->call->commands.count;
    return evi_goes_on_if(evi_is_dry(m) || (evi_call_add_count(m->call, 0) &&
                                            evi_call_add_counted(m->call, EVI_COMMAND_LIMIT, count)));
}

static bool wants_to_roll(const loop *l, bool device_may_leave)
{
    if (l->m->peels && !l->round)
        return false;
    if (l->counts)
        return rounds_left(l) > FEW_ROUNDS && !(l->m->keeps_numbers && l->rounds <= MANY_ROUNDS);
    return device_may_leave || l->round >= (l->m->keeps_numbers ? MANY_ROUNDS : FEW_ROUNDS);
}

/* `flag` is the device's condition for the first of them, if there is one. */
static evi_flow run_rounds(loop *l, evi_value *flag)
{
    evi_machine *m = l->m;
    evi_flow flow = EVI_GOES_ON;
    while (flow == EVI_GOES_ON) {
        if (!evi_take_step(m) || !evi_can_see_on(m) || (flag && !evi_fork(m, flag, &l->end)))
            return EVI_STOPS;
        if (!rounds_left(l))
            return EVI_GOES_ON;
        bool device_may_leave = m->paths.count > l->outer_paths;
        if (l->tries < MOST_TRIES && wants_to_roll(l, device_may_leave)) {
            if (!device_may_leave && l->round < MANY_ROUNDS && m->steps < EVI_MOST_STEPS / 2 &&
                run_on_host(l, &flow)) {
                l->round++;
                continue;
            }
            if (try_to_roll(l, &flow))
                continue; /* a `for` may have rounds left */
        }
        if (l->tries == MOST_TRIES && !l->counts && (flag || (device_may_leave && l->round > MANY_ROUNDS)))
            return give_up(l);
        /* Rounds that are not fused with each other have the same kernels. */
        const bool cuts = l->tries || l->round > FEW_ROUNDS;
        if (cuts && m->graph.statements.count && !evi_cut(m, NULL))
            return EVI_STOPS;
        mute(l, l->muted || (cuts && l->round >= LISTED_ROUNDS && rounds_left(l) > LISTED_ROUNDS));
        flow = run_round(l, &flag);
        l->round++;
    }
    return flow;
}

static bool read_iterable(loop *l)
{
    evi_machine *m = l->m;
    evi_value *iterable = m->stack.items[--m->stack.count];
    const bool is_range = iterable->kind == EVI_VALUE_RANGE;
    int64_t length;
    m->subject = "for";
    if (!evi_check_usable(m, iterable) || !evi_length_of(m, iterable, &length))
        return false;
    m->subject = NULL;
    l->rounds = (uint64_t)length;
    l->start = is_range ? iterable->items[0]->number.integer : 0;
    l->step = is_range ? iterable->items[1]->number.integer : 1;
    *items_of(l) = is_range ? NULL : iterable;
    return set_counter(l);
}

evi_flow evi_run_loop(evi_machine *m, const evi_scope *scope, const evi_instruction *header)
{
    int condition = header->code == EVI_CODE_WHILE ? header->operand : 0;
    loop l = {.m = m,
              .header = header,
              .body = header + 1 + condition,
              .length = header->length - condition,
              .counts = header->code == EVI_CODE_FOR,
              .scope = *scope,
              .origin = m->graph.origin,
              .end = {.source = header, .subject = "the ways out of the loop", .broadcasts = true},
              .outer_paths = m->paths.count,
              .rounds = m->params.max_rounds ? m->params.max_rounds : UINT64_MAX};
    l.scope.after_loop = &l.end;
    evi_value *flag = NULL;
    evi_flow flow = l.counts ? evi_goes_on_if(read_iterable(&l)) : run_condition(&l, &flag);
    if (flow == EVI_GOES_ON)
        flow = run_rounds(&l, flag && flag->kind == EVI_VALUE_ARRAY ? flag : NULL);
    mute(&l, false);
    if (flow == EVI_GOES_ON && !l.counts)
        flow = exceed_limit(&l);
    for (int word = header->operand; l.counts && word < header->operand + 2;
         word++) { /* no way out needs them */
        m->slots[word].value = NULL;
        for (size_t i = l.outer_paths; i < m->paths.count; i++)
            m->paths.items[i].values[word].value = NULL;
    }
    return evi_pass_join(m, &l.end, flow);
}
