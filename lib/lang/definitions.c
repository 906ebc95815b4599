/* The program's own functions. A call runs the body in its place, so fusion does not see it. */
#include "lang/flow.h"

evi_value *evi_define(evi_machine *m, const evi_instruction *header)
{
    evi_value *function = evi_value_sequence(
        &m->graph, EVI_VALUE_FUNCTION, m->stack.items + m->stack.count - header->operand, header->operand);
    m->branches = true;
    if (function) {
        function->definition = header;
        function->maker = header->definition->captures ? m->scope->call : 0;
    }
    return function;
}

#define refuse(m, ...) evi_fail(&(m)->call->error, EVCL_ERROR_ARGUMENT, __VA_ARGS__)

static bool bind_keyword(evi_machine *m, const evi_definition *function, const evi_value *keyword)
{
    evi_slot *slot = m->slots + function->first_local, *end = slot + function->parameter_count;
    if (keyword->kind != EVI_VALUE_KEYWORD)
        return evi_fail(&m->call->error, EVCL_ERROR_SYNTAX,
                        "an argument without a keyword follows one with a keyword");
    while (slot < end && strcmp(slot->name->text, keyword->text) != 0)
        slot++;
    if (slot == end || slot->value)
        return refuse(m, slot == end ? "it takes no keyword '%.100s'" : "'%.100s' is given twice",
                      keyword->text);
    slot->value = keyword->items[0];
    return true;
}

static bool bind_arguments(evi_machine *m, const evi_definition *function, evi_value *const *given, int count,
                           evi_value *const *defaults)
{
    evi_slot *parameters = m->slots + function->first_local;
    int plain = 0, required = function->parameter_count - function->default_count;
    while (plain < count && given[plain]->kind != EVI_VALUE_KEYWORD)
        plain++;
    const int placed = EVI_MIN(plain, function->positional_count);
    if (placed < plain && !function->has_rest)
        return refuse(m, "it takes at most %d arguments, not %d", placed, count);
    for (int at = 0; at < placed; at++)
        parameters[at].value = given[at];
    if (function->has_rest && !(parameters[function->parameter_count].value = evi_value_sequence(
                                    &m->graph, EVI_VALUE_TUPLE, given + placed, plain - placed)))
        return false;
    for (int at = plain; at < count; at++)
        if (!bind_keyword(m, function, given[at]))
            return false;
    for (int at = 0; at < function->parameter_count; at++) {
        if (!parameters[at].value && at < required)
            return refuse(m, "it needs the argument '%.100s'", parameters[at].name->text);
        if (!parameters[at].value)
            parameters[at].value = defaults[at - required];
    }
    return true;
}

/* Its first arguments come with it, and it computes its defaults at each call. `base` is the callee's place
 * on the stack. */
static bool bind_linked(evi_machine *m, const evi_scope *own, size_t base, int count)
{
    const evi_value *callee = m->stack.items[base];
    const evi_instruction *first = callee->linked->script->instructions.items;
    evi_value **given = evi_graph_allocate(&m->graph, (size_t)(callee->count + count) * sizeof(evi_value *));
    if (!given || evi_run_block(m, own, first, (int)(callee->definition - first)) != EVI_GOES_ON)
        return false;
    for (int i = 0; i < callee->count + count; i++)
        given[i] =
            i < callee->count ? callee->items[i] : m->stack.items[base + 1 + (size_t)(i - callee->count)];
    return bind_arguments(m, own->function, given, callee->count + count, m->stack.items + base + 1 + count);
}

bool evi_is_running(const evi_scope *scope, const evi_definition *function)
{
    while (scope && scope->function != function)
        scope = scope->caller;
    return scope;
}

static bool is_within(const evi_scope *scope, uint64_t call)
{
    while (scope && scope->call != call)
        scope = scope->caller;
    return scope;
}

evi_flow evi_run_call(evi_machine *m, const evi_scope *scope, const evi_instruction *call)
{
    const size_t base = m->stack.count - (size_t)call->operand - 1, origin = m->graph.origin;
    const evi_value *callee = m->stack.items[base];
    const evi_instruction *header = callee->definition;
    evi_join end = {.source = header, .subject = "the returns of the function"};
    const evi_scope own = {
        .after_call = &end, .function = header->definition, .call = ++m->graph.last_stamp, .caller = scope};
    m->subject = own.function->name;
    evi_flow flow = EVI_STOPS;
    if (evi_is_running(scope, own.function)) {
        (void)refuse(m, "it is called while it runs, but there is no recursion; use a loop");
    } else if (callee->maker && !is_within(scope, callee->maker)) {
        (void)refuse(m, "it reads the names of a function that has returned; pass them as defaults, as in "
                        "`lambda x, a=a:`");
    } else if (callee->linked ? bind_linked(m, &own, base, call->operand)
                              : bind_arguments(m, own.function, m->stack.items + base + 1, call->operand,
                                               callee->items)) {
        m->stack.count = base;
        flow = evi_pass_join(m, &end, evi_run_block(m, &own, header + 1, header->length));
    }
    m->graph.origin = origin;
    if (callee->linked)
        m->subject = callee->text;
    return flow;
}

evi_flow evi_run_return(evi_machine *m, const evi_scope *scope)
{
    for (int i = 0; i < scope->function->local_count; i++)
        m->slots[scope->function->first_local + i].value = NULL;
    return evi_leave_for(m, scope->after_call);
}
